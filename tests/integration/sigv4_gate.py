"""Stands in for AWS's front end: passes a request to the node only if botocore arrives at its signature.

Usage: sigv4_gate.py NODE_URL REGION KEYS_FILE

KEYS_FILE has a line "KEY_ID SECRET [TOKEN]" for each valid key, and is read for every request.
While there is a file named throttle beside it, the first request with each method and target is throttled.
Prints its port, then "ok", "refused" or "throttled" with each request's key, method and target.
"""

import hashlib
import http.client
import http.server
import json
import os
import re
import sys

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

NODE, REGION, KEYS_FILE = sys.argv[1:]
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)")
THROTTLE_FILE = os.path.join(os.path.dirname(KEYS_FILE), "throttle")
throttled_before = set()


def throttles(request):
    if not os.path.exists(THROTTLE_FILE) or request in throttled_before:
        return False
    throttled_before.add(request)
    return True


def valid_keys():
    with open(KEYS_FILE, encoding="utf-8") as file:
        return {words[0]: Credentials(*words) for words in map(str.split, file)}


class Gate(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def objection(self, claim, body):
        if not claim:
            return "Missing Authentication Token"
        key_id, scope, names, signature = claim.groups()
        credentials = valid_keys().get(key_id)
        if not credentials or credentials.token != self.headers["x-amz-security-token"]:
            return "The security token included in the request is expired"
        signed = names.split(";")
        if any(name not in signed for name in map(str.lower, self.headers) if re.match("host$|x-amz-", name)):
            return "A header is not signed"
        if self.headers["x-amz-content-sha256"] != hashlib.sha256(body).hexdigest():
            return "The body's hash is wrong"
        url = f"http://{self.headers['host']}{self.path}"
        request = AWSRequest(self.command, url, {name: self.headers[name] for name in signed}, body)
        request.context["timestamp"] = self.headers["x-amz-date"]
        signer = SigV4Auth(credentials, "es", REGION)
        canonical = signer.canonical_request(request)
        expected = signer.signature(signer.string_to_sign(request, canonical), request)
        if scope != signer.credential_scope(request) or signature != expected:
            return f"The signature does not match. The canonical string should have been {canonical}"
        return None

    def forward(self, body):
        node = http.client.HTTPConnection(NODE.removeprefix("http://"))
        headers = {"Content-Type": self.headers["content-type"]} if body else {}
        node.request(self.command, self.path, body, headers)
        reply = node.getresponse()
        answer = reply.status, reply.read()
        node.close()
        return answer

    def serve(self):
        body = self.rfile.read(int(self.headers["content-length"] or 0))
        claim = AUTHORIZATION.fullmatch(self.headers["authorization"] or "")
        objection = self.objection(claim, body)
        verdict = "refused" if objection else "ok"
        if not objection and throttles((self.command, self.path)):
            verdict, objection = "throttled", "Request throttled due to too many requests"
        sys.stdout.write(f"{verdict} {claim and claim[1]} {self.command} {self.path}\n")
        sys.stdout.flush()
        refusal = 403, json.dumps({"message": objection}).encode()
        status, answer = refusal if objection else self.forward(body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def log_message(self, *arguments):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Gate)
print(server.server_port, flush=True)
server.serve_forever()
