"""What the server and a visitor's process agree on."""

from typing import NamedTuple

LEAST_SIZE, MOST_SIZE = (20, 5), (400, 150)


class Programme(NamedTuple):
    """What every visitor is shown."""

    source: str  # the absolute path of a scenario, or of lessons
    is_course: bool
    theme: str
    ascii: bool


def bounded(width: int, height: int) -> tuple[int, int]:
    """A terminal's size, which a browser chooses and the host pays for."""
    return max(LEAST_SIZE[0], min(width, MOST_SIZE[0])), max(
        LEAST_SIZE[1], min(height, MOST_SIZE[1])
    )
