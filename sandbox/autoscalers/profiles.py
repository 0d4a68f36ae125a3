"""The profiles: one engine, with different defaults and a few switches."""

from typing import NamedTuple

from sandbox.autoscalers.settings import NOT_MODELLED, SETTINGS
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.text import hint

_CCE_ONLY = frozenset(
    {
        "scale-up-unscheduled-pod-enabled",
        "scale-up-utilization-enabled",
        "rule-cooldown",
        "addon-version",
        "scale-down-cooldown-time",
    }
)
_SYSTEM_POD_AGE = "blocking-system-pod-distruption-timeout"

# For each minor version, the first add-on that honours a pool's own scale-in conditions. Later minors all do.
CUSTOM_CONDITIONS_SINCE = {25: 181, 27: 152, 28: 120, 29: 81, 30: 48, 31: 10}


class Profile(NamedTuple):
    name: str
    summary: str
    defaults: FrozenMap[str, str] = EMPTY
    assumed: frozenset[str] = frozenset()  # defaults that no source gives
    lacks: frozenset[str] = _CCE_ONLY | {_SYSTEM_POD_AGE}
    scans: bool = True

    # Scale-out
    provisions: bool = False  # it makes its own pools
    scale_out_ends_scan: bool = True
    totals_count: str = "ready"  # which nodes count towards the totals: ready, custom or all
    sizes_by_containers: bool = (
        True  # the estimator's order and least-waste leave out init containers
    )
    failure_restarts_cooldown: bool = False
    sold_out_doubles: bool = True  # otherwise only a quota's back-off grows
    ties_at_random: bool = True

    # Scale-in
    at_threshold_is_low: bool = False
    zero_time_is_at_once: bool = False
    ignored_pods_shrink_node: bool = True
    unready_by_its_own_clock: bool = False  # whatever its allocation rate
    system_pods_always_block: bool = False
    safe_mark_beats_budget: bool = True
    waits_for_completion: bool = False  # it knows safe-to-evict: on-completion
    non_scale_label: bool = False  # safe-to-evict counts as a label too
    one_kind_a_round: bool = False  # idle nodes, or else one other
    limits_candidates: bool = True
    drained_node_leaves: bool = False  # a node drained on trial is no longer a spread domain

    def default(self, name: str) -> str:
        return self.defaults.get(name, SETTINGS[name].default)

    def has(self, name: str) -> bool:
        return self.scans and name not in self.lacks

    def unheeded(self, name: str) -> str | None:
        """The warning for a setting that will change nothing."""
        if name in NOT_MODELLED:
            instead = "; use max-scale-down-parallelism" if name == "max-empty-bulk-delete" else ""
            return f"the setting {name} is not modelled, and has no effect{instead}"
        return (
            None
            if self.has(name)
            else f"the setting {name} has no effect under the profile {self.name}"
        )


_1_31 = Profile(
    "upstream-1.31", "The Kubernetes Cluster Autoscaler, held against recorded runs of 1.31.5"
)
_1_37 = _1_31._replace(
    name="upstream-1.37",
    summary="The same with the changes up to 1.37, read from its source and not run",
    defaults=FrozenMap({"expander": "least-waste"}),
    lacks=_CCE_ONLY,
    scale_out_ends_scan=False,
    totals_count="all",
    sizes_by_containers=False,
    at_threshold_is_low=True,
    zero_time_is_at_once=True,
    drained_node_leaves=True,
    waits_for_completion=True,
)
_CCE = Profile(
    "cce",
    "Huawei CCE's Cluster Autoscaler, by its Auto Scaling page",
    defaults=FrozenMap(
        {
            "expander": "priority,least-waste",
            "max-nodes-total": "2000",
            "cores-total": "unlimited",
            "memory-total": "unlimited",
            "scale-down-delay-after-delete": "10m",
            "skip-nodes-with-local-storage": "false",
        }
    ),
    assumed=frozenset(
        {
            "rule-cooldown",
            "skip-nodes-with-local-storage",
            "node-group-backoff-reset-timeout",
            "scale-down-cooldown-time",
        }
    ),
    lacks=frozenset({_SYSTEM_POD_AGE, "scale-down-gpu-utilization-threshold"}),
    totals_count="custom",
    failure_restarts_cooldown=True,
    sold_out_doubles=False,
    ties_at_random=False,
    ignored_pods_shrink_node=False,
    unready_by_its_own_clock=True,
    system_pods_always_block=True,
    safe_mark_beats_budget=False,
    non_scale_label=True,
    one_kind_a_round=True,
    limits_candidates=False,
)
_AUTOPILOT = _1_37._replace(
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
    lacks=_CCE_ONLY | {"expander", "random-seed", "enforce-node-group-min-size"},
    provisions=True,
)
_NONE = Profile("none", "No autoscaler; the scheduler and the controllers still run", scans=False)

PROFILES = {profile.name: profile for profile in (_CCE, _1_31, _1_37, _AUTOPILOT, _NONE)}


def valid_profile(name: str) -> str:
    if name not in PROFILES:
        raise ValueError(f"unknown profile {name!r}; {hint(name, PROFILES)}")
    return name
