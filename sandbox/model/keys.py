"""Label, annotation and taint keys that mean something to the sandbox."""

# Kubernetes' own.
HOSTNAME = "kubernetes.io/hostname"
OS = "kubernetes.io/os"
ARCH = "kubernetes.io/arch"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"
OLD_REGION = "failure-domain.beta.kubernetes.io/region"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
NAMESPACE_NAME = "kubernetes.io/metadata.name"
MIRROR = "kubernetes.io/config.mirror"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
REVISION_HASH = "controller-revision-hash"
TEMPLATE_HASH = "pod-template-hash"
REVISION = "deployment.kubernetes.io/revision"
DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
LIMIT_RANGER = "kubernetes.io/limit-ranger"
COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
# Labels that controllers put on their pods.
CONTROLLER_LABELS = (
    TEMPLATE_HASH,
    REVISION_HASH,
    "pod-template-generation",
    "controller-uid",
    "job-name",
)
KUBE_SYSTEM = "kube-system"

# The taints that follow a node's condition.
NOT_READY = "node.kubernetes.io/not-ready"
UNREACHABLE = "node.kubernetes.io/unreachable"
UNSCHEDULABLE = "node.kubernetes.io/unschedulable"

# The Cluster Autoscaler's.
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
SAFE_VOLUMES = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
SCALE_DOWN_DISABLED = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
DAEMON_SET_POD = "cluster-autoscaler.kubernetes.io/daemonset-pod"
TO_BE_DELETED = "ToBeDeletedByClusterAutoscaler"
DELETION_CANDIDATE = "DeletionCandidateOfClusterAutoscaler"

# GKE's.
SPOT = "cloud.google.com/gke-spot"
PREEMPTIBLE = "cloud.google.com/gke-preemptible"
COMPUTE_CLASS = "cloud.google.com/compute-class"
MACHINE_FAMILY = "cloud.google.com/machine-family"
ACCELERATOR = "cloud.google.com/gke-accelerator"
OS_DISTRIBUTION = "cloud.google.com/gke-os-distribution"
SANDBOX_RUNTIME = "sandbox.gke.io/runtime"
PRIMARY_CONTAINER = "autopilot.gke.io/primary-container"
HOST_PORT_ASSIGNMENT = "autopilot.gke.io/host-port-assignment"

# The sandbox's own.
POOL = "autopilot-sandbox/node-pool"
MANAGED = "autopilot-sandbox/managed"
RUN_FOR = "autopilot-sandbox/run-for"
READY = "autopilot-sandbox/ready"  # if "false", the pod runs and never becomes Ready
OUTDATED = "autopilot-sandbox/outdated"  # a pod that a rollout has yet to replace
INJECTED = "autopilot-sandbox/injected"  # a workload's containers that its template does not size
# What keeps a pod pending, and is not modelled: "volume", "scheduler" or "unknown".
WAITS_FOR = "autopilot-sandbox/waits-for"
# What a dump's ReplicaFailure condition says, and how many pods its workload can have meanwhile.
REFUSED = "autopilot-sandbox/refused"
MOST_PODS = "autopilot-sandbox/most-pods"
UNSCHEDULED = "autopilot-sandbox/unscheduled"  # what a dump's PodScheduled condition says
NO_SCALE_OUT = "autopilot-sandbox/no-scale-out"  # what a NotTriggerScaleUp event says
STANDS_IN = "autopilot-sandbox/stands-in"  # a workload made here in place of an operator's
ADD_ON_MODE = "addonmanager.kubernetes.io/mode"  # under "Reconcile" the provider undoes edits

# The labels that name a node's pool.
CCE_POOL = "cce.cloud.com/cce-nodepool"
GKE_POOL = "cloud.google.com/gke-nodepool"
EKS_POOL = "eks.amazonaws.com/nodegroup"
AKS_POOL = "kubernetes.azure.com/agentpool"
DOKS_POOL = "doks.digitalocean.com/node-pool"
POOL_LABELS = (
    POOL,
    CCE_POOL,
    GKE_POOL,
    EKS_POOL,
    AKS_POOL,
    "agentpool",
    "alpha.eksctl.io/nodegroup-name",
    DOKS_POOL,
)
KARPENTER_LABELS = ("karpenter.sh/nodepool", "karpenter.sh/provisioner-name")

# The annotations that decide something. Any other stays in the document, and out of the value.
KEPT_ANNOTATIONS = frozenset(
    {
        SAFE_TO_EVICT,
        SAFE_VOLUMES,
        SCALE_DOWN_DISABLED,
        DAEMON_SET_POD,
        MIRROR,
        PRIMARY_CONTAINER,
        HOST_PORT_ASSIGNMENT,
        RUN_FOR,
        READY,
        REVISION,
        DELETION_COST,
        OUTDATED,
        INJECTED,
        WAITS_FOR,
        UNSCHEDULED,
        NO_SCALE_OUT,
        REFUSED,
        MOST_PODS,
        STANDS_IN,
    }
)
