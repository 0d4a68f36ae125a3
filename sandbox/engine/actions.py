"""Carries out commands. Each checks first, so that a refused one changes nothing."""

import json
from typing import TypeVar

from sandbox import commands
from sandbox.cluster.pods import Pod, shape_of
from sandbox.commands import Command, Refused
from sandbox.engine import applying, faults
from sandbox.engine.controllers import drop_workload
from sandbox.engine.lookup import find, missing
from sandbox.engine.nodes import order_node, put_node, remove_node
from sandbox.engine.patching import patched
from sandbox.engine.pods import finish_pod, nodes_under, stop_pod, subject
from sandbox.engine.state import Emptying, State
from sandbox.events import EventType
from sandbox.kinds import Held, Life, Namespace, Node, Ref, Workload, node_ref, pool_ref
from sandbox.kinds.load import Load
from sandbox.kinds.pool import Pool
from sandbox.kubectl.wording import words_of
from sandbox.model import keys
from sandbox.model.pod import Template
from sandbox.model.quantity import show
from sandbox.model.selectors import Taint
from sandbox.model.text import hint, listing

NODES_ARE_MANAGED = "on Autopilot GKE manages the nodes and their pools, so they cannot be changed"
Marked = TypeVar("Marked", Node, Template)


def perform(state: State, command: Command) -> None:
    action = Action(state, command)
    match command:
        case commands.Apply(item):
            action.apply(item)
        case commands.Delete(ref):
            action.delete(ref)
        case commands.Finish(ref):
            action.finish(ref)
        case commands.Scale(ref, replicas):
            action.scale(ref, replicas)
        case commands.SetResources():
            action.set_resources(command)
        case commands.Patch():
            action.patch(command)
        case commands.Mark():
            action.mark(command)
        case commands.SetTaints(name, add, remove):
            action.set_taints(name, add, remove)
        case commands.Cordon(name, cordoned):
            action.cordon(name, cordoned)
        case commands.Drain(name, force):
            action.drain(name, force)
        case commands.SetSetting():
            action.set_setting(command)
        case commands.SetPool():
            action.set_pool(command)
        case commands.SetRules(name, recreate):
            state.rules = name
            applying.readmit(state, recreate, action.record())
        case commands.SetProfile(name):
            action.record()
            action.reconfigure(name, {})
            applying.install_provider_pods(state)
        case commands.Dial(name, percent):
            load = find(state, Ref("Load", "", name))
            assert isinstance(load, Load)
            action.apply(load._replace(percent=percent))
        case commands.Fault():
            faults.start_fault(state, command)
        case commands.Recover(fault):
            faults.end_fault(state, fault)
    state.cluster.touch()


def _marked(item: Marked, command: commands.Mark) -> Marked:
    if command.field == "labels":
        return item._replace(labels=item.labels.changed(command.changes))
    return item._replace(annotations=item.annotations.changed(command.changes))


def _check_limits(workload: Workload) -> None:
    """Plain Kubernetes refuses what Autopilot's admission would mend."""
    spec = workload.template.spec
    for container in spec.containers + spec.init_containers:
        for name, limit in container.limits.items():
            if (request := container.requests.get(name, 0)) > limit:
                amounts = f"{show(name, request)} is above its limit of {show(name, limit)}"
                raise Refused(f"{workload.ref}: {container.name}'s {name} request of {amounts}")


class Action:
    def __init__(self, state: State, command: Command) -> None:
        self.state, self.cluster, self.command = state, state.cluster, command

    def record(self, *about: Ref) -> int:
        """The point after which nothing may be refused."""
        return self.state.emit(EventType.COMMAND, words_of(self.command), about)

    def _nodes_must_be_ours(self) -> None:
        if self.state.by_pod:
            raise Refused(NODES_ARE_MANAGED)

    def node(self, name: str) -> Node:
        self._nodes_must_be_ours()
        node = find(self.state, node_ref(name))
        assert isinstance(node, Node)
        if node.life is not Life.UP:
            raise Refused(f"{name} is {node.life}")
        return node

    def change_node(self, node: Node) -> None:
        self.record(node.ref)
        put_node(self.state, node)

    def pod(self, ref: Ref) -> Pod:
        if ref.kind != "Pod" or ref.key not in self.cluster.pods:
            raise missing(self.state, ref._replace(kind="Pod"))
        return self.cluster.pods[ref.key]

    def workload(self, ref: Ref) -> Workload:
        found = find(self.state, ref)
        if not isinstance(found, Workload):
            raise Refused(f"{ref} has no pods")
        return found

    def _room_for(self, ref: Ref, replicas: int) -> None:
        if (
            len(self.cluster.pods) - len(self.cluster.owned[ref]) + replicas
            > self.state.setup.most_pods
        ):
            raise Refused(
                f"that would be more than {self.state.setup.most_pods:,} pods, the most that this sandbox holds"
            )

    def apply(self, item: Held | Pool | Load) -> None:
        if isinstance(item, Node | Pool):
            self._nodes_must_be_ours()
        if isinstance(item, Load):
            self.workload(item.target)
        if isinstance(item, Workload):
            self._room_for(item.ref, item.replicas)
            if self.state.rules == "none":
                _check_limits(item)
            if item.node_name and item.node_name not in self.cluster.layout.states:
                raise missing(self.state, node_ref(item.node_name))
        applying.apply(self.state, item, self.record(item.ref))

    def delete(self, ref: Ref) -> None:
        state, cluster = self.state, self.cluster
        found = find(state, ref)
        if isinstance(found, Node | Pool):
            self._nodes_must_be_ours()
        pods = cluster.pods_of(ref) if isinstance(found, Workload) else []
        self.record(ref, *map(subject, pods[:1]), *nodes_under(pods))
        state.denied.pop(ref, None)
        if isinstance(found, Node):
            remove_node(state, found)
        elif isinstance(found, Pool):
            for node in cluster.nodes_of(found.name):
                remove_node(state, node)
            if found.name in cluster.pools:
                cluster.drop_pool(found.name)
        elif isinstance(found, Load):
            del state.loads[found.name]
        elif not isinstance(found, Workload):
            cluster.drop(ref)
        elif ref in cluster.workloads:
            drop_workload(state, ref)
        elif pods:
            stop_pod(state, pods[0])

    def finish(self, ref: Ref) -> None:
        self.workload(ref)
        pods = self.cluster.pods_of(ref)
        self.record(ref, *nodes_under(pods))
        for pod in pods:
            finish_pod(self.state, pod)

    def scale(self, ref: Ref, replicas: int) -> None:
        workload = self.workload(ref)
        if ref.kind in ("Pod", "DaemonSet", "CronJob"):
            raise Refused(f"a {ref.kind} has no replicas, so it cannot be scaled")
        self._room_for(ref, replicas)
        self.record(ref)
        if ref in self.state.denied:
            self.state.denied[ref] = workload._replace(replicas=replicas)
        if ref in self.cluster.workloads:
            self.cluster.put_workload(self.cluster.workloads[ref]._replace(replicas=replicas))
            self.state.dirty[ref] = None

    def set_resources(self, command: commands.SetResources) -> None:
        workload = self.workload(command.ref)
        if workload.ref.kind == "Pod" and workload.owner:
            raise Refused(f"{command.ref} belongs to {workload.owner}; change that")
        spec = workload.template.spec
        names = [container.name for container in spec.containers + spec.init_containers]
        if command.container and command.container not in names:
            raise Refused(
                f"{command.ref} has no container {command.container}; {hint(command.container, names)}"
            )
        chosen = [command.container] if command.container else names[: len(spec.containers)]
        changed = [
            c._replace(
                requests=c.requests.changed(command.requests),
                limits=c.limits.changed(command.limits),
            )
            if c.name in chosen
            else c
            for c in spec.containers + spec.init_containers
        ]
        split = len(spec.containers)
        spec = spec._replace(
            containers=tuple(changed[:split]), init_containers=tuple(changed[split:])
        )
        node_name = workload.node_name if workload.ref.kind != "Pod" else ""
        self.apply(
            workload._replace(template=workload.template._replace(spec=spec), node_name=node_name)
        )

    def patch(self, command: commands.Patch) -> None:
        found = find(self.state, command.ref)
        if isinstance(found, Pool | Load):
            raise Refused(f"a {command.ref.kind.lower()} cannot be patched")
        self.apply(patched(found, command))

    def mark(self, command: commands.Mark) -> None:
        ref, field, changes = command.ref, command.field, command.changes
        for key in changes if field == "annotations" else ():
            if key not in keys.KEPT_ANNOTATIONS:
                raise Refused(
                    f"the annotation {key} decides nothing here; {hint(key, sorted(keys.KEPT_ANNOTATIONS))}"
                )
        if ref.kind == "Node":
            node = self.node(ref.name)
            self.apply(_marked(node, command))
        elif ref.kind == "Pod":
            pod = self.pod(ref)
            shape = pod.shape
            admitted, asked = _marked(shape.template, command), _marked(shape.asked, command)
            self.record(ref, *nodes_under([pod]))
            self.cluster.put_pod(
                pod._replace(
                    shape=shape_of(shape.namespace, admitted, asked, shape.priority, shape.preempts)
                )
            )
            self.state.dirty[subject(pod)] = None
        elif ref.kind == "Namespace" and field == "labels":
            self.apply(
                Namespace(
                    ref,
                    self.cluster.layout.namespaces.get(ref.name, Namespace(ref).labels).changed(
                        changes
                    ),
                )
            )
        else:
            self.patch(commands.Patch(ref, json.dumps({"metadata": {field: changes}})))

    def set_taints(self, name: str, add: tuple[Taint, ...], remove: tuple[Taint, ...]) -> None:
        node = self.node(name)
        named = {(taint.key, taint.effect) for taint in (*add, *remove)}
        kept = [
            taint
            for taint in node.taints
            if not named & {(taint.key, taint.effect), (taint.key, "")}
        ]
        self.change_node(node._replace(taints=(*kept, *add)))

    def cordon(self, name: str, cordoned: bool) -> None:
        node = self.node(name)
        taints = tuple(
            taint for taint in node.taints if cordoned or taint.key != keys.UNSCHEDULABLE
        )
        self.change_node(node._replace(cordoned=cordoned, taints=taints))
        if not cordoned:
            self.state.emptying.pop(name, None)

    def drain(self, name: str, force: bool) -> None:
        node = self.node(name)
        bare = [
            pod.name
            for pod in self.cluster.pods_on(name)
            if not (pod.owner or pod.daemon_or_mirror)
        ]
        if bare and not force:
            raise Refused(
                f"cannot drain {name}: {listing(bare)} would be lost for want of a controller (use --force)"
            )
        self.state.emptying[name] = Emptying(None, self.record(node.ref))
        put_node(self.state, node._replace(cordoned=True))

    def reconfigure(self, profile: str, changes: dict[str, str | None]) -> None:
        autoscaler = self.state.autoscaler
        autoscaler.configure(profile, autoscaler.overrides.changed(changes))
        if not autoscaler.profile.scans:
            autoscaler.unneeded, autoscaler.blocked, autoscaler.rechecks, autoscaler.promised = (
                {},
                {},
                {},
                {},
            )

    def _pool(self, name: str) -> Pool:
        self._nodes_must_be_ours()
        pool = find(self.state, pool_ref(name))
        assert isinstance(pool, Pool)
        return pool

    def set_setting(self, command: commands.SetSetting) -> None:
        autoscaler = self.state.autoscaler
        if command.pool:
            pool = self._pool(command.pool)
            self.apply(pool._replace(settings=pool.settings.changed({command.name: command.value})))
        else:
            self.record()
            self.reconfigure(autoscaler.profile.name, {command.name: command.value})
        if warning := autoscaler.profile.unheeded(command.name):
            self.state.emit(EventType.WARNING, warning)

    def set_pool(self, command: commands.SetPool) -> None:
        pool = self._pool(command.name)
        given = {field: getattr(command, field) for field in ("min", "max", "priority")}
        pool = pool._replace(
            **{field: value for field, value in given.items() if value is not None}
        )
        nodes = self.cluster.nodes_of(pool.name)
        wanted = len(nodes) if command.nodes is None else command.nodes
        if pool.min > pool.max:
            raise Refused(f"the minimum of {pool.min} would be above the maximum of {pool.max}")
        if len(self.cluster.nodes) - len(nodes) + wanted > self.state.setup.most_nodes:
            raise Refused(
                f"that would be more than {self.state.setup.most_nodes:,} nodes, the most that this sandbox holds"
            )
        self.apply(pool)
        for index in range(len(nodes), wanted):
            order_node(self.state, pool, pool.specs[index % len(pool.specs)])
        for node in nodes[wanted:]:
            remove_node(self.state, node)
        if command.nodes is not None and wanted > pool.max:
            message = (
                f"{pool.name} is above its maximum of {pool.max}, which binds only the autoscaler"
            )
            self.state.emit(EventType.WARNING, message)
