"""What a kind is, and how an object of one is named.

`KINDS` is filled once, by `table.py`, as the package is imported. Everything that differs by kind
and is not a controller's behaviour is a field of its row.
"""

from collections.abc import Callable, Iterable
from enum import Enum, IntEnum, auto
from functools import cache
from typing import Any, NamedTuple, Protocol

from sandbox.documents.fields import Fields, Path
from sandbox.documents.store import Document
from sandbox.model.text import hint
from sandbox.model.value import Value

DEFAULT_NAMESPACE = "default"

MOST_PODS = 300_000
MOST_NODES = 15_000


class Ref(NamedTuple):
    """An object's name. Its kind is a string because users bring kinds that the table lacks."""

    kind: str
    namespace: str  # empty for a kind that has none
    name: str

    @staticmethod
    def parse(text: str, namespace: str = DEFAULT_NAMESPACE, custom: Iterable[str] = ()) -> "Ref":
        """KIND/NAME or KIND/NAMESPACE/NAME. `custom` are further kinds that are known to exist."""
        parts = text.split("/")
        if len(parts) not in (2, 3) or not all(parts):
            raise ValueError(
                f"{text!r} does not name an object; write KIND/NAME or KIND/NAMESPACE/NAME"
            )

        word = parts[0]
        if word[0].isupper() and word.lower() not in _spellings():
            kind = word  # a custom kind, which is how a Ref prints one
        else:
            kind = kind_named(word, custom)

        if len(parts) == 3:
            namespace = parts[1]
        if not row_of(kind).namespaced:
            namespace = ""
        return Ref(kind, namespace, parts[-1])

    @property
    def row(self) -> "Kind":
        return KINDS.get(self.kind, UNKNOWN)

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def short(self) -> str:
        """With its namespace, unless that is the default."""
        if self.namespace in ("", DEFAULT_NAMESPACE):
            return self.name
        return self.key

    def is_a(self, kind: "Kind") -> bool:
        return self.kind == kind.name

    def __str__(self) -> str:
        if self.row.modelled:
            return f"{self.kind.lower()}/{self.short}"
        return f"{self.kind}/{self.short}"


class Object(Protocol):
    """The frozen value that a kind's reader derives from a document."""

    @property
    def ref(self) -> Ref: ...


class Controller(Enum):
    """Which of the engine's controllers looks after a kind."""

    REPLICA_SET = auto()
    DEPLOYMENT = auto()
    STATEFUL_SET = auto()
    DAEMON_SET = auto()
    JOB = auto()
    CRON_JOB = auto()


class Turn(IntEnum):
    """The order in which objects that come together are applied: what is referred to, first."""

    VOLUMES = auto()
    PRIORITY_CLASSES = auto()
    NAMESPACES = auto()
    CLAIMS = auto()
    NODES = auto()
    DAEMON_SETS = auto()  # they lower the largest pod that admission allows
    ORDINARY = auto()
    PODS = auto()  # so that each finds its owner


class Column(Value):
    """A column of `get`, taken from the whole document."""

    heading: str
    cell: Callable[[Document], object]


class Kind(Value):
    """One row of the table."""

    name: str
    api_version: str  # empty for the sandbox's own kinds, which no manifest describes
    short: str = ""  # kubectl's short name
    namespaced: bool = True
    older_versions: tuple[str, ...] = ()
    # A kind that is not modelled is only stored: it decides nothing, and its fields go unchecked.
    modelled: bool = True
    # It was once only stored, and files with faults in it must still open: they are warnings.
    lenient: bool = False
    read: Callable[[Fields, Ref], Object] | None = None
    # From a value to its modelled fields. Reading what it writes must give the same value.
    write: Callable[[Any], Document] | None = None
    columns: tuple[Column, ...] = ()
    turn: Turn = Turn.ORDINARY
    controller: Controller | None = None
    template_path: Path = ("spec", "template")  # where a workload has its pod's metadata and spec
    scalable: bool = False  # it has a scale subresource, which HPAs and budgets use

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def plural(self) -> str:
        return _plural(self.name.lower())


KINDS: dict[str, Kind] = {}

# For custom resources, and for the built-in kinds that are too rare to have a row.
UNKNOWN = Kind("", "example.com/v1", modelled=False)


def row_of(kind: str) -> Kind:
    return KINDS.get(kind, UNKNOWN)


def kind_named(word: str, custom: Iterable[str] = ()) -> str:
    """A kind from any of kubectl's spellings, such as deploy, deployments or deployment.apps."""
    lower = word.lower()
    own = {spelling: kind for kind in custom for spelling in _spellings_of(kind)}
    bare = lower.partition(".")[0]
    if kind := own.get(lower) or _spellings().get(bare) or own.get(bare):
        return kind
    raise ValueError(f"unknown kind {word!r}; {hint(word, map(str.lower, (*KINDS, *custom)))}")


def is_kind(word: str, custom: Iterable[str] = ()) -> bool:
    try:
        kind_named(word, custom)
    except ValueError:
        return False
    return True


@cache
def _spellings() -> dict[str, str]:
    spellings = {}
    for kind in KINDS.values():
        for spelling in filter(None, (*_spellings_of(kind.name), kind.short)):
            spellings[spelling] = kind.name
    return spellings


def _spellings_of(kind: str) -> tuple[str, ...]:
    singular, dot, group = kind.lower().partition(".")
    names = (singular, _plural(singular), singular + "s", singular + "es")
    return tuple(name + dot + group for name in names)


def _plural(singular: str) -> str:
    if singular.endswith(("ss", "x")):
        return singular + "es"
    if singular.endswith("y") and not singular.endswith(("ay", "ey", "oy")):
        return singular.removesuffix("y") + "ies"
    return singular.removesuffix("s") + "s"
