"""The command bar's `get`."""

from collections.abc import Mapping
from typing import Any

from sandbox.engine.lookup import find, refs_of
from sandbox.explain.lines import Line, Tone, table
from sandbox.explain.listing import listing_rows
from sandbox.explain.view import View
from sandbox.kinds import Ref, Workload, kind_named
from sandbox.kinds.write import to_yaml
from sandbox.kubectl.parsing import Words, parse_labels
from sandbox.model.times import moment

USAGE = "get KIND [NAME] [-A] [-l key=value] [-o yaml]"
_MOST_ROWS, _MOST_DOCUMENTS = 1000, 20


def _labels(view: View, ref: Ref) -> Mapping[str, str]:
    found = find(view.state, ref)
    if isinstance(found, Workload):  # a manifest often labels only its pods
        return found.template.labels | found.labels
    return getattr(found, "labels", {})


def _more(number: int) -> list[Line]:
    return [Line(f"and {number:,} more", Tone.DIM)] * (number > 0)


def get_lines(simulation: Any, words: Words) -> list[Line]:
    view = simulation.view
    everywhere, output = words.switch("all-namespaces"), words.text("output", "wide")
    wanted = parse_labels(words.text("selector").replace("==", "="))
    if words.flags or output not in ("wide", "yaml"):
        extra = f"--{next(iter(words.flags))}" if words.flags else f"-o {output}"
        raise ValueError(f"get does not take {extra} here; write: {USAGE}")
    if words.arguments in (["events"], ["event"], ["ev"]):
        events = view.state.log.events[-_MOST_ROWS:]
        return [Line(f"{moment(e.at):>5}  {e.message}") for e in events] or [
            Line("No events.", Tone.DIM)
        ]
    if len(words.arguments) == 1 and "/" not in words.arguments[0]:
        refs = refs_of(view.state, kind_named(words.next("a kind")))
        refs = [ref for ref in refs if everywhere or ref.namespace in ("", words.namespace)]
    else:
        refs = [words.ref()]
        refs += [refs[0]._replace(name=name) for name in words.arguments]
        for ref in refs:
            find(view.state, ref)
    if wanted:
        refs = [ref for ref in refs if wanted.items() <= _labels(view, ref).items()]
    if not refs:
        return [Line("No resources found. -A looks in every namespace.", Tone.DIM)]
    if output == "yaml":
        text = "---\n".join(to_yaml([simulation.manifest(ref)]) for ref in refs[:_MOST_DOCUMENTS])
        return [*map(Line, text.splitlines()), *_more(len(refs) - _MOST_DOCUMENTS)]
    head, *body = table(listing_rows(view, refs[:_MOST_ROWS]))
    return [Line(head, Tone.DIM), *map(Line, body), *_more(len(refs) - _MOST_ROWS)]
