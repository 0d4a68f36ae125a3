"""Runs of a lesson with a stored solution, or with a learner's edits moved to the start."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from sandbox.commands import Apply, Command, Refused
from sandbox.documents.carrying import carried_over
from sandbox.kinds import Workload
from sandbox.kinds.reading import read_object
from sandbox.kinds.writing import written
from sandbox.model.moments import Moment
from sandbox.scenario.scenario import Scenario
from sandbox.scenario.timeline import Timeline
from sandbox.simulation.simulation import Simulation
from sandbox.workshop.changes import replayed
from sandbox.workshop.lesson import Lesson


def start_of(scenario: Scenario) -> Simulation:
    """Only its setup, so that a workspace in the same file cannot move the start."""
    return Simulation(Scenario(scenario.setup))


def play(timeline: Timeline, simulation: Simulation) -> None:
    """Makes the edits, each at its time or, if that has passed, now. Raises Refused."""
    for at_s, command in sorted(timeline, key=lambda timed: timed[0]):
        if at_s > simulation.now:
            simulation.go_to(Moment(at_s))
        simulation.submit([command])


def type_in(lines: Iterable[str], simulation: Simulation) -> None:
    """As in the command bar. Raises Refused."""
    for line in lines:
        try:
            commands = simulation.parse(line)
        except ValueError as error:
            raise Refused(str(error)) from None
        simulation.submit(commands)


def solution_of(lesson: Lesson, tasks: int | None = None) -> Timeline:
    """Of that many tasks from the first, or else of all."""
    return tuple(timed for task in lesson.tasks[:tasks] for timed in task.solution)


def moved_to_start(simulation: Simulation) -> Simulation | None:
    """A run with the same edits before anything else, or None if this is one. Raises Refused."""
    edits = simulation.history.branch.edits
    if not edits:
        return None
    start = start_of(simulation.scenario)
    if edits[-1].moment <= start.moment:
        return None

    whole = simulation.fork()
    whole.go_to(edits[-1].moment)
    for _, steps in groupby(replayed(whole), attrgetter("edit")):  # each stays one edit, for undo
        start.submit([_only_the_change(step.command, step.before, start) for step in steps])
    return start


def _only_the_change(command: Command, before: Simulation, start: Simulation) -> Command:
    """A form sends a whole workload, with the replicas that the run has given it by then."""
    if not isinstance(command, Apply) or not isinstance(command.item, Workload):
        return command
    ref = command.item.ref
    then, at_start = before.lookup(ref), start.lookup(ref)
    if not isinstance(then, Workload) or not isinstance(at_start, Workload):
        return command
    if then.pod_count != command.item.pod_count or then.pod_count == at_start.pod_count:
        return command
    item = command.item.with_pod_count(at_start.pod_count)
    document = carried_over(command.document, written(command.item), written(item))
    return Apply(read_object(document), document)
