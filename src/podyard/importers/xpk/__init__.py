"""An `xpk cluster create` command, and what xpk 1.16 builds from it."""

import re
from collections.abc import Mapping

from podyard.config.models.names import region_of
from podyard.config.problems import Problem, StackError, first_few
from podyard.importers.source import Source, other_tools_file, refusal
from podyard.importers.xpk.cluster import describe
from podyard.importers.xpk.command import VERBS, Create, parse_command
from podyard.importers.xpk.flags import BadFlag
from podyard.importers.xpk.shell import Command, read_commands, through_a_shell, unknown_in

# xpk however it is started, also from a variable that is not set, and then its command.
_XPK = re.compile(
    r"(?:(?:^|[ /])xpk(?:\.py|\.main)?|\$XPK\S{0,200}) "
    r"(?!cluster create)((?:cluster|config|job|kind|storage|workload) [a-z][-a-z]*"
    r"|batch|info|inspector|run|shell|version)(?!\S)"
)
_GCLOUD = re.compile(r"gcloud (?:\w+ )?(container (?:clusters|node-pools) (?:create|delete|resize|update))")
_PRINTERS = ("echo", "printf")


def read_xpk(
    text: str, file: str, environment: Mapping[str, str], project: str | None = None, zone: str | None = None
) -> Source:
    """`project` and `zone` stand in for gcloud's configuration."""
    commands = read_commands(text, file, environment)
    creating = [index for index, command in enumerate(commands) if _verb_at(command.words)]
    unread = _unread_lines(text, commands)
    if not creating and unread:
        message = "this `xpk cluster create` stands inside quotes, prose or a here-document; put it in a file alone."
        raise refusal(message, file, unread[0])
    if not creating:
        missing = "has no `xpk cluster create`, `create-pathways` or `create-ray` command."
        raise refusal(other_tools_file(text) or missing, file)
    runs = [(commands[index], _parse(commands[index : index + 2], file, project, zone)) for index in creating]
    notes = _reruns(runs, file) + _other_commands(commands)
    if unread:
        notes.append(f"`xpk cluster create` on {_lines(unread)}: it stands inside quotes or prose, and was not read.")
    command, create = runs[-1]
    try:
        source = describe(create)
    except BadFlag as error:
        raise refusal(str(error), file, command.line) from None
    source.notes[:0] = notes
    return source


def _verb_at(words: list[str]) -> int:
    """0 if the command creates no cluster."""
    if words[0] in (*_PRINTERS, "gcloud", "k3d", "eksctl"):
        return 0
    return next((at for at in range(1, len(words)) if words[at - 1] == "cluster" and words[at] in VERBS), 0)


def _unread_lines(text: str, commands: list[Command]) -> list[int]:
    read = {command.line for command in commands if _verb_at(command.words) or command.words[0] in _PRINTERS}
    lines = text.split("\n")
    return [
        number
        for number, line in enumerate(lines, 1)
        if re.search(r"xpk(\.py)? cluster create\S* +[-\\]", line.partition("#")[0])
        and number not in read
        and not (number > 1 and lines[number - 2].endswith("\\"))
    ]


def _parse(commands: list[Command], file: str, project: str | None, zone: str | None) -> Create:
    """Of the first command. The one that follows it may be the rest of it."""
    command, *following = commands
    if following and following[0].words[0].startswith("--"):
        flag = following[0].words[0].partition("=")[0]
        message = f"{flag} is cut off from the command; end the line before it with a backslash, not a comment."
        raise refusal(message, file, following[0].line)
    verb, *words = command.words[_verb_at(command.words) :]
    if not (unknown := unknown_in(words)):
        try:
            create = parse_command(verb, words, project, zone)
        except BadFlag as error:
            raise refusal(str(error), file, command.line) from None
        # xpk pastes these into a command for a shell.
        custom = {
            flag: through_a_shell(value, file, command)
            for flag, value in create.values.items()
            if flag.startswith("custom-")
        }
        create.values.update(custom)
        if not (unknown := unknown_in(custom.values())):
            return create
    raise StackError(Problem("", message, file, command.line) for message in unknown)


def _reruns(runs: list[tuple[Command, Create]], file: str) -> list[str]:
    """Running the command again is how xpk resizes a cluster, or tries once more. So the last one counts."""
    lines, (last_command, last) = _lines([command.line for command, _ in runs]), runs[-1]
    if len({(create.values["project"], region_of(create.values["zone"]), create.name) for _, create in runs}) > 1:
        raise refusal(f"creates different clusters on {lines}; a stack holds one, so import one at a time.", file)
    settings = [{*create.values.items(), *((switch, "") for switch in create.switches)} for _, create in runs]
    changed = {flag for each in settings for flag, _ in each ^ settings[-1]}
    if changed and last_command.in_branch:
        raise refusal(f"creates {last.name} on {lines}, and a branch decides which counts; keep only that one.", file)
    if not (changed := changed - {"num-slices", "num-cubes"}):
        return []
    return [
        f"the commands on {lines} differ in --{', --'.join(sorted(changed))}. The stack follows the last, but xpk "
        "leaves a cluster or node pool that exists as it is; `podyard import gke` reads what is there."
    ]


def _other_commands(commands: list[Command]) -> list[str]:
    lines: dict[str, list[int]] = {}
    for command in commands:
        words = " ".join(command.words)
        if command.words[0] not in _PRINTERS and not _verb_at(command.words):
            for program, pattern in (("xpk", _XPK), ("gcloud", _GCLOUD)):
                if found := pattern.search(words):
                    lines.setdefault(f"{program} {found[1]}", []).append(command.line)
    return [f"`{name}` on {_lines(numbers)}: the stack has nothing of what it does." for name, numbers in lines.items()]


def _lines(numbers: list[int]) -> str:
    return f"line{'s' if numbers[1:] else ''} {first_few(numbers, 10)}"
