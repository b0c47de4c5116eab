"""What is wrong with an interconnect, alone or beside the others."""

from itertools import combinations

from podyard.config.models.values import older, version_numbers
from podyard.config.problems import suggest
from podyard.config.resolve.interconnect import (
    NIC_AGENT_HUGEPAGES,
    SMALLEST_RANGE_PREFIX,
    SUBNET_BITS,
    Wiring,
    has_interconnect,
    nic_roles,
    obstacle,
    wants_interconnect,
)
from podyard.config.resolve.pool import SYSTEM_POOL, Pool
from podyard.config.resolve.site import OwnCluster, Site
from podyard.config.resolve.stack import ResolvedStack
from podyard.config.resolve.topology import topology_of
from podyard.config.rules.addresses import RANGES, known_ranges
from podyard.config.rules.rule import (
    OWNER,
    SIZE,
    WIRING,
    ZONES,
    Found,
    Rule,
    error,
    pool_rule,
    stack_rule,
    warning,
)
from podyard.config.well_known import RESERVED_IN_SUBNETWORK

_DRANET = "GKE's managed networking"
_FABRICS = {None: "", "tcpx": "GPUDirect-TCPX", "tcpxo": "GPUDirect-TCPXO", "rdma": "GPUDirect RDMA"}
# The first good release of each minor version that has bad ones. Nothing before the first entry works.
_FIRST_GOOD_VERSIONS = {
    _FABRICS["tcpx"]: ("1.30", "1.34.5-gke.1153000", "1.35.2-gke.1485000"),
    _FABRICS["tcpxo"]: ("1.30.4-gke.1129000", "1.31.1-gke.2008000", "1.32.2-gke.1489001"),
    _DRANET: ("1.34.1-gke.1829001",),
}

wiring_rule = Rule(lambda stack: [(wiring.pool.path, wiring) for wiring in stack.wirings.values()], reads=(WIRING,))


@pool_rule(WIRING)
def can_be_had(stack: ResolvedStack, pool: Pool) -> Found:
    if pool.key in stack.wirings or pool.key == SYSTEM_POOL or not wants_interconnect(pool):
        return
    config, fabric = pool.config.interconnect, _FABRICS[pool.fabric]
    if not has_interconnect(pool):
        others = "whole A3, A4 and A4X machines, v6e and tpu7x do. Remove this key."
        yield error("interconnect.enabled", f"{pool.machine_type} has no fast interconnect; {others}")
    elif setting := obstacle(pool):
        clash = f"{fabric} does not work with {setting}"
        if config.enabled or config.networks:
            yield error("interconnect.enabled", f"{clash}; remove that, or set this to false.")
        elif not pool.shared:
            message = f"{clash}, so it is left off; remove that, or set interconnect.enabled to false."
            yield warning("interconnect", message)
    elif stack.site.cluster.gpu_networking != "managed":
        fix = f"use a /{SMALLEST_RANGE_PREFIX} or larger."
        yield error("interconnect.range", f"{config.range} cannot be cut into {2**SUBNET_BITS} subnetworks; {fix}")
    elif pool.fabric in ("tcpx", "tcpxo"):
        fix = "set cluster.gpuNetworking to manual, or this pool's interconnect.enabled to false."
        yield error("accelerator", f"{_DRANET} has no {fabric}, which {pool.machine_type} uses; {fix}")
    else:
        message = "GKE makes the networks under cluster.gpuNetworking: managed; remove them, or set it to manual."
        yield error("interconnect.networks", message)


@wiring_rule()
def nics(stack: ResolvedStack, wiring: Wiring) -> Found:
    pool, config, roles = wiring.pool, wiring.pool.config.interconnect, nic_roles(wiring.pool)
    if any(nic.rdma for nic in wiring.nics) and pool.slices and len(pool.zones) != 1:
        message = (
            f"an RDMA network lies in one zone, and this pool is in {', '.join(pool.zones) or 'three of the region'}"
        )
        fix = "name one zone, with a pool for each other, or set interconnect.enabled to false."
        yield error("zones", f"{message}; {fix}", ZONES)
    if config.networks and roles and len(config.networks) != len(roles) and not pool.config.as_is:
        message = f"{pool.machine_type} has {len(roles)} extra NICs, not {len(config.networks)}"
        yield error("interconnect.networks", f"{message}; list one network for each of {', '.join(roles)}.")
    subnetworks = [nic.subnetwork for nic in wiring.nics]
    if not pool.bare_metal and (twice := next((name for name in subnetworks if subnetworks.count(name) > 1), None)):
        yield error("interconnect.networks", f"{twice} is listed twice; each NIC needs a subnetwork of its own.")
    if wiring.owner:
        return
    if config.network_names and wiring.managed:
        yield warning("interconnect.networkNames", f"{_DRANET} uses no Network objects; remove this key.")
    elif config.network_names and len(config.network_names) != len(wiring.nics):
        message = (
            f"the pool has {len(wiring.nics)} extra NICs, not {len(config.network_names)}; give one name for each."
        )
        yield error("interconnect.networkNames", message)


@pool_rule(WIRING, "pools[]")
def joined_networks(stack: ResolvedStack, pool: Pool) -> Found:
    key, path = pool.config.interconnect.networks_of, "interconnect.networksOf"
    if key is None:
        return
    wiring, other = stack.wirings.get(pool.key), stack.pools.get(key)
    reads = " ".join(f"pools.{key}.{each}" for each in ("interconnect", "zones", "topologyAware", "nodes", "capacity"))
    if other is None:
        kept = "To keep the networks of a pool that has ended, leave it with `nodes: 0`."
        yield error(path, f"there is no pool {key}; {suggest(key, stack.pools.keys() - {pool.key})} {kept}")
    elif other.config.interconnect.networks_of:
        yield error(path, f"{key} has no networks of its own; name the pool that has them.")
    elif nic_roles(other) != nic_roles(pool) or other.family != pool.family:
        yield error(path, f"{key} has {other.machine_type} nodes, whose NICs differ; name a pool of this GPU.")
    elif wiring is None:
        yield error(path, "this pool's interconnect is off; turn it on, or remove this key.")
    elif wiring.owner is None:
        yield error(path, f"podyard gives {key} no extra networks to join; remove this key.", reads)
    elif own := pool.config.interconnect.written_keys() & {"range", "networks", "networkNames", "networkObjects"}:
        yield error(f"interconnect.{min(own)}", f"the networks are those of {key}; remove this key.")
    elif any(nic.rdma for nic in wiring.nics) and pool.zones != other.zones:
        yield error("zones", f"the RDMA network of {key} lies in {', '.join(other.zones)}; use that zone.", reads)
    elif len(aware := [each.key for each in (pool, other) if topology_of(stack.site, each)]) == 1:
        message = f"Kueue gives no job both {key} and this pool, since only {aware[0]} is topology-aware"
        fix = "write `topologyAware: false` there, once it runs no job."
        yield warning(path, f"{message}; {fix}", f"{reads} {SIZE} topologyAware")


@wiring_rule(RANGES, SIZE, ZONES)
def address_range(stack: ResolvedStack, wiring: Wiring) -> Found:
    pool, own, path = wiring.pool, wiring.range, "interconnect.range"
    if own is None:
        if pool.config.interconnect.range and not wiring.owner:
            yield warning(path, "podyard makes no networks for this pool, so the range has no effect; remove it.")
        return
    for key, taken in known_ranges(stack).items():
        if own.overlaps(taken):
            yield error(path, f"the extra NICs' {own} overlaps {key}, {taken}; set this to a free range.")
    # One more for each slice and zone, which an upgrade's surge takes.
    on_it = (each.pool for each in stack.wirings.values() if (each.owner or each).pool is pool)
    nodes = sum(each.max_nodes + sum(part.zone_count for part in each.slices) for each in on_it)
    if own.prefixlen > (fitting := 32 - SUBNET_BITS - (nodes + RESERVED_IN_SUBNETWORK - 1).bit_length()):
        room = (own.num_addresses >> SUBNET_BITS) - RESERVED_IN_SUBNETWORK
        message = f"{own} has room for {room} nodes, and the pools on it reach {nodes} in an upgrade; use a /{fitting}."
        yield error(path, message)


@wiring_rule("version cluster.version")
def gke_version(stack: ResolvedStack, wiring: Wiring) -> Found:
    pool, version = wiring.pool, wiring.pool.config.version or stack.site.cluster.version
    feature = _DRANET if wiring.managed else _FABRICS[pool.fabric]
    for position, first_good in enumerate(_FIRST_GOOD_VERSIONS.get(feature, ())):
        same_minor = version_numbers(version or "")[:2] == version_numbers(first_good)[:2]
        if version and (position == 0 or same_minor) and older(version, first_good):
            message = f"{feature}, which pool {pool.key} uses, does not work on {version}; use {first_good} or later."
            yield error("version" if pool.config.version else "cluster.version", message)
            return


@wiring_rule(OWNER)
def prerequisites(stack: ResolvedStack, wiring: Wiring) -> Found:
    pool, config = wiring.pool, wiring.pool.config.interconnect
    if not isinstance(stack.site, OwnCluster) and config.enabled is None and not config.networks:
        yield warning(
            "interconnect.enabled",
            f"the interconnect of {pool.machine_type} needs a cluster with Dataplane V2 and multi-networking; "
            "set this to true if it has both, as `podyard preflight` can tell, or else to false.",
        )
    if pool.bare_metal and wiring.installer and (pool.config.linux.hugepages_2m or 0) < NIC_AGENT_HUGEPAGES:
        message = f"the agent that sets up the NICs of {pool.machine_type} cannot start without huge pages"
        fix = f"set linux.hugepages2m to {NIC_AGENT_HUGEPAGES} or more."
        yield warning("linux", f"{message}; {fix}", "linux.hugepages2m")


@stack_rule(WIRING, "xpk")
def side_by_side(stack: ResolvedStack, site: Site) -> Found:
    wirings, owners = stack.wirings.values(), {"default": "GKE"}
    manual = next((wiring.pool for wiring in wirings if wiring.named), None)
    declaring = sum(wiring.network_objects for wiring in wirings)
    for wiring in wirings:
        path = f"{wiring.pool.path}.interconnect"
        if manual and wiring.managed:
            yield error(
                f"{path}.enabled",
                f"{wiring.pool.machine_type} has only {_DRANET}, which cannot share a cluster with the Network "
                f"objects of pool {manual.key}; set cluster.gpuNetworking to managed, or turn one interconnect off.",
            )
        for nic in wiring.nics if wiring.network_objects else ():
            if nic.name in owners:
                message = f"{owners[nic.name]} already has a Network named {nic.name}"
                yield error(f"{path}.networkNames", f"{message}; list {len(wiring.nics)} other names here.")
                break
            owners[nic.name] = f"pool {wiring.pool.key}"
        if site.stack.xpk and declaring > 1 and wiring.network_objects and wiring.pool.fabric != "tcpx":
            yield warning(
                path,
                "xpk asks for every Network of the cluster in a job for this machine, and its nodes lack the other "
                "pools'; submit those jobs without xpk, or keep one pool with extra networks.",
            )
    # Only doubtful: the pools' networks are separate VPCs, and no node is on both.
    for one, other in combinations(wirings, 2):
        if one.range and other.range and one.range.overlaps(other.range):
            yield warning(
                f"{other.pool.path}.interconnect.range",
                f"the extra NICs' {other.range} overlaps that of pool {one.pool.key}, {one.range}; "
                "set a free range on the pool that does not exist yet, since a new range replaces a pool.",
            )
