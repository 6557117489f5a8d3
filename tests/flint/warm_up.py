"""Makes Spark load the classes of a table, a query and a stream, for the JVM's class archive."""

import tempfile

from pyspark.sql import SparkSession

with tempfile.TemporaryDirectory() as folder:
    spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 1).getOrCreate()
    spark.sql(f"CREATE TABLE t (id INT) USING csv LOCATION '{folder}/rows'")
    spark.sql("INSERT INTO t VALUES (1)")
    spark.sql("SELECT id, min(id) FROM t GROUP BY id").collect()
    stream = spark.readStream.table("t").writeStream.format("noop").trigger(availableNow=True)
    stream.option("checkpointLocation", f"{folder}/checkpoint").start().awaitTermination()
    spark.stop()
