"""The rule sets: dated tables of parameters. The steps that use them are in sizing.py and restrictions.py."""

from fractions import Fraction
from typing import NamedTuple

from sandbox.model import keys
from sandbox.model.frozen import EMPTY, FrozenMap
from sandbox.model.quantity import GI, MI
from sandbox.model.text import hint

STORAGE_MINIMUM = 10 * MI


class Size(NamedTuple):
    cpu_milli: int
    memory_bytes: int


def size(cores: float, gib: float) -> Size:
    return Size(int(cores * 1000), int(gib * GI))


class Envelope(NamedTuple):
    """The sizes that one kind of pod may have. None means that there is no such rule."""

    name: str
    default: Size | None = None  # for each container
    minimum: Size | None = None
    maximum: Size | None = None
    gib_per_cpu: tuple[Fraction, Fraction] | None = None
    cpu_step_milli: int = 1
    default_storage: int = GI
    most_storage: int = 10 * GI
    bursts: bool = False
    floor: Size | None = None  # below this the pod is denied, not raised
    # What replaces the default and the minimum under anti-affinity, workload separation or extended duration.
    apart_default: Size | None = None
    apart_minimum: Size | None = None

    def __hash__(self) -> int:
        return hash(self.name)  # hashing the ratio's fractions would cost a tenth of an admission


class RuleSet(NamedTuple):
    name: str
    summary: str
    era: int = 0  # the year of the source; 0 for plain Kubernetes
    general: Envelope = Envelope("any")
    daemon: Envelope = Envelope("any")
    anti_affinity: Envelope | None = None
    classes: FrozenMap[str, Envelope] = EMPTY
    capabilities: tuple[str, ...] = ()
    selector_keys: tuple[str, ...] = ()
    architectures: tuple[str, ...] = ()
    volume_types: tuple[str, ...] = ()
    managed_namespaces: tuple[str, ...] = ()

    @property
    def current(self) -> bool:
        return self.era > 2021


def _ratio(low: float, high: float) -> tuple[Fraction, Fraction]:
    return Fraction(low), Fraction(high)


ZONAL_KEYS = (keys.REGION, keys.ZONE, keys.OLD_REGION, keys.OLD_ZONE)
WEBHOOK_FORBIDDEN = (
    ("", "nodes"),
    ("", "persistentvolumes"),
    ("certificates.k8s.io", "certificatesigningrequests"),
    ("authentication.k8s.io", "tokenreviews"),
)
SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_syncookies",
    *(
        f"net.ipv4.tcp_{name}"
        for name in ("keepalive_time", "keepalive_intvl", "keepalive_probes", "fin_timeout")
    ),
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_wmem",
)

_GENERAL_2021 = Envelope(
    "general-purpose", size(0.5, 2), size(0.25, 0.5), size(28, 80), _ratio(1, 6.5), 250
)
_DAEMON_2021 = _GENERAL_2021._replace(
    name="DaemonSet",
    default=Size(50, 100 * MI),
    minimum=Size(10, 10 * MI),
    cpu_step_milli=10,
    default_storage=100 * MI,
)
_APART_2021 = _GENERAL_2021._replace(
    name="anti-affinity", default=size(0.75, 2), minimum=size(0.5, 0.5), cpu_step_milli=500
)
_2021 = RuleSet(
    "autopilot-2021",
    "Google's Autopilot overview of 2021, by its tables and prose",
    2021,
    _GENERAL_2021,
    _DAEMON_2021,
    _APART_2021,
    capabilities=(
        *(
            "AUDIT_WRITE",
            "CHOWN",
            "DAC_OVERRIDE",
            "FOWNER",
            "FSETID",
            "KILL",
            "MKNOD",
            "NET_BIND_SERVICE",
        ),
        *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT", "SYS_PTRACE"),
    ),
    selector_keys=(*ZONAL_KEYS, keys.OS_DISTRIBUTION, keys.OS, keys.ARCH, keys.SPOT),
    architectures=("amd64",),
    volume_types=(
        *("configMap", "csi", "downwardAPI", "emptyDir", "gcePersistentDisk", "hostPath", "nfs"),
        *("persistentVolumeClaim", "projected", "secret"),
    ),
    managed_namespaces=(keys.KUBE_SYSTEM,),
)
_2021_EXAMPLES = _2021._replace(
    name="autopilot-2021-examples",
    summary="The same without the 512Mi pod minimum, which that page's examples 6 and 7 ignore",
    general=_GENERAL_2021._replace(minimum=size(0.25, 0)),
    anti_affinity=_APART_2021._replace(minimum=size(0.5, 0)),
)

# Pods that are billed by node have no defaults, minimums or ratio, and always burst.
BY_NODE = Envelope("Performance", most_storage=56 * 1024 * GI, bursts=True)
SCALE_OUT_ARM_MAXIMUM = size(43, 172)
SERIES_MAXIMUMS = {
    "c2": size(58, 218),
    "c3": size(174, 1345),
    "c3d": size(358, 2750),
    "c4": size(286, 2140),
    "n4": size(78, 600),
    "t2d": size(58, 218),
}
GPU_MAXIMUMS = {
    "nvidia-tesla-t4": {1: size(46, 287.5), 2: size(46, 287.5), 4: size(94, 587.5)},
    "nvidia-l4": {1: size(31, 115), 2: size(23, 83), 4: size(47, 177), 8: size(95, 363)},
    "nvidia-tesla-a100": {
        1: size(11, 74),
        2: size(22, 148),
        4: size(46, 310),
        8: size(94, 632),
        16: size(94, 1264),
    },
    "nvidia-a100-80gb": {1: size(11, 148), 2: size(22, 310), 4: size(46, 632), 8: size(94, 1264)},
    "nvidia-h100-80gb": {8: size(206, 1795)},
}


def _today(name: str, summary: str, bursts: bool) -> RuleSet:
    general = _GENERAL_2021._replace(
        minimum=Size(50, 52 * MI) if bursts else size(0.25, 0.5),
        maximum=size(30, 110),
        cpu_step_milli=1 if bursts else 250,
        bursts=bursts,
        apart_default=size(0.5, 2),
        apart_minimum=size(0.5, 0.5),
    )
    balanced = general._replace(
        name="Balanced",
        minimum=size(0.25, 0.5),
        maximum=size(222, 851),
        gib_per_cpu=_ratio(1, 8),
        apart_default=size(2, 8),
        apart_minimum=size(1, 4),
    )
    scale_out = general._replace(
        name="Scale-Out",
        minimum=size(0.25, 1),
        maximum=size(54, 216),
        gib_per_cpu=_ratio(4, 4),
        apart_minimum=size(0.5, 2),
    )
    daemon_minimum = Size(1, 2 * MI) if bursts else Size(10, 10 * MI)
    local_ssd, gpu_driver = (
        "cloud.google.com/gke-ephemeral-storage-local-ssd",
        "cloud.google.com/gke-gpu-driver-version",
    )
    gpu_keys = (keys.ACCELERATOR, f"{keys.ACCELERATOR}-count", gpu_driver)
    return RuleSet(
        name,
        summary,
        2026,
        general,
        _DAEMON_2021._replace(
            minimum=daemon_minimum, maximum=general.maximum, cpu_step_milli=1, bursts=bursts
        ),
        classes=FrozenMap({envelope.name: envelope for envelope in (balanced, scale_out, BY_NODE)}),
        capabilities=tuple(sorted((*_2021.capabilities, "NET_RAW"))),
        selector_keys=(
            *_2021.selector_keys,
            keys.COMPUTE_CLASS,
            keys.MACHINE_FAMILY,
            local_ssd,
            *gpu_keys,
            keys.SANDBOX_RUNTIME,
        ),
        architectures=("amd64", "arm64"),
        volume_types=(*_2021.volume_types, "ephemeral"),
        managed_namespaces=(
            keys.KUBE_SYSTEM,
            "gke-gmp-system",
            "gke-managed-filestorecsi",
            "gmp-public",
            "gke-managed-cim",
        ),
    )


RULE_SETS = {
    rules.name: rules
    for rules in (
        _2021,
        _2021_EXAMPLES,
        _today(
            "autopilot-2026", "Google's documentation of October 2026, with bursting", bursts=True
        ),
        _today("autopilot-2026-no-burst", "The same on a cluster without bursting", bursts=False),
        RuleSet(
            "none", "Plain Kubernetes: a missing request takes its limit, and nothing else changes"
        ),
    )
}
DEFAULT_RULES = "autopilot-2021"
TODAYS_RULES = "autopilot-2026"


def valid_rules(name: str) -> str:
    if name not in RULE_SETS:
        raise ValueError(f"unknown rule set {name!r}; {hint(name, RULE_SETS)}")
    return name
