"""The Kubernetes Cluster Autoscaler, at two releases. The other profiles start from these."""

from sandbox.autoscalers import templates, totals
from sandbox.autoscalers.allocation import Gauge
from sandbox.autoscalers.reasons import BackoffCause
from sandbox.autoscalers.rules import Profile, ScaleInRules, ScaleOutRules
from sandbox.autoscalers.scale_in import node_rules, pod_rules, survey, waits
from sandbox.autoscalers.scale_out import estimator, expanders, limits
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.value import replace

CCE_ONLY = frozenset(
    {
        "scale-up-unscheduled-pod-enabled",
        "scale-up-utilization-enabled",
        "rule-cooldown",
        "addon-version",
        "scale-down-cooldown-time",
    }
)

UPSTREAM_1_31 = Profile(
    name="upstream-1.31",
    summary="The Kubernetes Cluster Autoscaler, checked against recorded runs of 1.31.5",
    defaults=EMPTY,
    lacks=CCE_ONLY | {"blocking-system-pod-distruption-timeout"},
    totals_count=totals.USABLE_NODES,
    scale_out=ScaleOutRules(
        offer=expanders.pools_by_priority,
        template=templates.like_live_nodes,
        refusals=(
            limits.autoscaling_off,
            limits.backed_off,
            limits.pool_unhealthy,
            limits.at_a_limit,
        ),
        count_limits=(
            limits.pool_maximum,
            limits.total_nodes,
            limits.nodes_in_one_scale_out,
            limits.sandbox_nodes,
        ),
        pod_size=estimator.containers_request,
        measures=expanders.configured_then_random,
        size_limits=(
            limits.total_cores,
            limits.total_memory,
        ),
        doubling_backoffs=frozenset(BackoffCause),
        failure_starts_cooldown=False,
        ends_scan=True,
    ),
    scale_in=ScaleInRules(
        gauge=Gauge(),
        minimum=node_rules.own_minimum,
        node_rules=(
            node_rules.not_autoscaled,
            node_rules.pool_at_minimum,
            node_rules.protected,
            node_rules.unavailable_and_kept,
            node_rules.busy,
        ),
        most_unneeded=survey.as_many_as_can_soon_go,
        pod_rules=(
            pod_rules.not_replicated,
            pod_rules.system_pod_without_budget,
            pod_rules.annotated_not_safe,
            pod_rules.local_storage,
            pod_rules.budget_spent_unless_safe,
        ),
        drained_node_leaves=False,
        clock=waits.clock_from_unneeded,
        timed_waits=(
            waits.own_time,
            waits.cooldowns,
        ),
        removal_limits=(
            waits.pool_minimum,
            waits.least_totals,
            waits.removal_parallelism,
            waits.drain_parallelism,
        ),
    ),
)

UPSTREAM_1_37 = Profile(
    name="upstream-1.37",
    summary="The same with the changes up to 1.37, read from its source and not run",
    defaults=FrozenMap({"expander": "least-waste"}),
    lacks=CCE_ONLY,
    totals_count=totals.EVERY_NODE,
    scale_out=replace(
        UPSTREAM_1_31.scale_out,
        pod_size=estimator.whole_request,
        ends_scan=False,
    ),
    scale_in=replace(
        UPSTREAM_1_31.scale_in,
        gauge=Gauge(threshold_is_low=True),
        pod_rules=(
            pod_rules.not_replicated,
            pod_rules.young_system_pod_without_budget,
            pod_rules.annotated_not_safe,
            pod_rules.must_complete,
            pod_rules.local_storage,
            pod_rules.budget_spent_unless_safe,
        ),
        drained_node_leaves=True,
        clock=waits.clock_with_zero_at_once,
    ),
)
