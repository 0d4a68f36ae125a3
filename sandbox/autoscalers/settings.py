"""The settings, by the Cluster Autoscaler's flag names and with the CCE console's titles.

A setting is kept as the text that the user wrote, so that it is saved and shown unchanged.
`resolve` parses a set of texts into the `Settings` that rules read.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from sandbox.autoscalers import setting_values
from sandbox.autoscalers.setting_values import Range
from sandbox.model.text import hint
from sandbox.model.times import parse_duration
from sandbox.model.value import Value


class Settings(Value):
    scan_interval_s: int
    scale_up_for_pods: bool
    scale_up_by_rules: bool
    rule_cooldown_s: int
    expanders: tuple[str, ...]
    seed: int
    new_pod_delay_s: int
    expendable_below: int
    enforce_minimum: bool
    most_per_scale_up: int
    balance: bool
    memory_difference: Fraction
    allocatable_difference: Fraction
    free_difference: Fraction
    most_nodes: int
    cores: Range
    memory_gib: Range
    scale_down: bool
    threshold: Fraction
    gpu_threshold: Fraction
    unneeded_s: int
    unready_s: int
    scale_down_unready: bool
    ignore_daemons: bool
    ignore_mirrors: bool
    skip_custom: bool
    skip_system: bool
    system_pod_age_s: int
    skip_local_storage: bool
    parallelism: int
    drain_parallelism: int
    recheck_s: int
    after_delete_s: int
    after_add_s: int
    after_failure_s: int
    local_cooldowns: bool
    new_node_cooldown_s: int
    eviction_s: int
    provision_s: int
    backoff_s: int
    most_backoff_s: int
    backoff_reset_s: int
    ok_unready: int
    most_unready_percent: int
    addon_version: tuple[int, ...]


class Setting(NamedTuple):
    name: str
    field: str  # of Settings
    parse: Callable[[str], Any]
    default: str  # Cluster Autoscaler 1.31's; a profile may have another
    title: str
    per_pool: bool = False  # a pool may have its own value

    @property
    def is_flag(self) -> bool:
        return self.parse is setting_values.flag


_time = parse_duration
_count = setting_values.integer(0)
_positive = setting_values.integer(1)

# By the headings of the app and the manual, in their order.
GROUPS = {
    "Auto scale-out": (
        Setting(
            "scale-up-unscheduled-pod-enabled",
            field="scale_up_for_pods",
            parse=setting_values.flag,
            default="true",
            title="Scale out when a workload cannot be scheduled",
        ),
        Setting(
            "scale-up-utilization-enabled",
            field="scale_up_by_rules",
            parse=setting_values.flag,
            default="true",
            title="User-defined policy switch",
        ),
        Setting(
            "max-nodes-total",
            field="most_nodes",
            parse=_count,
            default="0",
            title="Total Nodes (0: no limit)",
        ),
        Setting(
            "cores-total",
            field="cores",
            parse=setting_values.total,
            default="0:320000",
            title="Total Cores",
        ),
        Setting(
            "memory-total",
            field="memory_gib",
            parse=setting_values.total,
            default="0:6400000",
            title="Total Memory (GiB)",
        ),
        Setting(
            "expander",
            field="expanders",
            parse=setting_values.expanders,
            default="random",
            title="Scale-out Priority: how a pool is chosen",
        ),
    ),
    "Node scale-in conditions": (
        Setting(
            "scale-down-enabled",
            field="scale_down",
            parse=setting_values.flag,
            default="true",
            title="Auto scale-in",
        ),
        Setting(
            "scale-down-utilization-threshold",
            field="threshold",
            parse=setting_values.share,
            default="0.5",
            title="Allocation rate lower than",
            per_pool=True,
        ),
        Setting(
            "scale-down-unneeded-time",
            field="unneeded_s",
            parse=_time,
            default="10m",
            title="Allocation rate low for",
            per_pool=True,
        ),
        Setting(
            "scale-down-unready-time",
            field="unready_s",
            parse=_time,
            default="20m",
            title="Node unavailable for",
            per_pool=True,
        ),
        Setting(
            "ignore-daemonsets-utilization",
            field="ignore_daemons",
            parse=setting_values.flag,
            default="false",
            title="Ignore DaemonSets' CPU and memory",
            per_pool=True,
        ),
        Setting(
            "skip-nodes-with-custom-controller-pods",
            field="skip_custom",
            parse=setting_values.flag,
            default="true",
            title="Exception: third-party pod controllers",
        ),
    ),
    "Node scale-in policy": (
        Setting(
            "max-scale-down-parallelism",
            field="parallelism",
            parse=_positive,
            default="10",
            title="Number of Concurrent Scale-In Requests",
        ),
        Setting(
            "unremovable-node-recheck-timeout",
            field="recheck_s",
            parse=_time,
            default="5m",
            title="Node Recheck Timeout",
        ),
        Setting(
            "scale-down-delay-after-delete",
            field="after_delete_s",
            parse=_time,
            default="0s",
            title="Cooldown Time after scale-in",
        ),
        Setting(
            "scale-down-delay-after-add",
            field="after_add_s",
            parse=_time,
            default="10m",
            title="Cooldown Time after scale-out",
        ),
        Setting(
            "scale-down-delay-after-failure",
            field="after_failure_s",
            parse=_time,
            default="3m",
            title="Cooldown Time after a failed scale-in",
        ),
    ),
    "More on scale-in": (
        Setting(
            "scale-down-delay-type-local",
            field="local_cooldowns",
            parse=setting_values.flag,
            default="false",
            title="Cooldowns apply only to their own pool",
        ),
        Setting(
            "scale-down-cooldown-time",
            field="new_node_cooldown_s",
            parse=_time,
            default="0s",
            title="A new node stays at least",
            per_pool=True,
        ),
        Setting(
            "scale-down-gpu-utilization-threshold",
            field="gpu_threshold",
            parse=setting_values.share,
            default="0.5",
            title="GPU allocation rate lower than",
            per_pool=True,
        ),
        Setting(
            "scale-down-unready-enabled",
            field="scale_down_unready",
            parse=setting_values.flag,
            default="true",
            title="Remove unavailable nodes",
        ),
        Setting(
            "ignore-mirror-pods-utilization",
            field="ignore_mirrors",
            parse=setting_values.flag,
            default="false",
            title="Ignore mirror pods' CPU and memory",
        ),
        Setting(
            "skip-nodes-with-system-pods",
            field="skip_system",
            parse=setting_values.flag,
            default="true",
            title="Exception: kube-system pods",
        ),
        Setting(
            "blocking-system-pod-distruption-timeout",
            field="system_pod_age_s",
            parse=_time,
            default="1h",
            title="A kube-system pod stops blocking after",
        ),
        Setting(
            "skip-nodes-with-local-storage",
            field="skip_local_storage",
            parse=setting_values.flag,
            default="true",
            title="Exception: local storage",
        ),
        Setting(
            "max-drain-parallelism",
            field="drain_parallelism",
            parse=_positive,
            default="1",
            title="Nodes drained at once",
        ),
        Setting(
            "max-pod-eviction-time",
            field="eviction_s",
            parse=_time,
            default="2m",
            title="A drain gives up after",
        ),
        Setting(
            "addon-version",
            field="addon_version",
            parse=setting_values.version,
            default="1.31.10",
            title="CCE Cluster Autoscaler add-on version",
        ),
    ),
    "More on scale-out": (
        Setting(
            "scan-interval",
            field="scan_interval_s",
            parse=setting_values.interval,
            default="10s",
            title="Time between scans",
        ),
        Setting(
            "new-pod-scale-up-delay",
            field="new_pod_delay_s",
            parse=_time,
            default="0s",
            title="A new pod is ignored for",
        ),
        Setting(
            "expendable-pods-priority-cutoff",
            field="expendable_below",
            parse=setting_values.integer(-(2**31)),
            default="-10",
            title="Pods are expendable below priority",
        ),
        Setting(
            "enforce-node-group-min-size",
            field="enforce_minimum",
            parse=setting_values.flag,
            default="false",
            title="Grow pools to their minimum",
        ),
        Setting(
            "max-nodes-per-scaleup",
            field="most_per_scale_up",
            parse=_positive,
            default="1000",
            title="Nodes in one scale-out",
        ),
        Setting(
            "rule-cooldown",
            field="rule_cooldown_s",
            parse=_time,
            default="5m",
            title="A metric rule does not fire again for",
        ),
        Setting(
            "random-seed",
            field="seed",
            parse=_count,
            default="0",
            title="Seed of the random expander",
        ),
    ),
    "Balancing": (
        Setting(
            "balance-similar-node-groups",
            field="balance",
            parse=setting_values.flag,
            default="false",
            title="Similar pools share a scale-out",
        ),
        Setting(
            "memory-difference-ratio",
            field="memory_difference",
            parse=setting_values.share,
            default="0.015",
            title="Their memory may differ by",
        ),
        Setting(
            "max-allocatable-difference-ratio",
            field="allocatable_difference",
            parse=setting_values.share,
            default="0.05",
            title="Their allocatable may differ by",
        ),
        Setting(
            "max-free-difference-ratio",
            field="free_difference",
            parse=setting_values.share,
            default="0.05",
            title="Their room after DaemonSets may differ by",
        ),
    ),
    "Failures": (
        Setting(
            "max-node-provision-time",
            field="provision_s",
            parse=_time,
            default="15m",
            title="A node must register within",
        ),
        Setting(
            "initial-node-group-backoff-duration",
            field="backoff_s",
            parse=_time,
            default="5m",
            title="First back-off",
        ),
        Setting(
            "max-node-group-backoff-duration",
            field="most_backoff_s",
            parse=_time,
            default="30m",
            title="Longest back-off",
        ),
        Setting(
            "node-group-backoff-reset-timeout",
            field="backoff_reset_s",
            parse=_time,
            default="3h",
            title="A failure is forgotten after",
        ),
        Setting(
            "ok-total-unready-count",
            field="ok_unready",
            parse=_count,
            default="3",
            title="Unavailable nodes always tolerated",
        ),
        Setting(
            "max-total-unready-percentage",
            field="most_unready_percent",
            parse=_count,
            default="45",
            title="Stop above this % unavailable",
        ),
    ),
}
SETTINGS = {setting.name: setting for group in GROUPS.values() for setting in group}
BALANCING = frozenset(setting.name for setting in GROUPS["Balancing"])

# Real flags that the sandbox accepts with a warning.
_NOT_MODELLED = """
    async-node-groups bypassed-scheduler-names
    cordon-node-before-terminating daemonset-eviction-for-empty-nodes
    daemonset-eviction-for-occupied-nodes drain-priority-config
    dynamic-node-delete-delay-after-taint-enabled enable-proactive-scaleup
    enable-provisioning-requests estimator force-delete-failed-nodes force-ds frequent-loops-enabled
    gpu-total max-binpacking-time max-bulk-soft-taint-count
    max-bulk-soft-taint-time max-empty-bulk-delete max-failing-time
    max-graceful-termination-sec max-inactivity max-node-startup-time
    max-nodegroup-binpacking-duration min-replica-count
    node-autoprovisioning-enabled node-delete-delay-after-taint node-deletion-batcher-interval
    node-deletion-candidate-ttl node-deletion-delay-timeout node-info-cache-expire-time
    parallel-drain parallel-scale-up pod-injection-limit scale-down-candidates-pool-min-count
    scale-down-candidates-pool-ratio scale-down-non-empty-candidates-count
    scale-down-simulation-timeout scale-up-from-zero scheduler-config-file startup-taint
    status-taint write-status-configmap
"""
NOT_MODELLED = frozenset(_NOT_MODELLED.split())


def check_setting(name: str, text: str, of_pool: bool = False) -> None:
    """Raises ValueError for an unknown name or a wrong value."""
    if name in NOT_MODELLED and not of_pool:
        return
    known = [setting.name for setting in SETTINGS.values() if setting.per_pool or not of_pool]
    if name not in SETTINGS:
        raise ValueError(f"unknown setting {name}; {hint(name, known)}")
    if name not in known:
        raise ValueError(f"a pool cannot have its own {name}; {hint(name, known)}")
    SETTINGS[name].parse(text.strip())


def check_named_setting(name: str, text: str) -> None:
    """The same, where the message will not stand beside the setting's name."""
    try:
        check_setting(name, text)
    except ValueError as error:
        if name not in SETTINGS:
            raise
        raise ValueError(f"{name}: {error}") from None


def resolve(texts: Mapping[str, str]) -> Settings:
    values = {}
    for setting in SETTINGS.values():
        text = texts.get(setting.name, setting.default)
        values[setting.field] = setting.parse(text.strip())
    return Settings(**values)
