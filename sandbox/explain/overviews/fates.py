"""What becomes of each node and each waiting pod: left alone, and with one fix."""

from enum import Enum, auto
from typing import NamedTuple

from sandbox.autoscalers.reasons import Reason
from sandbox.explain.diagnosis.findings import Diagnosis, Finding
from sandbox.explain.stage.upgrade import WAITING_WORDS, turn_of
from sandbox.explain.view import View
from sandbox.kinds import Node, pod_ref
from sandbox.model.times import length


class Fate(Enum):
    """The most telling first."""

    FREED = auto()  # by the chosen fix
    BLOCKED = auto()
    LEAVES = auto()
    STARTS = auto()
    IN_USE = auto()


class Outlook(NamedTuple):
    name: str
    fate: Fate
    lines: tuple[tuple[str, ...], ...]  # each in several wordings, the longest first


def outlooks(view: View, diagnosis: Diagnosis, chosen: Finding | None) -> list[Outlook]:
    """The pods that are kept waiting, and then the nodes."""
    numbers: dict[str, list[int]] = {}
    pods = []
    for number, finding in enumerate(diagnosis.findings, 1):
        for name in finding.cause.nodes:
            numbers.setdefault(name, []).append(number)
        pods += _pod_outlooks(finding, number, is_chosen=finding is chosen)

    freed = {}
    if chosen and chosen.proof and chosen.proof.works:
        freed = dict(chosen.proof.freed)
    nodes = []
    for name, node in view.cluster.nodes.items():
        if name in freed:
            lines = (_leaves(freed[name] - view.state.now), ("with this fix", "if fixed"))
            nodes.append(Outlook(name, Fate.FREED, lines))
        elif diagnosis.upgrade and name == diagnosis.upgrade.stuck.node:
            wordings = "stops the upgrade", "stops upgrade", "blocked"
            nodes.append(Outlook(name, Fate.BLOCKED, (wordings,)))
        elif name in numbers:
            why = (_blocked(view, name), _causes(numbers[name]))
            nodes.append(Outlook(name, Fate.BLOCKED, why))
        else:
            nodes.append(_unblocked(view, node, diagnosis.forecast.goes.get(name)))
    return pods + nodes


def _pod_outlooks(finding: Finding, number: int, *, is_chosen: bool) -> list[Outlook]:
    placed = 0
    if is_chosen and finding.proof and finding.proof.works:
        placed = max(finding.proof.placed, finding.proof.sooner)
    names = [pod_ref(key).short for key in finding.cause.pods]
    runs = (("pod runs",), ("with this fix", "if fixed"))
    waits = (("pod waits",), _causes([number]))
    return [
        *(Outlook(name, Fate.FREED, runs) for name in names[:placed]),
        *(Outlook(name, Fate.BLOCKED, waits) for name in names[placed:]),
    ]


def _blocked(view: View, node: str) -> tuple[str, ...]:
    """The stage calls a busy node busy, whatever else would keep it. A red tile must say more."""
    blocker = view.autoscaler.blocked.get(node)
    if blocker and blocker.reason is Reason.BUSY:
        return "busy, and blocked", "blocked"
    return ("blocked",)


def _unblocked(view: View, node: Node, leaves_s: int | None) -> Outlook:
    if node.leaving:
        return Outlook(node.name, Fate.LEAVES, (("leaving",),))
    if (turn := turn_of(view, node)) and turn.refused:
        return Outlook(node.name, Fate.BLOCKED, (WAITING_WORDS,))
    if leaves_s is not None:
        return Outlook(node.name, Fate.LEAVES, (_leaves(leaves_s - view.state.now), ("by itself",)))
    if node.coming:
        return Outlook(node.name, Fate.STARTS, (("starting",),))
    return Outlook(node.name, Fate.IN_USE, (("stays",),))


def _leaves(wait_s: int) -> tuple[str, ...]:
    return f"leaves in {length(wait_s)}", "leaves"


def _causes(numbers: list[int]) -> tuple[str, ...]:
    listed = ", ".join(map(str, numbers))
    noun = "cause" if len(numbers) == 1 else "causes"
    return f"by {noun} {listed}", f"{noun} {listed}", listed


FATE_WORDS = {
    Fate.FREED: "helped by this fix",
    Fate.BLOCKED: "blocked",
    Fate.LEAVES: "leaving anyway",
    Fate.STARTS: "starting",
    Fate.IN_USE: "staying",
}
