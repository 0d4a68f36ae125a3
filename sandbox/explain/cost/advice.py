"""What to write instead. Every size that is suggested has been admitted first, to prove what it costs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sandbox.admission.admit import admit
from sandbox.admission.result import Admitted
from sandbox.admission.rules import Envelope, Size
from sandbox.admission.sharing import in_proportion
from sandbox.catalog.prices import Prices
from sandbox.explain.cost.bill import hourly
from sandbox.kinds import Workload
from sandbox.model.quantity import CPU, GI, MEMORY, MI, Amount, format_amount, show
from sandbox.model.text import money

LEAST_SAVING = 0.05  # dollars; less is not worth an edit


class Advice(NamedTuple):
    kind: str  # cheaper or unused
    text: str
    requests: dict[str, dict[str, str]]  # by container
    saving: float = 0.0


def _asking(workload: Workload, result: Admitted, size: Size) -> Workload:
    """The workload with this total, shared among its containers as their admitted requests are."""
    assert result.template
    spec, admitted = workload.template.spec, result.template.spec.containers
    cpus = in_proportion(size.cpu_milli, [container.requests[CPU] for container in admitted])
    mibs = in_proportion(
        size.memory_bytes // MI, [container.requests[MEMORY] for container in admitted]
    )
    containers = []
    for container, cpu, mib in zip(spec.containers, cpus, mibs, strict=True):
        asked = {CPU: cpu, MEMORY: mib * MI}
        limits = {
            name: max(amount, container.limits[name])
            for name, amount in asked.items()
            if name in container.limits
        }
        containers.append(
            container._replace(
                requests=container.requests.changed(asked), limits=container.limits.changed(limits)
            )
        )
    return workload._replace(
        template=workload.template._replace(spec=spec._replace(containers=tuple(containers)))
    )


def _smaller(envelope: Envelope, asked: Size, admitted: Size, defaulted: bool) -> Iterator[Size]:
    """Sizes that may cost less, nearest first."""
    assert envelope.gib_per_cpu and envelope.minimum
    (low, high), least = envelope.gib_per_cpu, envelope.floor or envelope.minimum
    wanted_memory = asked.memory_bytes or admitted.memory_bytes
    if envelope.cpu_step_milli > 1:
        cpu = admitted.cpu_milli - envelope.cpu_step_milli
    elif admitted.cpu_milli > asked.cpu_milli > 0:  # the memory raised it
        cpu = max(asked.cpu_milli, least.cpu_milli)
    else:
        cpu = int(wanted_memory * 1000 / (low * GI)) if wanted_memory < admitted.memory_bytes else 0
    if least.cpu_milli <= cpu:
        yield Size(cpu, max(least.memory_bytes, min(wanted_memory, int(cpu * high * GI / 1000))))
    if defaulted:
        yield least


def _total(amounts: Sequence[Mapping[str, Amount]]) -> Size:
    return Size(
        int(sum(one.get(CPU, 0) for one in amounts)),
        int(sum(one.get(MEMORY, 0) for one in amounts)),
    )


def _cheaper_words(size: Size, asked: Size, defaulted: bool, saving: str) -> str:
    both = f"{show(CPU, size.cpu_milli)} cpu and {show(MEMORY, size.memory_bytes // MI * MI)}"
    if defaulted:
        return f"Write the requests that it needs: if {both} are enough, that saves {saving}"
    if size.memory_bytes >= asked.memory_bytes and size.cpu_milli < asked.cpu_milli:
        less = show(CPU, asked.cpu_milli - size.cpu_milli)
        return f"Ask for {less} less cpu ({size.cpu_milli}m) to save {saving}"
    return f"Ask for {both} to save {saving}"


def _unused_words(asked: Size, admitted: Size) -> str:
    pairs = zip((CPU, MEMORY), asked, admitted, strict=True)
    spare = [f"{show(name, paid - own)} of {name}" for name, own, paid in pairs if paid > own]
    return (
        f"{' and '.join(spare)} {'are' if spare[1:] else 'is'} paid for but not asked for"
        if spare
        else ""
    )


def advise(
    workload: Workload, result: Admitted, rules: str, prices: Prices, pod_hours: float
) -> list[Advice]:
    envelope = result.envelope
    if result.violations or not (result.template and envelope and envelope.gib_per_cpu):
        return []
    written = [container.effective_requests for container in workload.template.spec.containers]
    asked, admitted = (
        _total(written),
        _total([container.requests for container in result.template.spec.containers]),
    )
    defaulted = not all(CPU in requests and MEMORY in requests for requests in written)
    before = hourly(result.template.spec, prices)

    def proven(kind: str, size: Size) -> Advice | None:
        """What asking for this size saves, if it is admitted. The words are still to come."""
        trial = _asking(workload, result, size)
        outcome = admit(trial, rules)
        if outcome.violations or not outcome.template:
            return None
        requests = {
            container.name: {
                name: format_amount(name, container.requests[name]) for name in (CPU, MEMORY)
            }
            for container in trial.template.spec.containers
        }
        return Advice(
            kind, "", requests, (before - hourly(outcome.template.spec, prices)) * pod_hours
        )

    found = []
    for size in _smaller(envelope, asked, admitted, defaulted):
        if (advice := proven("cheaper", size)) and advice.saving >= LEAST_SAVING:
            saving = money(advice.saving) + ("" if workload.one_off else " a month")
            found.append(advice._replace(text=_cheaper_words(size, asked, defaulted, saving)))
            break
    unused = "" if defaulted else _unused_words(asked, admitted)
    if unused and (advice := proven("unused", admitted)) and advice.saving > -1e-9:
        found.append(advice._replace(text=unused, saving=0.0))
    return found
