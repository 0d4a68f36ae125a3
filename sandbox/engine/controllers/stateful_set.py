"""The StatefulSet controller: pods with lasting names and claims, by default one at a time."""

from sandbox.cluster.pods import Pod
from sandbox.cluster.records import Record
from sandbox.engine.controllers.control import PodControl
from sandbox.engine.controllers.history import trim_history
from sandbox.kinds import StatefulSet, Strategy, claim_ref
from sandbox.model.value import replace


def sync_stateful_set(control: PodControl, stateful_set: StatefulSet) -> None:
    if control.outdated:
        control.rollout = stateful_set.rollout.strategy
    _note_current_revision(control, stateful_set)
    _keep_pods(control, stateful_set)
    trim_history(control)


def _keep_pods(control: PodControl, stateful_set: StatefulSet) -> None:
    first = stateful_set.first_ordinal
    keys = [f"{control.ref.key}-{first + index}" for index in range(stateful_set.replicas)]
    held_back = set(keys[: stateful_set.partition]) if _rolls(stateful_set) else set()
    retired = control.progress.retired
    keys = [key for key in keys if key not in retired]
    if not _create_missing(control, stateful_set, keys, held_back):
        return

    wanted = set(keys)
    surplus = sorted((pod for pod in control.pods if pod.key not in wanted), key=_by_ordinal)
    if surplus and stateful_set.ordered:
        _stop_highest(control, surplus)
        return
    control.stop(pod for pod in surplus if pod.gone_s is None)

    if control.rollout and control.shape and _rolls(stateful_set):
        _roll(control, [key for key in keys if key not in held_back])


def _rolls(stateful_set: StatefulSet) -> bool:
    return stateful_set.rollout.strategy is not Strategy.ON_DELETE


def _note_current_revision(control: PodControl, stateful_set: StatefulSet) -> None:
    """It is the one that a pod below the partition comes back in."""
    current = control.progress.rolled_out
    if current not in control.cluster.revisions.of(control.ref):
        current = next((pod.revision for pod in control.outdated), control.revision)
    elif current != control.revision and _rolls(stateful_set) and not control.outdated:
        is_whole = len(control.pods) == stateful_set.replicas
        if is_whole and all(map(control.healthy, control.pods)):
            current = control.revision
    control.progress = replace(control.progress, rolled_out=current)


def _create_missing(
    control: PodControl, stateful_set: StatefulSet, keys: list[str], held_back: set[str]
) -> bool:
    """False if it must wait: OrderedReady does nothing past a pod that is not available."""
    for key in keys:
        pod = control.cluster.pods.get(key)
        if pod is None:
            _create(control, stateful_set, key, is_held_back=key in held_back)
        if stateful_set.ordered and not (pod and control.available(pod)):
            return False
    return control.refusal is None


def _create(control: PodControl, stateful_set: StatefulSet, key: str, is_held_back: bool) -> None:
    claims = _claims_for(control, stateful_set, key)
    current = control.progress.rolled_out
    if is_held_back and current != control.revision:
        shape = control.cluster.revisions.of(control.ref)[current].shape
        control.create(key=key, claims=claims, shape=shape, revision=current)
    else:
        control.create(key=key, claims=claims)


def _claims_for(control: PodControl, stateful_set: StatefulSet, key: str) -> tuple[str, ...]:
    namespace, _, pod_name = key.partition("/")
    names = tuple(f"{template}-{pod_name}" for template in stateful_set.claim_templates)
    for template, name in zip(stateful_set.claim_templates, names, strict=True):
        control.cluster.ensure_claim(namespace, name, stateful_set.claim_classes.get(template))
        if control.state.now:
            born = Record(control.state.birth)
            control.cluster.records.setdefault(claim_ref(namespace, name), born)
    return names


def _stop_highest(control: PodControl, surplus: list[Pod]) -> None:
    """One that is not available goes only if it is the lowest such."""
    highest = surplus[-1]
    is_free_to_go = control.available(highest) or all(map(control.available, surplus[:-1]))
    if highest.gone_s is None and is_free_to_go:
        control.stop([highest])


def _roll(control: PodControl, keys: list[str]) -> None:
    """From the top, one at a time."""
    for key in reversed(keys):
        pod = control.cluster.pods.get(key)
        if pod is None or pod.owner != control.ref:
            return
        if pod.revision != control.revision and pod.gone_s is None:
            control.stop([pod])
            return
        if not control.available(pod):
            return


def _by_ordinal(pod: Pod) -> tuple[int, str]:
    return len(pod.key), pod.key  # so that db-10 comes after db-9
