-- The shop's Parquet table, which the demo leaves out if it cannot get DuckDB.

CREATE TABLE shop.web.archive (ts TIMESTAMP, path STRING, status INT, client STRUCT<region: STRING, mobile: BOOLEAN>)
  USING PARQUET PARTITIONED BY (year INT) LOCATION '@DATA@/archive';
CREATE SKIPPING INDEX ON shop.web.archive (year PARTITION, ts MIN_MAX, client.region VALUE_SET);
REFRESH SKIPPING INDEX ON shop.web.archive;
