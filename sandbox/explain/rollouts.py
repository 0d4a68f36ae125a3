"""Whether an update is still rolling, during which old and new pods count together."""

from sandbox.explain.view import View


def has_outdated_pods(view: View) -> bool:
    return any(map(view.cluster.revisions.is_outdated, view.cluster.pods.values()))
