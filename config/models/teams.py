"""One entry of `podyard:teams`, and what it shares with the single queue."""

import re
from typing import Annotated, Any, Literal

from podyard.config.models.inputs import Input
from podyard.config.models.names import DnsLabel, ObjectName, ServiceAccountEmail
from podyard.config.models.pool import StopPolicy
from podyard.config.models.section import Section
from podyard.config.models.values import (
    AnySpelling,
    Count,
    Duration,
    Integer,
    Number,
    Quantity,
    SetOf,
    Text,
    Word,
    between,
    checked_by,
    converted_by,
    lasting,
    matching,
    shown,
)

NONE = "none"
"""In place of a name: no such object."""
EVERY_POOL = "*"


def _none_if_off(written: Any) -> Any:
    if str(written).lower() == "true":
        raise ValueError("true is not a name; give one, or leave the key out for the default.")
    return NONE if str(written).lower() in (NONE, "false") else written


def _for_every_pool(written: Any) -> Any:
    return written if isinstance(written, dict) else {EVERY_POOL: written}


def _member(written: str) -> str:
    kind, _, name = written.strip().partition(":") if ":" in written else ("user", "", written.strip())
    kind, name = {"serviceaccount": "serviceAccount"}.get(kind.lower(), kind.lower()), name.strip()
    if kind not in ("user", "group", "serviceAccount") or not name or not name.isprintable():
        raise ValueError(f"{shown(written)} is not a member; write user:NAME, group:NAME or serviceAccount:NAME.")
    return f"{kind}:{name}"


def _number_or_name(written: Any) -> Any:
    if isinstance(written, bool) or not isinstance(written, int | str):
        raise ValueError(f"{shown(written)} is not a priority; give a class's name or a whole number.")
    text = str(written).strip().lower()
    return int(text) if re.fullmatch(r"-?\d{1,10}", text, re.ASCII) else text


NameOrNone = Annotated[DnsLabel, converted_by(_none_if_off)]
Priority = Annotated[Integer, between(-1_000_000_000, 1_000_000_000)]
Weight = Annotated[Number, between(0, 1_000_000)]
PoolLimits = Annotated[dict[Text, Count], converted_by(_for_every_pool)]
_BucketName = Annotated[
    Text,
    checked_by(lambda name: name.removeprefix("gs://").removesuffix("/")),
    matching(
        r"[a-z0-9][-a-z0-9_.]{1,220}[a-z0-9]",
        "a bucket's name; use 3 or more lower-case letters, digits, '-', '_' and '.', with no path",
    ),
]
_Search = Annotated[
    Literal["MayStopSearch", "TryNextFlavor"], AnySpelling({"Borrow": "MayStopSearch", "Preempt": "MayStopSearch"})
]
_Access = Annotated[
    Literal["read", "write"], AnySpelling({"read-only": "read", "ro": "read", "read-write": "write", "rw": "write"})
]
_NEVER = AnySpelling({"false": "Never", "none": "Never"})


class Preemption(Section):
    within_cluster_queue: Annotated[Literal["Never", "LowerPriority", "LowerOrNewerEqualPriority"], _NEVER] | None = (
        None
    )
    """Whom a waiting job evicts in its own queue. Default: `LowerPriority`, and newer jobs if all pools have shapes."""
    reclaim_within_cohort: Annotated[Literal["Never", "LowerPriority", "Any"], _NEVER] = "Any"
    """Which jobs of other teams it may evict to get back quota that they borrowed."""
    borrow_within_cohort: Annotated[Literal["Never", "LowerPriority"], _NEVER] = "Never"
    """Which borrowers it may evict in order to borrow too."""
    max_priority_threshold: Priority | None = None
    """For `borrowWithinCohort`: the highest priority that it evicts."""


class FlavorFungibility(Section):
    when_can_borrow: _Search | None = None
    """`TryNextFlavor` looks for a later pool with free quota before borrowing. Default: `MayStopSearch`."""
    when_can_preempt: _Search | None = None
    """`MayStopSearch` preempts in a pool rather than try the next. Default: `TryNextFlavor`."""
    preference: Annotated[Literal["BorrowingOverPreemption", "PreemptionOverBorrowing"], AnySpelling()] | None = None
    """The choice when every pool needs one or the other. Needs `TryNextFlavor` for both."""


class ComputeLimits(Section):
    cpu: Quantity | None = None
    """The most cores that the queue's jobs may request together, borrowed ones included."""
    memory: Quantity | None = None
    """The same for memory, such as `2Ti`."""


class QueueConfig(Section):
    cluster_queue: ObjectName | None = None
    """The ClusterQueue's name. Default: the team's key, or `cluster-queue`."""
    local_queue: NameOrNone = "multislice-queue"
    """The LocalQueue's name, which jobs give in their label, or `none`."""
    default_queue: bool | None = None
    """Also make the LocalQueue `default`, which takes jobs with no label. Default: true for a team."""
    namespace: DnsLabel | None = None
    """Where jobs are submitted. Default: the team's key, or `default`."""
    create_namespace: bool = True
    """False uses a namespace that something else makes."""
    delete_namespace: bool = False
    """Delete the namespace, and all that is in it, with the team or the stack."""

    limits: ComputeLimits = ComputeLimits.unset()
    """Caps on cpu and memory."""
    max_run_time: Annotated[Duration, lasting("1s", "3650d")] | None = None
    """The longest that a job may ask to run; Kueue ends it then. Servers are exempt."""
    max_priority: Annotated[int | str, converted_by(_number_or_name)] | None = None
    """The highest priority that a job may have: a class's name, or a number."""
    volumes: dict[DnsLabel, _Access] = {}
    """The entries of `podyard:volumes` that its namespace gets a claim on, each with `read` or `write`."""
    borrowing_limit: PoolLimits | None = None
    """The most that it may use beyond its quota: by pool, or one number for each pool."""
    lending_limit: PoolLimits | None = None
    """The most of its idle quota that others may use, in the same form."""
    prefer: SetOf[Text] = ()
    """Pools to try first, in this order, for a job that fits several."""
    exclude: SetOf[Text] = ()
    """Pools that it may not use."""
    queueing_strategy: Annotated[Literal["BestEffortFIFO", "StrictFIFO"], AnySpelling()] = "BestEffortFIFO"
    """`StrictFIFO` lets no job pass an older one that does not fit yet."""
    preemption: Preemption = Preemption.unset()
    """Which running jobs make way."""
    flavor_fungibility: FlavorFungibility = FlavorFungibility.unset()
    """Whether to borrow, preempt or try the next pool."""
    stop: StopPolicy = "none"
    """`hold` admits no new job; `drain` also evicts those that run. They start again when the key is removed."""


class ServiceAccountConfig(Section):
    enabled: bool = True
    """Whether the team has one."""
    name: DnsLabel | None = None
    """The Kubernetes service account that its pods name. Default: the team's key."""
    google: Input[ServiceAccountEmail] | None = None
    """An existing Google service account for it to act as. Left out, podyard makes one."""

    bare_key = "enabled"

    @classmethod
    def key_of(cls, bare: Any) -> str | None:
        return cls.bare_key if str(bare).lower() in ("true", "false") else "google" if "@" in str(bare) else "name"


class BucketConfig(Section):
    access: _Access = "read"
    """`write` includes reading and deleting."""
    create: bool = False
    """Make the bucket. It is never deleted, neither with the team nor with the stack."""
    location: Annotated[Word, matching(r"[a-z][-a-z0-9]+", "a bucket's location, such as us-east5 or us")] | None = None
    """Where to make it; a bucket cannot move later. Default: the cluster's region."""

    bare_key = "access"


class TeamConfig(QueueConfig):
    share: Weight | None = None
    """Its part of whatever is not promised by number. Default: 1, but 0 in a pool where it has a number."""
    quota: dict[Text, Count] = {}
    """What it is promised, by accelerator pool, in the units that pods request."""
    cohort: NameOrNone | None = None
    """A key of `kueue.cohorts`, or `none` to neither borrow nor lend. Default: the cohort of all teams."""
    weight: Weight | None = None
    """Its claim on idle quota under `kueue.fairSharing`. Default: its share."""
    members: SetOf[Annotated[Text, checked_by(_member)]] = ()
    """Who may run jobs in its namespace: `user:EMAIL`, `group:EMAIL` or `serviceAccount:EMAIL`."""
    service_account: ServiceAccountConfig | None = None
    """A Kubernetes service account with a Google identity: `true`, or its settings. Default: on with `buckets`."""
    buckets: dict[_BucketName, BucketConfig] = {}
    """Cloud Storage buckets that this identity may use: `read`, `write`, or their settings."""
