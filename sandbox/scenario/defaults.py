"""The cluster that manifests land on when no Scenario comes with them.

Each choice comes with a note for the user, which names the flag that overrides it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from sandbox.admission.admit import admit
from sandbox.admission.rules import DEFAULT_RULES
from sandbox.autoscalers.profiles import PROFILES
from sandbox.catalog.machines import CCE_MACHINES, Machine, machine_named
from sandbox.engine.setup import Setup
from sandbox.kinds import (
    DAEMON_SET,
    Budget,
    Claim,
    DaemonSet,
    Node,
    Object,
    PodObject,
    Pool,
    Ref,
    Workload,
)
from sandbox.kinds.pool import Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.quantity import CPU, MEMORY, PODS, STORAGE
from sandbox.model.resources import Resources
from sandbox.model.text import count
from sandbox.model.times import length
from sandbox.model.value import replace
from sandbox.scenario.dumps.evidence import Evidence
from sandbox.scenario.dumps.installed import Installed, installed_notes
from sandbox.scenario.dumps.nodes import pools_found, profile_for
from sandbox.scenario.dumps.pools import with_limits
from sandbox.scenario.dumps.providers import provider_of

ZONES = ("zone-a", "zone-b", "zone-c")

_MACHINE_RESOURCES = (CPU, MEMORY, STORAGE, PODS)


def without_nodes(setup: Setup, rules: str | None, profile: str | None) -> tuple[Setup, list[str]]:
    """For plain manifests."""
    setup = replace(
        setup,
        rules=rules or DEFAULT_RULES,
        profile=profile or "cce",
        objects=tuple(_unplaced(setup.objects)),
    )
    notes = [
        f"the input has no Nodes: admission is {setup.rules} (--rules) "
        f"and the autoscaler {setup.profile} (--profile)"
    ]
    if PROFILES[setup.profile].provisions:
        return setup, notes

    pool = _pool_for(_workloads(setup.objects), setup.rules)
    machine = pool.specs[0].machine or pool.specs[0].capacity
    notes.append(
        f"one pool, {pool.name}, of {machine} in three zones, which has room for the largest pod"
    )
    if missing := _claims_wanted(setup.objects) - _claims_given(setup.objects):
        claims = count(len(missing), "volume claim")
        notes.append(f"the input lacks {claims}, whose pods wait (add them with -f)")
    return replace(setup, pools=((pool, 1),)), notes


def _workloads(items: Sequence[Object]) -> list[Workload]:
    return [item for item in items if isinstance(item, Workload)]


def _unplaced(items: Sequence[Object]) -> list[Object]:
    """A dump's pods start afresh without their nodes, and one of each DaemonSet's stands for it."""
    given = {item.ref for item in items}
    found: dict[Ref, Object] = {}
    for item in items:
        if not isinstance(item, Workload):
            found[item.ref] = item
        elif isinstance(item, PodObject) and item.owner and item.owner.is_a(DAEMON_SET):
            if item.owner not in given:
                found[item.owner] = DaemonSet(item.owner, item.template)
        elif keys.MIRROR not in item.template.annotations:
            found[item.ref] = _afresh(item)
    return list(found.values())


def _afresh(workload: Workload) -> Workload:
    if isinstance(workload, PodObject):
        return replace(workload, node_name="", terminating=False, unready=False)
    return replace(workload, node_name="")


def _pool_for(workloads: list[Workload], rules: str) -> Pool:
    """Its nodes hold the largest pod beside the DaemonSets' pods, and have the labels asked for."""
    largest: Counter[str] = Counter()
    daemons = Counter({PODS: 1})
    labels: dict[str, str] = {}
    for workload in workloads:
        result = admit(workload, rules)
        if result.violations or not result.template:
            continue
        spec = result.template.spec
        for key, value in spec.node_selector.items():
            if key not in (keys.HOSTNAME, keys.ZONE):
                labels.setdefault(key, value)
        request = Counter(spec.request().amounts() | {PODS: 1})
        if isinstance(workload, DaemonSet):
            daemons += request
        else:
            largest |= request

    machine = _machine_for(Resources.of(largest + daemons))
    specs = tuple(replace(machine, zone=zone) for zone in ZONES)
    return Pool("general", specs, labels=FrozenMap(labels))


def _machine_for(needed: Resources) -> Spec:
    """The smallest general-purpose machine that will do or, failing that, one made to measure."""
    names = [name for name in CCE_MACHINES if name.startswith("c7n") and name.endswith(".4")]
    machines = [machine_named(name) for name in names]
    fitting = [machine for machine in machines if _holds(machine, needed)]
    if fitting and not needed.extended:
        return Spec(fitting[0].name, fitting[0].capacity, fitting[0].allocatable)

    nearest = fitting[0] if fitting else machines[-1]
    size = Resources.of(Counter(nearest.capacity.amounts()) | Counter(needed.amounts()))
    return Spec("", capacity=size, allocatable=size)


def _holds(machine: Machine, needed: Resources) -> bool:
    offered = machine.allocatable.amounts()
    wanted = needed.amounts()
    return all(offered[name] >= wanted[name] for name in _MACHINE_RESOURCES)


def with_nodes(
    setup: Setup,
    *,
    rules: str | None,
    profile: str | None,
    installed: Installed | None,
    evidence: Evidence,
) -> tuple[Setup, list[str]]:
    """For a dump. Pools and settings that `setup` already has are a Scenario's, and stand."""
    nodes = [item for item in setup.objects if isinstance(item, Node)]
    likeliest, why = profile_for(nodes, installed)
    profile = profile or likeliest
    rules = rules or "none"
    chosen = f"the profile is {profile}: {why} (--profile)"
    if profile != likeliest:
        chosen = f"the profile is {profile}, though the nodes suggest {likeliest} (--profile)"
    notes = [f"{chosen}; admission is {rules} (--rules)"]

    # A provider's default total must not stop a cluster that is plainly larger.
    settings = {}
    if PROFILES[profile].default("max-nodes-total") != "0":
        settings["max-nodes-total"] = "0"

    if installed:
        settings |= installed.settings
        notes += installed_notes(installed, nodes)
    else:
        notes.append(
            "no autoscaler is in the input, so its settings are the profile's defaults "
            "(--set NAME=VALUE)"
        )
        if (
            profile == likeliest
            and not PROFILES[profile].provisions
            and (provider := provider_of(nodes))
        ):
            settings |= provider.settings
            notes.append(provider.note)

    found = pools_found(nodes, [pool.name for pool, _ in setup.pools], profile)
    flags = installed.groups if installed else ()
    pools, notes_on_pools = with_limits(found, nodes, evidence, flags)
    notes += notes_on_pools
    notes += evidence.notes()
    notes += _notes_on_poolless(nodes)
    notes.append(
        "no timer or cooldown is running yet; "
        f"a node boots in {length(setup.timing.node_boot_s)} (a Scenario's timing)"
    )
    notes += _notes_on_missing_kinds(setup.objects)

    setup = replace(
        setup,
        rules=rules,
        profile=profile,
        settings=FrozenMap(settings | setup.settings),
        pools=(*setup.pools, *((pool, 0) for pool in pools)),
    )
    return setup, notes


def _notes_on_poolless(nodes: list[Node]) -> Iterator[str]:
    poolless = [node for node in nodes if not node.labelled_pool]
    karpenters = sum(not node.labels.keys().isdisjoint(keys.KARPENTER_LABELS) for node in poolless)
    if karpenters:
        yield (
            f"{count(karpenters, 'node')} managed by Karpenter, which is not modelled: "
            "it may add or remove more"
        )
    if others := len(poolless) - karpenters:
        yield (
            f"{count(others, 'node')} with no pool label that is known, and so never scaled "
            "(--pool-label KEY)"
        )


def _notes_on_missing_kinds(items: Sequence[Object]) -> Iterator[str]:
    if not _workloads(items):
        yield "the input has no pods, so every node looks empty (add `pods` to kubectl get)"
    if not any(isinstance(item, Budget) for item in items):
        yield (
            "the input has no PodDisruptionBudgets, so none blocks a node "
            "(add `pdb` to kubectl get)"
        )
    if not _claims_given(items) and _claims_wanted(items):
        yield (
            "the input has no volume claims, so each is taken to be in its pod's zone "
            "(add `pv,pvc` to kubectl get)"
        )


def _claims_given(items: Sequence[Object]) -> set[str]:
    return {item.ref.key for item in items if isinstance(item, Claim)}


def _claims_wanted(items: Sequence[Object]) -> set[str]:
    return {
        f"{workload.ref.namespace}/{volume.detail}"
        for workload in _workloads(items)
        for volume in workload.template.spec.volumes
        if volume.type == "persistentVolumeClaim"
    }
