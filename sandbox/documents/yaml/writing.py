"""Prints values as YAML that kubectl reads back unchanged.

Most documents hold only single words, and are written here several times faster than PyYAML would
write them. The rest go to PyYAML. A test holds both ways equal.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sandbox.documents.yaml.scalars import WORDS
from sandbox.documents.yaml.unusual import write_any

_ONE_WORD = re.compile(r"[!-~]{1,120}")
_NAME = re.compile(r"[A-Za-z/][-A-Za-z0-9_./]*")
_COLLECTIONS = (dict, list, tuple)


def to_yaml(documents: Iterable[Any]) -> str:
    return "---\n".join(map(_document, documents))


def _document(document: Any) -> str:
    if document and isinstance(document, dict):
        lines: list[str] = []
        with suppress(_Unusual):
            _write_mapping(document, "", "", lines)
            return "".join(lines)
    return write_any(document)


class _Unusual(Exception):
    """The document needs PyYAML, which may fold a text over several lines."""


def _write_mapping(mapping: dict[Any, Any], start: str, indent: str, lines: list[str]) -> None:
    """The first line begins with `start`, which may hold dashes, and the others with `indent`."""
    for key, value in mapping.items():
        head = f"{start}{_scalar(key)}:"
        if not isinstance(value, _COLLECTIONS):
            lines.append(f"{head} {_scalar(value)}\n")
        elif not value:
            lines.append(f"{head} {_empty(value)}\n")
        elif isinstance(value, dict):
            lines.append(f"{head}\n")
            _write_mapping(value, f"{indent}  ", f"{indent}  ", lines)
        else:
            lines.append(f"{head}\n")
            _write_sequence(value, indent, indent, lines)
        start = indent


def _write_sequence(items: Iterable[Any], start: str, indent: str, lines: list[str]) -> None:
    for item in items:
        head = f"{start}- "
        if not isinstance(item, _COLLECTIONS):
            lines.append(f"{head}{_scalar(item)}\n")
        elif not item:
            lines.append(f"{head}{_empty(item)}\n")
        elif isinstance(item, dict):
            _write_mapping(item, head, f"{indent}  ", lines)
        else:
            _write_sequence(item, head, f"{indent}  ", lines)
        start = indent


def _empty(collection: object) -> str:
    return "{}" if isinstance(collection, dict) else "[]"


# Typed, or 1, 1.0 and True would share an entry.
@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Any) -> str:
    if isinstance(value, str):
        if not _ONE_WORD.fullmatch(value):
            raise _Unusual
        if _NAME.fullmatch(value) and value not in WORDS:
            return value
    return write_any([value]).removeprefix("- ").removesuffix("\n")
