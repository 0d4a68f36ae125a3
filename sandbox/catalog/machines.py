"""Machine types by name. Allocatable is calculated from each provider's published reservations."""

import re
from typing import NamedTuple

from sandbox.model.quantity import GI, MI
from sandbox.model.resources import Resources
from sandbox.model.text import hint

DISK_BYTES = 100 * GI
EVICTION_MARGIN_MIB = 100

CCE_MACHINES = (
    "s7n.large.2",
    "s7n.large.4",
    "c7n.xlarge.2",
    "c7n.xlarge.4",
    "c7n.2xlarge.2",
    "c7n.2xlarge.4",
    "c7n.4xlarge.4",
    "c7n.8xlarge.4",
    "c7n.16xlarge.4",
)
_GIB_PER_CORE = {"highcpu": 1, "standard": 4, "highmem": 8}
_T2_CORES = (1, 2, 4, 8, 16, 32, 48)
_GKE_SIZES: dict[str, dict[str, tuple[int, ...]]] = {
    "e2": {"highcpu": (2, 4, 8, 16, 32), "standard": (2, 4, 8, 16, 32), "highmem": (2, 4, 8, 16)},
    "n2": dict.fromkeys(_GIB_PER_CORE, (2, 4, 8, 16, 32, 48, 64, 80, 96, 128)),
    "t2d": {"standard": (*_T2_CORES, 60)},
    "t2a": {"standard": _T2_CORES},
}
GKE_MACHINES: dict[str, tuple[int, int]] = {
    f"{family}-{shape}-{cores}": (cores, cores * _GIB_PER_CORE[shape])
    for family, shapes in _GKE_SIZES.items()
    for shape, sizes in shapes.items()
    for cores in sizes
} | {"e2-medium": (2, 4)}


class Machine(NamedTuple):
    name: str
    capacity: Resources
    allocatable: Resources


def machine_named(name: str, max_pods: int | None = None) -> Machine:
    if name in GKE_MACHINES:
        return _gke(name, *GKE_MACHINES[name], max_pods or 110)
    if match := re.fullmatch(
        r"[a-z]+[0-9][a-z]*\.(large|([1-9][0-9]?)?xlarge)\.(1|2|4|8|16)", name
    ):
        cores = 2 if match[1] == "large" else 4 * int(match[2] or 1)
        return _cce(name, cores, cores * int(match[3]))
    raise ValueError(
        f"unknown machine {name!r}; {hint(name, [*CCE_MACHINES, *GKE_MACHINES])} (or give a capacity)"
    )


def _tiered(amount: int, tiers: tuple[tuple[int, int], ...]) -> int:
    """Each tier is (its size, the share reserved in hundredths of a percent)."""
    reserved = 0
    for size, share in tiers:
        reserved += min(amount, size) * share
        amount = max(0, amount - size)
    return reserved // 10_000


def _allocatable_cpu(cores: int) -> int:
    return cores * 1000 - _tiered(cores * 1000, ((1000, 600), (1000, 100), (2000, 50), (10**9, 25)))


def _machine(
    name: str, cores: int, gib: int, cpu_milli: int, reserved_mib: int, pods: int
) -> Machine:
    memory = gib * GI - (reserved_mib + EVICTION_MARGIN_MIB) * MI
    return Machine(
        name,
        Resources(cores * 1000, gib * GI, DISK_BYTES, pods),
        Resources(cpu_milli, memory, DISK_BYTES, pods),
    )


def _cce(name: str, cores: int, gib: int) -> Machine:
    pods = next(
        (pods for below, pods in ((8, 20), (16, 40), (32, 60), (64, 80)) if gib < below), 110
    )
    return _machine(
        name, cores, gib, _allocatable_cpu(cores), 400 + 25 * gib + 500 + 5 * pods, pods
    )


def _gke(name: str, cores: int, gib: int, pods: int) -> Machine:
    # GKE's tiers are in units of 1000 MiB.
    reserved = _tiered(
        gib * 1024, ((4000, 2500), (4000, 2000), (8000, 1000), (112_000, 600), (10**9, 200))
    )
    cpu_milli = 940 if name == "e2-medium" else _allocatable_cpu(cores) - 400 * (pods > 110)
    return _machine(name, cores, gib, cpu_milli, reserved, pods)
