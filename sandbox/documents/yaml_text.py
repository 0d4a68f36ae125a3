"""Prints values as YAML that kubectl reads back unchanged."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import yaml

from sandbox.documents.yaml_tree import WORDS, Map, plain_scalar
from sandbox.model.frozen import FrozenMap

# The marks that reorder text on screen. libyaml escapes control characters, but not these.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_ONE_WORD = re.compile(r"[!-~]{1,120}")
_NAME = re.compile(r"[A-Za-z/][-A-Za-z0-9_./]*")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = "|" if "\n" in text else None
    # PyYAML would leave "y" and "1e3" bare, which kubectl reads as a bool and a number.
    if not isinstance(plain_scalar(text), str) or _REORDERING.search(text):
        style = '"'
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", text.encode(errors="replace").decode(), style
    )


_Dumper.add_representer(str, _text)
_Dumper.add_representer(tuple, _Dumper.represent_list)
_Dumper.add_representer(Map, _Dumper.represent_dict)
_Dumper.add_representer(FrozenMap, _Dumper.represent_dict)


def _dumped(document: Any) -> str:
    text = yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
    return _REORDERING.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class _Unusual(Exception):
    """The document needs PyYAML, which may fold a text over several lines."""


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Any) -> str:
    if isinstance(value, str):
        if not _ONE_WORD.fullmatch(value):
            raise _Unusual
        if _NAME.fullmatch(value) and value not in WORDS:
            return value
    return _dumped([value])[2:-1]


def _block(value: Any, first: str, rest: str, lines: list[str]) -> None:
    """A collection that is not empty. Its first line starts with `first`, and the others with `rest`."""
    keyed = isinstance(value, dict)
    for key, item in value.items() if keyed else enumerate(value):
        head = f"{first}{_scalar(key)}:" if keyed else f"{first}-"
        if not isinstance(item, (dict, list, tuple)):
            lines.append(f"{head} {_scalar(item)}\n")
        elif not item:
            lines.append(f"{head} {'{}' if isinstance(item, dict) else '[]'}\n")
        elif keyed:
            lines.append(f"{head}\n")
            inner = rest + "  " * isinstance(item, dict)
            _block(item, inner, inner, lines)
        else:
            _block(item, f"{head} ", rest + "  ", lines)
        first = rest


def _document(document: Any) -> str:
    """Most hold only single words, and are written here several times faster. A test holds both ways equal."""
    if document and isinstance(document, dict):
        lines: list[str] = []
        with suppress(_Unusual):
            _block(document, "", "", lines)
            return "".join(lines)
    return _dumped(document)


def to_yaml(documents: Iterable[Any]) -> str:
    return "---\n".join(map(_document, documents))
