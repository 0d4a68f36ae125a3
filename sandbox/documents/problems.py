"""What is wrong with an input, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.model.text import printable

MOST_SHOWN = 50


class Problem(NamedTuple):
    file: str
    line: int  # 0 if it concerns no line
    field: str
    message: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return printable(": ".join(filter(None, (place, self.field, self.message))))


class BadInput(Exception):
    """Input that a user must mend. It carries every problem that was found."""

    def __init__(self, problems: Iterable[Problem] | str) -> None:
        self.problems = (
            [Problem("", 0, "", problems)] if isinstance(problems, str) else list(problems)
        )
        lines = [str(problem) for problem in self.problems[:MOST_SHOWN]]
        if len(self.problems) > MOST_SHOWN:
            lines.append(f"and {len(self.problems) - MOST_SHOWN:,} more problems")
        super().__init__("\n".join(lines))


class Findings:
    """Collects problems while reading goes on, so that they can all be told at once."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def check(self) -> None:
        if self.errors:
            raise BadInput(dict.fromkeys(self.errors))
