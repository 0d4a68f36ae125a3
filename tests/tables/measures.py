"""What an expectation can measure."""

from sandbox.scenario.measures import MEASURES
from tests.manual import markdown_table


def text():
    return markdown_table(
        ["Measure", "Is"], [[f"`{name}`", measure.about] for name, measure in MEASURES.items()]
    )
