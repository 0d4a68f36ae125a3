"""The present cluster as a scenario that starts from here. Timers, cooldowns and booting nodes are not kept."""

from dataclasses import replace
from datetime import timedelta

from sandbox.autoscalers.provisioning import NODE_AGENTS
from sandbox.cluster.pods import Pod
from sandbox.commands import Apply, Command, Fault
from sandbox.engine.lookup import as_object
from sandbox.engine.pods import revision_of
from sandbox.engine.setup import Setup
from sandbox.engine.state import State
from sandbox.kinds import Held, Life, Workload
from sandbox.kinds.load import Load
from sandbox.model import keys
from sandbox.model.pod import Volume
from sandbox.scenario.dumps.owners import marked


def present_setup(state: State) -> Setup:
    cluster, now = state.cluster, state.now
    nodes = [
        node
        for node in cluster.nodes.values()
        if not node.coming and node.life is not Life.DELETING
    ]
    names = {node.name for node in nodes}
    items: list[Held] = [
        item for kind in cluster.objects for item in cluster.objects[kind].values()
    ]
    items += [
        node._replace(
            life=Life.UP, taints=tuple(t for t in node.taints if t.key != keys.TO_BE_DELETED)
        )
        for node in nodes
    ]
    workloads = state.denied | {
        ref: w for ref, w in cluster.workloads.items() if not w.inferred and w != NODE_AGENTS
    }
    items += workloads.values()
    for pod in cluster.pods.values():
        if pod.gone_s is None and (not (home := pod.node or pod.pinned) or home in names):
            items.append(_pod_object(pod, outdated=pod.revision != revision_of(state, pod.owner)))
    rest = [(now, fault) for fault in state.faults] + list(state.setup.timeline[state.played :])
    return state.setup._replace(
        rules=state.rules,
        profile=state.autoscaler.profile.name,
        settings=state.autoscaler.overrides,
        calendar=state.setup.calendar + timedelta(seconds=now),
        pools=tuple((pool, 0) for pool in cluster.pools.values()),
        objects=tuple(items),
        loads=tuple(
            _shifted(load, now) for load in state.loads.values() if load.target in cluster.workloads
        ),
        timeline=tuple((at_s - now, _shifted_command(command, now)) for at_s, command in rest),
    )


def _pod_object(pod: Pod, outdated: bool) -> Workload:
    """With the claims that its StatefulSet made for it, which tie it to a zone."""
    item = as_object(pod, admitted=bool(pod.node))
    item = marked(item, keys.OUTDATED, "true") if outdated else item
    spec = item.template.spec
    own = tuple(
        Volume(name, "persistentVolumeClaim", name)
        for name in pod.claims
        if name not in pod.shape.claims
    )
    template = item.template._replace(spec=spec._replace(volumes=spec.volumes + own))
    return item._replace(template=template, pinned="" if pod.node else pod.pinned)


def _shifted_command(command: Command, by_s: int) -> Command:
    if isinstance(command, Fault) and command.until_s:
        return replace(command, until_s=command.until_s - by_s)
    if isinstance(command, Apply) and isinstance(command.item, Load):
        return Apply(_shifted(command.item, by_s))
    return command


def _shifted(load: Load, by_s: int) -> Load:
    present = load._replace(percent=100).at(by_s)
    if load.shape == "wave":
        (period_s, low), (peak_s, high) = load.points
        return load._replace(points=((period_s, low), ((peak_s - by_s) % period_s, high)))
    later = tuple((at_s - by_s, value) for at_s, value in load.points if at_s > by_s)
    if load.shape == "ramp" and later:
        return load._replace(points=((0, present), *later)[-2:])
    return load._replace(shape="steps", points=((0, present), *later))
