"""The manual's generated tables: `make docs` rewrites them, and a test fails on a stale one.

A page marks a table with <!-- generated: NAME --> and <!-- end -->.
tests/tables/NAME.py makes its text with text().
"""

import importlib
import re

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown_table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def current(text):
    return _BLOCK.sub(
        lambda match: (
            match[1] + importlib.import_module(f"tests.tables.{match[2]}").text() + match[3]
        ),
        text,
    )


if __name__ == "__main__":
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if (fresh := current(text)) != text:
            page.write_text(fresh, encoding="utf-8")
