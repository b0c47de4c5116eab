"""What two stacks would both create, so that the second would fail halfway or take it from the first."""

from collections.abc import Iterator, Sequence

from podyard.config.problems import Problem, first_few
from podyard.config.reader import StackSource
from podyard.config.resolve.site import ACCOUNT, CLUSTER, NETWORK, NODE_POOL
from podyard.plan.load import Loaded
from podyard.plan.queues.data import BUCKET
from podyard.plan.stack import Plan

_UNIQUE_BY = {
    CLUSTER: ("cluster", ("name", "project", "location")),
    NODE_POOL: ("node pool", ("name", "project", "location", "cluster")),
    NETWORK: ("network", ("name", "project")),
    ACCOUNT: ("service account", ("account_id", "project")),
    BUCKET: ("bucket", ("name",)),
}


def clashes(stacks: Sequence[Loaded]) -> list[list[Problem]]:
    """For each stack, what an earlier one creates too."""
    creators: dict[tuple[str, ...], str] = {}
    return [list(_claim(each.plan, each.source, creators)) if each.plan and each.source else [] for each in stacks]


def _claim(plan: Plan, source: StackSource, creators: dict[tuple[str, ...], str]) -> Iterator[Problem]:
    taken: dict[tuple[str, str], list[str]] = {}
    for resource in plan.resources():
        if resource.type in _UNIQUE_BY:
            kind, inputs = _UNIQUE_BY[resource.type]
            identity = (kind, *(str(resource.inputs.get(name)) for name in inputs))
            if (first := creators.setdefault(identity, source.file)) != source.file:
                taken.setdefault((resource.owner, first), []).append(f"the {kind} {identity[1]}")
    for (owner, first), things in taken.items():
        named = first_few(things, 3)
        message = f"{first} also creates {named}; give one of them another name, or let only one stack create it."
        yield source.locate(Problem(owner, message))
