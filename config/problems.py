"""What is wrong or doubtful in a stack, and where."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

_LISTED = 40


@dataclass(frozen=True)
class Problem:
    path: str
    """The key as the user writes it, such as `pools.train.taints[0].effect`."""
    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        heading = " ".join(part for part in (place, self.path) if part)
        return f"{heading}: {self.message}" if heading else self.message


@dataclass
class Findings:
    """Collects problems, so that the user sees them all at once."""

    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def error(self, path: str, message: str) -> None:
        self.errors.append(Problem(printable(path), printable(message)))

    def warn(self, path: str, message: str) -> None:
        self.warnings.append(Problem(printable(path), printable(message)))


def first_few(items: Sequence[object], most: int = 5) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if items[most:] else "")


def printable(text: str) -> str:
    """Messages quote what the user wrote, which must not break the line or steer the terminal."""
    return text if text.isprintable() else "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


class StackError(ValueError):
    """A stack that cannot be built, with every reason."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))


def folded(word: str) -> str:
    """Without letter case and separators: NO_SCHEDULE, no-schedule and NoSchedule are one word."""
    return re.sub(r"[-_\s]", "", word).lower()


def nearest(word: str, choices: Iterable[str]) -> str | None:
    return _nearest(folded(word[:200]), tuple(choices))


@lru_cache(maxsize=1024)  # The same mistake is often made in every pool or team.
def _nearest(word: str, choices: tuple[str, ...]) -> str | None:
    by_folded = {folded(choice): choice for choice in choices}
    matches = get_close_matches(word, by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest real one, or else the choices."""
    names = sorted(choices)
    return _suggestion(nearest(word, names), names)


def suggester(choices: Iterable[str]) -> Callable[[str], str]:
    """`suggest` for many words and many choices. A word is compared only with those that start or end most like it."""
    names = sorted(choices)
    orders = {step: sorted((folded(name)[::step], name) for name in names) for step in (1, -1)}

    def suggest_for(word: str) -> str:
        places = ((order, bisect(order, (folded(word)[::step], ""))) for step, order in orders.items())
        near = sorted({name for order, at in places for _, name in order[max(at - 4, 0) : at + 4]})
        return _suggestion(nearest(word, near if len(names) > _LISTED else names), names)

    return suggest_for


def _suggestion(meant: str | None, names: list[str]) -> str:
    if meant:
        return f"did you mean {meant}?"
    if not names:
        return "there are none."
    return f"use one of {', '.join(names[:_LISTED])}{', ...' if len(names) > _LISTED else '.'}"
