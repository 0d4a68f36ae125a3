"""Whether an update is still rolling, during which old and new pods count together."""

from sandbox.engine.pods import revision_of
from sandbox.explain.view import View


def has_outdated_pods(view: View) -> bool:
    pods = view.cluster.pods.values()
    return any(pod.revision != revision_of(view.state, pod.owner) for pod in pods)
