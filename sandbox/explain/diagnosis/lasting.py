"""Keeps the changes that a real cluster would accept and not undo.

The sandbox is more yielding: it runs no operator and no VPA, and lets a bare pod be resized.
"""

from collections.abc import Iterable

from sandbox import commands
from sandbox.commands import Command
from sandbox.explain.diagnosis.changes import Advice, AdviceKind, Change
from sandbox.explain.view import View
from sandbox.kinds import POD, Budget, Hpa, Ref
from sandbox.kinds.unmodelled.gaps import Effect
from sandbox.model import keys


def sift(view: View, changes: Iterable[Change]) -> tuple[tuple[Change, ...], Advice | None]:
    """The lasting ones, and what to do in place of the first of the others."""
    lasting = []
    advice = None
    for change in changes:
        obstacles = (_obstacle(view, command) for command in change.commands)
        if obstacle := next(filter(None, obstacles), None):
            advice = advice or obstacle
        else:
            lasting.append(change)
    return tuple(lasting), advice


def resizer_of(view: View, workload: Ref) -> Advice | None:
    if vpa := _acting_on(view, workload, Effect.RESIZES):
        return Advice(AdviceKind.CAP, vpa)
    return None


def _acting_on(view: View, workload: Ref, effect: Effect) -> Ref | None:
    acting = (gap.ref for gap in view.gaps if gap.effect is effect and gap.subject == workload)
    return next(acting, None)


def _obstacle(view: View, command: Command) -> Advice | None:
    if isinstance(command, commands.SetResources):
        if command.ref.is_a(POD):
            return Advice(AdviceKind.RECREATE, command.ref, command.requests)
        if advice := resizer_of(view, command.ref):
            return advice
    if not isinstance(command, commands.Patch | commands.Scale | commands.SetResources):
        return None

    workload = view.cluster.workloads.get(command.ref)
    if workload and workload.labels.get(keys.ADD_ON_MODE) == "Reconcile":
        return Advice(AdviceKind.ASK_PROVIDER, command.ref)
    operator = _operator_of(view, command.ref)
    if isinstance(command, commands.Scale):
        operator = operator or _acting_on(view, command.ref, Effect.SCALES)
    return operator and Advice(AdviceKind.ASK_OPERATOR, operator)


def _operator_of(view: View, ref: Ref) -> Ref | None:
    cluster = view.cluster
    if workload := cluster.workloads.get(ref):
        return workload.owner
    if budget := cluster.get(ref, Budget):
        return budget.owner
    if hpa := cluster.get(ref, Hpa):
        return hpa.owner or _acting_on(view, hpa.target, Effect.SCALES)
    return None
