"""The steps that bring a pod's requests and limits inside its envelope.

Their order, in `_Sizing.fit`, decides the result: each works on what the one before has left.
All arithmetic is exact. Maximums are not applied here, since a pod above one is denied.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from sandbox.admission.rules import RULE_SETS, STORAGE_MINIMUM, Envelope, Ratio, RuleSet
from sandbox.admission.sharing import evenly, in_proportion, in_proportion_above
from sandbox.admission.steps import (
    Action,
    Change,
    CpuForMemory,
    CpuStep,
    Defaults,
    Detail,
    Increase,
    InitStorageScaledBack,
    LimitsEqualRequests,
    MemoryForCpu,
    MinimumMet,
    Minimums,
    Rule,
    Sharing,
    Side,
    Step,
    StorageMinimum,
    StorageScaledBack,
)
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.marks import Mark
from sandbox.model.pod import Amounts, PodSpec, Template
from sandbox.model.quantity import CPU, GI, MEMORY, MI, SIZED, STORAGE, Amount, ceil_div, ceil_to

# An increase is shared in whole millicores and MiB.
_SHARING_UNITS = {CPU: 1, MEMORY: MI}


class Ask(NamedTuple):
    """All that sizing reads of a container. Workloads that differ in all else share a sizing."""

    name: str
    requests: Amounts
    limits: Amounts


class Sized(NamedTuple):
    """The requests and limits of each container, init containers last."""

    requests: tuple[Amounts, ...]
    limits: tuple[Amounts, ...]
    steps: tuple[Step, ...]

    def put_into(self, spec: PodSpec) -> PodSpec:
        sizes = zip(spec.all_containers, self.requests, self.limits, strict=True)
        containers = [
            container._replace(requests=requests, limits=limits)
            for container, requests, limits in sizes
        ]
        first_init = len(spec.containers)
        return spec._replace(
            containers=tuple(containers[:first_init]),
            init_containers=tuple(containers[first_init:]),
        )


def size(template: Template, rules: RuleSet, envelope: Envelope | None) -> Sized:
    """Without an envelope, only what plain Kubernetes does."""
    spec = template.spec
    asks = [Ask(one.name, one.requests, one.limits) for one in spec.all_containers]
    return _size(
        asks=tuple(asks),
        first_init=len(spec.containers),
        primary=template.annotations.get(keys.PRIMARY_CONTAINER),
        rules_name=rules.name,
        envelope=envelope,
    )


@lru_cache(maxsize=4096)
def _size(
    asks: tuple[Ask, ...],
    first_init: int,
    primary: str | None,
    rules_name: str,
    envelope: Envelope | None,
) -> Sized:
    pod = _Ledger(asks, first_init, primary)
    _fill_from_limits(pod)
    if envelope:
        _Sizing(pod, RULE_SETS[rules_name], envelope).fit()
    return Sized(
        requests=tuple(map(FrozenMap, pod.requests)),
        limits=tuple(map(FrozenMap, pod.limits)),
        steps=tuple(pod.steps),
    )


def cpu_for(memory_bytes: Amount, gib_per_cpu: Fraction) -> int:
    """The millicores that go with this memory at a ratio, rounded up."""
    # Taken apart, because arithmetic on a Fraction is many times slower than on integers.
    return ceil_div(memory_bytes * 1000 * gib_per_cpu.denominator, GI * gib_per_cpu.numerator)


def memory_for(cpu_milli: Amount, gib_per_cpu: Fraction) -> int:
    """The bytes that go with this CPU at a ratio, rounded up."""
    return ceil_div(cpu_milli * GI * gib_per_cpu.numerator, 1000 * gib_per_cpu.denominator)


class _Ledger:
    """A pod's amounts while they are worked on. No change to them goes unrecorded.

    Containers are known by their index, init containers last.
    """

    def __init__(self, asks: tuple[Ask, ...], first_init: int, primary: str | None) -> None:
        self.names = [ask.name for ask in asks]
        self.requests = [dict(ask.requests) for ask in asks]
        self.limits = [dict(ask.limits) for ask in asks]
        self.apps = range(first_init)
        self.inits = range(first_init, len(asks))
        self.primary = 0
        if primary in self.names[:first_init]:
            self.primary = self.names.index(primary)
        self.steps: list[Step] = []
        self.changes: list[Change] = []  # since the last step was closed

    def total(self, resource: str) -> Amount:
        """What the app containers request. A loop, as it runs a dozen times for each pod."""
        total: Amount = 0
        for index in self.apps:
            total += self.requests[index].get(resource, 0)
        return total

    def set_request(self, index: int, resource: str, amount: Amount) -> None:
        before = self.requests[index].get(resource)
        if before != amount:
            self.changes.append(Change(self.names[index], Side.REQUESTS, resource, before, amount))
            self.requests[index][resource] = amount

    def set_limit(self, index: int, resource: str, amount: Amount) -> None:
        before = self.limits[index].get(resource)
        if before != amount:
            self.changes.append(Change(self.names[index], Side.LIMITS, resource, before, amount))
            self.limits[index][resource] = amount

    def close_step(self, rule: Rule, detail: Detail, mark: Mark = Mark.DOCUMENTED) -> None:
        """Puts the changes since the last step down to this rule, even if there are none."""
        changes = tuple(self.changes)
        self.steps.append(Step(rule, detail, changes, changed=bool(changes), mark=mark))
        self.changes.clear()

    def close_if_changed(self, rule: Rule, detail: Detail, mark: Mark = Mark.DOCUMENTED) -> None:
        """For a rule that few pods meet, whose passing would only be noise."""
        if self.changes:
            self.close_step(rule, detail, mark)


def _fill_from_limits(pod: _Ledger) -> None:
    for index, limits in enumerate(pod.limits):
        for resource, limit in limits.items():
            if resource not in pod.requests[index]:
                pod.set_request(index, resource, limit)
    pod.close_if_changed(Rule.FROM_LIMITS, Action.REQUEST_TAKES_LIMIT)


class _Sizing:
    """Autopilot's rules on size, one method for each."""

    def __init__(self, pod: _Ledger, rules: RuleSet, envelope: Envelope) -> None:
        self.pod = pod
        self.rules = rules
        self.envelope = envelope
        self.of_daemon = envelope.name == rules.daemon.name

    def fit(self) -> None:
        current = self.rules.current
        ratio = self.envelope.gib_per_cpu

        if current:
            self._lower_to_limits()
        if current and ratio:
            self._derive_other_request(ratio)
        self._fill_defaults()
        self._raise_to_storage_minimum()
        self._raise_to_minimums()

        # Rounding the CPU up may call for more memory, so memory comes last.
        if ratio:
            self._raise_cpu_to_ratio(ratio)
        self._round_cpu_up()
        if ratio:
            self._raise_memory_to_ratio(ratio)

        if current:
            self._size_init_containers()
        else:
            self._scale_storage_back()
            self._size_init_containers_as_in_2021()

        if self.envelope.bursts:
            self._limit_storage_only()
        else:
            self._set_limits_to_requests()

    def _increase(self, resource: str, target: Amount, sharing: Sharing) -> Increase:
        """Brings the pod's total up to a target. Only the rules of 2021 heed `sharing`."""
        pod = self.pod
        before = pod.total(resource)
        extra = target - before
        if len(pod.apps) == 1:
            sharing = Sharing.ONLY_CONTAINER
        elif self.rules.current:
            sharing = Sharing.TO_PRIMARY

        for index, share in self._shares(resource, extra, sharing).items():
            if share:
                pod.set_request(index, resource, pod.requests[index][resource] + share)
        return Increase(resource, before, target, sharing, primary=pod.names[pod.primary])

    def _shares(self, resource: str, extra: Amount, sharing: Sharing) -> dict[int, Amount]:
        pod = self.pod
        if sharing is Sharing.EVENLY:
            return dict(enumerate(evenly(extra, len(pod.apps), _SHARING_UNITS[resource])))
        if sharing is Sharing.IN_PROPORTION:
            weights = [pod.requests[index][resource] for index in pod.apps]
            return dict(enumerate(in_proportion(int(extra), weights)))
        return {pod.primary: extra}

    def _lower_to_limits(self) -> None:
        pod = self.pod
        for index, limits in enumerate(pod.limits):
            for resource, limit in limits.items():
                if pod.requests[index][resource] > limit:
                    pod.set_request(index, resource, limit)
        pod.close_if_changed(Rule.TO_LIMITS, Action.REQUEST_LOWERED_TO_LIMIT)

    def _derive_other_request(self, ratio: Ratio) -> None:
        """A container that gives only CPU or only memory gets the least of the other that fits."""
        pod = self.pod
        for index in pod.apps:
            asked = pod.requests[index]
            if CPU in asked and MEMORY not in asked:
                pod.set_request(index, MEMORY, ceil_to(memory_for(asked[CPU], ratio.low), MI))
            elif MEMORY in asked and CPU not in asked:
                pod.set_request(index, CPU, cpu_for(asked[MEMORY], ratio.high))
        pod.close_if_changed(Rule.DERIVED, Action.OTHER_REQUEST_DERIVED, Mark.INFERRED)

    def _fill_defaults(self) -> None:
        pod = self.pod
        envelope = self.envelope
        defaults = {STORAGE: envelope.default_storage}
        if envelope.default:
            defaults = envelope.default.amounts() | defaults

        used: dict[str, Amount] = {}
        for index in pod.apps:
            for resource, amount in defaults.items():
                if resource not in pod.requests[index]:
                    pod.set_request(index, resource, amount)
                    used[resource] = amount

        special_envelope = None
        if envelope.name != self.rules.general.name:
            special_envelope = envelope.name
        mark = Mark.documented_if(envelope.default is not None)
        pod.close_step(Rule.DEFAULTS, Defaults(FrozenMap(used), special_envelope), mark)

    def _raise_to_storage_minimum(self) -> None:
        pod = self.pod
        for index in pod.apps:
            if pod.requests[index][STORAGE] < STORAGE_MINIMUM:
                pod.set_request(index, STORAGE, STORAGE_MINIMUM)
        pod.close_if_changed(Rule.STORAGE, StorageMinimum(STORAGE_MINIMUM))

    def _raise_to_minimums(self) -> None:
        if not self.envelope.minimum:
            return
        increases = []
        met = []
        for resource, least in self.envelope.minimum.amounts().items():
            total = self.pod.total(resource)
            if total < least:
                increases.append(self._increase(resource, least, Sharing.EVENLY))
            elif least:
                met.append(MinimumMet(resource, total, least))
        self.pod.close_step(Rule.MINIMUM, Minimums(tuple(increases), tuple(met)))

    def _ratio_mark(self) -> Mark:
        """Google does not say whether the ratio applies to DaemonSets."""
        return Mark.documented_if(not self.of_daemon)

    def _raise_cpu_to_ratio(self, ratio: Ratio) -> None:
        cpu = self.pod.total(CPU)
        memory = self.pod.total(MEMORY)
        needed = cpu_for(memory, ratio.high)
        # Under an exact ratio, memory that was rounded up to a whole MiB must not raise the CPU.
        if cpu < needed and memory <= ceil_to(memory_for(cpu, ratio.low), MI):
            needed = int(cpu)

        increase = None
        if cpu < needed:
            increase = self._increase(CPU, needed, Sharing.EVENLY)
        detail = CpuForMemory(memory, needed, ratio.high, increase=increase)
        self.pod.close_step(Rule.RATIO, detail, self._ratio_mark())

    def _round_cpu_up(self) -> None:
        step_milli = self.envelope.cpu_step_milli
        if step_milli == 1:
            return
        cpu = self.pod.total(CPU)
        rounded = ceil_to(cpu, step_milli)
        increase = None
        if cpu < rounded:
            increase = self._increase(CPU, rounded, Sharing.IN_PROPORTION)
        self.pod.close_step(Rule.CPU_STEP, CpuStep(cpu, step_milli, increase))

    def _raise_memory_to_ratio(self, ratio: Ratio) -> None:
        cpu = self.pod.total(CPU)
        memory = self.pod.total(MEMORY)
        # A DaemonSet's two minimums, 10m and 10Mi, are themselves just outside the ratio.
        if self.of_daemon and (cpu, memory) == self.envelope.minimum:
            return
        needed = memory_for(cpu, ratio.low)
        if memory < needed:
            increase = self._increase(MEMORY, ceil_to(needed, MI), Sharing.EVENLY)
            detail = MemoryForCpu(cpu, ratio.low, increase)
            self.pod.close_step(Rule.RATIO, detail, self._ratio_mark())

    def _scale_storage_back(self) -> None:
        pod = self.pod
        before = pod.total(STORAGE)
        most = self.envelope.most_storage
        if before <= most:
            return
        weights = [pod.requests[index][STORAGE] for index in pod.apps]
        shares_mib = in_proportion_above(most // MI, weights, least=STORAGE_MINIMUM // MI)
        for index, share_mib in enumerate(shares_mib):
            pod.set_request(index, STORAGE, share_mib * MI)

        sharing = Sharing.IN_PROPORTION
        if len(pod.apps) == 1:
            sharing = Sharing.ONLY_CONTAINER
        pod.close_if_changed(Rule.STORAGE, StorageScaledBack(before, most, sharing))

    def _size_init_containers(self) -> None:
        self._give_inits_the_pods_total((CPU, MEMORY))
        self.pod.close_if_changed(Rule.INIT, Action.INIT_TAKES_POD_REQUESTS)
        self._give_inits_the_pods_total((STORAGE,))
        self.pod.close_if_changed(Rule.INIT, Action.INIT_TAKES_POD_STORAGE, Mark.INFERRED)

    def _size_init_containers_as_in_2021(self) -> None:
        pod = self.pod
        self._give_inits_the_pods_total(SIZED)
        pod.close_if_changed(Rule.INIT, Action.INIT_TAKES_POD_REQUESTS)

        most = self.envelope.most_storage
        for index in pod.inits:
            if pod.requests[index][STORAGE] > most:
                pod.set_request(index, STORAGE, most)
        pod.close_if_changed(Rule.INIT, InitStorageScaledBack(most), Mark.INFERRED)

    def _give_inits_the_pods_total(self, resources: Sequence[str]) -> None:
        pod = self.pod
        for index in pod.inits:
            for resource in resources:
                asked = pod.requests[index].get(resource)
                # Today a request of zero counts as none. In 2021 it stood.
                missing = asked is None or (asked == 0 and self.rules.current)
                if missing and (total := pod.total(resource)):
                    pod.set_request(index, resource, total)

    def _set_limits_to_requests(self) -> None:
        self._copy_requests_to_limits(SIZED)
        self.pod.close_step(Rule.LIMITS, LimitsEqualRequests(len(self.pod.names)))

    def _limit_storage_only(self) -> None:
        pod = self.pod
        self._copy_requests_to_limits((STORAGE,))
        pod.close_step(Rule.LIMITS, Action.ONLY_STORAGE_LIMITED)

        for index, requests in enumerate(pod.requests):
            for resource, limit in list(pod.limits[index].items()):
                if limit < requests[resource]:
                    pod.set_limit(index, resource, requests[resource])
        pod.close_if_changed(Rule.LIMITS, Action.LIMIT_FOLLOWS_REQUEST, Mark.INFERRED)

    def _copy_requests_to_limits(self, resources: Sequence[str]) -> None:
        for index, requests in enumerate(self.pod.requests):
            for resource in resources:
                if resource in requests:
                    self.pod.set_limit(index, resource, requests[resource])
