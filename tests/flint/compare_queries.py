"""Runs each query with and without Flint's indices, and writes what differed.

Usage: spark-submit [OPTIONS] compare_queries.py OUTPUT QUERY...
OUTPUT gets a JSON array with "same", "unindexed", "wrong" or "failed" for each query. Any statement
other than a SELECT is just run, and gives the seconds that it took.
"""

import json
import sys
import time

from pyspark.sql import SparkSession


def verdict(spark, query):
    spark.conf.set("spark.flint.optimizer.enabled", "false")
    expected = sorted(map(str, spark.sql(query).collect()))
    assert expected, f"no rows for {query}"
    spark.conf.set("spark.flint.optimizer.enabled", "true")
    try:
        frame = spark.sql(query)
        if sorted(map(str, frame.collect())) != expected:
            return "wrong"
    except Exception as error:
        print(query, error)
        return "failed"
    plan = frame._jdf.queryExecution().executedPlan().toString()
    return "same" if "flint_" in plan or "FlintSparkSkipping" in plan else "unindexed"


def seconds(spark, statement):
    began = time.monotonic()
    spark.sql(statement).collect()
    return time.monotonic() - began


def main():
    spark = SparkSession.builder.getOrCreate()
    verdicts = [(verdict if sql.startswith("SELECT") else seconds)(spark, sql) for sql in sys.argv[2:]]
    with open(sys.argv[1], "w") as output:
        json.dump(verdicts, output)
    spark.stop()


main()
