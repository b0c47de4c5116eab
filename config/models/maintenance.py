"""When GKE may upgrade the cluster."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal

from podyard.config.models.names import GoogleName
from podyard.config.models.section import Section
from podyard.config.models.values import AnySpelling, Duration, SetOf, Text, checked_by, lasting, matching, shown

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_Day = Annotated[
    Literal["MO", "TU", "WE", "TH", "FR", "SA", "SU"],
    AnySpelling({spelling: day[:2].upper() for day in _DAYS for spelling in (day, day[:3])}),
]


def _instant(written: str) -> str:
    # Pulumi hands an unquoted timestamp over as Go prints it: "2026-01-01 03:00:00 +0000 UTC".
    text = re.sub(r" ([-+]\d{4}) \S+$", r"\1", written)
    try:
        instant = datetime.fromisoformat(text)
        in_utc = instant.replace(tzinfo=instant.tzinfo or UTC).astimezone(UTC)
        return in_utc.isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        raise ValueError(f"{shown(written)} is not a time; write 2027-01-31 or 2027-01-31T03:00:00Z.") from None


Instant = Annotated[Text, checked_by(_instant)]


class MaintenanceWindow(Section):
    start: Annotated[
        Text, matching(r"([01]?\d|2[0-3]):[0-5]\d", "a time of day such as 22:00"), checked_by(lambda t: t.zfill(5))
    ]
    """The time of day, in UTC."""
    duration: Annotated[Duration, lasting("4h", "24h")] = "4h"
    """4h to 24h."""
    days: SetOf[_Day] = ()
    """Days of the week. Default: every day."""


class MaintenanceExclusion(Section):
    start: Instant
    """A date, or a time in UTC."""
    end: Instant
    """A date, or a time in UTC."""
    scope: Annotated[Literal["no-upgrades", "no-minor-upgrades", "no-minor-or-node-upgrades"], AnySpelling()] = (
        "no-upgrades"
    )
    """Which upgrades are deferred."""


class MaintenanceConfig(Section):
    hold_upgrades: bool | None = None
    """Defer automatic node and minor upgrades until the version's end of support. Default: true."""
    window: MaintenanceWindow | None = None
    """When GKE may do maintenance. Default: at any time."""
    exclusions: dict[GoogleName, MaintenanceExclusion] = {}
    """Periods without maintenance, by name."""
