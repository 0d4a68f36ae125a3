"""Dated list prices in US dollars an hour. Money is shown to users and never reaches a decision."""

from typing import NamedTuple

from sandbox.kinds import Node
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import PodSpec
from sandbox.model.quantity import GI
from sandbox.model.resources import Resources

MONTH_HOURS = 730
GENERAL = "general-purpose"


class Rate(NamedTuple):
    cpu: float
    gib: float

    def of(self, resources: Resources) -> float:
        return resources.cpu_milli / 1000 * self.cpu + resources.memory_bytes / GI * self.gib


class Price(NamedTuple):
    hourly: float
    stand_in: bool = False  # no price is known, so labelled stand-in rates were used


class Prices(NamedTuple):
    source: str
    pods: FrozenMap[str, Rate]  # by compute class, with " spot" for Spot
    storage_gib: float
    families: FrozenMap[str, Rate]  # by machine family, with " spot" for Spot
    machines: FrozenMap[str, float]
    stand_in: Rate

    def pod(self, spec: PodSpec, request: Resources) -> Price:
        name = spec.selected(keys.COMPUTE_CLASS) or GENERAL
        if name == "Scale-Out" and spec.selected(keys.ARCH) == "arm64":
            name += " arm64"
        spot = " spot" if spec.selected(keys.SPOT) == "true" else ""
        rate = self.pods.get(name + spot)
        hourly = (rate or self.pods[GENERAL + spot]).of(
            request
        ) + request.storage_bytes / GI * self.storage_gib
        return Price(hourly, stand_in=rate is None or bool(request.extended))

    def machine(self, name: str, capacity: Resources, spot: bool = False) -> Price:
        if name in self.machines:
            return Price(self.machines[name])
        rate = self.families.get(name.partition("-")[0] + (" spot" if spot else ""))
        return Price(
            (rate or self.stand_in).of(capacity), stand_in=rate is None or bool(capacity.extended)
        )

    def node(self, node: Node) -> Price:
        return self.machine(node.machine, node.capacity, node.labels.get(keys.SPOT) == "true")


def _family(cpu: float, gib: float, spot_cpu: float) -> tuple[Rate, Rate]:
    # Only the Spot price of a vCPU is known; memory is assumed to have the same discount.
    return Rate(cpu, gib), Rate(spot_cpu, gib * spot_cpu / cpu)


def _with_spot(rates: dict[str, tuple[Rate, Rate]]) -> FrozenMap[str, Rate]:
    named: dict[str, Rate] = {}
    for name, (regular, spot) in rates.items():
        named |= {name: regular, f"{name} spot": spot}
    return FrozenMap(named)


LIST_PRICES = Prices(
    source="Google's us-central1 list prices of 2026-10-14",
    pods=_with_spot(
        {
            GENERAL: (Rate(0.0445, 0.0049225), Rate(0.0133, 0.0014767)),
            "Balanced": (Rate(0.0645, 0.0071354), Rate(0.0194, 0.0021406)),
            "Scale-Out": (Rate(0.0561, 0.0062023), Rate(0.0168, 0.0018607)),
            "Scale-Out arm64": (Rate(0.0356, 0.003938), Rate(0.0107, 0.0011814)),
        }
    ),
    storage_gib=0.0001389,
    families=_with_spot(
        {
            "e2": _family(0.021811, 0.002923, 0.006543),
            "n2": _family(0.031611, 0.004237, 0.007650),
            "t2d": _family(0.027502, 0.003686, 0.006655),
        }
    ),
    machines=FrozenMap({"e2-medium": 0.03351}),
    stand_in=Rate(0.031611, 0.004237),  # N2's, as a common general-purpose machine
)
