"""Small dumps of each provider, with the troubles that puzzle real users."""

from sandbox.model import keys
from tests.benchmarks.dumps import budget, daemon_set, deployment, node, pod, template

POOL_LABELS = {
    "cce": keys.CCE_POOL,
    "gke": keys.GKE_POOL,
    "eks": "eks.amazonaws.com/nodegroup",
    "aks": "kubernetes.azure.com/agentpool",
    "karpenter": "karpenter.sh/nodepool",
    "autopilot": keys.GKE_POOL,
}
DISK_ZONE = "topology.disks.example/zone"


def nodes(provider, number=2):
    """Of 2 cores each. Every name that a user chose has "acme" in it."""
    labels = {
        POOL_LABELS[provider]: "acmepool",
        DISK_ZONE: "zone-a",
        "node-role.kubernetes.io/acme": "",
    }
    labels |= {"autopilot.gke.io/provisioned": "true"} if provider == "autopilot" else {}
    return [node(f"acme-n{n}", labels, 2000) for n in range(1, number + 1)]


def app(name, cpu_milli, homes, namespace="acmeshop", annotations=None, **spec):
    return deployment(
        f"acme{name}", template(f"acme{name}", cpu_milli, annotations, **spec), homes, namespace
    )


def disk(zone):
    term = {"matchExpressions": [{"key": DISK_ZONE, "operator": "In", "values": [zone]}]}
    volume = {
        "metadata": {"name": "acmedisk"},
        "spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}},
    }
    claim = {
        "metadata": {"name": "acmedata", "namespace": "acmeshop"},
        "spec": {"volumeName": "acmedisk"},
    }
    return [
        {"apiVersion": "v1", "kind": "PersistentVolume"} | volume,
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim"} | claim,
    ]


_SCRATCH = [{"name": "acmescratch", "emptyDir": {}}]
_CLAIM = [{"name": "data", "persistentVolumeClaim": {"claimName": "acmedata"}}]
_BUDGET = budget("acmedb", "acmeshop", minAvailable=1)

# Each stands beside a pod that takes 1200m of the first node.
TROUBLES = {
    "system pod": app("dns", 100, ["acme-n2"], keys.KUBE_SYSTEM),
    "high requests": app("idle", 900, ["acme-n2", "acme-n2"]),
    "daemon without room": [
        *app("full", 950, ["acme-n2"] * 2),
        *daemon_set("acmeagent", template("acmeagent", 200), []),
    ],
    "one replica under a budget": [*app("db", 200, ["acme-n2"]), _BUDGET],
    "scratch volume": app("mesh", 300, ["acme-n2"], volumes=_SCRATCH),
    "disk in another zone": [*app("store", 500, [None], volumes=_CLAIM), *disk("zone-b")],
    "pause pod": app("pause", 1000, ["acme-n2"], priority=-10) + app("small", 200, ["acme-n2"]),
    "as large as the machine": [
        *app("large", 2000, [None]),
        *daemon_set("acmeagent", template("acmeagent", 100), ["acme-n1", "acme-n2"]),
    ],
    "bare pod": [pod("acmedebug", "acmeshop", template("acmedebug", 100), "acme-n2")],
    "two causes": [
        *app("db", 200, ["acme-n2"], annotations={keys.SAFE_TO_EVICT: "false"}),
        _BUDGET,
    ],
}


def troubled(provider, trouble):
    return [*nodes(provider), *app("web", 1200, ["acme-n1"]), *TROUBLES[trouble]]
