"""The runs of a search, and how they rank."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sandbox.engine.outcome import Consequences
from sandbox.explain.consequences.figures import rounded_harm
from sandbox.explain.consequences.harms import Harm
from sandbox.explain.tuning.goals import GAUGES, UNSERVED, Limit
from sandbox.kinds import Ref
from sandbox.kinds.unmodelled.gaps import Gap

Chosen = Mapping[str, str]  # a value for each name that is varied; the baseline has none


class Trial(NamedTuple):
    chosen: Chosen
    end_s: int
    figures: Consequences
    harms: list[Harm]  # the worst few
    lacking: tuple[Ref, ...]  # workloads whose pods are never created
    stand_in: bool  # some of its machines have no price of their own

    @property
    def cost(self) -> float:
        """Rounded, so that the noise of floats breaks no tie."""
        return round(self.figures.cost, 4)


class Judge(NamedTuple):
    goals: tuple[Limit, ...]
    baseline: Trial

    def lost(self, trial: Trial) -> list[Ref]:
        """A choice that admission denies is cheap, and no answer."""
        return [ref for ref in trial.lacking if ref not in self.baseline.lacking]

    def overshoot(self, trial: Trial) -> float:
        missed = sum(goal.overshoot(trial.figures) for goal in self.goals)
        return missed + len(self.lost(trial))

    def meets(self, trial: Trial) -> bool:
        return not self.overshoot(trial)

    def rank(self, trial: Trial) -> tuple[float, ...]:
        """Lowest is best: the nearest to the goals, then the cheapest, then the best service."""
        service = (gauge.take(trial.figures) for gauge in GAUGES.values())
        return self.overshoot(trial), trial.cost, *service


class Tuning(NamedTuple):
    name: str
    pairing: str  # the rule set and the profile
    prices: str
    gaps: Sequence[Gap]
    has_loads: bool
    judge: Judge
    combinations: int
    trials: list[Trial]  # best first; ties stand in the order of the values as given
    impossible: list[tuple[Chosen, str]]  # such as a minimum above its maximum
    commands: list[str]  # that make the first trial's choices
    caveats: list[str]  # what the figures of these choices leave out

    @property
    def best(self) -> Trial | None:
        return self.trials[0] if self.judge.meets(self.trials[0]) else None

    @property
    def keeps_baseline(self) -> bool:
        """Whether it meets the goals, and the best choice saves not a cent on it."""
        baseline = self.judge.baseline
        if not (self.best and self.judge.meets(baseline)):
            return False
        return round(baseline.cost, 2) <= round(self.best.cost, 2)

    @property
    def is_exhaustive(self) -> bool:
        return len(self.trials) + len(self.impossible) == self.combinations

    @property
    def service(self) -> str:
        """The measure that is set against cost."""
        others = [goal.measure for goal in self.judge.goals if goal.measure != UNSERVED]
        return others[0] if others and not self.has_loads else UNSERVED

    @property
    def plotted(self) -> str:
        """The service's measure, unless only another goal's tells the runs apart."""
        trials = (self.judge.baseline, *self.trials)
        for measure in (self.service, *(goal.measure for goal in self.judge.goals)):
            if len({self.harm_of(trial, measure) for trial in trials}) > 1:
                return measure
        return self.service

    def harm_of(self, trial: Trial, measure: str = "") -> float:
        return rounded_harm(GAUGES[measure or self.service].take(trial.figures))

    @property
    def front(self) -> list[Trial]:
        """Those that no other beats on both cost and service, the cheapest first."""
        whole = [trial for trial in self.trials if not self.judge.lost(trial)]
        front: list[Trial] = []
        for trial in sorted(whole, key=lambda trial: (trial.cost, self.harm_of(trial))):
            if not front or self.harm_of(trial) < self.harm_of(front[-1]):
                front.append(trial)
        return front
