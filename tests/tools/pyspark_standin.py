"""Runs flintop_driver.py without Spark, with what it uses of PySpark 3.5, as that was seen to behave.

Usage: pyspark_standin.py PROGRAM ARGUMENT...

RECOVER starts a stream that fails, and the JVM dies in the statement DIE. Calls that matter are printed.
"""

import runpy
import sys
from unittest.mock import MagicMock

CAUSES = ["StreamingQueryException: Job aborted", "org.apache.spark.SparkException: Task 0 failed",
          'java.lang.NumberFormatException: For input string: "xx"']


def java_exception(texts):
    if not texts:
        return None
    return MagicMock(toString=lambda: texts[0], getCause=lambda: java_exception(texts[1:]))


class CapturedException(Exception):
    _origin = java_exception(CAUSES)


def failed_stream():
    """Only the error that awaitTermination() raises leads to the Java exception."""
    stream = MagicMock(exception=lambda: Exception("Job aborted"))
    stream.awaitTermination.side_effect = CapturedException("Job aborted")
    return stream


def sql(statement):
    print("sql:", statement)
    if statement.startswith("RECOVER"):
        spark.streams.active = [failed_stream()]
    if statement == "DIE":
        spark._jvm.java.lang.System.nanoTime.side_effect = ConnectionRefusedError
        raise Exception("An error occurred while calling o40.sql")
    return MagicMock(collect=list)


spark = MagicMock(sql=sql, conf={"spark.sql.extensions": "org.opensearch.flint.spark.FlintSparkExtensions"})
spark.streams.active = []
spark._jvm.java.lang.System.exit = lambda status: print("the JVM exits with", status)
monitor = spark._jvm.org.opensearch.flint.spark.FlintSpark().flintIndexMonitor()
monitor.awaitMonitor = lambda name: print("awaitMonitor")

module = MagicMock()
module.SparkSession.builder.getOrCreate = lambda: spark
sys.modules.update({"pyspark": module, "pyspark.sql": module})
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
