"""Whether enough nodes are available for the autoscaler to act at all."""

from collections.abc import Iterable

from sandbox.autoscalers.protocol import Host
from sandbox.autoscalers.rules import Situation
from sandbox.autoscalers.settings import Settings
from sandbox.events import EventType, Fact
from sandbox.kinds import Node, node_ref
from sandbox.model.value import Value

_MOST_CAUSES = 3


class HealthFindings(Value):
    ready: int
    booting: int
    unavailable: int


class HealthChanged(Fact):
    type = EventType.HEALTH

    stopped: bool
    unavailable: int
    registered: int


def too_many_unavailable(settings: Settings, nodes: Iterable[Node]) -> bool:
    """Both the number and the share must be passed. It is asked of a pool as of the cluster."""
    registered = [node for node in nodes if not node.coming]
    unavailable = sum(not node.ready for node in registered)
    if unavailable <= settings.ok_unready:
        return False
    return unavailable * 100 > settings.most_unready_percent * len(registered)


def late_s(node: Node, settings: Settings) -> int:
    """The first second in which a node that was ordered is overdue."""
    return (node.created_s or 0) + settings.provision_s + 1


def check_health(host: Host, situation: Situation) -> HealthFindings:
    """Notes since when each node is unavailable, and stops or restarts the autoscaler."""
    autoscaler = situation.autoscaler
    nodes = situation.cluster.nodes.values()
    unavailable = []
    if situation.cluster.unready_nodes():  # they are wanted in order of creation
        unavailable = [node.name for node in nodes if not node.ready]
    booting = sum(node.coming for node in situation.cluster.changing_nodes())
    registered = len(nodes) - booting
    autoscaler.unready_since = {
        name: autoscaler.unready_since.get(name, situation.now_s) for name in unavailable
    }

    unhealthy = bool(unavailable) and too_many_unavailable(situation.settings, nodes)
    if unhealthy != autoscaler.unhealthy:
        autoscaler.unhealthy = unhealthy
        fact = HealthChanged(unhealthy, len(unavailable), registered)
        host.record(fact, because=map(node_ref, unavailable[:_MOST_CAUSES]))
    if unhealthy:
        autoscaler.forget_verdicts()
    return HealthFindings(registered - len(unavailable), booting, len(unavailable))
