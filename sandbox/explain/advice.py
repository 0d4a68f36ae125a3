"""What to write instead. Every size that is suggested has been admitted first, to prove what it costs."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.admission.admit import admit
from sandbox.admission.result import Admitted
from sandbox.admission.rules import Envelope, Size
from sandbox.admission.sharing import in_proportion
from sandbox.catalog.prices import Prices
from sandbox.explain.bill import hourly
from sandbox.model.objects import Workload
from sandbox.model.quantity import CPU, GI, MEMORY, MI, format_amount, show
from sandbox.model.text import money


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
    mibs = in_proportion(size.memory_bytes // MI, [container.requests[MEMORY] for container in admitted])
    containers = []
    for container, cpu, mib in zip(spec.containers, cpus, mibs, strict=True):
        asked = {CPU: cpu, MEMORY: mib * MI}
        limits = {
            name: max(amount, container.limits[name]) for name, amount in asked.items() if name in container.limits
        }
        containers.append(
            container._replace(requests=container.requests.changed(asked), limits=container.limits.changed(limits))
        )
    return workload._replace(template=workload.template._replace(spec=spec._replace(containers=tuple(containers))))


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


def advise(workload: Workload, result: Admitted, rules: str, prices: Prices, pod_hours: float) -> list[Advice]:
    envelope = result.envelope
    if result.violations or not (result.template and envelope and envelope.gib_per_cpu):
        return []
    written = [container.effective_requests for container in workload.template.spec.containers]
    asked = Size(*(int(sum(requests.get(name, 0) for requests in written)) for name in (CPU, MEMORY)))
    admitted = Size(*(int(sum(c.requests[name] for c in result.template.spec.containers)) for name in (CPU, MEMORY)))
    defaulted = not all(CPU in requests and MEMORY in requests for requests in written)
    before = hourly(result.template.spec, prices)

    def proven(size: Size) -> tuple[float, dict[str, dict[str, str]]] | None:
        trial = _asking(workload, result, size)
        outcome = admit(trial, rules)
        if outcome.violations or not outcome.template:
            return None
        requests = {
            c.name: {name: format_amount(name, c.requests[name]) for name in (CPU, MEMORY)}
            for c in trial.template.spec.containers
        }
        return (before - hourly(outcome.template.spec, prices)) * pod_hours, requests

    found = []
    for size in _smaller(envelope, asked, admitted, defaulted):
        if (proof := proven(size)) and proof[0] >= 0.005:
            change = f"{show(CPU, size.cpu_milli)} cpu and {show(MEMORY, size.memory_bytes // MI * MI)}"
            if not defaulted and size.memory_bytes >= asked.memory_bytes and size.cpu_milli < asked.cpu_milli:
                change = f"{show(CPU, asked.cpu_milli - size.cpu_milli)} less cpu ({show(CPU, size.cpu_milli)})"
            found.append(Advice("cheaper", f"Ask for {change} to save {money(proof[0])}", proof[1], proof[0]))
            break
    spare = [
        f"{show(name, paid - own)} of {name}"
        for name, own, paid in zip((CPU, MEMORY), asked, admitted, strict=True)
        if paid > own
    ]
    if spare and not defaulted and (proof := proven(admitted)) and proof[0] > -1e-9:
        found.append(
            Advice(
                "unused", f"{' and '.join(spare)} {'are' if spare[1:] else 'is'} paid for but not asked for", proof[1]
            )
        )
    return found
