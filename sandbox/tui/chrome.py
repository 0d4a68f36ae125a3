"""The lines above and below every view."""

from collections.abc import Sequence
from datetime import timedelta

from sandbox.catalog.prices import MONTH_HOURS
from sandbox.engine.scanning import PHASE_NAMES
from sandbox.engine.state import State
from sandbox.model.cron import DEFAULT_START
from sandbox.model.moments import Stage
from sandbox.model.text import count, money
from sandbox.model.times import moment
from sandbox.tui.dialogs import hint_spans
from sandbox.tui.keys import VIEWS
from sandbox.tui.look import Spans, fit, width_of
from sandbox.tui.session import SPEEDS, Session

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")  # strftime would follow the locale
_LONGEST_CLOCK = 40  # columns
ALWAYS = ((":", "command"), ("?", "help"))


def _ends(left: Spans, rights: list[Spans], width: int) -> Spans:
    """The left part, and the longest right part that fits."""
    right = next((right for right in rights if width_of(left) + width_of(right) < width), [])
    return [*left, (" " * (width - width_of(left) - width_of(right)), "plain"), *right]


def title_line(session: Session, width: int) -> Spans:
    engine, speed = session.engine, SPEEDS[session.speed]
    pace = f"×{speed}" if speed else "max"
    if session.running:
        state = (f"▶ {'playing ' + pace if session.playing else 'running…'} ", "good")
    elif engine.stage in (Stage.BEFORE_SCAN, Stage.DONE):
        state = (f"paused {pace} ", "wait")
    else:
        state = (f"paused at: {PHASE_NAMES[engine.stage]} ", "wait")
    clock = [(f"{moment(engine.now)}  ", "head"), state]
    rules = f" · {engine.rules} on {engine.autoscaler.profile.name}"
    spelt = f" · admission {engine.rules} · autoscaler {engine.autoscaler.profile.name}"
    if len(engine.setup.name + spelt) + _LONGEST_CLOCK < width:
        rules = spelt
    room = max(6, width - len(rules) - width_of(clock) - 3)
    name = engine.setup.name
    left = [(" " + fit(name, min(len(name), room)), "key"), (rules, "plain")]
    history = session.history
    where = [
        (
            f"{history.current} " * (len(history.branches) > 1) + "← rewound  " * history.in_past,
            "wait",
        )
    ]
    back = [("← " * history.in_past, "wait")]
    day = [(f"{_time_of_day(engine)}  ", "dim")] * (engine.setup.calendar != DEFAULT_START)
    return _ends(left, [[*where, *day, *clock], [*where, *clock], [*back, *clock], clock], width)


def _time_of_day(state: State) -> str:
    """Periodic rules and CronJobs go by this."""
    now = state.setup.calendar + timedelta(seconds=state.now)
    return f"{_DAYS[now.weekday()]} {now:%H:%M}"


def tabs_line(session: Session, current: str, width: int) -> Spans:
    tabs: Spans = []
    for number, name in enumerate(VIEWS, 1):
        tabs += (
            [(f"[{number} {name}]", "tab")]
            if name == current
            else [(f" {number}", "key"), (f" {name} ", "dim")]
        )
    engine = session.engine
    cluster = engine.cluster
    pending = [(f"{len(cluster.pending):,} pending ", "wait")] * bool(cluster.pending)
    nodes, pods = (
        [(count(len(cluster.nodes), "node") + " ", "plain")],
        [(f" {count(len(cluster.pods), 'pod')}  ", "plain")],
    )
    first = next(iter(cluster.nodes.values()), None)
    basis = (
        "by pod"
        if engine.by_pod
        else "by node" + " (stand-in)" * bool(first and engine.meter.prices.node(first).stand_in)
    )
    cost = [(f"{money(engine.meter.samples[-1].hourly * MONTH_HOURS)} a month {basis}  ", "dim")]
    return _ends(
        tabs, [[*cost, *nodes, *pods, *pending], [*nodes, *pods, *pending], pending or nodes], width
    )


def tab_at(x: int) -> str | None:
    for name in VIEWS:
        x -= len(name) + 4
        if x < 0:
            return name
    return None


def fitting_hints(
    hints: Sequence[tuple[str, str]], width: int, always: Sequence[tuple[str, str]] = ALWAYS
) -> list[tuple[str, str]]:
    shown = list(hints)
    while shown and width_of(hint_spans([*shown, *always])) > width:
        shown.pop()
    return [*shown, *always]
