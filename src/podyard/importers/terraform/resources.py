"""The cluster and its node pools, without what a state marks sensitive or may no longer be right about."""

from collections import Counter
from typing import Any

from podyard.config.models.names import region_of
from podyard.config.problems import first_few
from podyard.importers.existing import Json
from podyard.importers.source import DEFAULT_POOL, refusal
from podyard.importers.terraform.state import Instance, Steps

_USE_GKE = "read the cluster itself, with `podyard import gke`"
_IDENTITY = ("project", "location", "name")
# No stack can do without these, or the pools repeat them unmarked.
_NEEDED = {*_IDENTITY, "node_locations", "network", "subnetwork", "ip_allocation_policy"}
# A pool keeps these where the stack says nothing. Part of its metadata would replace it, so that goes whole.
_KEPT = ("metadata", "service_account")
_MAPS = ("labels", "resource_labels", "resource_manager_tags")
# Without any other setting of its nodes, a pool would read as a different one.
_SEPARABLE = (*_KEPT, *_MAPS, "boot_disk_kms_key", "tags")
# GKE reports these for a kubelet that nobody configured.
_KUBELET_DEFAULTS = ("insecure_kubelet_readonly_port_enabled", "max_parallel_image_pulls")


def cluster_values(cluster: Instance, pools: list[Instance], file: str, notes: list[str]) -> Json:
    marked = {str(steps[0]) if steps else "name" for steps in cluster.sensitive}
    of_pools = {str(steps[0]) for pool in pools for steps in pool.sensitive if steps}
    if needed := (marked & _NEEDED) | (of_pools & {"project", "location", "cluster"}):
        raise refusal(f"marks the {min(needed)} of {cluster.address} sensitive; {_USE_GKE}.", file)
    if missing := [name for name in _IDENTITY if not cluster.values.get(name)]:
        raise refusal(f"{cluster.address} has no {missing[0]}; {_USE_GKE}.", file)
    if cluster.tainted:
        raise refusal(f"{cluster.address} is tainted, so it may be half made; untaint it, or {_USE_GKE}.", file)
    if withheld := sorted(marked - {"master_auth", "node_config", "node_pool"}):
        notes.append(f"the cluster's {', '.join(withheld)}: sensitive, so left out. The cluster keeps what it has.")
    values = {name: value for name, value in cluster.values.items() if name not in marked}
    if region_of(location := values["location"]) != location:
        # The provider leaves out the zone of a zonal cluster.
        values["node_locations"] = sorted({location, *(values.get("node_locations") or ())})
    return values


def pools_of(cluster: Instance, resources: list[Instance], file: str, notes: list[str]) -> list[Json]:
    pools = []
    for pool in (*_inline_pools(cluster, resources, notes), *resources):
        if reason := _why_unusable(pool):
            notes.append(f"{pool.address} is left out, since {reason}; {_USE_GKE}.")
        else:
            pools.append(_pool_values(pool, notes))
    if twice := [name for name, count in Counter(pool["name"] for pool in pools).items() if count > 1]:
        raise refusal(f"has two resources for the node pool {twice[0]}; {_USE_GKE}.", file)
    if unsure := [pool["name"] for pool in pools if _drop_doubtful_cfs_quota(pool)]:
        notes.append(
            f"cpu_cfs_quota of {first_few(unsure, 10)}: the provider stores false also where it was never set. "
            "If you turned it off, add `kubelet: {cpuCfsQuota: false}`."
        )
    return pools


def _why_unusable(pool: Instance) -> str | None:
    values = pool.values
    if pool.tainted:
        return "it is tainted and may be half made"
    if not (values.get("name") and _block(values, "node_config").get("machine_type")):
        return "the state has no machine type for it"
    if values.get("node_count") is None and not _block(values, "autoscaling"):
        return "the state has no size for it"
    return None if all(map(_is_separable, pool.sensitive)) else "the state marks it or a part sensitive"


def _inline_pools(cluster: Instance, resources: list[Instance], notes: list[str]) -> list[Instance]:
    """The cluster lists every pool that it had when it was last read, even one that the same apply then destroyed.

    So only those count that its own block makes: the first, or all where it is written with `node_pool` blocks alone.
    """
    values, named = cluster.values, {pool.values.get("name") for pool in resources}
    listed = [
        Instance(f"{cluster.address}.node_pool[{index}]", "", "", pool or {}, _marks_of_pool(cluster, index), False)
        for index, pool in enumerate(values.get("node_pool") or ())
    ]
    if values.get("remove_default_node_pool"):
        own = 0
    elif values.get("initial_node_count"):
        own = int(bool(listed) and listed[0].values.get("name") == DEFAULT_POOL)
    else:
        own = 1 if resources else len(listed)
    pools = []
    for index, pool in enumerate(listed):
        name = pool.values.get("name")
        if name in named:
            continue
        if index < own and not str(name).startswith("nap-"):
            pools.append(pool)
        else:
            shown = pool.address if {(), ("name",)} & {*pool.sensitive} else name
            notes.append(f"node pool {shown}: no resource in the state manages it. If it is still there, {_USE_GKE}.")
    return pools


def _marks_of_pool(cluster: Instance, index: int) -> list[Steps]:
    """The cluster's own `node_config` is that of its first pool."""
    inline = [steps[2:] for steps in cluster.sensitive if steps[:2] in (("node_pool",), ("node_pool", index))]
    return inline + [steps for steps in cluster.sensitive if steps[:1] == ("node_config",) and index == 0]


def _is_separable(steps: Steps) -> bool:
    return steps[:2] == ("node_config", 0) and len(steps) > 2 and steps[2] in _SEPARABLE


def _pool_values(pool: Instance, notes: list[str]) -> Json:
    config = dict(_block(pool.values, "node_config"))
    for _, _, name, *key in pool.sensitive:
        if key and name in _MAPS:
            config[str(name)] = {own: value for own, value in (config.get(str(name)) or {}).items() if own != key[0]}
        else:
            config.pop(str(name), None)
        what = f"{name} {key[0]}" if key and name in _MAPS else name
        outcome = "The pool keeps what it has" if name in _KEPT else "Adoption stops until you write it into the stack"
        notes.append(f"node pool {pool.values['name']}: its {what} is sensitive, so left out. {outcome}.")
    # `taint` holds only those that Terraform set.
    config["taint"] = config.get("effective_taints") or config.get("taint")
    return {**pool.values, "node_config": [config]}


def _drop_doubtful_cfs_quota(pool: Json) -> bool:
    kubelet = _block(pool["node_config"][0], "kubelet_config")
    if kubelet.get("cpu_cfs_quota") is not False or any(kubelet[key] for key in kubelet.keys() - _KUBELET_DEFAULTS):
        return False
    del kubelet["cpu_cfs_quota"]
    return True


def _block(values: Json, name: str) -> dict[str, Any]:
    return (values.get(name) or [{}])[0] or {}
