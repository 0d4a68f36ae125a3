"""What workloads cost on Autopilot, as written and as admitted."""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.admission.result import Admitted
from sandbox.catalog.prices import LIST_PRICES, MONTH_HOURS, Prices
from sandbox.model import keys
from sandbox.model.cron import firings_a_month
from sandbox.model.objects import Hpa, Object, Ref, Workload
from sandbox.model.pod import PodSpec
from sandbox.model.text import count
from sandbox.model.times import HOUR_S, length, parse_duration


class Terms(NamedTuple):
    """What a manifest does not say, and a bill must assume."""

    prices: Prices = LIST_PRICES
    nodes: int = 3
    job_s: int = HOUR_S
    cron_s: int = 300
    hpa: str = "min"
    replicas: int | None = None

    def in_words(self) -> str:
        return (
            f"{self.prices.source} (--prices), {MONTH_HOURS} hours a month, without the cluster fee. "
            f"Replicas {'as written' if self.replicas is None else self.replicas} (--replicas), "
            f"an HPA at its {self.hpa}imum (--hpa), a DaemonSet on {count(self.nodes, 'node')} (--nodes), "
            f"a Job once for {length(self.job_s)} (--job-time), a CronJob's run for {length(self.cron_s)} (--cron-time)."
        )


class Cost(NamedTuple):
    basis: str  # such as "3 replicas"
    pod_hours: float
    written: float
    admitted: float
    once: bool = False  # a Job's whole cost, which is no part of a month's
    stand_in: bool = False

    @property
    def added(self) -> float:
        return self.admitted - self.written


def hourly(spec: PodSpec, prices: Prices) -> float:
    return prices.pod(spec, spec.request()).hourly


class Biller:
    def __init__(self, items: Iterable[Object], terms: Terms) -> None:
        self.terms = terms
        self.refs: set[Ref] = set()
        self.hpas: dict[Ref, Hpa] = {}
        for item in items:
            self.refs.add(item.ref)
            if isinstance(item, Hpa):
                self.hpas[item.target] = item

    def _extent(self, workload: Workload) -> tuple[str, float]:
        terms, kind = self.terms, workload.ref.kind
        if workload.finished or workload.owner in self.refs:
            return "finished" if workload.finished else "billed with its owner", 0
        if kind in ("Job", "CronJob"):
            written = workload.template.annotations.get(keys.RUN_FOR)
            run_s = parse_duration(written) if written else terms.job_s if kind == "Job" else terms.cron_s
            pods = workload.replicas if workload.completions is None else workload.completions
            if kind == "Job":
                return f"{count(pods, 'pod')} for {length(run_s)}", pods * run_s / HOUR_S
            runs = 0 if workload.suspended else firings_a_month(workload.schedule)
            hours = runs * run_s / HOUR_S
            return f"{runs:,.0f} runs of {length(run_s)}", pods * (
                hours if workload.concurrency == "Allow" else min(hours, MONTH_HOURS)
            )
        if kind == "DaemonSet":
            return count(terms.nodes, "node"), terms.nodes * MONTH_HOURS
        if kind != "Pod" and terms.replicas is not None:
            return count(terms.replicas, "pod"), terms.replicas * MONTH_HOURS
        if hpa := self.hpas.get(workload.ref):
            pods = hpa.min_replicas if terms.hpa == "min" else hpa.max_replicas
            return f"{pods} of HPA {hpa.min_replicas}-{hpa.max_replicas}", pods * MONTH_HOURS
        return count(workload.replicas, "pod"), workload.replicas * MONTH_HOURS

    def cost(self, workload: Workload, result: Admitted) -> Cost | None:
        """None for a workload that is denied, or is the provider's."""
        if result.violations or not result.template or workload.managed:
            return None
        basis, hours = self._extent(workload)
        prices, spec = self.terms.prices, result.template.spec
        price = prices.pod(spec, spec.request())
        written = prices.pod(spec, workload.template.spec.request()).hourly
        return Cost(basis, hours, written * hours, price.hourly * hours, workload.ref.kind == "Job", price.stand_in)
