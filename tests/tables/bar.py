from sandbox.tui.command_bar import ALL_USAGE


def text():
    return "```text\n" + "".join(f"{usage}\n" for usage in ALL_USAGE.values()) + "```\n"
