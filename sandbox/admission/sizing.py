"""The resource steps of admission, in order. Each records what it changed and the arithmetic."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from sandbox.admission.result import Change, Step
from sandbox.admission.rules import RULE_SETS, STORAGE_MINIMUM, Envelope, RuleSet
from sandbox.admission.sharing import evenly, in_proportion, in_proportion_above
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.marks import Mark
from sandbox.model.pod import Amounts, PodSpec, Template
from sandbox.model.quantity import (
    CPU,
    GI,
    MEMORY,
    MI,
    SIZED,
    STORAGE,
    Amount,
    ceil_to,
    format_cpu,
    show,
    show_bytes,
)
from sandbox.model.text import listing

_NOUNS = {CPU: "cpu", MEMORY: "memory", STORAGE: "storage"}


def cpu_for(memory: Amount, gib_per_cpu: Fraction) -> int:
    """The least CPU that may go with this memory."""
    return int(-(-memory * 1000 * gib_per_cpu.denominator // (GI * gib_per_cpu.numerator)))


def memory_for(cpu_milli: Amount, gib_per_cpu: Fraction) -> int:
    return int(-(-cpu_milli * GI * gib_per_cpu.numerator // (1000 * gib_per_cpu.denominator)))


class Ask(NamedTuple):
    """All that sizing reads of a container. Workloads that differ in all else share their sizing."""

    name: str
    requests: Amounts
    limits: Amounts


class Sized(NamedTuple):
    """For each container, init containers last."""

    requests: tuple[Amounts, ...]
    limits: tuple[Amounts, ...]
    steps: tuple[Step, ...]

    def put_into(self, spec: PodSpec) -> PodSpec:
        containers = [
            container._replace(requests=requests, limits=limits)
            for container, requests, limits in zip(
                spec.containers + spec.init_containers, self.requests, self.limits, strict=True
            )
        ]
        split = len(spec.containers)
        return spec._replace(
            containers=tuple(containers[:split]), init_containers=tuple(containers[split:])
        )


def size(template: Template, rules: RuleSet, envelope: Envelope | None) -> Sized:
    """Without an envelope, only what plain Kubernetes does."""
    spec = template.spec
    asks = tuple(
        [Ask(one.name, one.requests, one.limits) for one in spec.containers + spec.init_containers]
    )
    primary = template.annotations.get(keys.PRIMARY_CONTAINER)
    return _size(asks, len(spec.containers), primary, rules.name, envelope)


@lru_cache(maxsize=4096)
def _size(
    asks: tuple[Ask, ...],
    apps: int,
    primary: str | None,
    rules_name: str,
    envelope: Envelope | None,
) -> Sized:
    sizing = _Sizing(asks, apps, primary, RULE_SETS[rules_name])
    sizing.fill_from_limits()
    if envelope:
        sizing.apply(envelope)
    return Sized(
        tuple(map(FrozenMap, sizing.requests)),
        tuple(map(FrozenMap, sizing.limits)),
        tuple(sizing.steps),
    )


class _Sizing:
    """A pod's requests and limits while the steps work on them."""

    def __init__(
        self, asks: tuple[Ask, ...], apps: int, primary: str | None, rules: RuleSet
    ) -> None:
        self.rules = rules
        self.names = [ask.name for ask in asks]
        self.requests = [dict(ask.requests) for ask in asks]
        self.limits = [dict(ask.limits) for ask in asks]
        self.apps, self.inits = range(apps), range(apps, len(asks))
        self.primary = self.names.index(primary) if primary in self.names[:apps] else 0
        self.steps: list[Step] = []
        self._changes: list[Change] = []

    def total(self, resource: str) -> Amount:
        total: Amount = 0
        for index in self.apps:
            total += self.requests[index].get(resource, 0)
        return total

    def _set(self, index: int, resource: str, amount: Amount, side: str = "requests") -> None:
        amounts = self.requests[index] if side == "requests" else self.limits[index]
        if amounts.get(resource) != amount:
            self._changes.append(
                Change(self.names[index], side, resource, amounts.get(resource), amount)
            )
            amounts[resource] = amount

    def _step(
        self, rule: str, text: str, unchanged: str = "", mark: Mark = Mark.DOCUMENTED
    ) -> None:
        """Closes a step. One that changed nothing is kept only if it has something to say."""
        if self._changes:
            self.steps.append(Step(rule, text, True, tuple(self._changes), mark))
            self._changes = []
        elif unchanged:
            self.steps.append(Step(rule, unchanged, mark=mark))

    def _raise(self, resource: str, target: Amount, proportional: bool = False) -> str:
        """Brings the pod's total up to a target, and says how."""
        before = self.total(resource)
        extra = target - before
        shares: Sequence[Amount]
        if self.rules.current:
            shares = [extra if index == self.primary else 0 for index in self.apps]
            how = f"to {self.names[self.primary]}"
        elif proportional:
            weights = [self.requests[index][resource] for index in self.apps]
            shares, how = in_proportion(int(extra), weights), "in proportion"
        else:
            shares, how = evenly(extra, len(self.apps), 1 if resource == CPU else MI), "evenly"
        for index, share in enumerate(shares):
            if share:
                self._set(index, resource, self.requests[index][resource] + share)
        text = f"{show(resource, before)} → {show(resource, target)}"
        return f"{text}, +{show(resource, extra)} {how}" if len(self.apps) > 1 else text

    def fill_from_limits(self) -> None:
        for index, limits in enumerate(self.limits):
            for resource, limit in limits.items():
                if resource not in self.requests[index]:
                    self._set(index, resource, limit)
        self._step("from limits", "a missing request takes its limit")

    def apply(self, envelope: Envelope) -> None:
        if self.rules.current:
            self._lower_to_limits()
        self._defaults(envelope)
        self._storage_minimum()
        self._minimums(envelope)
        self._cpu_to_ratio(envelope)
        self._cpu_step(envelope)
        self._memory_to_ratio(envelope)
        if not self.rules.current:
            self._scale_back(envelope)
        if self.inits:
            self._init_containers(envelope)
        self._limits(envelope)

    def _lower_to_limits(self) -> None:
        for index, limits in enumerate(self.limits):
            for resource, limit in limits.items():
                self._set(index, resource, min(limit, self.requests[index][resource]))
        self._step("to limits", "a request above its limit is lowered to it")

    def _defaults(self, envelope: Envelope) -> None:
        if self.rules.current and envelope.gib_per_cpu:
            low, high = envelope.gib_per_cpu
            for index in self.apps:
                asked = self.requests[index]
                if CPU in asked and MEMORY not in asked:
                    self._set(index, MEMORY, ceil_to(memory_for(asked[CPU], low), MI))
                elif MEMORY in asked and CPU not in asked:
                    self._set(index, CPU, cpu_for(asked[MEMORY], high))
            self._step(
                "derived",
                "only one of cpu and memory is given: the least of the other that fits",
                "",
                Mark.INFERRED,
            )
        defaults = dict(zip((CPU, MEMORY), envelope.default or (), strict=False)) | {
            STORAGE: envelope.default_storage
        }
        for index in self.apps:
            for resource, amount in defaults.items():
                if resource not in self.requests[index]:
                    self._set(index, resource, amount)
        used = dict.fromkeys(change.resource for change in self._changes)
        given = ", ".join(
            f"{_NOUNS[resource]} {show(resource, defaults[resource])}" for resource in used
        )
        text = f"{given} where none is asked" + (
            f" ({envelope.name})" if envelope.name != self.rules.general.name else ""
        )
        self._step(
            "defaults",
            text,
            "nothing missing",
            Mark.DOCUMENTED if envelope.default else Mark.INFERRED,
        )

    def _storage_minimum(self) -> None:
        for index in self.apps:
            if self.requests[index][STORAGE] < STORAGE_MINIMUM:
                self._set(index, STORAGE, STORAGE_MINIMUM)
        self._step("storage", f"at least {show(STORAGE, STORAGE_MINIMUM)} a container")

    def _minimums(self, envelope: Envelope) -> None:
        if not envelope.minimum:
            return
        met, raised = [], []
        for resource, least in zip((CPU, MEMORY), envelope.minimum, strict=True):
            if (total := self.total(resource)) < least:
                raised.append(f"{resource} {self._raise(resource, least)}")
            elif least:
                met.append(f"{show(resource, total)} ≥ {show(resource, least)}")
        self._step("minimum", "; ".join(raised), ", ".join(met))

    def _ratio_mark(self, envelope: Envelope) -> Mark:
        return Mark.INFERRED if envelope.name == self.rules.daemon.name else Mark.DOCUMENTED

    def _cpu_to_ratio(self, envelope: Envelope) -> None:
        if not envelope.gib_per_cpu:
            return
        (low, high), cpu, memory = envelope.gib_per_cpu, self.total(CPU), self.total(MEMORY)
        needed = cpu_for(memory, high)
        # Under an exact ratio, memory that was rounded up to a whole MiB must not raise the CPU again.
        if cpu < needed and memory <= ceil_to(memory_for(cpu, low), MI):
            needed = int(cpu)
        text = f"{show(MEMORY, memory)} needs {format_cpu(needed)} cpu at 1:{float(high):g}"
        raised = f"{text}: {self._raise(CPU, needed)}" if cpu < needed else ""
        self._step("ratio", raised, text, self._ratio_mark(envelope))

    def _cpu_step(self, envelope: Envelope) -> None:
        if envelope.cpu_step_milli == 1:
            return
        step, before = format_cpu(envelope.cpu_step_milli), self.total(CPU)
        target = ceil_to(before, envelope.cpu_step_milli)
        text = (
            f"steps of {step}: {self._raise(CPU, target, proportional=True)}"
            if before < target
            else ""
        )
        self._step("cpu step", text, f"{show(CPU, before)} is a multiple of {step}")

    def _memory_to_ratio(self, envelope: Envelope) -> None:
        cpu, memory = self.total(CPU), self.total(MEMORY)
        # A DaemonSet's two minimums, 10m and 10Mi, are themselves just outside the ratio.
        if not envelope.gib_per_cpu or (
            envelope.name == self.rules.daemon.name and (cpu, memory) == envelope.minimum
        ):
            return
        low = envelope.gib_per_cpu[0]
        if memory < (needed := memory_for(cpu, low)):
            raised = self._raise(MEMORY, ceil_to(needed, MI))
            self._step(
                "ratio",
                f"{show(CPU, cpu)} cpu needs memory at 1:{float(low):g}: {raised}",
                "",
                self._ratio_mark(envelope),
            )

    def _scale_back(self, envelope: Envelope) -> None:
        before, most = self.total(STORAGE), envelope.most_storage
        if before <= most:
            return
        weights = [self.requests[index][STORAGE] for index in self.apps]
        for index, share in enumerate(
            in_proportion_above(most // MI, weights, STORAGE_MINIMUM // MI)
        ):
            self._set(index, STORAGE, share * MI)
        how = ", in proportion" if len(self.apps) > 1 else ""
        self._step("storage", f"{show_bytes(before)} → {show_bytes(most)}, the most for a pod{how}")

    def _fill_init_containers(self, resources: Sequence[str]) -> None:
        missing = (None, 0) if self.rules.current else (None,)
        for index in self.inits:
            for resource in resources:
                if self.requests[index].get(resource) in missing and (
                    total := self.total(resource)
                ):
                    self._set(index, resource, total)

    def _init_containers(self, envelope: Envelope) -> None:
        self._fill_init_containers((CPU, MEMORY) if self.rules.current else SIZED)
        self._step("init", "an init container without a request gets the whole pod's")
        if self.rules.current:
            self._fill_init_containers((STORAGE,))
            self._step(
                "init", "an init container without storage gets the whole pod's", "", Mark.INFERRED
            )
        else:
            for index in self.inits:
                self._set(index, STORAGE, min(self.requests[index][STORAGE], envelope.most_storage))
            self._step(
                "init",
                f"storage is scaled back to {show_bytes(envelope.most_storage)}",
                "",
                Mark.INFERRED,
            )

    def _cuts(self) -> str:
        cuts = [
            f"{_NOUNS[resource]} {show(resource, before)} → {show(resource, after)}"
            + f" in {name}" * (len(self.names) > 1)
            for name, _, resource, before, after in self._changes
            if before is not None and before > after
        ]
        return f", which cuts {listing(cuts, 4)}" if cuts else ""

    def _limits(self, envelope: Envelope) -> None:
        for index, requests in enumerate(self.requests):
            for resource in SIZED:
                if resource in requests and (resource == STORAGE or not envelope.bursts):
                    self._set(index, resource, requests[resource], "limits")
        if not envelope.bursts:
            self._step(
                "limits", f"set to the requests{self._cuts()}", "already equal to the requests"
            )
            return
        self._step(
            "limits",
            "storage is limited to its request; cpu and memory may burst",
            "cpu and memory may burst",
        )
        for index, limits in enumerate(self.limits):
            for resource, limit in list(limits.items()):
                self._set(index, resource, max(limit, self.requests[index][resource]), "limits")
        self._step(
            "limits", "a request raised past its limit takes the limit with it", "", Mark.INFERRED
        )
