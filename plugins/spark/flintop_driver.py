"""Runs one statement on Spark, and stays for as long as the stream that it starts.

Usage: spark-submit [OPTIONS] flintop_driver.py STATEMENT

STATEMENT is plain SQL, or the encoded form that flintop gives in FLINTOP_DRIVER_ARGUMENT.
"""

import base64
import contextlib
import logging
import os
import re
import sys
import traceback
from typing import Any, List, Optional

# flintop shows the line that starts with this as the cause of a failure.
CAUSE_MARK = "flintop-cause: "
FLINT_EXTENSIONS = "org.opensearch.flint.spark.FlintSparkExtensions"

ENCODED = re.compile(r"SELECT raise_error\('[^']*'\) -- flintop-base64:([A-Za-z0-9+/=]*)")


class Announcement:
    """Lets a flintop on this machine see how far the driver has come, and the moment when its JVM dies."""

    def __init__(self, jvm: Any) -> None:
        self.path: Optional[str] = os.environ.get("FLINTOP_DRIVER_FILE")
        if self.path and not os.path.isdir(os.path.dirname(self.path)):
            self.path = None  # the environment was passed on to another machine
        if self.path:
            # The JVM holds the lock, since it is what writes rows. The file must not be collected.
            self.file = jvm.java.io.RandomAccessFile(self.path, "rw")
            self.lock = self.file.getChannel().lock()
            self.say("flintop-driver 1")

    def say(self, line: str) -> None:
        if self.path:
            # A full disk is no reason to end a stream.
            with contextlib.suppress(OSError), open(self.path, "a", encoding="ascii") as file:
                print(line, file=file)


def decode(argument: str) -> str:
    encoded = ENCODED.fullmatch(argument)
    return base64.b64decode(encoded.group(1)).decode() if encoded else argument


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


def has_died(jvm: Any) -> bool:
    try:
        jvm.java.lang.System.nanoTime()
    except Exception:
        return True
    return False


def await_stream(spark: Any) -> None:
    """Waits in Flint's monitor, which is what writes `failed` when the stream dies.

    It must be called even if the stream has died already, and returns at once if there never was one.
    """
    jvm = spark._jvm
    streams = spark.streams.active
    flint = jvm.org.opensearch.flint.spark.FlintSpark(spark._jsparkSession)
    flint.flintIndexMonitor().awaitMonitor(jvm.scala.Option.empty())
    for stream in streams:
        if stream.exception():
            stream.awaitTermination()  # raises it with its Java causes, which exception() leaves out


def has_flint(spark: Any) -> bool:
    return FLINT_EXTENSIONS in (spark.conf.get("spark.sql.extensions", "") or "")


def may_start_stream(statement: str) -> bool:
    return statement.lstrip().upper().startswith(("CREATE", "ALTER", "RECOVER"))


def exit_jvm(jvm: Any) -> None:
    """Flint leaves threads behind that would keep the JVM alive. After a failure Spark ends it by itself."""
    sys.stdout.flush()
    logging.disable()
    with contextlib.suppress(Exception):  # the call is never answered
        jvm.java.lang.System.exit(0)


def run(statement: str) -> None:
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    jvm = spark._jvm
    # YARN's cluster mode ends the JVM itself, and takes an earlier exit for a failure.
    where = (spark.sparkContext.master, spark.conf.get("spark.submit.deployMode", ""))
    ended_by_manager = where == ("yarn", "cluster")
    announcement = Announcement(jvm)
    failed = False
    try:
        if not has_flint(spark):
            print(f"flintop: spark.sql.extensions does not name {FLINT_EXTENSIONS}", flush=True)
        for row in spark.sql(statement).collect():
            print(*row, sep="\t")
        print("flintop: the statement has run", flush=True)
        if spark.streams.active or (has_flint(spark) and may_start_stream(statement)):
            announcement.say("streaming")
            await_stream(spark)
    except Exception as error:
        if has_died(jvm):
            # Python outlives a killed JVM. It has not finished, and this error is not the cause.
            raise SystemExit(1)
        traceback.print_exc()
        hint = "" if has_flint(spark) else " (spark.sql.extensions does not name Flint)"
        print(CAUSE_MARK + root_cause(error)[:600] + hint, file=sys.stderr, flush=True)
        failed = True
    announcement.say("finished")
    spark.stop()
    if failed:
        raise SystemExit(1)
    if not ended_by_manager:
        exit_jvm(jvm)


def main(arguments: List[str]) -> None:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        raise SystemExit(2)
    run(decode(arguments[0]))


if __name__ == "__main__":
    main(sys.argv[1:])
