"""Stands in for EMR Serverless on loopback: starts, reports and cancels job runs, each a local process.

Usage: emr_standin.py FOLDER PORT COMMAND...

A run is COMMAND with the arguments that EMR gives spark-submit: the parameters, the entry point and its
arguments. Its environment has the two ids that Flint records, and its output goes to FOLDER/RUN.log.
The server speaks TLS if FOLDER has emr.pem and emr.key. It wants a signature, but does not verify it.
Once it listens it writes its port to FOLDER/emr-port. FOLDER/emr-journal gets a line for each event:

    start RUN TYPE NAME, get RUN STATE, cancel RUN, end RUN STATE, throttled CALL

FOLDER/emr-requests gets each request as it came, as a line of JSON. FOLDER/run-RUN.json adds a run that has
no process, with the fields that it holds.

A test steers it by creating files in FOLDER:

    slow-cancel      a cancelled run goes on, as CANCELLING, while the file exists
    failing-cancel   answer 500 to a cancel
    failing-start    start the run, and answer 500
    lost-start       start the run, and hang up once
    queued           new runs stay QUEUED while the file exists
    slow-start       a run's process starts once the run is asked about, or else after some seconds
    no-capacity      a run that leaves the queue fails, and is never started
    endless-list     every page of a listing has a next one
    denied-CALL      answer 403 to that call, such as GetJobRun
    quotas           throttle calls beyond one a second with bursts of 25; ten and 50 for GetJobRun
"""

import collections
import http.server
import json
import os
import re
import secrets
import shlex
import ssl
import subprocess
import sys
import threading
import time

APPLICATION = "00standin"
ROUTE = re.compile(r"/applications/([0-9a-z]{1,64})/jobruns(?:/([0-9a-z]{1,64}))?(/dashboard)?(?:\?.*)?")
# By method, whether the path names a run, and whether it asks for the dashboard.
CALLS = {("POST", False, False): "StartJobRun", ("GET", False, False): "ListJobRuns",
         ("GET", True, False): "GetJobRun", ("DELETE", True, False): "CancelJobRun",
         ("GET", True, True): "GetDashboardForJobRun"}
FINAL_STATES = ("SUCCESS", "FAILED", "CANCELLED")
POLL_SECONDS = 0.02
GRACE_SECONDS = 5
SLOW_START_SECONDS = 5


class Refusal(Exception):
    """The status, the error's name and its message."""


class Emr:
    def __init__(self, folder, command):
        self.folder = folder
        self.command = command
        self.runs = {}
        self.runs_by_token = {}
        self.paid_until = {}
        self.asked_about = collections.defaultdict(threading.Event)
        self.lock = threading.Lock()

    def path(self, name):
        return os.path.join(self.folder, name)

    def is_set(self, name):
        return os.path.exists(self.path(name))

    def note(self, *words):
        with open(self.path("emr-journal"), "a", encoding="utf-8") as journal:
            journal.write(" ".join(words) + "\n")

    def launch(self, request):
        run_id = "00" + secrets.token_hex(7)
        self.note("start", run_id, request.get("tags", {}).get("type", "-"), request.get("name", "-"))
        run = {key: request[key] for key in ("name", "jobDriver", "tags") if key in request}
        run.update(applicationId=APPLICATION, jobRunId=run_id, executionRole=request["executionRoleArn"],
                   state="QUEUED" if self.is_set("queued") else "RUNNING", stateDetails="",
                   createdAt=time.time())
        self.runs[run_id] = run
        threading.Thread(target=self.supervise, args=(run,), daemon=True).start()
        return run

    def spawn(self, run):
        submit = run["jobDriver"]["sparkSubmit"]
        words = [*shlex.split(submit.get("sparkSubmitParameters", "")), submit["entryPoint"],
                 *submit.get("entryPointArguments", [])]
        ids = {"SERVERLESS_EMR_VIRTUAL_CLUSTER_ID": APPLICATION, "SERVERLESS_EMR_JOB_ID": run["jobRunId"]}
        with open(self.path(run["jobRunId"] + ".log"), "wb") as log:
            return subprocess.Popen(self.command + words, env=os.environ | ids, stdout=log, stderr=log)

    def await_exit(self, run, process):
        while process.poll() is None and (run["state"] == "RUNNING" or self.is_set("slow-cancel")):
            time.sleep(POLL_SECONDS)
        process.terminate()
        try:
            process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        return f"Job failed with exit code {process.returncode}" if process.returncode else ""

    def supervise(self, run):
        with self.lock:
            asked_about = self.asked_about[run["jobRunId"]]
        if self.is_set("slow-start"):
            asked_about.wait(SLOW_START_SECONDS)
        while run["state"] == "QUEUED" and self.is_set("queued"):
            time.sleep(POLL_SECONDS)
        with self.lock:
            run["state"] = "RUNNING" if run["state"] == "QUEUED" else run["state"]
        failure = "Worker could not be allocated" if self.is_set("no-capacity") else ""
        if not failure and run["state"] == "RUNNING":
            failure = self.await_exit(run, self.spawn(run))
        with self.lock:
            if run["state"] == "CANCELLING":
                self.end(run, "CANCELLED")
            else:
                self.end(run, "FAILED" if failure else "SUCCESS", failure)

    def end(self, run, state, details=""):
        run.update(state=state, stateDetails=details, endedAt=time.time())
        self.note("end", run["jobRunId"], state)

    def find(self, run_id):
        if run_id and run_id not in self.runs and self.is_set(f"run-{run_id}.json"):
            with open(self.path(f"run-{run_id}.json"), encoding="utf-8") as file:
                self.runs[run_id] = json.load(file) | {"applicationId": APPLICATION, "jobRunId": run_id}
        run = self.runs.get(run_id)
        # One without a process has nobody else to end it.
        if run and run["state"] == "CANCELLING" and "createdAt" not in run and not self.is_set("slow-cancel"):
            self.end(run, "CANCELLED")
        return run

    def admit(self, call):
        if self.is_set("denied-" + call):
            raise Refusal(403, "AccessDeniedException", "The user is not authorized")
        cost, burst = (0.1, 50) if call == "GetJobRun" else (1, 25)
        paid_until = max(self.paid_until.get(call, 0), time.monotonic()) + cost
        if self.is_set("quotas") and paid_until - time.monotonic() > cost * burst:
            self.note("throttled", call)
            raise Refusal(429, "TooManyRequestsException", "Too Many Requests")
        self.paid_until[call] = paid_until

    def start(self, request):
        if not {"clientToken", "executionRoleArn", "jobDriver"} <= request.keys():
            raise Refusal(400, "ValidationException", "A required field is missing")
        token = request["clientToken"]
        if token not in self.runs_by_token:
            self.runs_by_token[token] = self.launch(request)
        if self.is_set("failing-start"):
            raise Refusal(500, "InternalServerException", "The start was told to fail")
        return {"applicationId": APPLICATION, "jobRunId": self.runs_by_token[token]["jobRunId"]}

    def cancel(self, run):
        self.note("cancel", run["jobRunId"])
        if self.is_set("failing-cancel"):
            raise Refusal(500, "InternalServerException", "The cancel was told to fail")
        if run["state"] in FINAL_STATES:
            raise Refusal(400, "ValidationException", "Job run is not in a cancellable state")
        run["state"] = "CANCELLING"
        return {"applicationId": APPLICATION, "jobRunId": run["jobRunId"]}

    def answer(self, method, path, body):
        route = ROUTE.fullmatch(path)
        call = route and CALLS.get((method, bool(route[2]), bool(route[3])))
        if call:
            self.admit(call)
        run = (self.find(route[2]) if route else None) or {}
        if run:
            self.asked_about[run["jobRunId"]].set()
        if not route or route[1] != APPLICATION or (route[2] and not run):
            raise Refusal(404, "ResourceNotFoundException", f"There is no {path}")
        if call == "StartJobRun":
            return self.start(json.loads(body))
        if call == "CancelJobRun":
            return self.cancel(run)
        if call == "GetJobRun":
            self.note("get", run["jobRunId"], run["state"])
            return {"jobRun": dict(run)}
        if call == "GetDashboardForJobRun":
            return {"url": f"https://dashboard.invalid/{run['jobRunId']}"}
        if call == "ListJobRuns":
            return {"jobRuns": [{"id": key, "name": each.get("name"), "state": each["state"]}
                                for key, each in self.runs.items() if f"states={each['state']}" in path],
                    "nextToken": "more" if self.is_set("endless-list") else None}
        raise Refusal(400, "ValidationException", f"The stand-in has no {method} {path}")


def handler_for(emr):
    class Handler(http.server.BaseHTTPRequestHandler):
        def serve(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, error = 200, None
            head = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            with emr.lock, open(emr.path("emr-requests"), "a", encoding="utf-8") as requests:
                print(json.dumps(f"{self.requestline}\r\n{head}\r\n{body.decode()}"), file=requests)
            try:
                if "/emr-serverless/aws4_request" not in self.headers.get("Authorization", ""):
                    raise Refusal(403, "AccessDeniedException", "Missing Authentication Token")
                with emr.lock:
                    reply = emr.answer(self.command, self.path, body)
            except Refusal as refusal:
                status, error, message = refusal.args
                reply = {"message": message}
            if self.command == "POST" and emr.is_set("lost-start"):
                os.remove(emr.path("lost-start"))
                return
            text = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.send_header("Connection", "close")
            if error:
                self.send_header("x-amzn-ErrorType", error)
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = do_DELETE = serve

    return Handler


def main():
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    emr = Emr(sys.argv[1], sys.argv[3:])
    server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), handler_for(emr))
    if emr.is_set("emr.pem"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(emr.path("emr.pem"), emr.path("emr.key"))
        server.socket = context.wrap_socket(server.socket, server_side=True)
    emr.note("listening")
    with open(emr.path("emr-port.new"), "w", encoding="utf-8") as file:
        file.write(str(server.server_address[1]))
    os.rename(emr.path("emr-port.new"), emr.path("emr-port"))
    server.serve_forever()


if __name__ == "__main__":
    main()
