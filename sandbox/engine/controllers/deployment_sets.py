"""One Deployment's ReplicaSets, each known by the name of its revision, for one pass."""

from collections.abc import Mapping

from sandbox.cluster.pods import Pod
from sandbox.cluster.revisions import Revision, replica_set_ref
from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.facts import Rescaled
from sandbox.kinds import Deployment, ReplicaSet
from sandbox.kinds.workloads.replica_set import Scale
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.selectors import Selector
from sandbox.model.value import replace


class ReplicaSets:
    """Sizes change first. No pod is made or stopped before `keep_pods`."""

    def __init__(self, control: PodControl, deployment: Deployment) -> None:
        self._control = control
        self._deployment = deployment
        self._revisions = control.cluster.revisions
        self._scale = Scale(deployment.replicas, deployment.replicas + deployment.most_surge)
        self.current = control.revision
        self._sets: Mapping[str, ReplicaSet] = self._revisions.replica_sets[deployment.ref]

        self._pods: dict[str, list[Pod]] = {}
        for pod in control.live:
            self._pods.setdefault(pod.revision, []).append(pod)
        # Pods that came with the input have no ReplicaSet until their Deployment first looks.
        for name, pods in self._pods.items():
            if name not in self._sets:
                self._put(name, len(pods))
        self._sizes_before = {name: each.replicas for name, each in self._sets.items()}

    @property
    def names(self) -> list[str]:
        """The oldest first."""
        if len(self._sets) < 2:
            return list(self._sets)
        return sorted(self._sets, key=lambda name: self._revision(name).born)

    @property
    def active(self) -> list[str]:
        return [name for name in self.names if self.size(name)]

    @property
    def old(self) -> list[str]:
        """Those that are active, and not of the Deployment's template."""
        return [name for name in self.active if name != self.current]

    def newest(self) -> list[str]:
        """One, or none if there is none."""
        return [self.current] if self.current in self._sets else self.names[-1:]

    @property
    def total(self) -> int:
        return sum(each.replicas for each in self._sets.values())

    def size(self, name: str) -> int:
        replica_set = self._sets.get(name)
        return replica_set.replicas if replica_set else 0

    def available(self, name: str) -> int:
        return min(self.size(name), sum(map(self._control.available, self._pods.get(name, ()))))

    def unavailable(self, name: str) -> int:
        return self.size(name) - self.available(name)

    def any_old_pod_remains(self) -> bool:
        """A terminating one counts too."""
        return any(pod.revision != self.current for pod in self._control.pods)

    # What each was sized for

    def _sized_for(self, name: str) -> Scale:
        return self._sets[name].sized_for or self._scale

    def were_sized_for_other_replicas(self) -> bool:
        return any(self._sized_for(name).desired != self._scale.desired for name in self.active)

    def most_when_sized(self, name: str) -> int:
        return self._sized_for(name).most or self.total

    def current_is_enough(self) -> bool:
        name = self.current
        if name not in self._sets or self._sized_for(name).desired != self._scale.desired:
            return False
        return self.size(name) == self.available(name) == self._scale.desired

    def note_scale(self) -> None:
        for name in self.active:
            self._store(name, self.size(name))

    # Changing them

    def resize(self, name: str, replicas: int) -> None:
        if name not in self._sets:
            self._put(name, replicas)
        elif self.size(name) != replicas:
            self._store(name, replicas)

    def shrink(self, name: str, most: int) -> int:
        """Returns by how many it did."""
        number = min(most, self.size(name))
        self.resize(name, self.size(name) - number)
        if number:  # it may only undo what scaling added in this pass, and still leaves room
            self._control.state.dirty[self._control.ref] = None
        return number

    def _store(self, name: str, replicas: int) -> None:
        replica_set = replace(self._sets[name], replicas=replicas, sized_for=self._scale)
        self._keep(name, replica_set)

    def _keep(self, name: str, replica_set: ReplicaSet) -> None:
        every = self._revisions.replica_sets
        every.put(self._deployment.ref, name, replica_set)
        self._sets = every[self._deployment.ref]  # the first write makes a copy

    def keep_pods(self) -> None:
        """Each makes or stops pods. In the middle of a rollout an old one replaces its own."""
        control = self._control
        # One whose pods were refused backs off, so a place in a quota goes to another first.
        was_refused = control.progress.refused_sets
        refused = []
        for name in sorted(self.names, key=lambda name: (self._shrinks(name), name in was_refused)):
            before = self._sizes_before.get(name, 0)
            size = self.size(name)
            if size != before:
                control.rescaled.append(Rescaled(name, before, size))
            if size < before:  # that leaves room for the next step, even if it stops no pod
                control.state.dirty[control.ref] = None
            shape = None if name == self.current else self._revision(name).shape
            pods = self._pods.get(name, [])
            made = len(control.created)
            control.keep(pods, size, shape=shape, revision=name)
            if control.refusal and len(pods) + len(control.created) - made < size:
                refused.append(name)
        if refused or was_refused:
            control.progress = replace(control.progress, refused_sets=tuple(sorted(refused)))

    def _shrinks(self, name: str) -> bool:
        return self.size(name) < len(self._pods.get(name, ()))

    def is_complete(self) -> bool:
        replicas = self._deployment.replicas
        return self.total == self.available(self.current) == len(self._control.live) == replicas

    @property
    def history_is_too_long(self) -> bool:
        revisions = self._revisions.of(self._deployment.ref)
        return len(revisions) > self._deployment.history_limit + 1

    def trim_history(self) -> None:
        """Old ones count towards the limit even while they have pods, but only empty ones go."""
        ref = self._deployment.ref
        limit = self._deployment.history_limit
        revisions = self._revisions.of(ref)
        old = [name for name in self._sets if name != self.current]
        old.sort(key=lambda name: revisions[name].number, reverse=True)
        kept = {self.current, *old[:limit], *self.active}
        kept.update(pod.revision for pod in self._control.cluster.pods_of(ref))
        for name in [name for name in revisions if name not in kept]:
            self._revisions.drop(ref, name)

    def _revision(self, name: str) -> Revision:
        return self._revisions.of(self._deployment.ref)[name]

    def _put(self, name: str, replicas: int) -> None:
        deployment = self._deployment
        own_label = {keys.TEMPLATE_HASH: name}
        asked = self._revision(name).shape.asked
        template = asked._replace(
            labels=FrozenMap(asked.labels | own_label),
            annotations=asked.annotations.changed({keys.OUTDATED: None}),
        )
        selector = deployment.selector or Selector.of(asked.labels)
        replica_set = ReplicaSet(
            replica_set_ref(deployment.ref, name),
            template,
            labels=template.labels,
            owner=deployment.ref,
            node_name=deployment.node_name,
            replicas=replicas,
            sized_for=self._scale,
            selector=Selector(selector.requirements + Selector.of(own_label).requirements),
        )
        self._keep(name, replica_set)
