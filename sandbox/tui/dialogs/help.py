"""Help for the present page. It is also the menu through which the mouse reaches every key."""

from collections.abc import Iterable, Mapping, Sequence

from textual import on

from sandbox.explain.lines import Line, Tone
from sandbox.tui.dialogs.dialog import CLOSE, MOVE
from sandbox.tui.dialogs.reader import Reader
from sandbox.tui.keys import Hint, Key, Topic
from sandbox.tui.widgets.panel import Panel


class Help(Reader[Key]):
    def __init__(
        self,
        page_name: str,
        *,
        introduction: str,
        keys: Mapping[Topic, Sequence[Key]],
        commands: Iterable[str],
    ) -> None:
        self._listed: list[Key] = []
        lines = [Line(introduction)]
        for topic, topic_keys in keys.items():
            lines += [Line(""), Line(topic, Tone.HEAD)]
            for key in topic_keys:
                lines.append(Line(f"{key.shown:>7}  {key.description}", link=len(self._listed)))
                self._listed.append(key)
        lines.append(Line(" ctrl+p  Search all of these by name"))
        lines += [Line(""), Line("Commands after :", Tone.HEAD)]
        lines += [Line(usage, indent=1) for usage in commands]
        hints = (MOVE, Hint("enter", "do it (or double-click)"), CLOSE)
        super().__init__(f"Help: the {page_name} view", lines, hints)

    @on(Panel.Followed)
    def _choose(self, message: Panel.Followed) -> None:
        if isinstance(message.link, int):
            self.finish(self._listed[message.link])
