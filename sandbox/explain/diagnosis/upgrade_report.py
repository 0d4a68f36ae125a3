"""A stuck upgrade in a diagnosis, as lines to read and as a field of `why -o json`."""

from collections.abc import Iterator
from typing import Any

from sandbox.engine.upgrade_facts import UpgradeFinished
from sandbox.explain.diagnosis.remedy import Remedy, StuckUpgrade, lost_text
from sandbox.explain.diagnosis.report import command_lines
from sandbox.explain.diagnosis.wording import advice_text, risk_text
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.kinds import Ref
from sandbox.model.times import length


def upgrade_lines(view: View, upgrade: StuckUpgrade) -> Iterator[Line]:
    now_s = view.state.now
    stuck = upgrade.stuck
    verb = "is stuck" if stuck.since_s <= now_s else "will get stuck"
    yield Line(f"The upgrade {verb} on {stuck.node}: {upgrade.left_alone.reason}.", Tone.BAD)
    if upgrade.finishes_s is not None:
        rest = length(upgrade.finishes_s - now_s)
        yield Line(f"Left alone, it still finishes {rest} from now.", indent=1)

    remedy = upgrade.remedy
    if remedy.changes:
        yield from command_lines(remedy.commands)
        yield from _outcome_lines(view, remedy)
        risks = dict.fromkeys(risk_text(change.risk) for change in remedy.changes)
        yield Line(f"Risk: {'; '.join(risks)}", Tone.DIM, 1)
    elif stuck.refusal and not remedy.advice:  # a fault has no fix, and is named above
        yield Line("No small change is known for this.", Tone.DIM, 1)
    if remedy.advice:
        yield Line(f"Not tried: {advice_text(remedy.advice)}.", indent=1)


def _outcome_lines(view: View, remedy: Remedy) -> Iterator[Line]:
    attempt = remedy.attempt
    if not isinstance(attempt.end, UpgradeFinished):
        still = f"it then gets stuck on {attempt.end.node}: {attempt.reason}"
        yield Line(f"Tried on a copy: {still}", Tone.BAD, 1)
        return

    rest_s = attempt.view.state.now - view.state.now
    outcome = f"it finishes {length(rest_s)} from now"
    if attempt.end.took_s != rest_s:
        outcome += f", and takes {length(attempt.end.took_s)} in all"
    yield Line(f"Tried on a copy: {outcome}", Tone.GOOD, 1)
    if lost := _lost_from_now(view, remedy):
        yield Line(f"but then {lost_text(lost)}", Tone.BAD, 1)


def _lost_from_now(view: View, remedy: Remedy) -> list[Ref]:
    """The trial's log goes back to the start of the run, and so has earlier losses too."""
    return [ref for ref in remedy.attempt.lost_pods if ref.key in view.cluster.pods]


def upgrade_data(view: View, upgrade: StuckUpgrade | None) -> dict[str, Any] | None:
    if upgrade is None:
        return None
    remedy = upgrade.remedy
    return {
        "node": upgrade.stuck.node,
        "at": upgrade.stuck.since_s,
        "message": upgrade.left_alone.reason,
        "finishesAt": upgrade.finishes_s,
        "commands": remedy.commands,
        "risks": [risk_text(change.risk) for change in remedy.changes],
        "proven": remedy.is_proven,
        "lostPods": [ref.key for ref in _lost_from_now(view, remedy)],
    }
