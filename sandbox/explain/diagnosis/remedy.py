"""What would let a stuck upgrade finish, and how it went when that was tried."""

from typing import NamedTuple

from sandbox.engine.upgrade_facts import UpgradeFinished, UpgradeStuck, Upgrading
from sandbox.explain.diagnosis.changes import Advice, Change
from sandbox.explain.view import View
from sandbox.kubectl.wording import words_with_namespace


class Attempt(NamedTuple):
    view: View  # at its end
    end: UpgradeFinished | UpgradeStuck

    @property
    def upgrade(self) -> Upgrading:
        assert self.view.state.upgrade
        return self.view.state.upgrade

    @property
    def stuck(self) -> UpgradeStuck | None:
        return self.end if isinstance(self.end, UpgradeStuck) else None


class Remedy(NamedTuple):
    """Changes, and how the upgrade went after them."""

    changes: tuple[Change, ...]
    attempt: Attempt
    advice: Advice | None  # for what no command would lastingly change

    @property
    def is_proven(self) -> bool:
        return not self.attempt.stuck

    @property
    def commands(self) -> list[str]:
        commands = (command for change in self.changes for command in change.commands)
        return list(map(words_with_namespace, commands))


class StuckUpgrade(NamedTuple):
    """One that is stuck, or will be if it is left alone."""

    stuck: UpgradeStuck
    remedy: Remedy  # made from the present
