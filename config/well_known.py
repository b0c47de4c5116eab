"""Names and numbers of Pulumi, Kubernetes, Kueue and GKE on which several parts of podyard must agree."""

PULUMI_VERSIONS = ">=3.246.0"
"""The CLIs that podyard takes. The oldest is the sandbox's, on which the guard and the protection are tested."""

GPU_RESOURCE = "nvidia.com/gpu"
TPU_RESOURCE = "google.com/tpu"

GPU_LABEL = "cloud.google.com/gke-accelerator"
TPU_LABEL = "cloud.google.com/gke-tpu-accelerator"
TPU_TOPOLOGY_LABEL = "cloud.google.com/gke-tpu-topology"
NODE_POOL_LABEL = "cloud.google.com/gke-nodepool"
QUEUED_LABEL = "cloud.google.com/gke-queued"
POLICY_LABEL = "cloud.google.com/placement-policy-name"
SPOT_LABEL = "cloud.google.com/gke-spot"
ARCH_LABEL = "kubernetes.io/arch"
NAMESPACE_LABEL = "kubernetes.io/metadata.name"
MANAGED_BY_LABEL = "app.kubernetes.io/managed-by"
COMPONENT_LABEL = "app.kubernetes.io/component"
NAME_LABEL = "app.kubernetes.io/name"

GVISOR_TAINT = "sandbox.gke.io/runtime"
WINDOWS_TAINT = "node.kubernetes.io/os"
GKE_TAINTS = frozenset({GPU_RESOURCE, TPU_RESOURCE, QUEUED_LABEL, ARCH_LABEL, GVISOR_TAINT, WINDOWS_TAINT})
"""The keys of the taints that GKE puts on nodes by itself."""

DRANET_LABEL = "cloud.google.com/gke-networking-dra-driver"
GKE_METADATA = {"disable-legacy-endpoints": "true"}
"""GKE adds this key, and a pool whose declared metadata lacks it is replaced on every run."""
HOLD_UPGRADES_EXCLUSION = "podyard-hold-upgrades"
"""The maintenance exclusion that `holdUpgrades` makes."""

RBAC_GROUP = "rbac.authorization.k8s.io"
KUEUE_API = "kueue.x-k8s.io/v1beta2"
KUEUE_NAMESPACE = "kueue-system"
MULTIKUEUE = "kueue.x-k8s.io/multikueue"
FLEET_CHECK = "podyard-fleet"
"""The AdmissionCheck through which a manager's queues send their jobs to its workers."""
POD_GROUP_LABEL = "kueue.x-k8s.io/pod-group-name"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
MAX_RUN_TIME_LABEL = "kueue.x-k8s.io/max-exec-time-seconds"
PRIORITY_LABEL = "kueue.x-k8s.io/priority-class"
RENAMED = {"cpu": "podyard/cpu", "memory": "podyard/memory"}
"""Kueue refuses a topology-aware pod a flavor without a topology for anything that it requests by its real name."""
SYSTEM_NAMESPACES = (
    "gke-gmp-system",
    "gke-managed-system",
    "gmp-system",
    "jobset-system",
    "kube-system",
    "kueue-system",
)

SCOPE_PREFIX = "https://www.googleapis.com/auth/"
CLOUD_PLATFORM_SCOPE = f"{SCOPE_PREFIX}cloud-platform"

ZONES_OF_GKES_CHOICE = 3
"""How many zones a regional cluster's nodes are in where none is named."""
RESERVED_IN_SUBNETWORK = 4
"""The addresses that Google keeps of each."""
GKE_MAX_PODS = 110
"""How many pods a node takes where nothing else is said."""
POOL_CPU, POOL_MEMORY, ACCELERATORS = "podyard/pool-millicpu", "podyard/pool-memory", "podyard/accelerators"
"""What a pod needs of a CPU pool, and what keeps it from one. Kueue's transformations derive them from its requests."""

TRAINER_API = "trainer.kubeflow.org/v1alpha1"
TRAINER_FRAMEWORK_LABEL = "trainer.kubeflow.org/framework"
TRAINER_STEP_LABEL = "trainer.kubeflow.org/trainjob-ancestor-step"
