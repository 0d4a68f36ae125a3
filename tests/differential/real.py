"""The real side: one control plane for all sequences, seen through one watch for each kind."""

import contextlib
import http.client
import itertools
import queue
import threading
import time
from collections import defaultdict

from tests import control_plane
from tests.differential import kubelet
from tests.differential.client import CLUSTER_WIDE, Client, path_of
from tests.differential.manifests import namespace
from tests.differential.observing import KINDS, failed_to_sync, observe
from tests.differential.playing import SPACE, Outcome, renamed, take

QUIET_S = 1.5  # the Job controller gathers changes for a second
NUDGE_S = 3
PATIENCE_S = 10
JOB_PATIENCE_S = 85  # a Job waits 10, 20, 40 and then 80 s after losing a pod
KUBELETS = 4
_POD_MAKERS = ("ReplicaSet", "StatefulSet", "DaemonSet", "Job")


@contextlib.contextmanager
def started(folder):
    with control_plane.running(folder) as kubectl:
        cluster = RealCluster(Client(folder / "kubeconfig"), kubectl)
        try:
            yield cluster
        finally:
            cluster.close()


class RealCluster:
    def __init__(self, client, kubectl):
        self.kubectl = kubectl
        self._client = client
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._objects = defaultdict(lambda: {kind: {} for kind in KINDS})  # by namespace
        self._changed = defaultdict(float)
        self._chores = queue.SimpleQueue()
        self._is_over = False
        for kind in KINDS:
            since = client.ask("GET", path_of(kind))[1]["metadata"]["resourceVersion"]
            threading.Thread(target=self._follow, args=(kind, since), daemon=True).start()
        for _ in range(KUBELETS):
            threading.Thread(target=self._be_kubelet, daemon=True).start()

    def close(self):
        self._is_over = True
        for _ in range(KUBELETS):
            self._chores.put(None)
        self._client.close()

    def _follow(self, kind, since):
        while not self._is_over:
            with contextlib.suppress(OSError, http.client.HTTPException):
                for event in self._client.watch(kind, since):
                    assert event["type"] != "ERROR", event
                    since = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK":
                        self._note(kind, event["object"], is_gone=event["type"] == "DELETED")
            time.sleep(0.1)

    def _note(self, kind, item, is_gone):
        metadata = item["metadata"]
        space = metadata["namespace"]
        with self._lock:
            self._changed[space] = time.monotonic()
            known = self._objects[space][kind]
            known[metadata["uid"]] = item
            if is_gone:
                del known[metadata["uid"]]
            elif kind == "Pod" and kubelet.has_work(item):
                self._chores.put(item)

    def _be_kubelet(self):
        while pod := self._chores.get():
            metadata = pod["metadata"]
            if self._objects[metadata["namespace"]]["Pod"].get(metadata["uid"]) is pod:
                with contextlib.suppress(OSError, http.client.HTTPException):
                    kubelet.tend(self._client, pod)

    def _snapshot(self, space):
        with self._lock:
            return {kind: list(items.values()) for kind, items in self._objects[space].items()}

    def play(self, steps, ours):
        """The outcome of each step, up to the first that is not ours.

        Ours only say how long to wait: what differs gets far longer to come to rest.
        """
        space = f"s{next(self._numbers)}x"
        take(self._client, space, {"create": namespace()}, pods=[])
        outcomes = []
        for step, expected in zip(steps, ours, strict=True):
            code = take(self._client, space, step, self._snapshot(space)["Pod"])
            outcomes.append(Outcome(code, self._at_rest(space, expected.state)))
            if outcomes[-1] != expected:
                break
        self._clear(space, steps[: len(outcomes)])
        return outcomes

    def await_rest(self, space):
        def is_at_rest():
            is_quiet = time.monotonic() - self._changed[space] > QUIET_S
            return is_quiet and not _is_busy(self._snapshot(space))

        self._changed[space] = time.monotonic()
        control_plane.eventually(is_at_rest, f"{space} to come to rest")

    def _at_rest(self, space, expected):
        self._changed[space] = time.monotonic()
        was_nudged = False
        while True:
            time.sleep(0.25)
            quiet_s = time.monotonic() - self._changed[space]
            if quiet_s < QUIET_S:
                continue
            objects = self._snapshot(space)
            state = renamed(observe(objects), space, SPACE)
            is_busy = _is_busy(objects)
            if state == expected and not is_busy:
                return state
            if quiet_s > (JOB_PATIENCE_S if objects["Job"] or is_busy else PATIENCE_S):
                return state
            if quiet_s > NUDGE_S and not was_nudged:
                was_nudged = True
                self._nudge(space, objects)

    def _nudge(self, space, objects):
        """A controller whose pods were refused backs off for minutes, and of two budgets over a
        pod only one hears of it. Any change wakes them.
        """
        mark = {"metadata": {"annotations": {"nudged": str(time.monotonic())}}}
        for kind in (*_POD_MAKERS, "PodDisruptionBudget"):
            for item in objects[kind]:
                self._client.ask("PATCH", path_of(kind, space, item["metadata"]["name"]), mark)

    def _clear(self, space, steps):
        """The namespace stays: deleting one costs more than a sequence."""
        made = [renamed(step["create"], SPACE, space) for step in steps if "create" in step]
        objects = self._snapshot(space)
        for kind in ("Deployment", *_POD_MAKERS, "ResourceQuota", "PodDisruptionBudget", "Pod"):
            if objects[kind]:
                options = {"propagationPolicy": "Background", "gracePeriodSeconds": 0}
                self._client.ask("DELETE", path_of(kind, space), options)
        for item in made:
            if item["kind"] in CLUSTER_WIDE:
                self._client.ask("DELETE", path_of(item["kind"], "", item["metadata"]["name"]))


def _is_busy(objects):
    """Whether the scheduler, the kubelet or a controller has yet to see something."""
    for pod in objects["Pod"]:
        if kubelet.has_work(pod) or not pod["status"].get("conditions"):
            return True
    return any(
        item["status"].get("observedGeneration") != item["metadata"]["generation"]
        for kind in ("Deployment", "ReplicaSet", "PodDisruptionBudget")
        for item in objects[kind]
        if not failed_to_sync(item)
    )
