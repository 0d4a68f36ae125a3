"""The presets, each with the first sentence of its description."""

from sandbox.scenario.presets import description_of, shipped
from tests.manual import markdown_table


def text():
    rows = [
        [f"`{name}`", description_of(path).partition(". ")[0].rstrip(".")]
        for name, path in shipped().items()
    ]
    return markdown_table(["Preset", "Shows"], rows)
