"""What keeps nodes from leaving and pods from running, each with a fix that was tried on a copy."""

from collections import Counter
from typing import NamedTuple

from textual import on

from sandbox.explain.diagnosis import report
from sandbox.explain.diagnosis.autopilot import on_autopilot
from sandbox.explain.diagnosis.findings import Diagnosis, Finding, Proof
from sandbox.explain.diagnosis.remedy import StuckUpgrade
from sandbox.explain.diagnosis.upgrade_report import upgrade_lines
from sandbox.explain.evidence import absent_lines
from sandbox.explain.lines import Line, Tone
from sandbox.explain.overviews.fates import FATE_WORDS, Fate, Outlook, outlooks
from sandbox.explain.unmodelled.wording import gap_lines
from sandbox.explain.view import View
from sandbox.tui.dialogs.answers.illustrated import Illustrated
from sandbox.tui.dialogs.dialog import CLOSE, MOVE
from sandbox.tui.keys import Hint
from sandbox.tui.widgets.grid import Grid
from sandbox.tui.widgets.panel import Panel
from sandbox.tui.widgets.tiles import Box, Tile, draw_tiles, rows_of_tiles

_MOST_FINDINGS = 30
_MOST_TILE_ROWS = 17
_IN_ORDER_UP_TO = 40  # tiles; more than that are grouped by their fate
_LOOKS = {  # ink, ground and sign
    Fate.FREED: ("black", "green", "✓"),
    Fate.BLOCKED: ("white", "red", "!"),
    Fate.LEAVES: ("good", "track", "▼"),
    Fate.STARTS: ("black", "amber", "▲"),
    Fate.IN_USE: ("white", "grey", "·"),
}
_LEGEND_INKS = {Fate.BLOCKED: "bad", Fate.STARTS: "wait", Fate.IN_USE: "dim"}


class _Fix(NamedTuple):
    proof: Proof
    finding: Finding | None = None  # a stuck upgrade's has none


class Fixes(Illustrated[Proof]):
    """It opens at once, and is given its answer later. Its result is the fix to try."""

    def __init__(self) -> None:
        super().__init__(
            "What blocks nodes and pods",
            [Line("Running each fix on a copy…", Tone.DIM)],
            hints=(MOVE, Hint("enter", "try this fix as a what-if"), CLOSE),
        )
        self._fixes: list[_Fix] = []  # by link
        self._answer: tuple[View, Diagnosis] | None = None

    def show_answer(self, view: View, diagnosis: Diagnosis) -> None:
        self._answer = view, diagnosis
        lines = report.outlook_lines(view, diagnosis)
        if diagnosis.upgrade:
            lines += self._upgrade_lines(view, diagnosis.upgrade)
        lines += absent_lines(view.state)
        for number, finding in enumerate(diagnosis.findings[:_MOST_FINDINGS], 1):
            lines += [Line(""), *self._finding_lines(view, number, finding)]
        if not diagnosis.findings:
            lines.append(report.no_cause_line(view, diagnosis))
        lines += gap_lines(view.gaps)
        if not view.state.by_pod:
            autopilot = on_autopilot(view.state)
            heading = f"The same workloads on Autopilot ({autopilot.rules})"
            lines += [Line(""), Line(heading, Tone.HEAD), *autopilot.lines(view.gaps)]
        if not self._fixes:
            self.key_line.show([CLOSE])
        self.present(self.heading, lines)
        self._go_to_first_fix()

    @on(Panel.Resized)  # the answer may come before the panel has its size
    def _go_to_first_fix(self) -> None:
        self.panel.to_top()
        self.panel.to_first_link()
        self.picture.redraw()

    def _upgrade_lines(self, view: View, upgrade: StuckUpgrade) -> list[Line]:
        link = None
        if commands := upgrade.remedy.commands:
            link = len(self._fixes)
            self._fixes.append(_Fix(Proof(tuple(commands), risks=(), at_s=view.state.now)))
        return [line._replace(link=link) for line in upgrade_lines(view, upgrade)]

    def _finding_lines(self, view: View, number: int, finding: Finding) -> list[Line]:
        """Every one of them links to the finding's proof, if it has one."""
        link = None
        if finding.proof:
            link = len(self._fixes)
            self._fixes.append(_Fix(finding.proof, finding))
        heading = Line(
            f"{number}. {report.finding_title(finding, view.gaps)}", Tone.HEAD, hangs=True
        )
        return [line._replace(link=link) for line in (heading, *report.finding_lines(finding))]

    @on(Panel.Followed)
    def _choose(self, message: Panel.Followed) -> None:
        if isinstance(message.link, int):
            self.finish(self._fixes[message.link].proof)

    # The picture

    @on(Panel.Moved)
    def _follow_cursor(self) -> None:
        self.picture.redraw()

    def _outlooks(self) -> list[Outlook]:
        """With the fix that the cursor is on."""
        if not self._answer:
            return []
        link = self.panel.item.line.link if self.panel.item else None
        chosen = self._fixes[link].finding if isinstance(link, int) else None
        found = outlooks(*self._answer, chosen)
        if len(found) > _IN_ORDER_UP_TO:
            found.sort(key=lambda outlook: outlook.fate.value)
        return found

    def picture_height(self, width: int, most: int) -> int:
        if tiles := len(self._outlooks()):
            return 1 + rows_of_tiles(tiles, width - 2, min(most - 1, _MOST_TILE_ROWS))
        return 0

    def draw(self, grid: Grid) -> None:
        found = self._outlooks()
        counts = Counter(outlook.fate for outlook in found)
        x = 1
        for fate in filter(counts.get, Fate):
            _, _, sign = _LOOKS[fate]
            text = f"{sign} {counts[fate]:,} {FATE_WORDS[fate]}   "
            x = grid.write(x, 0, text, f"{_LEGEND_INKS.get(fate, 'good')} bold")
        tiles = [Tile(one.name, one.lines, *_LOOKS[one.fate]) for one in found]
        draw_tiles(grid, Box(1, 1, grid.width - 2, grid.height - 1), tiles)
