"""Prints values as YAML that kubectl reads back unchanged."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from sandbox.manifests.yaml_tree import Map, plain_scalar
from sandbox.model.frozen import FrozenMap

# The marks that reorder text on screen. libyaml escapes control characters, but not these.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = "|" if "\n" in text else None
    # PyYAML would leave "y" and "1e3" bare, which kubectl reads as a bool and a number.
    if not isinstance(plain_scalar(text), str) or _REORDERING.search(text):
        style = '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text.encode(errors="replace").decode(), style)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(tuple, _Dumper.represent_list)
_Dumper.add_representer(Map, _Dumper.represent_dict)
_Dumper.add_representer(FrozenMap, _Dumper.represent_dict)


def to_yaml(documents: Iterable[Any]) -> str:
    text = yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
    return _REORDERING.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
