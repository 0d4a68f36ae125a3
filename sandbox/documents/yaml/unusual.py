"""The two ways into PyYAML, for what the fast reader and writer leave.

PyYAML is imported on the first such text. It would be a sixth of a short `admit`, and what tools
print never needs it.
"""

from collections.abc import Iterator
from typing import Any

from sandbox.documents.yaml.values import Reading


def read_any(
    text: str, reading: Reading, first_line: int = 1, depth: int = 1
) -> Iterator[tuple[Any, int]]:
    """Each document with its line. `depth` is how deep in the file this piece stands."""
    from sandbox.documents.yaml.tree import Builder

    return Builder(text, reading, first_line).documents(depth)


def write_any(document: Any) -> str:
    from sandbox.documents.yaml.dumper import dump

    return dump(document)
