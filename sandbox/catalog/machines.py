"""Machine types by name. Allocatable is worked out from each provider's published reservations."""

import re
from typing import NamedTuple

from sandbox.model.quantity import GI, MI
from sandbox.model.resources import Resources
from sandbox.model.text import hint
from sandbox.model.value import replace

DISK_BYTES = 100 * GI
EVICTION_MARGIN_MIB = 100
USUAL_MAX_PODS = 110


class Machine(NamedTuple):
    name: str
    capacity: Resources
    allocatable: Resources


class Shape(NamedTuple):
    cores: int
    gib: int


class _Tier(NamedTuple):
    """Of the next `size` units, this share is reserved."""

    size: int
    hundredths_of_percent: int


_THE_REST = 10**9
_CPU_TIERS_MILLI = (_Tier(1000, 600), _Tier(1000, 100), _Tier(2000, 50), _Tier(_THE_REST, 25))
# Where GKE's documentation says GiB, its nodes count 1000 MiB.
_GKE_MEMORY_TIERS_MIB = (
    _Tier(4000, 2500),
    _Tier(4000, 2000),
    _Tier(8000, 1000),
    _Tier(112_000, 600),
    _Tier(_THE_REST, 200),
)

# The ones that are offered and suggested. Any name of this form is understood.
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
_CCE_NAME = re.compile(
    r"[a-z]+[0-9][a-z]*"
    r"\.(?P<size>large|(?P<multiple>[1-9][0-9]?)?xlarge)"
    r"\.(?P<gib_per_core>1|2|4|8|16)"
)
_CCE_PODS_BELOW_GIB = {8: 20, 16: 40, 32: 60, 64: 80}

_GIB_PER_CORE: dict[str, float] = {"highcpu": 1, "standard": 4, "highmem": 8}
_GIB_PER_CORE_BY_FAMILY = {
    "n4": _GIB_PER_CORE | {"highcpu": 2},
    "c3": _GIB_PER_CORE | {"highcpu": 2},
    "c4": {"highcpu": 2, "standard": 3.75, "highmem": 7.75},
}
_N2D_CORES = (2, 4, 8, 16, 32, 48, 64, 80, 96)
_N4_CORES = (2, 4, 8, 16, 32, 48, 64, 80)
_C3_CORES = (4, 8, 22, 44, 88, 176)
_C4_CORES = (2, 4, 8, 16, 24, 32, 48, 96, 144, 192, 288)
_N2_CORES = (2, 4, 8, 16, 32, 48, 64, 80, 96, 128)
_GKE_CORES = {
    ("e2", "highcpu"): (2, 4, 8, 16, 32),
    ("e2", "standard"): (2, 4, 8, 16, 32),
    ("e2", "highmem"): (2, 4, 8, 16),
    ("n2", "highcpu"): _N2_CORES,
    ("n2", "standard"): _N2_CORES,
    ("n2", "highmem"): _N2_CORES,
    ("n2d", "highcpu"): (*_N2D_CORES, 128, 224),
    ("n2d", "standard"): (*_N2D_CORES, 128, 224),
    ("n2d", "highmem"): _N2D_CORES,
    **{("n4", variant): _N4_CORES for variant in _GIB_PER_CORE},
    **{("c3", variant): _C3_CORES for variant in _GIB_PER_CORE},
    **{("c4", variant): _C4_CORES for variant in _GIB_PER_CORE},
    ("t2d", "standard"): (1, 2, 4, 8, 16, 32, 48, 60),
    ("t2a", "standard"): (1, 2, 4, 8, 16, 32, 48),
}
_SHARED_CORE = "e2-medium"
_SHARED_CORE_CPU_MILLI = 940
_DENSE_NODE_RESERVED_MILLI = 400  # on a node that takes more than the usual number of pods


def _gke_shape(family: str, variant: str, cores: int) -> Shape:
    gib_per_core = _GIB_PER_CORE_BY_FAMILY.get(family, _GIB_PER_CORE)[variant]
    return Shape(cores, gib=int(cores * gib_per_core))


GKE_MACHINES = {
    f"{family}-{variant}-{cores}": _gke_shape(family, variant, cores)
    for (family, variant), sizes in _GKE_CORES.items()
    for cores in sizes
} | {_SHARED_CORE: Shape(cores=2, gib=4), "n2-highmem-128": Shape(cores=128, gib=864)}

EKS_MACHINES = {
    "m6i.large": Shape(cores=2, gib=8),
    "m6i.xlarge": Shape(cores=4, gib=16),
    **{f"m6i.{n}xlarge": Shape(cores=4 * n, gib=16 * n) for n in (2, 4, 8, 12, 16, 24, 32)},
}


def machine_named(name: str, max_pods: int | None = None) -> Machine:
    """`max_pods` is heeded on GKE. On CCE it follows from the memory."""
    if name in GKE_MACHINES:
        return _gke_machine(name, GKE_MACHINES[name], max_pods or USUAL_MAX_PODS)
    if name in EKS_MACHINES:  # EKS's own reservations were not looked up, so GKE's stand in
        return _gke_machine(name, EKS_MACHINES[name], max_pods or USUAL_MAX_PODS)
    if match := _CCE_NAME.fullmatch(name):
        return _cce_machine(name, _cce_shape(match))
    known = [*CCE_MACHINES, *GKE_MACHINES, *EKS_MACHINES]
    raise ValueError(f"unknown machine {name!r}; {hint(name, known)} (or give a capacity)")


def _cce_shape(name: re.Match[str]) -> Shape:
    cores = 2
    if name["size"] != "large":
        cores = 4 * int(name["multiple"] or 1)
    return Shape(cores, gib=cores * int(name["gib_per_core"]))


def _cce_machine(name: str, shape: Shape) -> Machine:
    pods = _cce_max_pods(shape.gib)
    for_system_mib = 400 + 25 * shape.gib
    for_pods_mib = 500 + 5 * pods
    return _machine(
        name,
        shape,
        cpu_milli=_allocatable_cpu_milli(shape.cores),
        reserved_mib=for_system_mib + for_pods_mib,
        pods=pods,
    )


def _cce_max_pods(gib: int) -> int:
    for below_gib, pods in _CCE_PODS_BELOW_GIB.items():
        if gib < below_gib:
            return pods
    return USUAL_MAX_PODS


def _gke_machine(name: str, shape: Shape, pods: int) -> Machine:
    cpu_milli = _allocatable_cpu_milli(shape.cores)
    if name == _SHARED_CORE:
        cpu_milli = _SHARED_CORE_CPU_MILLI
    elif pods > USUAL_MAX_PODS:
        cpu_milli -= _DENSE_NODE_RESERVED_MILLI
    reserved_mib = _reserved(shape.gib * 1024, _GKE_MEMORY_TIERS_MIB)
    return _machine(name, shape, cpu_milli=cpu_milli, reserved_mib=reserved_mib, pods=pods)


def _machine(name: str, shape: Shape, *, cpu_milli: int, reserved_mib: int, pods: int) -> Machine:
    capacity = Resources(
        cpu_milli=shape.cores * 1000,
        memory_bytes=shape.gib * GI,
        storage_bytes=DISK_BYTES,
        pods=pods,
    )
    memory_bytes = capacity.memory_bytes - (reserved_mib + EVICTION_MARGIN_MIB) * MI
    allocatable = replace(capacity, cpu_milli=cpu_milli, memory_bytes=memory_bytes)
    return Machine(name, capacity, allocatable)


def _allocatable_cpu_milli(cores: int) -> int:
    return cores * 1000 - _reserved(cores * 1000, _CPU_TIERS_MILLI)


def _reserved(amount: int, tiers: tuple[_Tier, ...]) -> int:
    reserved = 0
    for tier in tiers:
        in_tier = min(amount, tier.size)
        reserved += in_tier * tier.hundredths_of_percent
        amount -= in_tier
    return reserved // 10_000
