"""Expanders choose among the options. Each keeps those with the lowest key, and passes them to the next."""

import hashlib
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from sandbox.autoscalers.estimator import Packing, nominal_size
from sandbox.autoscalers.profiles import Profile
from sandbox.autoscalers.state import Autoscaler
from sandbox.kinds.pool import Pool, Spec
from sandbox.model.text import count


class Option(NamedTuple):
    pool: Pool
    spec: Spec
    packing: Packing

    @property
    def pods(self) -> int:
        return sum(map(len, self.packing))

    def asked(self, profile: Profile) -> tuple[int, int]:
        """The CPU and memory of the pods that it takes."""
        shapes = Counter(pod.shape for pods in self.packing for pod in pods)
        sizes = [(nominal_size(shape, profile), number) for shape, number in shapes.items()]
        return sum(size.cpu_milli * n for size, n in sizes), sum(
            size.memory_bytes * n for size, n in sizes
        )


# An option's key, and the same in words.
Measure = Callable[[Option], tuple[Any, str]]


def _measure(name: str, autoscaler: Autoscaler, now_s: int) -> Measure:
    def waste(option: Option) -> tuple[Fraction, str]:
        pairs = zip(option.asked(autoscaler.profile), option.spec.capacity[:2], strict=True)
        shares = [1 - Fraction(asked, (size or 1) * len(option.packing)) for asked, size in pairs]
        return shares[0] + shares[
            1
        ], f"wastes {float(shares[0]):.0%} cpu + {float(shares[1]):.0%} memory"

    def priority(option: Option) -> tuple[tuple[int, int], str]:
        pool, spec = option.pool.priority, option.spec.priority
        return (-pool, -spec), f"priority {pool}" + (
            f", specification priority {spec}" if spec else ""
        )

    def ratio(option: Option) -> tuple[Fraction, str]:
        (cpu, memory), size = option.asked(autoscaler.profile), option.spec.capacity
        gap = abs(Fraction(cpu * size.memory_bytes, (memory or 1) * (size.cpu_milli or 1)) - 1)
        return gap, f"its cpu:memory ratio is {float(gap):.0%} off the pods'"

    def random(option: Option) -> tuple[bytes, str]:
        draw = f"{autoscaler.settings.seed} {now_s} {option.pool.name} {option.spec.machine}"
        return hashlib.sha256(draw.encode()).digest(), "a random draw"

    measures: dict[str, Measure] = {
        "least-waste": waste,
        "most-pods": lambda option: (-option.pods, f"takes {count(option.pods, 'pod')}"),
        "least-nodes": lambda option: (
            len(option.packing),
            f"needs {count(len(option.packing), 'node')}",
        ),
        "priority": priority,
        "priority-ratio": ratio,
        "random": random,
    }
    return measures[name]


def chain(autoscaler: Autoscaler, now_s: int) -> list[Measure]:
    names = list(autoscaler.settings.expanders)
    if autoscaler.profile.ties_at_random:
        names.append("random")
    return [_measure(name, autoscaler, now_s) for name in names]


def choose(options: list[Option], measures: list[Measure]) -> tuple[int, list[str]]:
    """The winner's position, and for each option why it won or lost. A tie that remains goes to the first."""
    left = list(range(len(options)))
    why = ["the only pool that can help"] * len(options)
    for measure in measures:
        if len(left) == 1:
            break
        scored = {position: measure(options[position]) for position in left}
        least, winning = min(scored.values())
        for position, (key, words) in scored.items():
            why[position] = (
                words if key == least or words == winning else f"{words} (the winner: {winning})"
            )
        left = [position for position in left if scored[position][0] == least]
    for position in left[1:]:
        why[position] = "as good as the winner, which comes first"
    return left[0], why
