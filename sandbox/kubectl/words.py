"""A command line taken apart into its verb, arguments and flags. Every mistake is a ValueError."""

import re
import shlex
from collections.abc import Mapping, Sequence

from sandbox.documents.fields import MOST_INT32, label_fault, valid_name
from sandbox.kinds import DEFAULT_NAMESPACE, KINDS, MOST_PODS, Ref, is_kind
from sandbox.kinds.pod_spec.amounts import is_extended
from sandbox.model.frozen import EMPTY, FrozenMap, Labels
from sandbox.model.pod import Amounts
from sandbox.model.quantity import SIZED, parse_amount
from sandbox.model.text import closest, hint

_SHORT_FLAGS = {
    "-n": "namespace",
    "-c": "containers",
    "-p": "patch",
    "-l": "selector",
    "-f": "filename",
    "-o": "output",
    "-A": "all-namespaces",
}
# The flags that take no value.
_SWITCHES = (
    "force",
    "recreate",
    "overwrite",
    "ignore-daemonsets",
    "delete-emptydir-data",
    "all-namespaces",
    "all",
)


def whole_number(text: str, least: int = 0, most: int = MOST_INT32) -> int:
    if not re.fullmatch(r"-?[0-9]{1,12}", text.strip()):
        raise ValueError(f"{text!r} is not a whole number")
    if not least <= int(text) <= most:
        raise ValueError(f"{text} is not between {least:,} and {most:,}")
    return int(text)


def parse_labels(text: str) -> Labels:
    labels = {}
    for pair in text.replace(",", " ").split():
        key, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"{pair!r} is not key=value")
        if fault := label_fault(key, value):
            raise ValueError(fault)
        labels[key] = value
    return FrozenMap(labels)


class Words:
    """Each method takes what it returns out of the line, so `finish` can refuse the rest."""

    def __init__(
        self, line: str, custom_kinds: Sequence[str] = (), usage: Mapping[str, str] = EMPTY
    ) -> None:
        self.arguments: list[str] = []
        self.flags: dict[str, str] = {}
        self.custom_kinds = custom_kinds
        self._take_apart(shlex.split(line))

        self.verb = self.arguments.pop(0) if self.arguments else ""
        self.usage = usage.get(self.verb, self.verb)
        self.has_namespace = "namespace" in self.flags
        self.namespace = valid_name(self.flags.pop("namespace", DEFAULT_NAMESPACE))

    def _take_apart(self, tokens: list[str]) -> None:
        if tokens[:1] in (["kubectl"], ["k"]):
            del tokens[0]
        while tokens:
            token = tokens.pop(0)
            flag, equals, value = token.partition("=")
            if flag not in _SHORT_FLAGS and not flag.startswith("--"):
                self.arguments.append(token)
                continue

            name = _SHORT_FLAGS.get(flag, flag.removeprefix("--"))
            if equals:
                self.flags[name] = value
            elif name in _SWITCHES:
                self.flags[name] = "true"
            elif tokens:
                self.flags[name] = tokens.pop(0)
            else:
                raise ValueError(f"{flag} needs a value")

    def next(self, what: str) -> str:
        if not self.arguments:
            raise ValueError(f"{self.verb} needs {what}; write: {self.usage}")
        return self.arguments.pop(0)

    def rest(self, what: str) -> list[str]:
        """At least one."""
        found = [self.next(what), *self.arguments]
        self.arguments = []
        return found

    def ref(self) -> Ref:
        """KIND/NAME, or KIND and then NAME."""
        text = self.next("an object")
        if "/" not in text:
            if not is_kind(text, self.custom_kinds) and not closest(text, KINDS, 0.8):
                example = f"deployment/{text}"
                raise ValueError(f"{text!r} is not a kind; write KIND/NAME, such as {example}")
            text += f"/{self.next('a name')}"
        return Ref.parse(text, self.namespace, self.custom_kinds)

    def refs(self) -> list[Ref]:
        """One object, and any more by name or by KIND/NAME."""
        refs = [self.ref()]
        while self.arguments:
            if "/" in self.arguments[0]:
                refs.append(self.ref())
            else:
                refs.append(refs[0]._replace(name=self.next("a name")))
        return refs

    def node(self) -> str:
        """NAME, node/NAME, or node and then NAME."""
        first = self.next("a node")
        if first in ("node", "nodes", "no") and self.arguments:
            return self.next("a node")
        return first.rpartition("/")[2]

    def text(self, flag: str, default: str = "") -> str:
        return self.flags.pop(flag, default)

    def switch(self, flag: str) -> bool:
        return self.text(flag, "false") != "false"

    def number(self, flag: str, least: int = 0, most: int = MOST_PODS) -> int | None:
        if flag not in self.flags:
            return None
        try:
            return whole_number(self.text(flag), least, most)
        except ValueError as error:
            raise ValueError(f"--{flag}: {error}") from None

    def needed(self, flag: str, least: int = 0, most: int = MOST_PODS) -> int:
        number = self.number(flag, least, most)
        if number is None:
            raise ValueError(f"{self.verb} needs --{flag}")
        return number

    def amounts(self, flag: str) -> Amounts:
        """Such as cpu=1,memory=2Gi."""
        amounts = {}
        for pair in filter(None, self.text(flag).split(",")):
            name, _, quantity = pair.partition("=")
            if name not in SIZED and not is_extended(name):
                raise ValueError(f"unknown resource {name!r}; {hint(name, SIZED)}")
            amounts[name] = parse_amount(name, quantity)
        return FrozenMap(amounts)

    def finish(self) -> None:
        left = [*(f"--{flag}" for flag in self.flags), *map(repr, self.arguments)]
        if left:
            raise ValueError(f"{self.verb} does not take {left[0]} here; write: {self.usage}")
