"""One key under `config:` in Pulumi.yaml: the default that it gives, and the type that Pulumi demands of a stack."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from podyard.config.problems import Findings, Problem, StackError, first_few
from podyard.config.reader.nodes import Node
from podyard.config.reader.paths import Step, child, filled, obstacle

_FIELDS = {"default", "description", "items", "secret", "type", "value"}
_TYPES = ("string", "integer", "boolean", "array", "object")


@dataclass(frozen=True)
class Declaration:
    written: str
    node: Node
    key: str
    """The stack's key, as `namespace:name`."""
    path: list[Step]
    """Within that key's value. Here, and only here, a key with dots or brackets is a path."""
    is_podyards: bool

    @property
    def default(self) -> Node | None:
        if not isinstance(self.node.value, dict):
            return self.node
        return _field(self.node, "default") or _field(self.node, "value")

    def check(self, own_namespace: bool) -> None:
        """Raises what keeps Pulumi from loading the project."""
        if fault := _fault(self.node, own_namespace):
            raise StackError([self.node.problem(self.written, fault)])

    def applied_to(self, value: Node | None, findings: Findings) -> Node | None:
        """The stack's value for this key, with the default where the stack lacks it."""
        if self.default and (replacement := reduce(child, self.path, value)):
            self._warn_of_loss(self.default, replacement, findings)
        if not (self.default and self.path):
            return value or self.default
        if value and value.value is not None and (value.encrypted or not isinstance(value.value, dict | list)):
            message = (
                f"Pulumi drops this value to make room for {self.written} ({self.node.file}:{self.node.line}); "
                "write it as a YAML map or list, or remove that default."
            )
            findings.warnings.append(value.problem(self.key, message))
            value = None
        return filled(value, self.path, _coerced(self.default))

    def _warn_of_loss(self, default: Node, replacement: Node, findings: Findings) -> None:
        """Pulumi takes a stack's value whole, where people expect it to be merged with the project's."""
        section, place = self.key.partition(":")[2], f"{default.file}:{default.line}"
        if replacement.file == default.file or not self.is_podyards:
            return
        path = section + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        if replacement.value is None and section in ("pools", "teams") and len(self.path) == 1:
            message = f"stays, with none of the keys that {place} gives it; to remove it with null, move those under "
            findings.warnings.append(replacement.problem(path, f"{message}podyard:defaults."))
        elif lost := list(_missing_from(replacement, default)):
            fix = "set the stack's own outside it" if section == "defaults" else "move that under podyard:defaults"
            named = first_few(lost, 10)
            message = f"replaces the whole value at {place}, and so drops {named}; to merge the two, {fix}."
            findings.warnings.append(replacement.problem(path, message))

    def unmet_by(self, entries: dict[str, Node]) -> Problem | None:
        """Why Pulumi would not start a stack with these entries, which include the defaults."""
        value, name = entries.get(self.key), self.key.partition(":")[2]
        for step in self.path:
            if value and self.default and (reason := obstacle(value, step)):
                where = f"at {value.file}:{value.line}, `{name}` {reason}"
                return self.node.problem(self.written, f"has no place: {where}; correct one of them.")
            value, name = child(value, step), step if isinstance(step, str) else f"{name}[{step}]"
        if value is None:
            return self.node.problem(self.written, "has no default, so the stack file must set it.")
        if "type" not in self.node.entries:
            return None  # Without one, Pulumi overlooks `secret` too.
        declared = f"{self.node.file}:{self.node.line} declares it"
        if (secret := _field(self.node, "secret")) and secret.value and not any(value.secrets("")):
            return value.problem(self.written, f"{declared} secret; set it with --secret, or remove `secret: true`.")
        if not _fits(self._as_passed(value), self.node):
            return value.problem(self.written, f"{declared} of type {_type_name(self.node)}; correct one of them.")
        return None

    def _as_passed(self, value: Node) -> Node:
        """Pulumi has made a stack's scalar into text by the time that it checks the type, and a blank key too."""
        if isinstance(value.value, dict | list) or (value.value is None and self.path):
            return value
        return replace(value, value=str(value.value).lower() if isinstance(value.value, bool) else str(value.value))


def _missing_from(replacement: Node, default: Node, prefix: str = "") -> Iterator[str]:
    for key, node in default.entries.items():
        if key in replacement.entries:
            yield from _missing_from(replacement.entries[key], node, f"{prefix}{key}.")
        else:
            yield prefix + key


def _field(node: Node, name: str) -> Node | None:
    field = node.entries.get(name)
    return None if field is None or field.value is None else field


def _coerced(default: Node) -> Node:
    """At the end of a path, Pulumi takes text for the boolean or whole number that it spells, even in quotes."""
    text = default.value
    if text in ("true", "false"):
        return replace(default, value=text == "true")
    if isinstance(text, str) and re.fullmatch(r"0|(?!0)[-+]?[0-9]{1,20}", text) and -(2**63) <= int(text) < 2**64:
        return replace(default, value=int(text))
    return default


def _fault(node: Node, own_namespace: bool) -> str | None:
    fields, default = node.entries, _field(node, "default")
    if node.value is None or isinstance(node.value, float) or fields.keys() - _FIELDS:
        return "in Pulumi.yaml a key takes text, a whole number, a boolean or a list; put a map under `value:`."
    if not own_namespace and isinstance(node.value, dict) and (default or "type" in fields):
        return "Pulumi allows `default` and `type` only on the project's own keys; use `value:` alone."
    if not own_namespace and isinstance(node.value, dict) and not _field(node, "value"):
        return "a key of another namespace needs a `value:`; add one."
    if default and _field(node, "value"):
        return "Pulumi takes `default` or `value`, not both; keep one."
    if "secret" in fields and not isinstance(fields["secret"].value, bool):
        return "`secret` is true or false; correct it."
    if "description" in fields and not isinstance(fields["description"].value, str):
        return "`description` is text; put it in quotes."
    if ("type" in fields or "items" in fields) and not _is_type(node if "type" in fields else fields["items"]):
        return f"`type` is one of {', '.join(_TYPES)}, and an array needs `items: {{type: ...}}`; correct it."
    if "type" in fields and default and not _fits(default, node):
        return f"the default is not of type {_type_name(node)}; correct one of them."
    return None


def _is_type(node: Node) -> bool:
    name, items = _field(node, "type"), node.entries.get("items")
    return name is not None and name.value in _TYPES and (_is_type(items) if items else name.value != "array")


def _type_name(node: Node) -> str:
    name = str(node.entries["type"].value)
    return f"array of {_type_name(node.entries['items'])}" if name == "array" else name


def _fits(node: Node, declared: Node) -> bool:
    value, name = node.value, declared.entries["type"].value
    if node.encrypted:
        return name not in ("array", "object")  # It is text, of which nothing more is known offline.
    match name:
        case "string":
            return isinstance(value, str)
        case "integer":
            return re.fullmatch(r"[-+]?[0-9]+", str(value)) is not None
        case "boolean":
            return isinstance(value, bool) or value in ("true", "false")
        case "object":
            return isinstance(value, dict)
    return isinstance(value, list) and all(_fits(item, declared.entries["items"]) for item in value)
