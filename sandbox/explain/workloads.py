"""A workload in a few figures: what it asked for, was admitted with, uses and costs."""

from typing import NamedTuple

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.cluster.pods import Pod
from sandbox.engine.meter import is_billed
from sandbox.explain.lines import Line
from sandbox.explain.pods import usage_line
from sandbox.explain.view import View
from sandbox.kinds import Controller, Workload
from sandbox.model.quantity import CPU
from sandbox.model.resources import Resources

_WITHOUT_REPLICAS = (Controller.DAEMON_SET, Controller.CRON_JOB, Controller.JOB)


class Summary(NamedTuple):
    ready: int
    wanted: int
    asked: Resources  # by one pod
    admitted: Resources
    qos: str
    monthly: float | None  # None where the bill is by node
    denied: bool
    cpu_usage: Line | None  # of one running pod; None without a load


def summary_of(view: View, workload: Workload) -> Summary:
    state = view.state
    ref = workload.ref
    pods = [pod for pod in view.cluster.pods_of(ref) if pod.gone_s is None]
    running = [pod for pod in pods if view.cluster.healthy(pod, state.now)]
    shape = view.cluster.shapes.get(ref)
    if shape is None and pods:
        shape = pods[0].shape
    denied = ref in state.denied
    asked = admitted = workload.template.spec.request()
    if shape and not denied:
        admitted = shape.request
    return Summary(
        ready=len(running),
        wanted=len(pods) if ref.row.controller in _WITHOUT_REPLICAS else workload.pod_count,
        asked=asked,
        admitted=admitted,
        qos=shape.spec.qos if shape else "",
        monthly=_monthly(view, pods),
        denied=denied,
        cpu_usage=usage_line(view, running[0], CPU) if running else None,
    )


def _monthly(view: View, pods: list[Pod]) -> float | None:
    if not view.state.by_pod:
        return None
    prices = view.state.meter.prices
    billed = [pod.shape for pod in pods if pod.node and is_billed(pod.shape)]
    return sum(prices.pod(shape.spec, shape.request).hourly for shape in billed) * MONTH_HOURS
