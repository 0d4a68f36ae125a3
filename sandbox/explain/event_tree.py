"""One event explained: its details, the tree of events behind it, and those that it led to."""

from collections import deque

from sandbox.events import Event, Log
from sandbox.explain.events import Told, told
from sandbox.explain.lines import Line, Tone
from sandbox.model.times import moment

# The tree is for reading, so it is cut short in each direction.
MOST_DEPTH = 8
MOST_EVENTS = 60
MOST_CAUSES = 6  # of one event
MOST_EFFECTS = 12


def event_text(event: Event) -> str:
    return f"{moment(event.at)}  {told(event.fact).message}"


def explain_event(log: Log, event: Event) -> list[Line]:
    lines = [Line(event_text(event), Tone.HEAD), *_detail_lines(told(event.fact))]
    if causes := _cause_lines(log, event):
        lines += [Line(""), Line("Because", Tone.HEAD), *causes]
    if effects := _effect_lines(log, event):
        lines += [Line(""), Line("It led to", Tone.HEAD), *effects]
    return lines


def _detail_lines(words: Told) -> list[Line]:
    lines = [Line(detail, indent=1) for detail in words.further_details]
    if words.gke_id:
        lines.append(Line(f"In GKE's logs: {words.gke_id}", Tone.DIM, 1))
    return lines


def _cause_lines(log: Log, event: Event) -> list[Line]:
    """Each earlier event is shown once, under the nearest effect that names it."""
    causes_of: dict[int, list[Event]] = {event.id: []}
    frontier = deque([event])
    while frontier and len(causes_of) < MOST_EVENTS:
        effect = frontier.popleft()
        for number in effect.causes[:MOST_CAUSES]:
            cause = log.get(number)  # None if the log has dropped it
            if cause and number not in causes_of:
                causes_of[effect.id].append(cause)
                causes_of[number] = []
                frontier.append(cause)
    return _branches(causes_of, event, depth=0)


def _branches(causes_of: dict[int, list[Event]], effect: Event, depth: int) -> list[Line]:
    if depth == MOST_DEPTH:
        return []
    lines = []
    for cause in causes_of[effect.id]:
        lines.append(Line(f"└ {event_text(cause)}", indent=depth, link=cause.id, hangs=True))
        lines += _branches(causes_of, cause, depth + 1)
    return lines


def _effect_lines(log: Log, event: Event) -> list[Line]:
    effects = [later for later in log.since(event.id + 1) if event.id in later.causes]
    return [Line(event_text(effect), link=effect.id) for effect in effects[:MOST_EFFECTS]]
