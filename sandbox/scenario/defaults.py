"""The cluster that manifests land on when no Scenario comes with them. Each choice is told to the user."""

import operator

from sandbox.admission.admit import admit
from sandbox.admission.rules import DEFAULT_RULES
from sandbox.catalog.machines import CCE_MACHINES, machine_named
from sandbox.engine.applying import pool_named_by
from sandbox.engine.setup import Setup
from sandbox.kinds import Budget, Claim, Held, Node, Workload
from sandbox.kinds.pool import Pool, Spec
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.resources import Resources
from sandbox.model.text import count, listing
from sandbox.model.times import length
from sandbox.scenario.dumps.installed import Installed, installed_notes, limits_of
from sandbox.scenario.dumps.nodes import pools_found, profile_for

ZONES = ("zone-a", "zone-b", "zone-c")


def without_nodes(setup: Setup, rules: str | None, profile: str | None) -> tuple[Setup, list[str]]:
    setup = setup._replace(
        rules=rules or DEFAULT_RULES,
        profile=profile or "cce",
        objects=tuple(_unplaced(setup.objects)),
    )
    notes = [
        f"the input has no Nodes: admission is {setup.rules} (--rules) and the autoscaler {setup.profile} (--profile)"
    ]
    if setup.profile == "autopilot":
        return setup, notes
    pool = _pool_for([item for item in setup.objects if isinstance(item, Workload)], setup.rules)
    machine = pool.specs[0].machine or pool.specs[0].capacity
    notes.append(
        f"one pool, {pool.name}, of {machine} in three zones, which can hold the largest pod"
    )
    notes += _missing_claims(setup.objects)
    return setup._replace(pools=((pool, 1),)), notes


def _unplaced(items: tuple[Held, ...]) -> list[Held]:
    """Pods of a dump whose nodes are not here start afresh, and one pod of each DaemonSet stands for it."""
    refs = {item.ref for item in items}
    found: dict[object, Held] = {}
    for item in items:
        if not isinstance(item, Workload):
            found[item.ref] = item
        elif item.ref.kind == "Pod" and item.owner and item.owner.kind == "DaemonSet":
            if item.owner not in refs:
                found[item.owner] = Workload(item.owner, item.template)
        elif keys.MIRROR not in item.template.annotations:
            found[item.ref] = item._replace(node_name="", terminating=False, unready=False)
    return list(found.values())


def _pool_for(workloads: list[Workload], rules: str) -> Pool:
    largest: dict[str, int] = {}
    daemons = {"pods": 1}
    labels: dict[str, str] = {}
    for workload in workloads:
        result = admit(workload, rules)
        if result.template and not result.violations:
            spec = result.template.spec
            labels = {
                key: value
                for key, value in spec.node_selector.items()
                if key not in (keys.HOSTNAME, keys.ZONE)
            } | labels
            for name, amount in (spec.request().amounts() | {"pods": 1}).items():
                if workload.ref.kind == "DaemonSet":
                    daemons[name] = daemons.get(name, 0) + amount
                else:
                    largest[name] = max(largest.get(name, 0), amount)
    needed = Resources.of(
        {name: largest.get(name, 0) + daemons.get(name, 0) for name in largest | daemons}
    )
    machines = [
        machine_named(name)
        for name in CCE_MACHINES
        if name.startswith("c7n") and name.endswith(".4")
    ]
    machine = next(
        (m for m in machines if all(map(operator.ge, m.allocatable[:4], needed[:4]))), None
    )
    if machine and not needed.extended:
        spec_of_pool = Spec(*machine)
    else:
        cpu, memory, storage, pods, _ = (machine or machines[-1]).capacity
        size = needed._replace(
            cpu_milli=max(cpu, needed.cpu_milli),
            memory_bytes=max(memory, needed.memory_bytes),
            storage_bytes=max(storage, needed.storage_bytes),
            pods=max(pods, needed.pods),
        )
        spec_of_pool = Spec("", size, size)
    return Pool(
        "general",
        tuple(spec_of_pool._replace(zone=zone) for zone in ZONES),
        labels=FrozenMap(labels),
    )


def with_nodes(
    setup: Setup, rules: str | None, profile: str | None, installed: Installed | None
) -> tuple[Setup, list[str]]:
    nodes = [item for item in setup.objects if isinstance(item, Node)]
    found, why = profile_for(nodes, installed)
    profile = profile or found
    because = f": {why} (--profile)" if profile == found else ""
    notes = [f"the profile is {profile}{because}; admission is {rules or 'none'} (--rules)"]
    settings = {"max-nodes-total": "0"} if profile in ("cce", "autopilot") else {}
    pools = pools_found(nodes, (), profile == "autopilot")
    if installed:
        settings |= installed.settings
        notes += installed_notes(installed, [pool.name for pool in pools])
    else:
        notes.append(
            "no autoscaler is in the input, so its settings are the profile's defaults (--set NAME=VALUE)"
        )

    limits = {
        pool.name: known
        for pool in pools
        if installed and (known := limits_of(pool.name, installed))
    }
    pools = [
        pool._replace(min=limits[pool.name][0], max=limits[pool.name][1])
        if pool.name in limits
        else pool
        for pool in pools
    ]
    if unknown := [pool.name for pool in pools if pool.name not in limits and not pool.provisioned]:
        notes.append(
            f"minimum 0 and no maximum for {listing(unknown, 5)}, unless given (--pool NAME=MIN:MAX)"
        )
    loose = [node for node in nodes if not pool_named_by(node)]
    karpenter = sum(any(label in node.labels for label in keys.KARPENTER_LABELS) for node in loose)
    if karpenter:
        notes.append(
            f"{count(karpenter, 'node')} managed by Karpenter, which is not modelled: it may add or remove more"
        )
    if len(loose) > karpenter:
        unlabelled = count(len(loose) - karpenter, "node")
        notes.append(
            f"{unlabelled} with no pool label that is known, and so never scaled (--pool-label KEY)"
        )
    timing = setup.timing
    notes.append(
        f"no timer or cooldown is running yet; a node boots in {length(timing.node_boot_s)} (a Scenario's timing)"
    )
    notes += _missing_kinds(setup.objects)
    setup = setup._replace(rules=rules or "none", profile=profile, settings=FrozenMap(settings))
    return setup._replace(pools=tuple((pool, 0) for pool in pools)), notes


def _missing_claims(items: tuple[Held, ...]) -> list[str]:
    given = {item.ref.key for item in items if isinstance(item, Claim)}
    wanted = {
        f"{item.ref.namespace}/{volume.detail}"
        for item in items
        if isinstance(item, Workload)
        for volume in item.template.spec.volumes
        if volume.type == "persistentVolumeClaim"
    }
    missing = len(wanted - given)
    return (
        [f"the input lacks {count(missing, 'volume claim')}, whose pods wait (add them with -f)"]
        if missing
        else []
    )


def _missing_kinds(items: tuple[Held, ...]) -> list[str]:
    notes = []
    pods = [item for item in items if isinstance(item, Workload)]
    if not pods:
        notes.append("the input has no pods, so every node looks empty (add `pods` to kubectl get)")
    if not any(isinstance(item, Budget) for item in items):
        notes.append(
            "the input has no PodDisruptionBudgets, so none holds a node (add `pdb` to kubectl get)"
        )
    claiming = any(
        volume.type == "persistentVolumeClaim"
        for pod in pods
        for volume in pod.template.spec.volumes
    )
    if claiming and not any(isinstance(item, Claim) for item in items):
        notes.append(
            "the input has no volume claims, so each is taken to be in its pod's zone (add `pv,pvc` to kubectl get)"
        )
    return notes
