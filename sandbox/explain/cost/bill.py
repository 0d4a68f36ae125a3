"""What workloads cost on Autopilot, as written and as admitted."""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.admission.result import Admitted
from sandbox.catalog.prices import LIST_PRICES, MONTH_HOURS, Prices
from sandbox.kinds import Hpa, Object, Ref, Workload
from sandbox.model import keys
from sandbox.model.cron import firings_a_month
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
        replicas = "as written" if self.replicas is None else self.replicas
        return (
            f"{self.prices.source} (--prices), {MONTH_HOURS} hours a month, without the cluster fee. "
            f"Replicas {replicas} (--replicas), an HPA at its {self.hpa}imum (--hpa), "
            f"a DaemonSet on {count(self.nodes, 'node')} (--nodes), a Job once for {length(self.job_s)} (--job-time), "
            f"a CronJob's run for {length(self.cron_s)} (--cron-time)."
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
        self.last: dict[Ref, Object] = {}
        self.replaced: set[int] = (
            set()
        )  # by identity, for an object may be given twice word for word
        self.hpas: dict[Ref, Hpa] = {}
        for item in items:
            if item.ref in self.last:
                self.replaced.add(id(self.last[item.ref]))
            self.last[item.ref] = item
            if isinstance(item, Hpa):
                self.hpas[item.target] = item

    def _has_owner(self, workload: Workload) -> bool:
        """Whether a workload in the input pays for this one. A Deployment does so without its ReplicaSets too."""
        owner = workload.owner
        if owner is None:
            return False
        deployment = Ref("Deployment", owner.namespace, owner.name.rpartition("-")[0])
        payer = self.last.get(owner) or (
            self.last.get(deployment) if owner.kind == "ReplicaSet" else None
        )
        return isinstance(payer, Workload)

    def _batch(self, workload: Workload) -> tuple[str, float]:
        is_job = workload.one_off
        run_s = self.terms.job_s if is_job else self.terms.cron_s
        if written := workload.template.annotations.get(keys.RUN_FOR):
            run_s = parse_duration(written)
        pods = workload.replicas if workload.completions is None else workload.completions
        if is_job:
            return f"{count(pods, 'pod')} for {length(run_s)}", pods * run_s / HOUR_S
        if workload.suspended:
            return "suspended", 0
        runs = firings_a_month(workload.schedule)
        hours = runs * run_s / HOUR_S
        if workload.concurrency != "Allow" and hours > MONTH_HOURS:
            return "runs back to back", pods * MONTH_HOURS
        shown = count(round(runs), "run") if runs >= 1 else f"{runs:.2g} runs"
        return f"{shown} of {length(run_s)}", pods * hours

    def _extent(self, workload: Workload) -> tuple[str, float]:
        """What it is billed as, and for how many pod hours."""
        terms, kind = self.terms, workload.ref.kind
        if workload.finished:
            return "finished", 0
        if id(workload) in self.replaced:
            return "given again later", 0
        if self._has_owner(workload):
            return "billed with its owner", 0
        if workload.one_off or kind == "CronJob":
            return self._batch(workload)
        if kind == "DaemonSet":
            return count(terms.nodes, "node"), terms.nodes * MONTH_HOURS
        if kind != "Pod" and terms.replicas is not None:
            return count(terms.replicas, "pod"), terms.replicas * MONTH_HOURS
        if hpa := self.hpas.get(workload.ref):
            pods = hpa.min_replicas if terms.hpa == "min" else hpa.max_replicas
            return (
                f"{count(pods, 'pod')} (HPA {hpa.min_replicas}-{hpa.max_replicas})",
                pods * MONTH_HOURS,
            )
        return count(workload.replicas, "pod"), workload.replicas * MONTH_HOURS

    def cost(self, workload: Workload, result: Admitted) -> Cost | None:
        """None for a workload that is denied, or is the provider's."""
        if result.violations or not result.template or workload.managed:
            return None
        basis, hours = self._extent(workload)
        prices, spec = self.terms.prices, result.template.spec
        price = prices.pod(spec, spec.request())
        written = prices.pod(spec, workload.template.spec.request()).hourly
        return Cost(
            basis, hours, written * hours, price.hourly * hours, workload.one_off, price.stand_in
        )
