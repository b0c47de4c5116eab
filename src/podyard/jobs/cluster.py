"""One reading of a cluster, as far as the user may see it. Each part is fetched once, on first use."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Protocol

import yaml

from podyard.config.well_known import KUEUE_API, POD_GROUP_LABEL
from podyard.jobs.description import DescriptionError, from_objects
from podyard.kube import KubeError, Object
from podyard.kube.objects import Objects, labels_of
from podyard.plan.addons.controllers.charts import KUEUE
from podyard.plan.description.model import Description

KUEUE_SETTINGS = ("v1", "ConfigMap", "kueue-manager-config", KUEUE.namespace)
SETTINGS_KEY = "controller_manager_config.yaml"
JOB_UID_LABEL = "kueue.x-k8s.io/job-uid"
JOBSET_UID_LABEL = "jobset.sigs.k8s.io/jobset-uid"


class Source(Protocol):
    """A live cluster, or the one that a stack file would make."""

    def serves(self, api_version: str, kind: str) -> bool: ...
    def get(self, api_version: str, kind: str, name: str, namespace: str | None = None) -> Object | None: ...
    def list(self, api_version: str, kind: str, namespace: str | None = None, *, labels: str = "") -> Objects: ...


class Cluster:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.own_namespaces: list[str] | None = None
        """Set once the user has been refused a list of all namespaces, as a team's member is."""
        self._lists: dict[tuple[str, str, str | None], Objects | None] = {}

    def listed(self, api_version: str, kind: str, namespace: str | None = None) -> Objects | None:
        """None if the user may not see them."""
        key = (api_version, kind, namespace)
        if key not in self._lists:
            try:
                self._lists[key] = self.source.list(*key) if self.source.serves(api_version, kind) else []
            except KubeError as error:
                if error.status != 403:
                    raise
                self._lists[key] = None
        return self._lists[key]

    def named(self, api_version: str, kind: str, namespace: str | None = None) -> dict[str, Object] | None:
        found = self.listed(api_version, kind, namespace)
        return None if found is None else _by_name(found)

    def visible(self, api_version: str, kind: str) -> Objects:
        """In all namespaces, or else in those of the user's teams."""
        if (everywhere := self.listed(api_version, kind)) is not None:
            return everywhere
        if self.own_namespaces is None:
            namespaces = sorted({team.namespace for team in self.description.teams.values()})
            self.own_namespaces = [each for each in namespaces if self.listed(KUEUE_API, "Workload", each) is not None]
        return [each for namespace in self.own_namespaces for each in self.listed(api_version, kind, namespace) or ()]

    def _kueues(self, kind: str) -> dict[str, Object]:
        return _by_name(self.source.list(KUEUE_API, kind)) if self.source.serves(KUEUE_API, kind) else {}

    @cached_property
    def cluster_queues(self) -> dict[str, Object]:
        return self._kueues("ClusterQueue")

    @cached_property
    def flavors(self) -> dict[str, Object]:
        return self._kueues("ResourceFlavor")

    @cached_property
    def cohorts(self) -> dict[str, Object]:
        return self._kueues("Cohort")

    @cached_property
    def nodes(self) -> dict[str, Object]:
        return _by_name(self.source.list("v1", "Node"))

    @cached_property
    def description(self) -> Description:
        try:
            return from_objects([*self.flavors.values(), *self.cluster_queues.values()])
        except DescriptionError as error:
            raise KubeError(str(error)) from None

    @cached_property
    def resource_settings(self) -> Object | None:
        """What Kueue's config says of resources. None if it is not found, or the user may not read it."""
        try:
            found = self.source.get(*KUEUE_SETTINGS)
        except KubeError as error:
            if error.status != 403:
                raise
            return None
        return found and ((yaml.safe_load(found.get("data", {}).get(SETTINGS_KEY, "")) or {}).get("resources") or {})

    @cached_property
    def workloads(self) -> Objects:
        """Oldest first."""
        return sorted(self.visible(KUEUE_API, "Workload"), key=lambda each: each["metadata"]["creationTimestamp"])

    @cached_property
    def pods(self) -> dict[str | None, Objects]:
        """By the uid of their Workload, or None."""
        uids = {mark: each["metadata"]["uid"] for each in self.workloads for mark in _marks_of_workload(each)}
        pods = defaultdict(list)
        for pod in self.visible("v1", "Pod"):
            pods[next(filter(None, map(uids.get, _marks_of_pod(pod))), None)].append(pod)
        return dict(pods)

    def events(self, namespace: str, uids: set[str]) -> Objects:
        """Oldest first."""
        events = (
            each for each in self.listed("v1", "Event", namespace) or () if each["involvedObject"].get("uid") in uids
        )
        return sorted(events, key=lambda each: each.get("lastTimestamp") or each["metadata"]["creationTimestamp"])


def owner_of(thing: Object) -> Object:
    """The reference to it, or else the object's own metadata. Either has a name and a uid."""
    owners: Objects = thing["metadata"].get("ownerReferences") or [thing["metadata"]]
    return min(owners, key=lambda owner: owner.get("kind") == "Pod")


def job_name(workload: Object) -> str:
    return f"{workload['metadata']['namespace']}/{owner_of(workload)['name']}"


def _by_name(things: Objects) -> dict[str, Object]:
    return {thing["metadata"]["name"]: thing for thing in things}


def _marks_of_workload(workload: Object) -> Iterator[str]:
    metadata = workload["metadata"]
    yield f"{metadata['namespace']}/{metadata['name']}"
    yield from (owner["uid"] for owner in metadata.get("ownerReferences", ()))


def _marks_of_pod(pod: Object) -> Iterator[str]:
    """Kueue names the Workload on a pod once it is admitted, unless topology-aware scheduling is off."""
    metadata, labels = pod["metadata"], labels_of(pod)
    name = (metadata.get("annotations") or {}).get("kueue.x-k8s.io/workload") or labels.get(POD_GROUP_LABEL)
    yield f"{metadata['namespace']}/{name}"
    yield from (metadata["uid"], owner_of(pod)["uid"], labels.get(JOBSET_UID_LABEL, ""))
