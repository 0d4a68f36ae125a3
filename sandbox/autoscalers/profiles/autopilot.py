"""GKE Autopilot: the newer upstream rules, on pools that it makes and removes itself."""

from sandbox.autoscalers import templates
from sandbox.autoscalers.profiles.upstream import CCE_ONLY, UPSTREAM_1_37
from sandbox.autoscalers.rules import Profile
from sandbox.autoscalers.scale_in import node_rules
from sandbox.autoscalers.scale_out import provisioning
from sandbox.autoscalers.settings import BALANCING, SETTINGS
from sandbox.kinds import DAEMON_SET, DaemonSet, Ref
from sandbox.model import keys
from sandbox.model.frozen import FrozenMap
from sandbox.model.pod import Container, PodSpec, Template
from sandbox.model.quantity import CPU, MEMORY, MI
from sandbox.model.selectors import Selector, Toleration
from sandbox.model.value import replace

# Google publishes no figure for its pods on each node. This is the sum of nine that others have
# seen on GKE nodes.
_AGENTS_POD = PodSpec(
    (Container("assumed", requests=FrozenMap({CPU: 410, MEMORY: 785 * MI})),),
    node_selector=FrozenMap({provisioning.PROVISIONED: "true"}),
    tolerations=(Toleration(operator="Exists"),),
    priority_class="system-node-critical",
)
_AGENT_LABELS = FrozenMap({keys.MANAGED: "true", "app": "gke-agents"})
NODE_AGENTS = DaemonSet(
    Ref(DAEMON_SET.name, keys.KUBE_SYSTEM, "gke-agents"),
    Template(_AGENTS_POD, _AGENT_LABELS),
    selector=Selector.of(_AGENT_LABELS),
)

AUTOPILOT = Profile(
    name="autopilot",
    summary="GKE makes and removes the pools itself, by its published autoscaler source",
    defaults=FrozenMap(
        {
            "scale-down-utilization-threshold": "0.85",
            "scale-down-unneeded-time": "1m",
            "expendable-pods-priority-cutoff": str(-(2**31)),
            "max-nodes-total": "400",
        }
    ),
    assumed=frozenset(SETTINGS) - {"expendable-pods-priority-cutoff", "max-nodes-total"},
    lacks=CCE_ONLY | BALANCING | {"expander", "random-seed", "enforce-node-group-min-size"},
    totals_count=UPSTREAM_1_37.totals_count,
    provisions=True,
    zones=("us-central1-a", "us-central1-b", "us-central1-c"),
    node_agents=NODE_AGENTS,
    scale_out=replace(
        UPSTREAM_1_37.scale_out,
        offer=provisioning.pools_to_provision,
        template=templates.as_described,
        measures=provisioning.by_price,
    ),
    scale_in=replace(UPSTREAM_1_37.scale_in, minimum=node_rules.no_minimum),
)
