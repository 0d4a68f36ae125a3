"""What a second run gains and loses against a first, in a few words each."""

from collections.abc import Callable
from typing import NamedTuple

from sandbox.engine.outcome import consequences
from sandbox.explain.comparison import figures, parting
from sandbox.explain.consequences.figures import has_cpu_loads
from sandbox.explain.lines import Line, Tone
from sandbox.explain.view import View
from sandbox.model.text import money, share
from sandbox.model.times import length


class Difference(NamedTuple):
    """In each of these figures, less is better."""

    subject: str
    before: float
    after: float
    show: Callable[[float], str]
    less: str = "less"

    @property
    def change(self) -> Line:
        rise = self.after - self.before
        if rise > 0:
            return Line(f"▲ {self.show(rise)} more", Tone.WAIT)
        if rise < 0:
            return Line(f"▼ {self.show(-rise)} {self.less}", Tone.GOOD)
        return Line("the same", Tone.DIM)


def differences(first: View, second: View) -> list[Difference]:
    """Those that are not nil come first."""
    before = figures(first.state)
    after = figures(second.state)
    found = [
        Difference("cost a month", before.monthly, after.monthly, money),
        Difference("this run's cost", round(before.cost, 2), round(after.cost, 2), money),
        Difference("time waited", before.pendingSeconds, after.pendingSeconds, _seconds),
        Difference("nodes at end", before.nodes, after.nodes, _whole, "fewer"),
        Difference("evictions", before.evictions, after.evictions, _whole, "fewer"),
    ]
    if has_cpu_loads(first.state) or has_cpu_loads(second.state):
        unserved = [round(consequences(run.state).unserved_percent, 2) for run in (first, second)]
        found.insert(0, Difference("unserved load", unserved[0], unserved[1], share))
    left = _left_to_upgrade(first), _left_to_upgrade(second)
    if any(left):
        found.insert(0, Difference("left to upgrade", *left, _whole, "fewer"))
    return sorted(found, key=lambda difference: difference.before == difference.after)


def _left_to_upgrade(view: View) -> int:
    upgrade = view.state.upgrade
    return len(upgrade.waiting) + len(upgrade.swaps) if upgrade else 0


def _seconds(seconds: float) -> str:
    return length(int(seconds))


def _whole(number: float) -> str:
    return f"{number:,.0f}"


def first_difference_s(first: View, second: View) -> int | None:
    """When the runs first decide differently."""
    events = parting(first.state, second.state)
    if events is None:
        return None
    return min(event.at for event in events if event)
