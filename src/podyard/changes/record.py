"""What a run set out to apply. It is kept in the stack's state, for the next run to compare with."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from podyard.changes.consent import Grants, digest
from podyard.changes.generation import generation_in
from podyard.changes.inputs import Flat
from podyard.changes.observed import Live, observe
from podyard.changes.snapshot import Item, Snapshot
from podyard.changes.table import kind_of
from podyard.config.resolve.site import NODE_POOL
from podyard.plan.queues.objects import HELM_CHART
from podyard.plan.resources import Key

_VERSION = 2
"""Of the JSON in users' state. Another shape takes a new number, and `from_json` must go on reading the old ones."""


class UnknownRecord(Exception):
    """The state was written by a later release, so this one cannot tell what an edit would disturb."""


@dataclass(frozen=True)
class Record:
    items: Snapshot = field(default_factory=dict)
    earlier: Mapping[Key, Flat] = field(default_factory=dict)
    """The values that the run set out to change, with None for an input that was not there."""
    granted: Grants = field(default_factory=dict)
    revisions: Mapping[str, str] = field(default_factory=dict)
    """By owner. A component notes its owner's revision once all of its resources are applied."""
    generations: Mapping[str, int] = field(default_factory=dict)
    """By name, the number that each node pool that it set out to replace has once that is done."""

    def finished(self, applied: Collection[str]) -> set[str]:
        """The owners whose resources the recorded run made and updated. It may have failed to delete the others."""
        return {owner for owner, revision in self.revisions.items() if revision in applied}

    def found(self, planned: Snapshot, live: Live, finished: set[str]) -> Snapshot:
        """The resources as they are now, however far the recorded run got."""
        items = {**planned, **self.items}
        return {key: self._found(item, planned.get(key), live, finished) for key, item in items.items() if key in live}

    def _found(self, item: Item, planned: Item | None, live: Live, finished: set[str]) -> Item:
        state, earlier = live[item.key], self.earlier.get(item.key, {})
        if item.type == NODE_POOL and item.name in self.generations:
            if generation_in(state) < self.generations[item.name]:
                inputs = {path: value for path, value in {**item.inputs, **earlier}.items() if value is not None}
                item = replace(item, inputs=inputs)
            return observe(item, planned, state)
        if planned and not item.inputs:
            item = replace(item, inputs=planned.inputs)
        return observe(item, planned, state, earlier, item.owner in finished)

    def to_json(self) -> str:
        """The slices of a pool are written once, with a list of their names."""
        names: dict[str, list[str]] = {}
        for key, item in self.items.items():
            names.setdefault(json.dumps(_common(item, self.earlier.get(key)), sort_keys=True), []).append(item.name)
        groups = [{**json.loads(common), "names": members} for common, members in names.items()]
        kept = {"granted": self.granted, "revisions": self.revisions, "generations": self.generations}
        return json.dumps({"version": _VERSION, "items": groups, **kept}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Record":
        written = json.loads(text)
        if (version := written.get("version")) not in range(1, _VERSION + 1):
            raise UnknownRecord(
                f"the stack's state has a record of version {version}, and this podyard reads up to {_VERSION}, "
                "so nothing was changed. Upgrade podyard to the release that last updated the stack."
            )
        members = [(group, name) for group in written["items"] for name in group["names"]]
        return cls(
            {(group["type"], name): _item(group, name) for group, name in members},
            {(group["type"], name): group["earlier"] for group, name in members if "earlier" in group},
            written["granted"],
            written["revisions"],
            written.get("generations", {}),
        )


def next_record(
    name: str, found: Snapshot, planned: Snapshot, granted: Grants, generations: Mapping[str, int]
) -> Record:
    """What is to be deleted stays in it, in case the run does not get that far."""
    items = {**found, **planned}
    items |= {key: replace(item, inputs={}) for key, item in items.items() if not _keeps_inputs(item.type)}
    by_owner: dict[str, list[Item]] = {}
    earlier = {}
    for key, item in planned.items():
        if _keeps_inputs(item.type):
            by_owner.setdefault(item.owner, []).append(item)
            if key in found and (values := _changing(found[key].inputs, item.inputs)):
                earlier[key] = values
    revisions = {
        owner: digest([name, owner, [(item.key, item.inputs, earlier.get(item.key)) for item in members]])
        for owner, members in by_owner.items()
    }
    return Record(items, earlier, granted, revisions, generations)


@cache
def _keeps_inputs(resource_type: str) -> bool:
    """Only Google and a Chart respell or leave out what they were given, which matters where an edit can do harm."""
    inputs, unsure = kind_of(resource_type).inputs, resource_type.startswith("gcp:") or resource_type == HELM_CHART
    return unsure and (not inputs or any(rule.impact.disruptive for rule in inputs.values()))


def _changing(before: Flat, after: Flat) -> dict[str, Any]:
    return {path: before.get(path) for path in sorted({*before, *after}) if before.get(path) != after.get(path)}


def _common(item: Item, earlier: Flat | None) -> dict[str, Any]:
    details = {"inputs": item.inputs, "retained": item.retained, "nodes": item.nodes, "earlier": earlier}
    details["sharedNodes"] = item.shared_nodes
    common = {"type": item.type, "owner": item.owner, **{key: value for key, value in details.items() if value}}
    return common if item.needed_for is None else common | {"neededFor": item.needed_for}


def _item(group: Mapping[str, Any], name: str) -> Item:
    details = {key: group[key] for key in ("inputs", "retained", "nodes") if key in group}
    details |= {"needed_for": group.get("neededFor"), "shared_nodes": group.get("sharedNodes", 0)}
    return Item(group["type"], name, group["owner"], **details)
