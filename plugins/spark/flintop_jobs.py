"""Asks a cluster manager about the Spark job that flintop launched under an id.

Usage: flintop_jobs.py status|cancel|logs JOB standalone MASTER_URL
       flintop_jobs.py status|cancel|logs JOB yarn RESOURCE_MANAGER_URL
       flintop_jobs.py status|cancel|logs JOB kubernetes [KUBECTL_OPTION...]

The launch must carry the id: `--name {job}` on Spark standalone, `--conf spark.yarn.tags={job}` on YARN, and
`--conf spark.kubernetes.driver.label.flintop-job={job}` on Kubernetes.
"""

import getpass
import json
import os
import subprocess
import sys
import urllib.parse
import urllib.request
from typing import Any, Dict, List, NamedTuple, Optional, Union

Record = Dict[str, Any]
LOG_BYTES = 512 * 1024
TIMEOUT_SECONDS = 20


class Status(NamedTuple):
    state: str
    reason: str = ""
    link: str = ""


class Problem(Exception):
    """The manager cannot answer."""


def fetch(url: str, method: str = "GET", body: Optional[bytes] = None, **headers: str) -> str:
    request = urllib.request.Request(url, body, {"Accept": "application/json, */*", **headers}, method=method)
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
        return str(reply.read().decode(errors="replace"))


def run(*words: str) -> str:
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise Problem(f"{words[0]}: {done.stderr.strip() or f'exit status {done.returncode}'}")
    return done.stdout


class Standalone:
    STATES = {"WAITING": "queued", "RUNNING": "running", "FINISHED": "succeeded", "FAILED": "failed",
              "KILLED": "cancelled"}

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.master = json.loads(fetch(self.url + "/json/"))
        if self.master["status"] != "ALIVE":
            raise Problem(f"the master at {self.url} is {self.master['status']}")

    def find(self, job: str) -> List[Record]:
        apps = [app for app in self.master["completedapps"] + self.master["activeapps"] if app["name"] == job]
        return sorted(apps, key=lambda app: int(app["starttime"]))

    def status(self, app: Record) -> Status:
        state = self.STATES.get(app["state"], "unknown")
        # The master says FINISHED of any driver that has gone, even one that was killed.
        reasons = {"FINISHED": "its driver has left the master", "FAILED": "its executors kept failing"}
        return Status(state, reasons.get(app["state"], ""), f"{self.url}/app/?appId={app['id']}")

    def cancel(self, app: Record) -> None:
        form = urllib.parse.urlencode({"id": app["id"], "terminate": "true"})
        fetch(self.url + "/app/kill/", "POST", form.encode())

    def logs(self, app: Record) -> None:
        print("The driver's own log is on the machine that submitted it. These are its executors' logs.")
        for worker in self.master["workers"]:
            if worker["state"] != "ALIVE":
                continue
            known = json.loads(fetch(worker["webuiaddress"] + "/json/"))
            for executor in known["finishedexecutors"] + known["executors"]:
                if executor["appid"] == app["id"]:
                    query = {"appId": app["id"], "executorId": executor["id"], "logType": "stderr",
                             "byteLength": LOG_BYTES}
                    print(fetch(f"{worker['webuiaddress']}/log/?{urllib.parse.urlencode(query)}"))


class Yarn:
    QUEUED = ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED")
    STATES = {"RUNNING": "running", "FINISHED": "succeeded", "FAILED": "failed", "KILLED": "cancelled"}

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/") + "/ws/v1/cluster/apps"
        self.user = {"user.name": os.environ.get("HADOOP_USER_NAME") or getpass.getuser()}

    def query(self, **more: str) -> str:
        return urllib.parse.urlencode({**self.user, **more})

    def find(self, job: str) -> List[Record]:
        apps = json.loads(fetch(f"{self.url}?{self.query(applicationTags=job)}"))["apps"] or {}
        return sorted(apps.get("app", []), key=lambda app: int(app["startedTime"]))

    def status(self, app: Record) -> Status:
        state = "queued" if app["state"] in self.QUEUED else self.STATES.get(app["state"], "unknown")
        if state == "succeeded":
            state = self.STATES.get(app["finalStatus"], state)
        return Status(state, app.get("diagnostics") or "", app.get("trackingUrl") or "")

    def cancel(self, app: Record) -> None:
        fetch(f"{self.url}/{app['id']}/state?{self.query()}", "PUT", b'{"state": "KILLED"}',
              **{"Content-Type": "application/json"})

    def logs(self, app: Record) -> None:
        node, found, rest = app.get("amContainerLogs", "").partition("/node/containerlogs/")
        if not found:
            print("The application has no container yet.")
            return
        logs = f"{node}/ws/v1/node/containers/{rest.split('/')[0]}/logs"
        try:
            query = self.query(size=str(-LOG_BYTES))
            texts = [fetch(f"{logs}/{name}?{query}") for name in ("stderr", "stdout")]
        except OSError:  # the node has handed them on, or is gone
            texts = [run("yarn", "logs", "-applicationId", app["id"], "-am", "-1", "-size", str(-LOG_BYTES))]
        print(*texts, sep="\n")


class Kubernetes:
    STATES = {"Pending": "queued", "Running": "running", "Succeeded": "succeeded", "Failed": "failed"}

    def __init__(self, *options: str) -> None:
        self.kubectl = ("kubectl", *options)

    def find(self, job: str) -> List[Record]:
        pods = run(*self.kubectl, "get", "pods", "-l", f"flintop-job={job},spark-role=driver", "-o", "json")
        return sorted(json.loads(pods)["items"], key=lambda pod: str(pod["metadata"]["creationTimestamp"]))

    @staticmethod
    def container(pod: Record) -> str:
        return str(pod["spec"]["containers"][0]["name"])

    def status(self, pod: Record) -> Status:
        status = pod["status"]
        states = [each["state"] for each in status.get("containerStatuses", [])
                  if each["name"] == self.container(pod)]
        driver = states[0] if states else {}
        detail = driver.get("terminated") or driver.get("waiting") or {}
        words = [status.get("reason"), status.get("message"), detail.get("reason"), detail.get("message")]
        state = self.STATES.get(status.get("phase"), "unknown")
        # A sidecar keeps the pod running after its driver has ended.
        if "terminated" in driver and state != "failed":
            state = "failed" if detail["exitCode"] else "succeeded"
        return Status(state, ": ".join(word for word in words if word))

    def cancel(self, pod: Record) -> None:
        # A deleted pod could not say that it has ended, and would take its log with it.
        deadline = '{"spec":{"activeDeadlineSeconds":1}}'
        run(*self.kubectl, "patch", "pod", pod["metadata"]["name"], "-p", deadline)

    def logs(self, pod: Record) -> None:
        name = pod["metadata"]["name"]
        print(run(*self.kubectl, "logs", name, "-c", self.container(pod), "--tail=5000"), end="")


def act(action: str, job: str, manager: Union[Standalone, Yarn, Kubernetes]) -> None:
    found = manager.find(job)
    # A wrapper may have launched it twice. It has ended only when every launch has.
    unended = [each for each in found if manager.status(each).state in ("queued", "running", "unknown")]
    newest = (unended or found)[-1] if found else None
    if action == "status":
        status = manager.status(newest) if newest else Status("unknown", "the manager does not list it")
        print(status.state, " ".join(status.reason.split()))
        if status.link:
            print("link:", status.link)
    elif newest is None:
        raise Problem(f"the manager does not list the job {job}")
    elif action == "cancel":
        for each in unended:
            manager.cancel(each)
    else:
        manager.logs(newest)


def connect(words: List[str]) -> Union[Standalone, Yarn, Kubernetes]:
    if words[0] == "kubernetes":
        return Kubernetes(*words[1:])
    has_url = len(words) == 2 and words[1].startswith(("http://", "https://"))
    if words[0] in ("standalone", "yarn") and has_url:
        return Standalone(words[1]) if words[0] == "standalone" else Yarn(words[1])
    raise Problem("the manager must be `standalone http://...`, `yarn http://...` or `kubernetes`")


def main(arguments: List[str]) -> None:
    if len(arguments) < 3 or arguments[0] not in ("status", "cancel", "logs"):
        raise SystemExit(__doc__)
    try:
        act(arguments[0], arguments[1], connect(arguments[2:]))
    except (Problem, OSError) as error:
        raise SystemExit(f"flintop-cause: {' '.join(str(error).split())}")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SystemExit(f"flintop-cause: the answer is not that of a {arguments[2]} manager: {error!r}")


if __name__ == "__main__":
    main(sys.argv[1:])
