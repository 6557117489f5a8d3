"""Writes the same three rows as Parquet with Spark, Arrow and DuckDB, into the current folder."""
import ctypes
import glob
import os
import shutil
import tempfile
from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

COLUMNS = (
    "id int, big bigint, tiny tinyint, ok boolean, ratio float, price double, name string, raw binary, "
    "day date, at timestamp, small decimal(5,2), wide decimal(30,4), tags array<string>, "
    "attrs map<string,int>, req struct<method:string,peer:struct<port:int>>, "
    "hops array<struct<host:string,ms:int>>"
)
SCHEMA = pa.schema([
    ("id", pa.int32()), ("big", pa.int64()), ("tiny", pa.int8()), ("ok", pa.bool_()),
    ("ratio", pa.float32()), ("price", pa.float64()), ("name", pa.string()), ("raw", pa.binary()),
    ("day", pa.date32()), ("at", pa.timestamp("ns", "UTC")), ("small", pa.decimal128(5, 2)),
    ("wide", pa.decimal128(30, 4)), ("tags", pa.list_(pa.string())),
    ("attrs", pa.map_(pa.string(), pa.int32())),
    ("req", pa.struct([("method", pa.string()), ("peer", pa.struct([("port", pa.int32())]))])),
    ("hops", pa.list_(pa.struct([("host", pa.string()), ("ms", pa.int32())]))),
])
ROWS = [
    (1, 9007199254740993, -128, True, 0.1, 2.5, 'Troms\u00f8, "the Paris of the north"', b"\x00\xff",
     date(2024, 2, 29), datetime(2024, 5, 1, 10, 15, 0, 123456, timezone.utc), Decimal("-1.50"),
     Decimal("12345678901234567890123456.7891"), ["a", None], {"x": 1}, ("GET", (443,)),
     [("h", 3), ("i", None)]),
    (2, -5, 127, False, -2.0, 1e10, "Lima", b"", date(1969, 12, 31),
     datetime(1969, 12, 31, 23, 59, 59, 999999, timezone.utc), Decimal("999.99"), Decimal("-0.0001"), [],
     {}, (None, (80,)), []),
    (3,) + (None,) * 15,
]

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
for name, codec, legacy, timestamps in [("spark-int96", "snappy", False, "INT96"),
                                        ("spark-legacy", "gzip", True, "TIMESTAMP_MICROS")]:
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
    spark.conf.set("spark.sql.parquet.outputTimestampType", timestamps)
    with tempfile.TemporaryDirectory() as folder:
        spark.createDataFrame(ROWS, COLUMNS).coalesce(1).write.parquet(folder, "overwrite", None, codec)
        shutil.copy(glob.glob(folder + "/*.parquet")[0], f"{name}.{codec}.parquet")

table = pa.table([list(column) for column in zip(*ROWS)], schema=SCHEMA)
pq.write_table(table, "arrow-v2.zstd.parquet", compression="zstd", data_page_version="2.0", row_group_size=1,
               store_schema=False)
pq.write_table(table, "arrow.lz4.parquet", compression="lz4", store_schema=False)

duckdb = ctypes.CDLL(os.environ["DUCKDB_LIBRARY"])
database, connection = ctypes.c_void_p(), ctypes.c_void_p()
COPY = b"COPY (FROM 'spark-legacy.gzip.parquet') TO 'duckdb.brotli.parquet' (COMPRESSION brotli)"
assert duckdb.duckdb_open(None, ctypes.byref(database)) == 0
assert duckdb.duckdb_connect(database, ctypes.byref(connection)) == 0
assert duckdb.duckdb_query(connection, COPY, None) == 0
