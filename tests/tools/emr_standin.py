"""Stands in for EMR Serverless on loopback: starts, reports and cancels job runs, each a local process.

Usage: emr_standin.py FOLDER PORT COMMAND...

A run is COMMAND with the arguments that EMR gives spark-submit: the parameters, the entry point and its
arguments. Its environment has the two ids that Flint records, and its output goes to FOLDER/RUN.log.
The server speaks TLS if FOLDER has emr.pem and emr.key. It wants a signature, but does not verify it.
Once it listens it writes its port to FOLDER/emr-port. FOLDER/emr-journal gets a line for each event:

    start RUN TYPE NAME, get RUN STATE, cancel RUN, end RUN STATE

A test steers it by creating files in FOLDER:

    slow-cancel      a cancelled run goes on, as CANCELLING, while the file exists
    failing-cancel   answer 500 to a cancel
    failing-start    start the run, and answer 500
"""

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
ROUTE = re.compile(r"/applications/([0-9a-z]{1,64})/jobruns(?:/([0-9a-z]{1,64}))?(?:\?.*)?")
FINAL_STATES = ("SUCCESS", "FAILED", "CANCELLED")
POLL_SECONDS = 0.02
GRACE_SECONDS = 5


class Refusal(Exception):
    """The status, the error's name and its message."""


class Emr:
    def __init__(self, folder, command):
        self.folder = folder
        self.command = command
        self.runs = {}
        self.runs_by_token = {}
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
        submit = request["jobDriver"]["sparkSubmit"]
        words = [*shlex.split(submit.get("sparkSubmitParameters", "")), submit["entryPoint"],
                 *submit.get("entryPointArguments", [])]
        ids = {"SERVERLESS_EMR_VIRTUAL_CLUSTER_ID": APPLICATION, "SERVERLESS_EMR_JOB_ID": run_id}
        self.note("start", run_id, request.get("tags", {}).get("type", "-"), request.get("name", "-"))
        with open(self.path(run_id + ".log"), "wb") as log:
            process = subprocess.Popen(self.command + words, env=os.environ | ids, stdout=log, stderr=log)
        run = {key: request[key] for key in ("name", "jobDriver", "tags") if key in request}
        run.update(applicationId=APPLICATION, jobRunId=run_id, executionRole=request["executionRoleArn"],
                   state="RUNNING", stateDetails="", createdAt=time.time())
        self.runs[run_id] = run
        threading.Thread(target=self.supervise, args=(run, process), daemon=True).start()
        return run

    def supervise(self, run, process):
        while process.poll() is None and (run["state"] == "RUNNING" or self.is_set("slow-cancel")):
            time.sleep(POLL_SECONDS)
        process.terminate()
        try:
            process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        with self.lock:
            outcome = "SUCCESS" if process.returncode == 0 else "FAILED"
            run["state"] = "CANCELLED" if run["state"] == "CANCELLING" else outcome
            self.note("end", run["jobRunId"], run["state"])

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
        if not route or route[1] != APPLICATION or (route[2] and route[2] not in self.runs):
            raise Refusal(404, "ResourceNotFoundException", f"There is no {path}")
        run = self.runs.get(route[2])
        if method == "POST" and not run:
            return self.start(json.loads(body))
        if method == "DELETE" and run:
            return self.cancel(run)
        if method == "GET" and run:
            self.note("get", run["jobRunId"], run["state"])
            return {"jobRun": dict(run)}
        raise Refusal(400, "ValidationException", f"The stand-in has no {method} {path}")


def handler_for(emr):
    class Handler(http.server.BaseHTTPRequestHandler):
        def serve(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, error = 200, None
            try:
                if "/emr-serverless/aws4_request" not in self.headers.get("Authorization", ""):
                    raise Refusal(403, "AccessDeniedException", "Missing Authentication Token")
                with emr.lock:
                    reply = emr.answer(self.command, self.path, body)
            except Refusal as refusal:
                status, error, message = refusal.args
                reply = {"message": message}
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
