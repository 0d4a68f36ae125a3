"""A number of pods or a percentage of them, as budgets, rollouts and HPAs give one."""

import re

from sandbox.documents.fields import MOST_INT32
from sandbox.model.value import Value


class Portion(Value):
    amount: int
    is_percent: bool = False

    def of(self, total: int, round_up: bool = True) -> int:
        if not self.is_percent:
            return self.amount
        if round_up:
            return (self.amount * total + 99) // 100
        return self.amount * total // 100

    def __str__(self) -> str:
        if self.is_percent:
            return f"{self.amount}%"
        return str(self.amount)


def parse_portion(text: str) -> Portion:
    """To kubectl, 1.0 is a whole number too."""
    match = re.fullmatch(r"([0-9]{1,10})(?:%|\.0)?", text)
    if not match or int(match[1]) > MOST_INT32:
        raise ValueError(f"{text!r} is neither a whole number nor a percentage such as 25%")
    return Portion(int(match[1]), is_percent=text.endswith("%"))


def portion_data(portion: Portion | None) -> int | str | None:
    if portion is None:
        return None
    if portion.is_percent:
        return str(portion)
    return portion.amount
