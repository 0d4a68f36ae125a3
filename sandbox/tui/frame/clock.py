"""The top line, which names the scenario and shows the clock, and the keys that move the clock."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from sandbox.events import DECISIONS, EventType
from sandbox.explain.autoscaler.phases import PHASE_NAMES, phase_lines, phase_title
from sandbox.explain.lines import Tone
from sandbox.explain.view import View
from sandbox.model.cron import DEFAULT_START
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import MINUTE_S, moment
from sandbox.tui.dialogs.forms.short import GoToForm
from sandbox.tui.keys import Key, Topic
from sandbox.tui.look import Span, Spans, fit, spread, width_of
from sandbox.tui.messages import PageName, ShowPage, Travel
from sandbox.tui.runner import Runner
from sandbox.tui.session import START, Report, Session
from sandbox.tui.widgets.painted import Canvas
from sandbox.tui.widgets.part import Part

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")  # strftime would follow the locale
_LONGEST_CLOCK = 40  # columns

key = partial(Key, topic=Topic.CLOCK)


class Clock(Canvas, Part):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Play or pause", label="play"),
        key("full_stop", "next_decision", "Step to the next decision", label="step"),
        key("n", "next_event", "Jump to the next event"),
        key("p", "next_phase", "Step one phase of a scan", label="phase"),
        key("comma", "step_back", "Step back to the event before", label="back"),
        key("left_square_bracket", "minute_back", "A minute back"),
        key("right_square_bracket", "minute_on", "A minute on"),
        key("t", "go_to_time", "Go to a time"),
        key("greater_than_sign", "change_speed(1)", "Play faster"),
        key("less_than_sign", "change_speed(-1)", "Play slower"),
    ]

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(self._draw_line, "clock")
        self.session = session
        self._runner = runner

    def on_click(self) -> None:
        self.action_play()

    def action_play(self) -> None:
        session = self.session
        if session.running:
            session.stop()
        else:
            session.playing = True
        self.say("")
        self.changed()

    def action_next_decision(self) -> None:
        self._run_until(DECISIONS)

    def action_next_event(self) -> None:
        self._run_until(EventType)

    def _run_until(self, events: Iterable[EventType]) -> None:
        self.session.head_for(events)
        self._runner.work()
        self.changed()

    def action_next_phase(self) -> None:
        session = self.session
        if not session.view.state.autoscaler.profile.scans:
            self.say("No autoscaler runs, so there is no scan to step.", Tone.WAIT)
            return
        session.stop()
        if report := session.simulation.step_phase():
            title = phase_title(report, session.simulation.now)
            session.report = Report(session.simulation.moment, title, phase_lines(report))
        self.send(ShowPage(PageName.CLUSTER))
        self.say("p steps the next phase.", Tone.DIM)

    def action_step_back(self) -> None:
        """To the last earlier second in which something happened."""
        now_s = self.session.simulation.now
        newest_first = reversed(self.session.history.log.events)
        earlier = (Moment(event.at) for event in newest_first if event.at < now_s)
        self._travel(next(earlier, START))

    def action_minute_back(self) -> None:
        earlier_s = self.session.simulation.now - MINUTE_S
        self._travel(Moment(earlier_s) if earlier_s > 0 else START)

    def action_minute_on(self) -> None:
        self._travel(Moment(self.session.simulation.now + MINUTE_S))

    def action_go_to_time(self) -> None:
        self.ask(GoToForm(self.session.simulation.now), self._travel)

    def _travel(self, target: Moment) -> None:
        self.send(Travel(target))

    def action_change_speed(self, steps: int) -> None:
        self.session.change_speed(steps)
        self.changed()

    def _draw_line(self, width: int, _height: int) -> list[Spans]:
        view = self.session.view
        clock = [(f"{moment(view.state.now)}  ", "head"), self._pace()]
        history = self.session.history
        where: Spans = []
        where_in_short: Spans = []
        if len(history.branches) > 1:
            where.append((f"{history.current} ", "wait"))
        if history.in_past:
            where.append(("← rewound  ", "wait"))
            where_in_short.append(("← ", "wait"))
        endings = [where + _time_of_day(view), where, where_in_short, []]
        scenario = _scenario_spans(view, width, clock_width=width_of(clock))
        return [spread(scenario, [ending + clock for ending in endings], width)]

    def _pace(self) -> Span:
        session = self.session
        stage = session.simulation.moment.stage
        speed = f"×{session.speed}" if session.speed else "max"
        if session.playing:
            return f"▶ playing {speed} ", "good"
        if session.running:
            return "▶ running… ", "good"
        if stage in (Stage.BEFORE_SCAN, Stage.DONE):
            return f"paused {speed} ", "wait"
        return f"paused at: {PHASE_NAMES[stage]} ", "wait"


def _scenario_spans(view: View, width: int, clock_width: int) -> Spans:
    state = view.state
    name = state.setup.name
    profile = state.autoscaler.profile.name
    rules = f" · admission {state.rules} · autoscaler {profile}"
    if len(name + rules) + _LONGEST_CLOCK >= width:
        rules = f" · {state.rules} on {profile}"
    room = max(6, width - len(rules) - clock_width - 3)
    return [(" " + fit(name, min(len(name), room)), "key"), (rules, "plain")]


def _time_of_day(view: View) -> Spans:
    """Periodic rules and CronJobs go by this. It is shown only if the scenario sets it."""
    start = view.state.setup.calendar
    if start == DEFAULT_START:
        return []
    now = start + timedelta(seconds=view.state.now)
    return [(f"{_DAYS[now.weekday()]} {now:%H:%M}  ", "dim")]
