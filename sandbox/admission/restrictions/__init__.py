"""What Autopilot refuses in a pod. Each rule yields its violations, and all are told at once.

Where a real cluster's message is known, it is repeated word for word, so that a search finds it.
"""

from sandbox.admission.restrictions import host, placement, sizes
from sandbox.admission.restrictions.case import Case
from sandbox.admission.result import Violation

_RULES = (
    sizes.maximums,
    sizes.anti_affinity_floor,
    host.host_namespaces,
    host.host_ports,
    host.host_paths,
    host.privileges,
    host.sysctls,
    placement.node_selectors,
    placement.pod_affinity,
    host.volume_types,
    placement.gpu_selection,
    placement.spot_with_extended_duration,
)


def pod_violations(case: Case) -> list[Violation]:
    return [violation for rule in _RULES for violation in rule(case)]
