"""What every importer makes of its input."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from podyard.config.problems import Problem, StackError, printable

MAX_POOLS = 4096
DEFAULT_POOL = "default-pool"
"""The node pool that GKE makes with a cluster."""
IMPORT_GKE = "podyard import gke projects/PROJECT/locations/LOCATION/clusters/NAME"


@dataclass
class Source:
    """A cluster and its node pools as flat provider inputs, such as `nodeConfig.machineType`. None is unset."""

    cluster: dict[str, Any]
    pools: list[dict[str, Any]]
    notes: list[str] = field(default_factory=list)
    """What could not be carried over."""
    kueue: dict[str, Any] = field(default_factory=dict)
    """The stack file's section, which the provider knows nothing of."""
    pool_keys: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Such keys of pools, by the name of a node pool."""
    afterwards: list[str] = field(default_factory=list)
    """Lines that say how to make the other tool let go."""


def refusal(message: str, file: str | None = None, line: int | None = None) -> StackError:
    return StackError([Problem("", printable(message), file, line)])


def other_tools_file(text: str) -> str | None:
    """What to do with a file that no importer reads."""
    if re.search(r"^(blueprint_name|deployment_groups):", text, re.MULTILINE):
        state = "podyard import terraform DEPLOYMENT_FOLDER/GROUP"
        return f"is a Cluster Toolkit blueprint. Import its deployment's state, with `{state}`, or run: {IMPORT_GKE}"
    if re.search(r"\bcontainer[\s\\]+(clusters|node-pools)[\s\\]+create", text):
        return f"makes its cluster or node pools with gcloud. To read what it made, run: {IMPORT_GKE}"
    return None


def text_of(data: bytes, file: str) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise refusal("is not UTF-8 or UTF-16 text; save it as UTF-8.", file) from None
    if control := re.search(r"[\0-\x08\x0e-\x1f]", text):
        what = "a terminal's colour code" if control[0] == "\x1b" else f"the control character {ord(control[0]):#04x}"
        raise refusal(f"holds {what}; save it as plain text.", file, text.count("\n", 0, control.start()) + 1)
    return text.replace("\r\n", "\n").replace("\r", "\n")
