"""Runs each query with and without Flint's indices, and writes what differed.

Usage: spark-submit [OPTIONS] compare_queries.py OUTPUT QUERY...
OUTPUT gets a JSON array with "same", "unindexed", "wrong" or "failed" for each query.
"""

import json
import sys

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
    return "same" if "flint_" in plan else "unindexed"


def main():
    spark = SparkSession.builder.getOrCreate()
    verdicts = [verdict(spark, query) for query in sys.argv[2:]]
    with open(sys.argv[1], "w") as output:
        json.dump(verdicts, output)
    spark.stop()


main()
