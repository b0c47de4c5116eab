"""A team with its names settled. A stack without teams has one, which owns everything."""

from collections.abc import Iterable
from typing import NamedTuple

from podyard.config.models.names import account_email, fitted, short_hash
from podyard.config.models.offer import OfferedTeam
from podyard.config.models.teams import EVERY_POOL, NONE, PoolLimits, ServiceAccountConfig, TeamConfig
from podyard.config.resolve.pool import PATHWAYS_POOL, Pool
from podyard.config.resolve.site import GkeCluster, Site

DEFAULT = "default"
"""The key of the single queue, Kubernetes' own namespace, and the LocalQueue of jobs with no label."""
EVICTS_NEWER = "LowerOrNewerEqualPriority"


class Team(NamedTuple):
    key: str
    path: str
    config: TeamConfig
    """With `kueue.queue` filled in."""
    cluster_queue: str
    namespace: str
    cohort: str | None
    local_queues: tuple[str, ...]
    """The one that jobs should name comes first."""
    share: int
    """In thousandths."""


def thousandths(weight: float) -> int:
    return max(1, round(weight * 1000)) if weight else 0


def limit_for(pool: str, limits: PoolLimits | None) -> int | None:
    return limits.get(pool, limits.get(EVERY_POOL)) if limits else None


def on_workers(site: Site, team: str) -> dict[str, OfferedTeam]:
    """By those of a manager's workers that have the team."""
    return {worker: offer.teams[team] for worker, offer in sorted(site.offers.items()) if team in offer.teams}


def needs_eviction(site: Site, team: Team, pools: Iterable[Pool]) -> dict[str, bool]:
    """By the team's pools, whether small jobs would keep a large shape out unless it may evict them.

    A manager has its workers instead, which never see a job that waits for the manager's quota.
    """
    if site.is_manager:
        return {worker: each.evicts_newer for worker, each in on_workers(site, team.key).items()}
    left_out = (PATHWAYS_POOL, *team.config.exclude)
    return {pool.key: bool(pool.shaped) for pool in pools if pool.key not in left_out and pool.size.most}


def within_cluster_queue(site: Site, team: Team, pools: Iterable[Pool]) -> str:
    """Kueue has one policy for a whole queue, and the jobs of other pools may have no checkpoints."""
    everywhere = set(needs_eviction(site, team, pools).values()) == {True}
    return team.config.preemption.within_cluster_queue or (EVICTS_NEWER if everywhere else "LowerPriority")


def root_cohort(site: Site) -> str | None:
    name = site.stack.kueue.cohort or site.name
    return name if site.stack.teams and name != NONE else None


def cohort_named(site: Site, written: str | None) -> str | None:
    return None if written == NONE else written or root_cohort(site)


def resolve_teams(site: Site) -> list[Team]:
    shared = site.stack.kueue.queue
    defaults = TeamConfig.model_construct(**{name: getattr(shared, name) for name in shared.model_fields_set})
    if not site.stack.teams:
        names = (defaults.cluster_queue or "cluster-queue", defaults.namespace or DEFAULT)
        local_queues = _local_queues(defaults, catch_all=False)
        return [Team(DEFAULT, "kueue.queue", defaults, *names, None, local_queues, _share(defaults))]
    teams = []
    for key, own in sorted(site.stack.teams.items()):
        config = own.over(defaults)
        names = (own.cluster_queue or key, own.namespace or key)
        cohort = cohort_named(site, config.cohort)
        local_queues = _local_queues(config, catch_all=True)
        teams.append(Team(key, f"teams.{key}", config, *names, cohort, local_queues, _share(config)))
    return teams


def _share(config: TeamConfig) -> int:
    return thousandths(1 if config.share is None else config.share)


def _local_queues(config: TeamConfig, catch_all: bool) -> tuple[str, ...]:
    catch_all = catch_all if config.default_queue is None else config.default_queue
    return tuple(name for name in dict.fromkeys([config.local_queue, DEFAULT if catch_all else NONE]) if name != NONE)


class Identity(NamedTuple):
    name: str
    """The Kubernetes service account."""
    email: str
    account_id: str | None
    """None where the Google account exists."""


def identity_of(site: Site, team: Team) -> Identity | None:
    config = team.config.service_account or (ServiceAccountConfig.unset() if team.config.buckets else None)
    if not (config and config.enabled and isinstance(site, GkeCluster)):
        return None
    name = config.name or ("team" if team.key == DEFAULT else team.key)
    if config.google:
        return Identity(name, config.google, None)
    # Accounts belong to the project, where clusters in other places may have this name too.
    account_id = fitted(f"{site.name}-{team.key}-{short_hash(f'{site.location}/{site.name}/{team.key}')}", 30)
    return Identity(name, account_email(account_id, site.project), account_id)
