"""What would let a stuck upgrade finish, and how it went when that was tried."""

from typing import NamedTuple

from sandbox.cluster.budgets import BudgetSpent, SeveralBudgets
from sandbox.engine.pods import Evicted
from sandbox.engine.upgrade_facts import UpgradeFinished, UpgradeStuck, Upgrading
from sandbox.explain.diagnosis.changes import Advice, Change
from sandbox.explain.events.upgrade import stuck_reason
from sandbox.explain.view import View
from sandbox.kinds import Ref, pod_ref
from sandbox.kubectl.wording import words_with_namespace
from sandbox.model.text import listing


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

    @property
    def budgets(self) -> tuple[Ref, ...]:
        """Those on which it is stuck."""
        match self.stuck and self.stuck.refusal:
            case BudgetSpent(budget):
                return (budget,)
            case SeveralBudgets(budgets):
                return budgets
        return ()

    @property
    def waiting_pods(self) -> list[str]:
        """The pending pods that count against those budgets."""
        cluster = self.view.cluster
        return [
            key
            for key in cluster.pending
            for budget in cluster.budgets.selecting(cluster.pods[key].shape)
            if budget.ref in self.budgets
        ]

    @property
    def reason(self) -> str:
        """Why it is stuck."""
        assert self.stuck
        reason = stuck_reason(self.stuck)
        if waiting := dict.fromkeys(pod_ref(key).short for key in self.waiting_pods):
            reason += f" while there is no node for {listing(list(waiting))}"
        return reason

    @property
    def lost_pods(self) -> list[Ref]:
        """Those that were evicted, and have no controller to make them again."""
        facts = (event.fact for event in self.view.state.log.everything())
        return [fact.pod for fact in facts if isinstance(fact, Evicted) and not fact.has_controller]


def lost_text(pods: list[Ref]) -> str:
    return f"lost for good, with no controller: {listing([str(ref) for ref in pods])}"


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

    left_alone: Attempt
    remedy: Remedy  # made from the present
    finishes_s: int | None  # when it does all the same, if it is left alone

    @property
    def stuck(self) -> UpgradeStuck:
        assert self.left_alone.stuck
        return self.left_alone.stuck
