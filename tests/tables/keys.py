from sandbox.tui.app import KEYMAP
from tests.manual import markdown_table


def text():
    return "\n".join(
        markdown_table([heading, ""], [(f"`{key.shown}`", key.description) for key in keys])
        for heading, keys in KEYMAP.by_topic.items()
    )
