from sandbox.tui.keys import GROUPS
from tests.manual import markdown_table


def text():
    return "\n".join(
        markdown_table([heading, ""], [(f"`{key.shown}`", key.does) for key in keys])
        for heading, keys in GROUPS.items()
    )
