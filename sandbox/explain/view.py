"""One moment of a run, with the answers that are costly to work out kept for as long as it lasts."""

from functools import cached_property
from typing import TYPE_CHECKING

from sandbox.autoscalers import scale_in
from sandbox.autoscalers.node_rules import NodeChecks
from sandbox.autoscalers.review import Review
from sandbox.autoscalers.scale_in import Wait
from sandbox.autoscalers.scale_out import Plan, Planner
from sandbox.cluster.pods import Pod
from sandbox.engine.state import State
from sandbox.scheduler.filters import kind_of, sentence

if TYPE_CHECKING:
    from sandbox.explain.forecast import Forecast


class View:
    def __init__(self, state: State, forecast: "Forecast | None" = None) -> None:
        self.state, self.cluster, self.autoscaler = state, state.cluster, state.autoscaler
        self.forecast = forecast
        self._sentences: dict[object, str | None] = {}

    def inherit(self, earlier: "View") -> None:
        """Takes over what was worked out a moment ago, when only the clock has moved since."""
        kept = ("review", "checks", "_sentences")
        vars(self).update({name: value for name, value in vars(earlier).items() if name in kept})

    @cached_property
    def review(self) -> Review:
        return Review(self.cluster, self.autoscaler, self.state.now)

    @cached_property
    def checks(self) -> NodeChecks:
        return NodeChecks(self.cluster, self.autoscaler)

    @cached_property
    def waits(self) -> dict[str, Wait]:
        """What each unneeded node waits for."""
        going, waits = scale_in.removals(self.cluster, self.autoscaler, self.state.now)
        return waits | {
            node.name: Wait("the next scan", self.autoscaler.scan_at(self.state.now + 1))
            for node in going
        }

    @cached_property
    def growth(self) -> Plan:
        """What the next scan would do for the pods that wait."""
        return Planner(self.cluster, self.autoscaler, self.review.scratch, self.state.now).plan()

    def scheduler_says(self, pod: Pod) -> str:
        """The scheduler's own sentence for a pending pod."""
        kind = kind_of(pod)
        if kind not in self._sentences:
            self._sentences[kind] = sentence(self.cluster.layout, pod)
        event = self.state.log.get(self.state.waiting.get(pod.key, -1))
        return self._sentences[kind] or (event.details[0] if event else "it has not been tried yet")
