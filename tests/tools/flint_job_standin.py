"""Stands in for Flint's two job classes, FlintJob and FlintREPL, as a run of emr_standin.py.

Usage: flint_job_standin.py FOLDER FLINT_STANDIN SPARK_SUBMIT_ARGUMENT...

FLINT_STANDIN carries out each statement, steered by the files in FOLDER, and this writes the outcome to the
result index. With the file FOLDER/no-result it writes none, and a session ends after one statement.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request

FOLDER, FLINT, *ARGUMENTS = sys.argv[1:]
CONF = dict(value.split("=", 1) for flag, value in zip(ARGUMENTS, ARGUMENTS[1:]) if flag == "--conf")
RESULT_INDEX = ARGUMENTS[-1]
DATASOURCE = CONF["spark.flint.datasource.name"]
RUN = os.environ["SERVERLESS_EMR_JOB_ID"]
NODE = "http://127.0.0.1:" + CONF["spark.datasource.flint.port"]
POLL_SECONDS = 0.1
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(method, path, body):
    request = urllib.request.Request(NODE + path, json.dumps(body).encode(), method=method,
                                     headers={"Content-Type": "application/json"})
    with OPENER.open(request) as reply:
        return json.load(reply)


def read_outcome(path):
    try:
        with open(path, encoding="utf-8") as file:
            return re.match(r"(\w+) (.*)\n", file.read())
    except FileNotFoundError:
        return None


def write_result(query_id, status, error):
    keyword = {"type": "keyword"}
    mappings = {"dynamic": False, "properties": {"jobRunId": keyword, "queryId": keyword}}
    try:
        call("PUT", "/" + RESULT_INDEX, {"mappings": mappings})
    except urllib.error.HTTPError as refusal:
        if b"resource_already_exists_exception" not in refusal.read():
            raise
    call("POST", f"/{RESULT_INDEX}/_doc?refresh=true", {
        "jobRunId": RUN, "applicationId": os.environ["SERVERLESS_EMR_VIRTUAL_CLUSTER_ID"],
        "queryId": query_id, "dataSourceName": DATASOURCE, "status": status, "result": [], "schema": [],
        "error": json.dumps({"message": error}) if error else ""})


def run_statement(statement, query_id):
    """Returns its status, or None if no result was written. A stream reports, and then stays."""
    name = f"outcome-{RUN}-{time.monotonic_ns()}"
    flint = subprocess.Popen([FLINT, FOLDER, DATASOURCE, "--emr", statement],
                             env=os.environ | {"STANDIN_RESULT": name})
    try:
        while flint.poll() is None and not read_outcome(os.path.join(FOLDER, name)):
            time.sleep(POLL_SECONDS)
        outcome = read_outcome(os.path.join(FOLDER, name))
        if os.path.exists(os.path.join(FOLDER, "no-result")):
            outcome = None
        if outcome:
            write_result(query_id, *outcome.groups())
        if flint.wait() < 0:
            sys.exit("the driver was killed")
        return outcome[1] if outcome else None
    finally:
        flint.kill()


def run_session(log, session):
    def update(document, **fields):
        call("POST", f"/{log}/_update/{urllib.parse.quote(document, safe='')}?refresh=true", {"doc": fields})

    def find(**terms):
        query = {"bool": {"filter": [{"term": {key: value}} for key, value in terms.items()]}}
        return call("POST", f"/{log}/_search?ignore_unavailable=true", {"query": query})["hits"]["hits"]

    # The SQL plugin writes the session's document only after it has started this job.
    while not find(type="session", sessionId=session):
        time.sleep(POLL_SECONDS)
    update(session, state="running", lastUpdateTime=int(time.time() * 1000))
    while True:
        for hit in find(type="statement", sessionId=session, state="waiting"):
            update(hit["_id"], state="running")
            status = run_statement(hit["_source"]["query"], hit["_source"]["queryId"])
            if not status:
                update(session, state="dead")
                return
            update(hit["_id"], state=status.lower())
        time.sleep(POLL_SECONDS)


signal.signal(signal.SIGTERM, lambda *_: sys.exit("cancelled"))
if "spark.flint.job.sessionId" in CONF:
    run_session(CONF["spark.flint.job.requestIndex"], CONF["spark.flint.job.sessionId"])
else:
    # Given two arguments, FlintJob takes the first for its statement.
    given = ARGUMENTS[-2] if " " in ARGUMENTS[-2] else CONF["spark.flint.job.query"]
    run_statement(given, CONF["spark.flint.job.queryId"])
