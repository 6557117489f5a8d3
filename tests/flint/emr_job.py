"""Runs on this machine a job that the SQL plugin made for EMR Serverless.

Usage: emr_job.py SPARK_SUBMIT SETTINGS FLINT_JAR [--class NAME | --conf KEY=VALUE]... ENTRY_POINT ARGUMENT...

The job keeps its class, its arguments and Flint's own settings. Those that would download packages or reach
Glue, S3 or STS are left out, and FLINT_JAR replaces the entry point.
"""

import os
import sys

KEPT = ("spark.flint.", "spark.sql.catalog.", "spark.datasource.flint.host=", "spark.datasource.flint.port=",
        "spark.datasource.flint.scheme=", "spark.datasource.flint.auth=")


def main():
    submit, settings, jar, *words = sys.argv[1:]
    command = [submit, "--properties-file", settings]
    while words[0].startswith("--"):
        option, value, *words = words
        if option == "--class" or (option == "--conf" and value.startswith(KEPT)):
            command += [option, value]
    os.execv(submit, [*command, jar, *words[1:]])


main()
