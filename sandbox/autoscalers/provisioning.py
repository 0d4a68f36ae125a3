"""Autopilot's node auto-provisioning: which pools could be made for a pod, and how GKE scores them."""

import hashlib
import math
from bisect import bisect_left
from typing import NamedTuple

from sandbox.autoscalers.expanders import Measure, Option
from sandbox.autoscalers.profiles import Profile
from sandbox.catalog.machines import GKE_MACHINES, machine_named
from sandbox.catalog.prices import LIST_PRICES
from sandbox.cluster.cluster import Cluster
from sandbox.cluster.pods import Shape
from sandbox.kinds import Ref, Workload
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container, PodSpec, Template, is_own_key
from sandbox.model.quantity import CPU, GPU, MEMORY, MI
from sandbox.model.resources import Resources
from sandbox.model.selectors import Selector, Taint, Toleration

ZONES = ("us-central1-a", "us-central1-b", "us-central1-c")
PODS_PER_NODE = 32
PROVISIONED = "autopilot-sandbox/provisioned"

# Google publishes no figure for its pods on each node. This is the sum of nine that others have seen on GKE nodes.
_AGENT_LABELS = FrozenMap({keys.MANAGED: "true", "app": "gke-agents"})
NODE_AGENTS = Workload(
    Ref("DaemonSet", keys.KUBE_SYSTEM, "gke-agents"),
    Template(
        PodSpec(
            (Container("assumed", requests=FrozenMap({CPU: 410, MEMORY: 785 * MI})),),
            node_selector=FrozenMap({PROVISIONED: "true"}),
            tolerations=(Toleration(operator="Exists"),),
            priority_class="system-node-critical",
        ),
        _AGENT_LABELS,
    ),
    selector=Selector.of(_AGENT_LABELS),
)

_CLASS_FAMILIES = {"Balanced": "n2", "Scale-Out": "t2d"}
_PREFERRED_CORES = (
    (3, 1),
    (12, 2),
    (60, 4),
    (380, 8),
    (2300, 16),
    (18300, 32),
    (107900, 64),
    (math.inf, 96),
)


class Refusal(NamedTuple):
    text: str
    gke_id: str = ""


def pools_for(shape: Shape, cluster: Cluster) -> list[Pool] | Refusal:
    """One pool for each machine type that could be made for this pod. Those that exist already are among them."""
    spec = shape.spec
    name, family, arch = (
        spec.selected(key) for key in (keys.COMPUTE_CLASS, keys.MACHINE_FAMILY, keys.ARCH)
    )
    separation = spec.separation()
    if GPU in shape.request.extended or name in ("Performance", "Accelerator"):
        return Refusal("the sandbox does not model Autopilot's GPU and Performance nodes")
    if name and name not in _CLASS_FAMILIES:
        return Refusal(
            f"there is no compute class {name}", "no.scale.up.nap.pod.compute.class.unknown"
        )
    if arch == "arm64" and name != "Scale-Out":
        return Refusal(
            "arm64 needs the Scale-Out class", "no.scale.up.nap.pod.autopilot.arch.no.compute.class"
        )
    selected = [
        rule.key
        for rule in spec.node_requirements()
        if rule.operator == "In" and is_own_key(rule.key)
    ]
    if loose := next((key for key in selected if key not in separation), None):
        return Refusal(
            f"it selects {loose} without tolerating it",
            "no.scale.up.nap.pod.workload.separation.invalid",
        )
    family = family or ("t2a" if arch == "arm64" else _CLASS_FAMILIES.get(name or "", "e2"))
    machines = [machine for machine in GKE_MACHINES if machine.startswith(f"{family}-")]
    if not machines:
        return Refusal(
            f"the sandbox knows no machine family {family}",
            "no.scale.up.nap.pod.machine.family.unknown",
        )

    marks = separation | ({keys.COMPUTE_CLASS: name} if name else {})
    on_spot = marks | {keys.SPOT: "true"}
    if spec.selected(keys.SPOT) == "true":
        kinds = [on_spot]
    else:
        kinds = [marks, on_spot] if shape.rules.tolerates(Taint(keys.SPOT, "true")) else [marks]
    zones = _zones(cluster)
    return [_pool(machine, kind, shape, zones) for kind in kinds for machine in machines]


def _zones(cluster: Cluster) -> tuple[str, ...]:
    """The cluster's own if it has any: a loaded cluster may be in another region."""
    known = {spec.zone for pool in cluster.pools.values() for spec in pool.specs if spec.zone}
    return ZONES if known <= set(ZONES) else tuple(sorted(known))


def _pool(machine_name: str, marks: dict[str, str], shape: Shape, zones: tuple[str, ...]) -> Pool:
    family = machine_name.partition("-")[0]
    labels = {PROVISIONED: "true", keys.MACHINE_FAMILY: family, keys.OS_DISTRIBUTION: "cos"} | marks
    labels[keys.ARCH] = "arm64" if family == "t2a" else "amd64"
    effects = {
        toleration.key: toleration.effect
        for toleration in shape.rules.tolerations
        if toleration.effect
    }
    wanted = (
        Taint(key, value, effects.get(key, "NoSchedule")) for key, value in sorted(marks.items())
    )
    taints = tuple(taint for taint in wanted if shape.rules.tolerates(taint))
    machine = machine_named(machine_name, PODS_PER_NODE)
    name = hashlib.sha256(
        repr((machine_name, sorted(labels.items()), taints)).encode()
    ).hexdigest()[:8]
    specs = tuple(Spec(*machine, zone) for zone in zones)
    return Pool(f"nap-{name}", specs, labels=FrozenMap(labels), taints=taints, provisioned=True)


def price_measure(options: list[Option], cluster: Cluster, profile: Profile) -> Measure:
    """GKE's score: size misfit × node cost ÷ (pod cost + reusable cost) × new-pool penalty. The lowest wins."""
    fewest = min(len(option.packing) for option in options)
    weight = 1.0 if fewest <= 3 else 0.5 if fewest < 10 else 0.0
    waiting_milli = max(option.asked(profile)[0] for option in options)
    groups = max(sum(len(pool.specs) for pool in cluster.pools.values()), 1.75 * len(cluster.pools))
    on_demand = LIST_PRICES.families["e2"]
    steadier = on_demand.of(Resources(500, 500 * MI))

    def measure(option: Option) -> tuple[tuple[int, float], str]:
        pool, spec, nodes = option.pool, option.spec, len(option.packing)
        alike = (
            node
            for other in cluster.pools.values()
            if other.taints == pool.taints
            for node in cluster.nodes_of(other.name)
        )
        cores = (waiting_milli + sum(node.capacity.cpu_milli for node in alike)) / 1000
        preferred = _PREFERRED_CORES[bisect_left(_PREFERRED_CORES, cores, key=lambda row: row[0])][
            1
        ]
        misfit = 1.65 ** abs(math.log2(spec.capacity.cpu_milli / 1000 / preferred))
        pod_cost = on_demand.of(Resources(*option.asked(profile)))
        reusable = max(0.0, nodes * on_demand.of(spec.allocatable) - pod_cost) / 2
        node_cost = (
            nodes
            * LIST_PRICES.machine(spec.machine, spec.capacity, keys.SPOT in pool.labels).hourly
        )
        score = (
            (1 + (misfit - 1) * weight) * (node_cost + steadier) / (pod_cost + reusable + steadier)
        )
        score *= 1 if pool.name in cluster.pools else 1 + 0.0004 * (1 + groups**2)
        # Scores within 0.01% are equal, and the better size wins. That also hides a float's last bits.
        return (round(math.log(score) * 10_000), round(misfit, 6)), f"score {score:.2f}"

    return measure
