"""The top line, which names the scenario and shows the clock, and the keys that move the clock."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import ClassVar

from rich.cells import cell_len
from textual.binding import BindingType

from sandbox.events import DECISIONS, EventType
from sandbox.explain.autoscaler.phases import PHASE_NAMES, phase_lines, phase_title
from sandbox.explain.lines import Tone
from sandbox.explain.view import View
from sandbox.model.cron import DEFAULT_START
from sandbox.model.moments import Moment, Stage
from sandbox.model.text import count, money
from sandbox.model.times import MINUTE_S, length, moment
from sandbox.tui.dialogs import on_demand
from sandbox.tui.forecaster import Forecaster
from sandbox.tui.frame.first_events import FIRST_EVENTS
from sandbox.tui.frame.lesson_banner import POINTER
from sandbox.tui.keys import Key, Topic
from sandbox.tui.look import Spans, clamp, fit, spread, width_of
from sandbox.tui.messages import PageName, ShowPage, Travel
from sandbox.tui.runner import Runner
from sandbox.tui.session import START, Report, Session
from sandbox.tui.stepping import step_back
from sandbox.tui.widgets.painted import Canvas
from sandbox.tui.widgets.part import Part
from sandbox.workshop.lesson import COST

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")  # strftime would follow the locale
_SHORTEST_NAME = 6  # columns

key = partial(Key, topic=Topic.CLOCK)


class Clock(Canvas, Part):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Play or pause", label="play"),
        key("full_stop", "next_step", "Step to the next visible change", label="step"),
        key("n", "next_event", "Jump to the next event"),
        key("p", "next_phase", "Step one phase of a scan", label="phase"),
        key("comma", "step_back", "Step back", label="back"),
        key("left_square_bracket", "minute_back", "A minute back"),
        key("right_square_bracket", "minute_on", "A minute on"),
        key("t", "go_to_time", "Go to a time"),
        key("greater_than_sign", "change_speed(1)", "Play faster"),
        key("less_than_sign", "change_speed(-1)", "Play slower"),
    ]

    def __init__(self, session: Session, runner: Runner, forecaster: Forecaster) -> None:
        super().__init__(self._draw_line, "clock")
        self.session = session
        self._runner = runner
        self._forecaster = forecaster
        self._headway: object = None  # as last drawn

    def follow_headway(self) -> None:
        """Long work moves on while the cluster on the screen stands still."""
        headway = self._runner.jump_headway, self._forecaster.percent
        if headway != self._headway:
            self._headway = headway
            self.redraw()

    def on_click(self) -> None:
        self.action_play()

    def action_play(self) -> None:
        session = self.session
        if session.running:
            session.stop()
        else:
            session.playing = True
        self.say("")  # the banner then tells each change as it comes
        self.changed()

    def action_next_step(self) -> None:
        if self.session.options.keys_version == 1:
            self._run_until(DECISIONS & FIRST_EVENTS)
        else:
            self._runner.take_step()
            self.changed()

    def action_next_event(self) -> None:
        is_first_version = self.session.options.keys_version == 1
        self._run_until(FIRST_EVENTS if is_first_version else EventType)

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
        if self.session.options.keys_version == 1:
            self._go_back_to_last_event()
        else:
            self.send(step_back(self.session))
            self.changed()

    def _go_back_to_last_event(self) -> None:
        """To the last earlier second in which something happened."""
        now_s = self.session.simulation.now
        newest_first = reversed(self.session.history.log.events)
        seconds = (event.at for event in newest_first if event.type in FIRST_EVENTS)
        earlier = (Moment(second) for second in seconds if second < now_s)
        self._travel(next(earlier, START))

    def action_minute_back(self) -> None:
        earlier_s = self.session.simulation.now - MINUTE_S
        self._travel(Moment(earlier_s) if earlier_s > 0 else START)

    def action_minute_on(self) -> None:
        self._travel(Moment(self.session.simulation.now + MINUTE_S))

    def action_go_to_time(self) -> None:
        self.ask(on_demand.GoToForm(self.session.simulation.now), self._travel)

    def _travel(self, target: Moment) -> None:
        self.send(Travel(target))

    def action_change_speed(self, steps: int) -> None:
        self.session.change_speed(steps)
        if speed := self.session.speed:
            self.say(f"Space plays at ×{speed}: {length(speed)} pass in each second.")
        else:
            self.say("Space plays flat out.")
        self.changed()

    def _draw_line(self, width: int, _height: int) -> list[Spans]:
        view = self.session.view
        clock = self._clock_spans()
        history = self.session.history
        where: Spans = []
        if len(history.branches) > 1:
            where.append((f"{history.current}  ", "wait"))
        if history.in_past:
            where.append(("← rewound  ", "wait"))
        if (percent := self._forecaster.percent) is not None:
            where.append((f"forecast {percent}%  ", "dim"))
        nodes = [(f"  {count(len(view.cluster.nodes), 'node')}  ", "dim")]
        cost = [(f" {money(view.state.meter.samples[-1].hourly)}/hour ", "dim")]
        if self.session.predicting:  # it may be the answer, or seem to be
            cost = []
        elif self.session.pointed == COST:
            clock += [POINTER, (cost[0][0], "head")]
            nodes = cost = []
        endings = [where + clock + nodes + cost, where + clock + cost, where + clock, clock]
        scenario = _scenario_spans(view, room=width - width_of(where + clock) - 1)
        return [spread(scenario, endings, width)]

    def _clock_spans(self) -> Spans:
        session = self.session
        stage = session.simulation.moment.stage
        now = moment(session.simulation.now)
        if session.playing:
            speed = f"×{session.speed}" if session.speed else "flat out"
            pace = (f"▶ playing {speed}, at {now} ", "good bold")
        elif headway := self._runner.jump_headway:
            pace = (f"▶ running, {headway} · esc stops ", "good bold")
        elif session.running:
            pace = (f"▶ running, at {now} ", "good bold")
        elif stage in (Stage.BEFORE_SCAN, Stage.DONE):
            pace = (f"paused at {now} ", "head")
        else:
            pace = (f"paused at {now}, after: {PHASE_NAMES[stage]} ", "head")
        return [pace, *_time_of_day(session.view)]


def _scenario_spans(view: View, room: int) -> Spans:
    """The rule set and the profile are always named, and the scenario's name gives way to them."""
    state = view.state
    profile = state.autoscaler.profile
    rules = state.rules if state.rule_set.is_autopilot else "plain"
    autoscaler = profile.name if profile.scans else "no"
    name = state.setup.name
    pairing = f"  {rules} admission, {autoscaler} autoscaler "
    if len(name + pairing) >= room:
        pairing = f"  {rules} + {profile.name} "
    name_room = clamp(room - len(pairing) - 1, _SHORTEST_NAME, cell_len(name))
    return [(" " + fit(name, name_room).rstrip(), "head"), (pairing, "dim")]


def _time_of_day(view: View) -> Spans:
    """Periodic rules and CronJobs go by this. It is shown only if the scenario sets it."""
    start = view.state.setup.calendar
    if start == DEFAULT_START:
        return []
    now = start + timedelta(seconds=view.state.now)
    return [(f"({_DAYS[now.weekday()]} {now:%H:%M}) ", "head")]
