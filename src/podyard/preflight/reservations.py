"""Whether each reservation exists, fits the pools that name it, and has room for what they add."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from podyard.config.problems import Findings, suggest
from podyard.config.resolve.pool import Pool
from podyard.google_api import GoogleApi, GoogleError
from podyard.preflight.claims import Claim, Target
from podyard.preflight.endings import check_end
from podyard.preflight.matching import chips, mismatches, tpu_type

_Resource = dict[str, Any]


@dataclass(frozen=True)
class Balance:
    """A reservation, block or sub-block, against all the pools that draw on it."""

    target: Target
    pools: list[str]
    unit: str
    """`machines`, or `chips` for a whole aggregate reservation."""
    total: int
    free: int
    """Unused, and outside degraded sub-blocks."""
    increase: int
    """What the pools need beyond what they use. Negative when they shrink."""
    increase_at_most: int
    """The same with every autoscaled pool at its largest."""


@dataclass(frozen=True)
class _Room:
    total: int
    unused: int
    degraded: int = 0
    """Of the unused."""
    unit: str = "machines"


def check_reservations(claims: list[Claim], google: GoogleApi, findings: Findings) -> list[Balance]:
    by_reservation = defaultdict(list)
    for claim in claims:
        by_reservation[claim.target.whole].append(claim)
    balances: list[Balance] = []
    for target, its_claims in by_reservation.items():
        try:
            balances += _check(target, its_claims, google, findings)
        except GoogleError as error:
            # A shared reservation's project may be closed to the caller while the others are open.
            if error.status != 403:
                raise
            _tell(findings.error, its_claims, str(error))
    return balances


def _tell(report: Callable[[str, str], None], claims: list[Claim], message: str) -> None:
    for path in dict.fromkeys(claim.path for claim in claims):
        report(path, message)


def _check(whole: Target, claims: list[Claim], google: GoogleApi, findings: Findings) -> Iterator[Balance]:
    reservation = google.get("compute", whole.path)
    if reservation is None:
        # A pool may be kept without nodes after its reservation has ended, for its networks.
        missing = _missing(whole, google)
        _tell(findings.error, [claim for claim in claims if claim.most], missing)
        _tell(findings.warn, [claim for claim in claims if not claim.most], f"the pool can get no nodes: {missing}")
        return
    for pool in {claim.whole.key: claim.whole for claim in claims}.values():
        check_end(reservation, pool, findings)
    by_mismatches = defaultdict(list)
    for claim in claims:
        by_mismatches[tuple(mismatches(reservation, claim.pool))].append(claim)
    fitting = by_mismatches.pop((), [])
    for messages, its_claims in by_mismatches.items():
        for message in messages:
            _tell(findings.error, its_claims, f"{whole.name} {message}")
    if fitting:
        yield from _check_room(whole, reservation, fitting, google, findings)


def _check_room(
    whole: Target, reservation: _Resource, fitting: list[Claim], google: GoogleApi, findings: Findings
) -> Iterator[Balance]:
    parts = _parts(whole, reservation, fitting, google)
    for claim_target in dict.fromkeys(claim.target for claim in fitting):
        if claim_target != whole and claim_target not in parts:
            named = [claim for claim in fitting if claim.target == claim_target]
            _tell(findings.error, named, _missing_part(claim_target, parts))
    degraded = {part: _unused(found) for part, found in parts.items() if part.sub_block and _is_degraded(found)}
    scopes = (scope for claim in fitting for scope in (whole, replace(claim.target, sub_block=None), claim.target))
    for scope in dict.fromkeys(scope for scope in scopes if scope == whole or scope in parts):
        inside = [claim for claim in fitting if scope.contains(claim.target)]
        lost = sum(unused for part, unused in degraded.items() if scope.contains(part))
        if scope == whole:
            room = _whole_room(reservation, inside[0].pool, lost)
        else:
            room = _Room(parts[scope].get("count", 0), _unused(parts[scope]), lost)
        yield _weigh(scope, room, inside, fitting, findings)
        if scope in degraded:
            _tell(findings.warn, inside, f"the sub-block {scope.label} is degraded; move its slice to a healthy one.")


def _missing(target: Target, google: GoogleApi) -> str:
    listed = google.items("compute", target.path.rpartition("/")[0])
    names = [each["name"] for each in listed]
    advice = "check the zone, and write a shared one as projects/OWNER/reservations/NAME."
    return (
        f"{target.project} has no reservation {target.name} in {target.zone}; "
        f"{suggest(target.name, names) if names else advice}"
    )


def _missing_part(target: Target, parts: dict[Target, _Resource]) -> str:
    block = replace(target, sub_block=None)
    if block not in parts:
        names = {part.block for part in parts if part.block}
        return f"{target.name} has no block {target.block}; {suggest(str(target.block), names)}"
    names = {part.sub_block for part in parts if part.sub_block and block.contains(part)}
    return f"{block.label} has no sub-block {target.sub_block}; {suggest(str(target.sub_block), names)}"


def _parts(whole: Target, reservation: _Resource, claims: list[Claim], google: GoogleApi) -> dict[Target, _Resource]:
    """The reservation's blocks, and the sub-blocks of those that the claims can land in."""
    if reservation.get("deploymentType") != "DENSE" and not any(claim.target.block for claim in claims):
        return {}
    named = {claim.target.block for claim in claims}
    parts = {}
    for found in google.items("compute", f"{whole.path}/reservationBlocks"):
        block = replace(whole, block=found["name"])
        parts[block] = found
        if named & {None, block.block}:
            sub_blocks = google.items("compute", f"{block.path}/reservationSubBlocks")
            parts |= {replace(block, sub_block=each["name"]): each for each in sub_blocks}
    return parts


def _unused(part: _Resource) -> int:
    return int(part.get("count", 0)) - int(part.get("inUseCount", 0))


def _is_degraded(sub_block: _Resource) -> bool:
    return bool(sub_block.get("healthInfo", {}).get("healthStatus") == "DEGRADED")


def _whole_room(reservation: _Resource, pool: Pool, degraded_machines: int) -> _Room:
    if aggregate := reservation.get("aggregateReservation"):
        total, used = (chips(aggregate.get(key, ()))[tpu_type(pool)] for key in ("reservedResources", "inUseResources"))
        return _Room(total, total - used, degraded_machines * pool.units_per_node, "chips")
    specific = reservation["specificReservation"]
    # Machines that are not delivered yet, or are under repair, are in `count` alone.
    usable = int(specific.get("assuredCount", specific.get("count", 0)))
    return _Room(usable, usable - int(specific.get("inUseCount", 0)), degraded_machines)


def _weigh(scope: Target, room: _Room, inside: list[Claim], claims: list[Claim], findings: Findings) -> Balance:
    """`claims` are all on the reservation, since one that moves to another block frees room in this one."""

    def change(claim: Claim, nodes: int) -> int:
        wanted = nodes if scope.contains(claim.target) else 0
        return (wanted - claim.used_in(scope)) * (claim.pool.units_per_node if room.unit == "chips" else 1)

    def at_most(pool: Pool, own: list[Claim]) -> int:
        most = sum(change(claim, claim.most) for claim in own)
        if not pool.shaped:
            return most
        # The shapes share their chips, so what they use now is all that they take off.
        shared = (pool.config.chips or 0) // (1 if room.unit == "chips" else pool.chips)
        return min(most, shared + sum(change(claim, 0) for claim in own))

    by_pool = defaultdict(list)
    for claim in claims:
        by_pool[claim.whole.key].append(claim)
    changes = [change(claim, claim.needed) for claim in claims]
    balance = Balance(
        target=scope,
        pools=list(dict.fromkeys(claim.pool.key for claim in inside)),
        unit=room.unit,
        total=room.total,
        free=max(room.unused - room.degraded, 0),
        increase=sum(changes),
        increase_at_most=sum(at_most(own[0].whole, own) for own in by_pool.values()),
    )
    has = f"{scope.label} has {balance.free} of {room.total} {room.unit} free in {scope.zone}"
    if room.degraded:
        has += f", not counting {room.degraded} in degraded sub-blocks"
    who = " and ".join(balance.pools)
    growing = [claim for claim, nodes in zip(claims, changes, strict=True) if nodes > 0]
    taken = sum(claim.needed * claim.pool.chips for claim in inside if not claim.whole.shaped)
    for pool in {claim.whole.key: claim.whole for claim in inside if claim.whole.shaped}.values():
        if (left := max(0, room.total * (1 if room.unit == "chips" else pool.chips) - taken)) < pool.max_units:
            beside = f" beside the {taken} of this stack's other pools" * bool(taken)
            message = f"{scope.label} has only {left} chips{beside}, so admitted jobs would wait for nodes; lower this."
            findings.error(f"{pool.path}.chips", message)
            return balance
        taken += pool.max_units
    if balance.increase > balance.free:
        _tell(findings.error, growing, f"{has}, and {who} would take {balance.increase} more; ask for less.")
    elif sum(nodes for nodes in changes if nodes > 0) > balance.free:
        _tell(findings.warn, growing, f"{has}, which is enough only once other pools have shrunk; apply that first.")
    elif balance.increase_at_most > balance.free:
        elastic = [claim for claim in inside if claim.most > claim.needed]
        _tell(findings.warn, elastic, f"{has}, and {who} may autoscale to {balance.increase_at_most} more.")
    return balance
