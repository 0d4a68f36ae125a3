"""What the app knows beyond its widgets: the simulation, where its clock is heading, the forecast.

There is one session for the app's whole life. Its simulation is replaced when another scenario is
opened, a what-if is taken up or a thread has run ahead, so only a dialog may keep that.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from sandbox.cluster.cluster import Cluster
from sandbox.commands import Command, Refused
from sandbox.events import EventType
from sandbox.explain.forecast import Forecast
from sandbox.explain.lines import Line
from sandbox.explain.stage.checklist import Checklist
from sandbox.explain.stage.steps import Marks, marks_of
from sandbox.explain.view import View
from sandbox.kinds import DAEMON_SET, Ref
from sandbox.model.moments import Moment, Stage
from sandbox.model.times import DAY_S
from sandbox.simulation.history import History
from sandbox.simulation.running import Goal, GoOn, always, for_about, until_settled
from sandbox.simulation.simulation import Simulation
from sandbox.tui.background import Background
from sandbox.tui.colours import GREY, Paint, Paints
from sandbox.tui.disk.files import Files
from sandbox.tui.disk.saver import Saver
from sandbox.tui.options import Options

SPEEDS = (1, 5, 30, 120, 600, None)  # simulated seconds a second; None is as fast as possible
USUAL_SPEED = 30
START = Moment(0, Stage.BEFORE_SCAN)
PREDICT_FIRST = "Predict first: press l."
# Above either size a step can outlast a frame, so the simulation runs in a thread and the lists
# show the last scan's verdicts.
LARGE_PODS = 4000
LARGE_NODES = 200
_NO_MARKS = Marks()
_SEEK_S = 0.025

T = TypeVar("T")


class Report(NamedTuple):
    """What the last step examined or decided. It shows until the clock or the cursor moves."""

    moment: Moment
    title: str
    lines: list[Line]
    checklist: Checklist | None = None  # in place of the lines


class Revision(NamedTuple):
    """Changes with every edit, rewind or change of simulation, but not as the clock runs on."""

    simulation: int
    history: int


class KeptForecast(NamedTuple):
    forecast: Forecast
    revision: Revision  # it is true for as long as this stands
    cluster_version: int


class _KeptView(NamedTuple):
    view: View
    stamp: object
    shape: object


class Session:
    def __init__(self, simulation: Simulation, options: Options, saver: Saver) -> None:
        self.options = options
        self.saver = saver
        self.files = Files(options.confined)
        self.background = Background(options.scripted)
        self.typed_lines: list[str] = []  # the command bar's history
        # While a lesson waits for a prediction, the forecast, the reasons and the admitted sizes
        # are hidden: they would give the answer away. Until its run is over, nothing may be edited.
        self.predicting = False
        self.watching = False
        self.in_lesson = False
        self.pointed: Ref | str | None = None  # what a lesson points at
        self.scenarios_opened = 0
        self.opening: object = None  # the request for a file that is being read or replayed
        self._simulations = 0
        self._begin(simulation)

    def _begin(self, simulation: Simulation) -> None:
        self.scenarios_opened += 1
        self.playing = False
        self.speed: int | None = USUAL_SPEED
        self.goal: Goal | None = None
        self.report: Report | None = None
        self._marked: tuple[object, Marks] = (None, _NO_MARKS)
        self.kept_forecast: KeptForecast | None = None
        self._frontier: View | None = None
        self._view: _KeptView | None = None
        self.take_up(simulation)
        self._paints = Paints(ref for ref in self.cluster.workloads if not ref.is_a(DAEMON_SET))
        # A run is worth saving once it differs from how it was opened.
        self._saved_position = self.position

    def open(self, simulation: Simulation) -> None:
        """Leaves the present run, which stays in its autosave, for another scenario's."""
        self.close()
        self._begin(simulation)

    def take_up(self, simulation: Simulation) -> None:
        """Goes on with another simulation of the same scenario."""
        self.simulation = simulation
        self._simulations += 1
        self.forget_future()

    # The present

    @property
    def history(self) -> History:
        return self.simulation.history

    @property
    def cluster(self) -> Cluster:
        return self.history.state.cluster

    @property
    def large(self) -> bool:
        cluster = self.cluster
        return len(cluster.pods) > LARGE_PODS or len(cluster.nodes) > LARGE_NODES

    @property
    def running(self) -> bool:
        return self.playing or self.goal is not None

    @property
    def revision(self) -> Revision:
        return Revision(self._simulations, self.history.revision)

    @property
    def position(self) -> tuple[Revision, Moment]:
        """Changes whenever a workspace would."""
        return self.revision, self.simulation.moment

    @property
    def shape_stamp(self) -> object:
        """Changes whenever anything but the clock does."""
        state = self.history.state
        phase = state.stage if state.mid_scan else None
        return self.revision, state.cluster.version, state.autoscaler.epoch, phase

    @property
    def stamp(self) -> object:
        """Changes whenever the view does."""
        state = self.history.state
        return self.shape_stamp, state.moment, id(state), id(self.forecast)

    @property
    def view(self) -> View:
        """Kept while nothing moves, as it remembers the answers that are costly to work out."""
        kept = self._view
        stamp = self.stamp
        if kept and kept.stamp == stamp:
            return kept.view
        state = self.history.state
        view = View(state, self.forecast)
        shape = (self.shape_stamp, id(state))
        if kept and kept.shape == shape:
            view.inherit(kept.view)
        self._view = _KeptView(view, stamp, shape)
        return view

    @property
    def frontier(self) -> View:
        """The furthest that this branch has been seen, so a rewound timeline keeps its future."""
        if self._frontier and self._frontier.state.moment > self.simulation.moment:
            return self._frontier
        return self.simulation.view

    @property
    def marks(self) -> Marks:
        """What the last step or edit changed, for as long as the clock stands."""
        position, marks = self._marked
        return marks if position == self.position else _NO_MARKS

    def mark(self, marks: Marks) -> None:
        self._marked = (self.position, marks)

    def paint_of(self, workload: Ref) -> Paint:
        """Its colours, which are the same on every page. A bare pod is its own workload."""
        if workload.is_a(DAEMON_SET):
            return GREY
        return self._paints.of(workload)

    # The forecast

    @property
    def forecast(self) -> Forecast | None:
        kept = self.kept_forecast
        if kept and kept.revision == self.revision:
            return kept.forecast
        return None

    @property
    def needs_forecast(self) -> bool:
        kept = self.kept_forecast
        if not kept or kept.revision != self.revision:
            return True
        forecast = kept.forecast
        if not forecast.settled and forecast.until_s - self.simulation.now < DAY_S // 2:
            return True
        if self.running or kept.cluster_version == self.cluster.version:
            return False
        # A forecast follows only the pods that were pending when it was made.
        followed = forecast.runs.keys() | forecast.deleted.keys()
        followed.update(forecast.end.cluster.pending)
        return not followed.issuperset(self.cluster.pending)

    # Moving the clock. A goal is only set here; the runner works towards it.

    def stop(self) -> None:
        self.playing = False
        self.goal = None

    def change_speed(self, steps: int) -> None:
        position = SPEEDS.index(self.speed) + steps
        if 0 <= position < len(SPEEDS):
            self.speed = SPEEDS[position]

    def head_for(self, events: Iterable[EventType]) -> None:
        self.playing = False
        self.goal = until_settled(self.simulation.now, frozenset(events))

    def go_to(self, target: Moment, at_once: bool = True) -> None:
        """A long way back becomes a goal too, unless the caller needs to be there `at_once`."""
        self.stop()
        if target > self.history.branch.reached:
            self.goal = Goal(target)
        elif target != self.simulation.moment:
            self._frontier = self.frontier
            if at_once:
                self.simulation.go_to(target)
            else:
                self.replay(partial(self.simulation.go_to, target))

    def replay(self, seek: Callable[[GoOn], T]) -> T:
        """Seeks for as long as a key may take, and leaves the rest of the way to the runner."""
        self.simulation.finish_seek()
        result = seek(always if self.options.scripted else for_about(_SEEK_S))
        if target := self.history.unreached:
            self.playing = False
            self.goal = Goal(target)
        return result

    def finish_replay(self) -> None:
        """A key must act at the moment that was asked for, and not half way there."""
        if self.history.unreached:
            self.simulation.finish_seek()
            self.stop()

    # Editing

    def submit(self, commands: Iterable[Command]) -> None:
        """Raises Refused."""
        if self.predicting or self.watching:
            raise Refused("the lesson asks for your prediction and its run first; press l")
        self.goal = None
        first_event = self.history.log.next_id
        self.simulation.submit(commands)
        self.forget_future()
        self.mark(marks_of(self.view, self.history.log.since(first_event))._replace(subject=None))

    def forget_future(self) -> None:
        """After an edit, an undo or a change of branch, what was seen ahead will not happen."""
        self._frontier = None
        self.report = None

    # Saving

    def keep_if_changed(self) -> None:
        if self._saved_position != self.position:
            self._saved_position = self.position
            self.saver.keep(self.simulation)

    def save_now(self) -> Path | None:
        """Whether or not it has changed. Returns the file, which stays marked as in use."""
        self.saver.keep(self.simulation)
        self.saver.write()
        return self.saver.written

    def close(self) -> None:
        self.keep_if_changed()
        self.saver.close_file()
