"""The autoscaler's settings, by the Cluster Autoscaler's flag names and with the CCE console's titles."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from sandbox.model.text import hint
from sandbox.model.times import parse_duration

EXPANDERS = ("least-waste", "most-pods", "least-nodes", "priority", "priority-ratio", "random")


class Range(NamedTuple):
    least: int
    most: int | None


class Settings(NamedTuple):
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
    new_node_hold_s: int
    eviction_s: int
    provision_s: int
    backoff_s: int
    most_backoff_s: int
    backoff_reset_s: int
    ok_unready: int
    most_unready_percent: int
    addon_version: tuple[int, ...]


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false", "t", "f", "1", "0"):
        raise ValueError(f"{text!r} is neither true nor false")
    return text.lower() in ("true", "t", "1")


def _integer(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,12}", text):
            raise ValueError(f"{text!r} is not a whole number")
        if int(text) < least:
            raise ValueError(f"must be at least {least}")
        return int(text)

    return parse


def _share(text: str) -> Fraction:
    if re.fullmatch(r"[0-9]{0,3}\.?[0-9]{1,18}", text) and Fraction(text) <= 1:
        return Fraction(text)
    near = re.fullmatch(r"([0-9]{1,2}|100)%?", text)
    raise ValueError(
        f"{text!r} is not a share from 0 to 1"
        + (f"; did you mean {int(near[1]) / 100:g}?" if near else "")
    )


def _range(text: str) -> Range:
    if text == "unlimited":
        return Range(0, None)
    match = re.fullmatch(r"(?:([0-9]{1,12}):)?([0-9]{1,12})", text)
    if not match or int(match[1] or 0) > int(match[2]):
        raise ValueError(
            f"{text!r} is not a total; write a maximum (64), a range (8:64) or unlimited"
        )
    return Range(int(match[1] or 0), int(match[2]))


def _interval(text: str) -> int:
    if seconds := parse_duration(text):
        return seconds
    raise ValueError("must be at least 1s")


def _expanders(text: str) -> tuple[str, ...]:
    names = tuple(name.strip() for name in text.split(","))
    for name in names:
        if name not in EXPANDERS:
            cause = "is not modelled" if name in ("price", "grpc") else "is not an expander"
            raise ValueError(f"{name!r} {cause}; {hint(name, EXPANDERS)}")
    return names


def _version(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,4}){2}", text):
        raise ValueError(f"{text!r} is not a version such as 1.31.10")
    return tuple(map(int, text.split(".")))


class Setting(NamedTuple):
    name: str
    field: str
    parse: Callable[[str], Any]
    default: str  # Cluster Autoscaler 1.31's; a profile may have another
    title: str
    per_pool: bool = False

    @property
    def is_flag(self) -> bool:
        return self.parse is _flag


_time, _count, _positive = parse_duration, _integer(0), _integer(1)
GROUPS = {
    "Auto scale-out": (
        Setting(
            "scale-up-unscheduled-pod-enabled",
            "scale_up_for_pods",
            _flag,
            "true",
            "Scale out when a workload cannot be scheduled",
        ),
        Setting(
            "scale-up-utilization-enabled",
            "scale_up_by_rules",
            _flag,
            "true",
            "User-defined policy switch",
        ),
        Setting("max-nodes-total", "most_nodes", _count, "0", "Total Nodes (0: no limit)"),
        Setting("cores-total", "cores", _range, "0:320000", "Total Cores"),
        Setting("memory-total", "memory_gib", _range, "0:6400000", "Total Memory (GiB)"),
        Setting(
            "expander",
            "expanders",
            _expanders,
            "random",
            "Scale-out Priority: how a pool is chosen",
        ),
    ),
    "Node scale-in conditions": (
        Setting("scale-down-enabled", "scale_down", _flag, "true", "Auto scale-in"),
        Setting(
            "scale-down-utilization-threshold",
            "threshold",
            _share,
            "0.5",
            "Allocation rate lower than",
            True,
        ),
        Setting(
            "scale-down-unneeded-time", "unneeded_s", _time, "10m", "Allocation rate low for", True
        ),
        Setting("scale-down-unready-time", "unready_s", _time, "20m", "Node unavailable for", True),
        Setting(
            "ignore-daemonsets-utilization",
            "ignore_daemons",
            _flag,
            "false",
            "Ignore DaemonSets' CPU and memory",
            True,
        ),
        Setting(
            "skip-nodes-with-custom-controller-pods",
            "skip_custom",
            _flag,
            "true",
            "Exception: third-party pod controllers",
        ),
    ),
    "Node scale-in policy": (
        Setting(
            "max-scale-down-parallelism",
            "parallelism",
            _positive,
            "10",
            "Number of Concurrent Scale-In Requests",
        ),
        Setting(
            "unremovable-node-recheck-timeout", "recheck_s", _time, "5m", "Node Recheck Timeout"
        ),
        Setting(
            "scale-down-delay-after-delete",
            "after_delete_s",
            _time,
            "0s",
            "Cooldown Time after scale-in",
        ),
        Setting(
            "scale-down-delay-after-add",
            "after_add_s",
            _time,
            "10m",
            "Cooldown Time after scale-out",
        ),
        Setting(
            "scale-down-delay-after-failure",
            "after_failure_s",
            _time,
            "3m",
            "Cooldown Time after a failed scale-in",
        ),
    ),
    "More on scale-in": (
        Setting(
            "scale-down-delay-type-local",
            "local_cooldowns",
            _flag,
            "false",
            "Cooldowns hold only their own pool",
        ),
        Setting(
            "scale-down-cooldown-time",
            "new_node_hold_s",
            _time,
            "0s",
            "A new node stays at least",
            True,
        ),
        Setting(
            "scale-down-gpu-utilization-threshold",
            "gpu_threshold",
            _share,
            "0.5",
            "GPU allocation rate lower than",
            True,
        ),
        Setting(
            "scale-down-unready-enabled",
            "scale_down_unready",
            _flag,
            "true",
            "Remove unavailable nodes",
        ),
        Setting(
            "ignore-mirror-pods-utilization",
            "ignore_mirrors",
            _flag,
            "false",
            "Ignore mirror pods' CPU and memory",
        ),
        Setting(
            "skip-nodes-with-system-pods",
            "skip_system",
            _flag,
            "true",
            "Exception: kube-system pods",
        ),
        Setting(
            "blocking-system-pod-distruption-timeout",
            "system_pod_age_s",
            _time,
            "1h",
            "A kube-system pod stops blocking after",
        ),
        Setting(
            "skip-nodes-with-local-storage",
            "skip_local_storage",
            _flag,
            "true",
            "Exception: local storage",
        ),
        Setting(
            "max-drain-parallelism", "drain_parallelism", _positive, "1", "Nodes drained at once"
        ),
        Setting("max-pod-eviction-time", "eviction_s", _time, "2m", "A drain gives up after"),
        Setting(
            "addon-version",
            "addon_version",
            _version,
            "1.31.10",
            "CCE Cluster Autoscaler add-on version",
        ),
    ),
    "More on scale-out": (
        Setting("scan-interval", "scan_interval_s", _interval, "10s", "Time between scans"),
        Setting(
            "new-pod-scale-up-delay", "new_pod_delay_s", _time, "0s", "A new pod is ignored for"
        ),
        Setting(
            "expendable-pods-priority-cutoff",
            "expendable_below",
            _integer(-(2**31)),
            "-10",
            "Pods are expendable below priority",
        ),
        Setting(
            "enforce-node-group-min-size",
            "enforce_minimum",
            _flag,
            "false",
            "Grow pools to their minimum",
        ),
        Setting(
            "max-nodes-per-scaleup",
            "most_per_scale_up",
            _positive,
            "1000",
            "Nodes in one scale-out",
        ),
        Setting("rule-cooldown", "rule_cooldown_s", _time, "5m", "A metric rule rests for"),
        Setting("random-seed", "seed", _count, "0", "Seed of the random expander"),
    ),
    "Failures": (
        Setting(
            "max-node-provision-time", "provision_s", _time, "15m", "A node must register within"
        ),
        Setting("initial-node-group-backoff-duration", "backoff_s", _time, "5m", "First back-off"),
        Setting(
            "max-node-group-backoff-duration", "most_backoff_s", _time, "30m", "Longest back-off"
        ),
        Setting(
            "node-group-backoff-reset-timeout",
            "backoff_reset_s",
            _time,
            "3h",
            "A failure is forgotten after",
        ),
        Setting(
            "ok-total-unready-count",
            "ok_unready",
            _count,
            "3",
            "Unavailable nodes always tolerated",
        ),
        Setting(
            "max-total-unready-percentage",
            "most_unready_percent",
            _count,
            "45",
            "Stop above this % unavailable",
        ),
    ),
}
SETTINGS = {setting.name: setting for group in GROUPS.values() for setting in group}

# Real flags that the sandbox accepts with a warning.
_NOT_MODELLED = """
    async-node-groups balance-similar-node-groups bypassed-scheduler-names cordon-node-before-terminating
    daemonset-eviction-for-empty-nodes daemonset-eviction-for-occupied-nodes drain-priority-config
    dynamic-node-delete-delay-after-taint-enabled enable-proactive-scaleup enable-provisioning-requests estimator
    force-delete-failed-nodes force-ds frequent-loops-enabled gpu-total max-allocatable-difference-ratio
    max-binpacking-time max-bulk-soft-taint-count max-bulk-soft-taint-time max-empty-bulk-delete max-failing-time
    max-free-difference-ratio max-graceful-termination-sec max-inactivity max-node-startup-time
    max-nodegroup-binpacking-duration memory-difference-ratio min-replica-count node-autoprovisioning-enabled
    node-delete-delay-after-taint node-deletion-batcher-interval node-deletion-candidate-ttl node-deletion-delay-timeout
    node-info-cache-expire-time parallel-drain parallel-scale-up pod-injection-limit
    scale-down-candidates-pool-min-count scale-down-candidates-pool-ratio scale-down-non-empty-candidates-count
    scale-down-simulation-timeout scale-up-from-zero scheduler-config-file startup-taint status-taint
    write-status-configmap
"""
NOT_MODELLED = frozenset(_NOT_MODELLED.split())


def check_setting(name: str, text: str, of_pool: bool = False) -> None:
    """Raises ValueError for an unknown name or a wrong value."""
    if name in NOT_MODELLED and not of_pool:
        return
    known = [setting.name for setting in SETTINGS.values() if setting.per_pool or not of_pool]
    if name not in known:
        cause = "a pool cannot have its own" if name in SETTINGS else "unknown setting"
        raise ValueError(f"{cause} {name}; {hint(name, known)}")
    SETTINGS[name].parse(text.strip())


def resolve(texts: Mapping[str, str]) -> Settings:
    return Settings(
        **{s.field: s.parse(texts.get(s.name, s.default).strip()) for s in SETTINGS.values()}
    )
