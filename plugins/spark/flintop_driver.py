"""Runs one statement on Spark, and stays for as long as the stream that it starts.

Usage: spark-submit [OPTIONS] flintop_driver.py STATEMENT
"""

import sys
import traceback
from typing import Any, List

# flintop shows the line that starts with this as the cause of a failure.
CAUSE_MARK = "flintop-cause: "
FLINT_EXTENSIONS = "org.opensearch.flint.spark.FlintSparkExtensions"


def root_cause(error: BaseException) -> str:
    """The innermost Java exception behind the error, or the error itself, on one line."""
    text = f"{type(error).__name__}: {error}"
    try:
        # Py4J's errors hold the Java exception under one name, PySpark's own under another.
        java = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
        while java is not None:
            text = java.toString()
            java = java.getCause()
    except Exception:  # the JVM has gone, and what was read so far has to do
        pass
    return " ".join(text.split("\n\tat ")[0].split())


def await_stream(spark: Any) -> None:
    """Waits in Flint's monitor, which is what writes `failed` when the stream dies.

    It must be called even if the stream has died already, and returns at once if there never was one.
    """
    jvm = spark._jvm
    flint = jvm.org.opensearch.flint.spark.FlintSpark(spark._jsparkSession)
    flint.flintIndexMonitor().awaitMonitor(jvm.scala.Option.empty())


def has_flint(spark: Any) -> bool:
    return FLINT_EXTENSIONS in (spark.conf.get("spark.sql.extensions", "") or "")


def may_start_stream(statement: str) -> bool:
    return statement.lstrip().upper().startswith(("CREATE", "ALTER", "RECOVER"))


def run(statement: str) -> None:
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    try:
        if not has_flint(spark):
            print(f"flintop: spark.sql.extensions does not name {FLINT_EXTENSIONS}", flush=True)
        for row in spark.sql(statement).collect():
            print(*row, sep="\t")
        print("flintop: the statement has run", flush=True)
        if spark.streams.active or (has_flint(spark) and may_start_stream(statement)):
            await_stream(spark)
    except Exception as error:
        traceback.print_exc()
        hint = "" if has_flint(spark) else " (spark.sql.extensions does not name Flint)"
        print(CAUSE_MARK + root_cause(error)[:600] + hint, file=sys.stderr, flush=True)
        raise SystemExit(1)
    finally:
        spark.stop()


def main(arguments: List[str]) -> None:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        raise SystemExit(2)
    run(arguments[0])


if __name__ == "__main__":
    main(sys.argv[1:])
