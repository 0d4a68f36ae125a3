"""Every key of the main screen, once. The bindings, the help, the palette and the manual are all made from this."""

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    keys: str  # Textual's names; the first is the one that is shown
    action: str
    does: str

    @property
    def shown(self) -> str:
        first = self.keys.partition(",")[0]
        return _SYMBOLS.get(first, first)


_SYMBOLS = {
    "full_stop": ".",
    "comma": ",",
    "greater_than_sign": ">",
    "less_than_sign": "<",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "plus": "+",
    "minus": "-",
    "slash": "/",
    "colon": ":",
    "question_mark": "?",
    "escape": "esc",
}
_NAMES = {symbol: name for name, symbol in _SYMBOLS.items()} | {"←→": "right", "↑↓": "down"}
VIEWS = ("Cluster", "Admission", "Workloads", "Timeline", "Settings")

GROUPS = {
    "The clock": (
        Key("space", "clock.play", "Play or pause"),
        Key("full_stop", "clock.decision", "Step to the next decision"),
        Key("n", "clock.event", "Jump to the next event"),
        Key("p", "clock.phase", "Step one phase of a scan"),
        Key("comma", "clock.back", "Step back to the event before"),
        Key("left_square_bracket", "clock.earlier", "A minute back"),
        Key("right_square_bracket", "clock.later", "A minute on"),
        Key("t", "clock.go_to", "Go to a time"),
        Key("greater_than_sign", "clock.faster", "Play faster"),
        Key("less_than_sign", "clock.slower", "Play slower"),
    ),
    "Asking": (
        Key("d", "asking.why", "Explain what the cursor is on"),
        Key("f", "asking.fixes", "Find what holds nodes and pods, with proven mends"),
        Key("w", "asking.what_if", "What if: change one thing and compare"),
        Key("R", "asking.rule_sets", "All rule sets side by side, and switch"),
        Key("b", "asking.branches", "Branches: switch or compare"),
        Key("i", "asking.about", "About this scenario: its events to come, and what was assumed"),
    ),
    "Changing": (
        Key("a", "editing.add", "Add a workload or a pod"),
        Key("A", "editing.add_pool", "Add a node pool"),
        Key("e", "editing.edit", "Edit"),
        Key("y", "editing.yaml", "Show or edit as YAML"),
        Key("s", "editing.scale", "Scale a workload or a pool"),
        Key("ctrl+d", "editing.delete", "Delete"),
        Key("L", "editing.load", "Put load on a workload"),
        Key("H", "editing.autoscale", "Give a workload an HPA"),
        Key("plus,equals_sign", "editing.load_up", "Turn its load, or the only one, up"),
        Key("minus", "editing.load_down", "Turn it down"),
        Key("z,ctrl+z", "clock.undo", "Undo"),
        Key("Z,ctrl+y", "clock.redo", "Redo"),
    ),
    "Nodes and pools": (
        Key("P", "nodes.protect", "Scale-in protection on or off"),
        Key("c", "nodes.cordon", "Cordon"),
        Key("u", "nodes.uncordon", "Uncordon"),
        Key("r", "nodes.drain", "Drain"),
        Key("x", "nodes.fault", "Faults: unavailable, deletion fails, sold out…"),
        Key("K,shift+up", "nodes.raise_pool", "Raise a pool's priority (or drag it)"),
        Key("J,shift+down", "nodes.lower_pool", "Lower a pool's priority"),
    ),
    "Getting around": (
        *(
            Key(str(number), f"viewing.{name.lower()}", f"The {name} view")
            for number, name in enumerate(VIEWS, 1)
        ),
        Key("m", "viewing.map", "The map of nodes"),
        Key("slash", "viewing.filter", "Filter the list"),
        Key("o", "viewing.order", "Sort the list another way"),
        Key("escape", "viewing.back", "Go back"),
        Key("colon", "viewing.command", "Type a command in kubectl's words"),
        Key("T", "viewing.theme", "Light or dark"),
        Key("question_mark,f1", "viewing.help", "Help"),
    ),
    "Lessons": (
        Key("l", "course.next", "Go on with the lesson"),
        Key("h", "course.hint", "A hint, and at last the solution"),
        Key("M", "course.menu", "Lessons: reset, skip, open another, export results"),
    ),
    "Files": (
        Key("O", "filing.open", "Open a preset or a file"),
        Key("ctrl+s", "filing.save", "Save the workspace"),
        Key("E", "filing.export", "Export the present cluster as a scenario"),
        Key("q", "filing.quit", "Quit"),
    ),
}
KEYS = [key for group in GROUPS.values() for key in group]


def name_of(shown: str) -> str:
    return _NAMES.get(shown, shown)


def bindings() -> list[BindingType]:
    return [Binding(key.keys, f"do({key.action!r})", key.does, show=False) for key in KEYS]
