"""Which combinations to try: all of them or, among too many, those that Optuna proposes.

The answer never depends on the number of cores or on timing: combinations are proposed in rounds of
a fixed size from a fixed seed, and their results are taken in order.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

from sandbox.explain.consequences.figures import has_cpu_loads
from sandbox.explain.reports.heading import pairing_text
from sandbox.explain.tuning.goals import Limit
from sandbox.explain.tuning.results import Chosen, Judge, Trial, Tuning
from sandbox.model.text import count
from sandbox.model.times import DAY_S, length
from sandbox.simulation.tuning.benches import Bench
from sandbox.simulation.tuning.trials import Job, Outcome, RunAll

USUAL_TRIALS = 300
MOST_COMBINATIONS = 100_000  # a few hundred runs say too little of more
MOST_POD_DAYS = 500_000  # about an hour on two cores
_ROUND = 16
_PROPOSED_SHARE = 0.7  # of the trials; the rest look around the best ones

Point = tuple[int, ...]  # the position of each variable's value
Progress = Callable[[int, int], object]  # runs done, and runs planned


class Search:
    def __init__(
        self,
        bench: Bench,
        goals: Iterable[Limit],
        length_s: int | None = None,
        most_trials: int = USUAL_TRIALS,
    ) -> None:
        """Raises ValueError if it is too large to finish."""
        self.bench = bench
        self._goals = tuple(goals)
        self._sizes = [len(variable.values) for variable in bench.variables]
        self.combinations = math.prod(self._sizes)
        self.planned = min(self.combinations, most_trials)
        self._settles = length_s is None
        self._until_s = bench.simulation.now + (length_s or 0)
        self._outcomes: dict[Point, Outcome] = {}
        self._check_size(length_s)
        # These are set by `run`.
        self._run_all: RunAll
        self._progress: Progress
        self._judge: Judge

    def _check_size(self, length_s: int | None) -> None:
        if self.combinations > MOST_COMBINATIONS:
            raise ValueError(
                f"{self.combinations:,} combinations are too many to search; give at most "
                f"{MOST_COMBINATIONS:,}: vary fewer things, or give each two or three values "
                "far apart and then tune again around the best"
            )
        state = self.bench.simulation.history.state
        if length_s is None and not state.loads:  # it soon settles
            return
        run_s = DAY_S if length_s is None else length_s
        pods = max(1, len(state.cluster.pods))
        affordable = MOST_POD_DAYS * DAY_S // (pods * max(1, run_s))
        if self.planned > affordable:
            advice = f"--for {length(max(1, MOST_POD_DAYS * 24 // (pods * self.planned)) * 3600)}"
            if affordable > 1:
                advice += f", or --trials {affordable}"
            raise ValueError(
                f"{count(self.planned, 'run')} of {length(run_s)} with {count(pods, 'pod')} "
                f"are too much to finish; write {advice}"
            )

    def run(self, run_all: RunAll, progress: Progress = lambda done, planned: None) -> Tuning:
        """Raises ValueError if no combination can be, and Stopped."""
        self._run_all, self._progress = run_all, progress
        self._progress(0, self.planned)
        if self.planned == self.combinations:
            self._try(itertools.product(*map(range, self._sizes)), with_baseline=True)
        else:
            self._try([], with_baseline=True)
            self._follow_proposals()
            self._look_around()
        self._even_out()

        trials = [trial for _, trial in self._ranked()]
        impossible = [
            (self._chosen(point), why)
            for point, why in self._outcomes.items()
            if isinstance(why, str)
        ]
        if not trials:
            raise ValueError(f"no combination can be: in one, {impossible[0][1]}")
        simulation = self.bench.simulation
        view = simulation.view
        return Tuning(
            name=view.state.setup.name,
            pairing=pairing_text(view),
            prices=view.state.meter.prices.source,
            gaps=view.gaps,
            has_loads=has_cpu_loads(view.state),
            judge=self._judge,
            combinations=self.combinations,
            trials=trials,
            impossible=impossible,
            commands=[simulation.line_of([each]) for each in self.bench.commands(trials[0].chosen)],
            caveats=list(self.bench.caveats(trials[0].chosen)),
        )

    def _chosen(self, point: Point) -> Chosen:
        pairs = zip(self.bench.variables, point, strict=True)
        return {variable.name: variable.values[position] for variable, position in pairs}

    def _try(self, points: Iterable[Point], with_baseline: bool = False) -> None:
        """Those that are new, as far as the plan allows."""
        new = [point for point in dict.fromkeys(points) if point not in self._outcomes]
        self._run(new[: self.planned - len(self._outcomes)], with_baseline)

    def _run(self, points: list[Point], with_baseline: bool) -> None:
        choices = [self._chosen(point) for point in points]
        if with_baseline:
            choices.insert(0, {})
        jobs = [Job(chosen, self._until_s, self._settles) for chosen in choices]
        outcomes = iter(self._run_all(jobs))
        if with_baseline:
            baseline = next(outcomes)
            assert isinstance(baseline, Trial)
            self._judge = Judge(self._goals, baseline)
        for point, outcome in zip(points, outcomes, strict=True):
            self._outcomes[point] = outcome
            self._progress(len(self._outcomes), self.planned)
        ends = [trial.end_s for _, trial in self._trials()]
        self._until_s = max([self._judge.baseline.end_s, *ends])

    def _even_out(self) -> None:
        """Costs can only be compared over the same time, so the runs that ended early run again."""
        short = [point for point, trial in self._trials() if trial.end_s < self._until_s]
        for point in short:
            del self._outcomes[point]
        self._settles = False
        self._run(short, with_baseline=self._judge.baseline.end_s < self._until_s)

    def _trials(self) -> list[tuple[Point, Trial]]:
        return [(point, each) for point, each in self._outcomes.items() if isinstance(each, Trial)]

    def _ranked(self) -> list[tuple[Point, Trial]]:
        return sorted(self._trials(), key=lambda pair: (self._judge.rank(pair[1]), pair[0]))

    def _follow_proposals(self) -> None:
        import optuna  # it is slow to import, and most searches try everything

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
        # People list values in order, so neighbours in the list are taken to be alike.
        space: dict[str, optuna.distributions.BaseDistribution] = {
            str(number): optuna.distributions.IntDistribution(0, size - 1)
            for number, size in enumerate(self._sizes)
        }
        for _ in range(math.ceil(self.planned * _PROPOSED_SHARE / _ROUND)):
            proposals = [study.ask(space) for _ in range(_ROUND)]
            points = [tuple(proposal.params[name] for name in space) for proposal in proposals]
            self._try(points)
            for proposal, point in zip(proposals, points, strict=True):
                study.tell(proposal, self._loss(self._outcomes.get(point)))

    def _loss(self, outcome: Outcome | None) -> float:
        """Under 1 if it meets the goals. By the hour, as the runs may still differ in length."""
        if not isinstance(outcome, Trial):
            return math.inf
        if overshoot := self._judge.overshoot(outcome):
            return 1 + overshoot
        hourly = outcome.cost * 3600 / max(1, outcome.end_s)
        return hourly / (hourly + 1)

    def _look_around(self) -> None:
        """Changes one value at a time, always from the best that has something left to change."""
        while len(self._outcomes) < self.planned:
            centres = [point for point, _ in self._ranked()] or list(self._outcomes)
            untried = (
                [near for near in self._neighbours(centre) if near not in self._outcomes]
                for centre in centres
            )
            points = next(filter(None, untried), None)
            if not points:
                return
            self._try(points)

    def _neighbours(self, point: Point) -> Iterator[Point]:
        for number, size in enumerate(self._sizes):
            for position in range(size):
                yield (*point[:number], position, *point[number + 1 :])
