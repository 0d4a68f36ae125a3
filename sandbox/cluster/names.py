"""Names for the pods and nodes that the sandbox makes: `web-1`, `general-2`.

Timelines and workspaces refer to these, so they depend on nothing but the run itself, and no name
is ever given out twice.
"""

from collections.abc import Container


class Names:
    def __init__(self) -> None:
        self._last: dict[str, int] = {}  # by prefix
        self._retired: set[str] = set()

    def copy(self) -> "Names":
        other = Names()
        other._last = self._last.copy()
        other._retired = self._retired.copy()
        return other

    def next(self, prefix: str, taken: Container[str]) -> str:
        number = self._last.get(prefix, 0) + 1
        while (name := f"{prefix}-{number}") in taken or name in self._retired:
            number += 1
        self._last[prefix] = number
        return name

    def several(self, prefix: str, taken: Container[str], count: int) -> list[str]:
        """As `next`, so many times."""
        last = self._last.get(prefix, 0)
        names = [f"{prefix}-{number}" for number in range(last + 1, last + count + 1)]
        if any(map(taken.__contains__, names)) or not self._retired.isdisjoint(names):
            return [self.next(prefix, taken) for _ in range(count)]
        self._last[prefix] = last + count
        return names

    def retire(self, name: str) -> None:
        """Only a name that came with the input, ahead of the numbering, needs remembering."""
        prefix, _, number = name.rpartition("-")
        if number.isdecimal() and int(number) > self._last.get(prefix, 0):
            self._retired.add(name)

    def forget(self, prefix: str) -> None:
        """For a prefix that never comes again, so that a long run does not collect them."""
        self._last.pop(prefix, None)
