"""A job's groups of identical pods, and where Kubernetes lets them run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from podyard.config.well_known import GPU_RESOURCE, NODE_POOL_LABEL, POOL_CPU, POOL_MEMORY, RENAMED
from podyard.kube import Object
from podyard.kube.objects import labels_of, quantity

_TOPOLOGY_ANNOTATIONS = tuple(
    f"kueue.x-k8s.io/podset-{kind}-topology" for kind in ("required", "preferred", "unconstrained", "slice-required")
)


def as_requested(resource: str) -> tuple[str, Decimal]:
    """The name under which pods ask for what a queue counts, and how much of that one unit is."""
    names = {POOL_CPU: "cpu", POOL_MEMORY: "memory", **{renamed: own for own, renamed in RENAMED.items()}}
    return names.get(resource, resource), Decimal("0.001" if resource == POOL_CPU else 1)


def spelt(amount: Decimal, resource: str) -> str:
    if resource.endswith(("memory", "storage")) or resource.startswith("hugepages"):
        return f"{amount / 2**30:,.1f}".removesuffix(".0") + "Gi"
    return f"{amount.normalize():,f}"


@dataclass(frozen=True)
class PodSet:
    count: int
    template: Object
    group: int = 0
    """How many pods make one replica, which on TPUs needs one slice. 0 where that is not known."""
    exclusive: bool = False
    """Whether its controller gives each replica one node pool."""

    @property
    def annotations(self) -> dict[str, str]:
        return (self.template.get("metadata") or {}).get("annotations") or {}

    @property
    def asks_for_topology(self) -> bool:
        return any(name in self.annotations for name in _TOPOLOGY_ANNOTATIONS)

    @property
    def spec(self) -> Object:
        return self.template.get("spec") or {}

    @property
    def selector(self) -> dict[str, str]:
        return self.spec.get("nodeSelector") or {}

    @property
    def claims(self) -> list[tuple[str, Object]]:
        """Each PersistentVolumeClaim's name, with how the pods mount it."""
        claims = (volume.get("persistentVolumeClaim") for volume in self.spec.get("volumes") or ())
        return [(claim["claimName"], claim) for claim in claims if claim]

    @property
    def keeps_to_one_node_pool(self) -> bool:
        affinity = (self.spec.get("affinity") or {}).get("podAffinity") or {}
        terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or ()
        return NODE_POOL_LABEL in [term.get("topologyKey") for term in terms] or self.exclusive

    @cached_property
    def requests(self) -> dict[str, Decimal]:
        """Of one pod. Sidecars run beside the containers; other init containers run before them."""
        initial = self.spec.get("initContainers") or []
        sidecars = [container for container in initial if container.get("restartPolicy") == "Always"]
        total: dict[str, Decimal] = defaultdict(Decimal)
        for container in (*(self.spec.get("containers") or ()), *sidecars):
            for resource, amount in _requests(container).items():
                total[resource] += amount
        for container in initial:
            for resource, amount in _requests(container).items():
                total[resource] = max(total[resource], amount)
        return {resource: amount for resource, amount in total.items() if amount}

    def unmet_selector(self, labels: Mapping[str, str], *, only_their_keys: bool = False) -> str | None:
        """What the pods select that these labels lack. Kueue judges a flavor only by the keys that it has."""

        def counts(key: str) -> bool:
            return key in labels or not only_their_keys

        for key, value in self.selector.items():
            if counts(key) and labels.get(key) != value:
                return f"{key}: {value}"
        affinity = (self.spec.get("affinity") or {}).get("nodeAffinity") or {}
        terms = (affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or {}).get("nodeSelectorTerms")
        met = (
            all(satisfies(labels, each) for each in term.get("matchExpressions") or () if counts(each["key"]))
            for term in terms or ()
        )
        return "its node affinity" if terms and not any(met) else None

    def untolerated(self, taints: Iterable[Object], added: Iterable[Object] = ()) -> Object | None:
        tolerations = [*(self.spec.get("tolerations") or ()), *added]
        blocking = (taint for taint in taints if taint.get("effect") != "PreferNoSchedule")
        return next((taint for taint in blocking if not any(_tolerates(each, taint) for each in tolerations)), None)

    def device_refusal(self, node: Object) -> str | None:
        """What neither Kueue nor the scheduler checks, and the node then fails the pod for."""
        time_shared = labels_of(node).get("cloud.google.com/gke-gpu-sharing-strategy") == "time-sharing"
        most = max((_requests(each).get(GPU_RESOURCE, 0) for each in self.spec.get("containers") or ()), default=0)
        if time_shared and most > 1:
            return f"a container asks for {most} time-shared GPUs, and can have only 1"
        return None


def of_workload(workload: Object) -> list[PodSet]:
    return [PodSet(each["count"], each["template"]) for each in workload["spec"]["podSets"]]


def _requests(container: Object) -> dict[str, Decimal]:
    resources = container.get("resources") or {}
    written = {**(resources.get("limits") or {}), **(resources.get("requests") or {})}
    return {resource: quantity(amount) for resource, amount in written.items()}


def satisfies(labels: Mapping[str, str], requirement: Object) -> bool:
    value, values, operator = labels.get(requirement["key"]), requirement.get("values") or (), requirement["operator"]
    if operator in ("Gt", "Lt"):
        if not (value and value.isdecimal() and values and values[0].isdecimal()):
            return False
        return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])
    met = {"In": value in values, "NotIn": value not in values, "Exists": value is not None}
    return met.get(operator, value is None)


def _tolerates(toleration: Object, taint: Object) -> bool:
    return (
        toleration.get("effect") in (None, "", taint["effect"])
        and toleration.get("key") in (None, "", taint["key"])
        and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
    )
