"""What an expectation can measure."""

from sandbox.scenario.formats.expectations import MEASURE_SLOTS
from tests.manual import markdown_table


def text():
    rows = [[f"`{name}`", slot.description] for name, slot in MEASURE_SLOTS.items()]
    return markdown_table(["Measure", "Is"], rows)
