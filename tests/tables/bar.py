from sandbox.tui.dialogs.completion import USAGE


def text():
    return "```text\n" + "".join(f"{usage}\n" for usage in USAGE.values()) + "```\n"
