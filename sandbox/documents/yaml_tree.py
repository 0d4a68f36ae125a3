"""YAML read as kubectl reads it, into plain values whose mappings remember their lines.

PyYAML's own constructor differs from kubectl on scalars and merge keys, is slow, and has no limits. So this builds
straight from the parser's events.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any

import yaml

from sandbox.documents.problems import BadInput, Findings, Problem

MOST_DEPTH = 100
MOST_ALIASED_VALUES = 1_000_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
WORDS: dict[str, Any] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_NUMBER_STARTS = frozenset("0123456789+-.")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|[1-9][0-9]*|0)")


class Map(dict[str, Any]):
    """A mapping that knows where it starts and the line of each key."""

    __slots__ = ("line", "lines")
    line: int
    lines: dict[str, int]


def plain_scalar(text: str) -> Any:
    """YAML 1.1's types as Go has them: no dates, no base 60, and 1e3 is a number."""
    if text in WORDS:
        return WORDS[text]
    return _number(text) if text[0] in _NUMBER_STARTS and len(text) < 64 else text


@lru_cache(maxsize=4096)
def _number(text: str) -> int | float | str:
    digits = text.replace("_", "")
    if _INTEGER.fullmatch(digits):
        return int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
    return float(digits) if _FLOAT.fullmatch(digits) else text


def parse_yaml(
    text: str, file: str, findings: Findings, first_line: int = 1, skip: Container[str] = ()
) -> Iterator[tuple[Any, int]]:
    """Each document with its line. A collection under a key in `skip` is held to the limits, and left out."""
    return Builder(file, findings, skip).documents(text, first_line)


class Builder:
    """Builds the values of one file, which may come in pieces. They share its anchors and its limit on aliases."""

    def __init__(self, file: str, findings: Findings, skip: Container[str] = ()) -> None:
        self.file, self.findings, self.skip = file, findings, skip
        self.anchors: dict[str, Any] = {}
        self.aliased = 0
        self.strings: dict[str, str] = {}

    def documents(
        self, text: str, first_line: int = 1, depth: int = 1
    ) -> Iterator[tuple[Any, int]]:
        try:
            self.next, self.first_line = _Loader(text).get_event, first_line
            while not isinstance(event := self.next(), yaml.StreamEndEvent):
                if isinstance(event, yaml.DocumentStartEvent):
                    if event.explicit:
                        self.anchors.clear()
                    first = self.next()
                    yield self.value(first, depth), first.start_mark.line + first_line
        except yaml.YAMLError as error:
            raise BadInput([_syntax_problem(error, text, self.file, first_line)]) from None

    def problem(self, event: Any, message: str, field: str = "") -> Problem:
        return Problem(self.file, event.start_mark.line + self.first_line, field, message)

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event, depth)
        value: Any
        if kind is yaml.ScalarEvent:
            typed = event.implicit[0] or (event.tag or "").endswith(
                (":int", ":float", ":bool", ":null")
            )
            value = plain_scalar(event.value) if typed else event.value
        elif depth > MOST_DEPTH:
            raise BadInput([self.problem(event, f"nested more than {MOST_DEPTH} deep")])
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(event, depth)
        else:
            value = []
            while type(item := self.next()) is not yaml.SequenceEndEvent:
                value.append(self.value(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def mapping(self, start: Any, depth: int) -> Map:
        mapping = Map()
        lines: dict[str, int] = {}
        mapping.line, mapping.lines = start.start_mark.line + self.first_line, lines
        while type(event := self.next()) is not yaml.MappingEndEvent:
            plain = (
                type(event) is yaml.ScalarEvent and not event.anchor and event.value not in WORDS
            )
            key = (
                self.strings.setdefault(event.value, event.value)
                if plain
                else self.odd_key(event, depth)
            )
            if key.startswith("\xa0") and plain and not event.style:
                raise BadInput([self.problem(event, _NO_BREAK)])
            first = self.next()
            if (
                key in self.skip
                and isinstance(first, yaml.CollectionStartEvent)
                and not first.anchor
            ):
                self.pass_over(depth + 1)
                continue
            value = self.value(first, depth + 1)
            if key == "<<" and event.implicit[0]:
                self.merge(mapping, value, event)
                continue
            if key in lines:
                self.duplicate(key, event, depth)
            mapping[key] = value
            lines[key] = event.start_mark.line + self.first_line
        return mapping

    def odd_key(self, event: Any, depth: int) -> str:
        key = self.value(event, depth + 1)
        if isinstance(key, dict):
            raise BadInput([self.problem(event, HELM)])
        if isinstance(key, list):
            raise BadInput([self.problem(event, "a key must be text, not a list")])
        return (
            key
            if isinstance(key, str)
            else {True: "true", False: "false", None: "null"}.get(key, str(key))
        )

    def pass_over(self, depth: int) -> None:
        """To the end of the collection that has just begun."""
        floor, depth = depth, depth + 1
        while True:
            event = self.next()
            kind = type(event)
            if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                depth -= 1
            elif event.anchor or depth > MOST_DEPTH:
                self.value(event, depth)
            elif kind is not yaml.ScalarEvent:
                depth += 1
            if depth == floor:
                return

    def merge(self, mapping: Map, value: Any, event: Any) -> None:
        # As in kubectl, and against the YAML rule, a merge overrides the keys written before it.
        for source in reversed(value) if isinstance(value, list) else [value]:
            if not isinstance(source, dict):
                raise BadInput([self.problem(event, "<< takes a mapping or a list of mappings")])
            mapping.update(source)

    def duplicate(self, key: str, event: Any, depth: int) -> None:
        if depth == 1 and key == "kind":
            message = (
                "a second object starts here without a separator; put a line with --- before it"
            )
            raise BadInput([self.problem(event, message)])
        if not (depth == 1 and key == "apiVersion"):
            self.findings.warnings.append(
                self.problem(event, "written twice; the last one wins", key)
            )

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise BadInput(
                [self.problem(event, f"*{event.anchor} has no anchor before it in this document")]
            )
        value = self.anchors[event.anchor]
        # Walking the value costs what the alias adds, so the limit bounds this work too.
        level = [value]
        while level:
            self.aliased += len(level)
            if self.aliased > MOST_ALIASED_VALUES:
                raise BadInput(
                    [self.problem(event, f"aliases add more than {MOST_ALIASED_VALUES:,} values")]
                )
            holders = [item for item in level if isinstance(item, dict | list)]
            if holders and depth > MOST_DEPTH:
                raise BadInput([self.problem(event, f"nested more than {MOST_DEPTH} deep")])
            level = [
                item
                for holder in holders
                for item in (holder.values() if isinstance(holder, dict) else holder)
            ]
            depth += 1
        return value


HELM = "this looks like an unrendered Helm template; render it first: helm template CHART | autopilot-sandbox admit -f -"
_NO_BREAK = "a no-break space stands where YAML needs an ordinary one, as in text copied from a web page; retype it"


def _syntax_problem(error: yaml.YAMLError, text: str, file: str, first_line: int) -> Problem:
    if isinstance(error, yaml.reader.ReaderError):
        match = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, match.start() if match else 0) + first_line
        return Problem(
            file, line, "", "control characters are not allowed in YAML; is this a text file?"
        )
    mark = getattr(error, "problem_mark", None)
    index = mark.line if mark else 0
    lines = text.split("\n", index + 1)
    near = lines[max(0, index - 1) : index + 1]
    message = f"not valid YAML: {getattr(error, 'problem', None) or error}"
    if any("{{" in line for line in near):
        message = HELM
    elif near and re.match(r" *\t", near[-1]):
        message = "a tab is used for indentation; YAML allows only spaces"
    elif any(re.search(r"^ *\xa0|[:-]\xa0", line) for line in near):
        message = _NO_BREAK
    elif any(re.match(r"\s*(//|/\*)", line) for line in near):
        message = "JSON has no comments, and YAML's start with #; remove the comment"
    elif (
        re.match(r'\s*\{\s*"', text)
        and not "".join(lines[index + 1 :]).strip()
        and not text.rstrip().endswith("}")
    ):
        message = "not valid JSON: it ends in the middle of a value; was the file cut short?"
    elif context := getattr(error, "context_mark", None):
        message += f" ({error.context}, from line {context.line + first_line})"  # type: ignore[attr-defined]
    return Problem(file, index + first_line, "", message)
