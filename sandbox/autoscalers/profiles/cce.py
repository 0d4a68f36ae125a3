"""Huawei CCE's Cluster Autoscaler. Where its Auto Scaling page is silent, it follows upstream."""

from sandbox.autoscalers import templates, totals
from sandbox.autoscalers.allocation import Gauge
from sandbox.autoscalers.profiles.upstream import UPSTREAM_1_31
from sandbox.autoscalers.reasons import BackoffCause
from sandbox.autoscalers.rules import Profile, ScaleInRules
from sandbox.autoscalers.scale_in import node_rules, pod_rules, survey, waits
from sandbox.autoscalers.scale_out import expanders
from sandbox.autoscalers.settings import BALANCING
from sandbox.model.frozen import FrozenMap
from sandbox.model.value import replace

CCE = Profile(
    name="cce",
    summary="Huawei CCE's Cluster Autoscaler, by its Auto Scaling page",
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
    lacks=frozenset(
        {
            "blocking-system-pod-distruption-timeout",
            "scale-down-gpu-utilization-threshold",
            *BALANCING,
        }
    ),
    totals_count=totals.READY_OR_POOLED_NODES,
    scale_out=replace(
        UPSTREAM_1_31.scale_out,
        template=templates.as_described,
        measures=expanders.configured,
        doubling_backoffs=frozenset({BackoffCause.OVER_QUOTA}),
        failure_starts_cooldown=True,
    ),
    scale_in=ScaleInRules(
        gauge=Gauge(ignored_pods_shrink_node=False, gpu_decides=False),
        minimum=node_rules.own_minimum,
        node_rules=(
            node_rules.not_autoscaled,
            node_rules.pool_at_minimum,
            node_rules.protected,
            node_rules.unavailable_and_kept,
            node_rules.busy_and_available,
        ),
        most_unneeded=survey.every_node,
        pod_rules=(
            pod_rules.not_replicated,
            pod_rules.system_pod,
            pod_rules.annotated_or_labelled_not_safe,
            pod_rules.local_storage,
            pod_rules.budget_spent,
        ),
        drained_node_leaves=False,
        clock=waits.clock_from_unavailable,
        timed_waits=(
            waits.own_time,
            waits.cooldowns,
            waits.new_node_cooldown,
        ),
        removal_limits=(
            waits.pool_minimum,
            waits.least_totals,
            waits.removal_parallelism,
            waits.drain_parallelism,
            waits.one_kind_a_round,
        ),
    ),
)
