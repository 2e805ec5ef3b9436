"""Reading the commands in a document that run a package script, a make target or a recipe by its name."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from postil.memory.features.drift.mentions.exemptions import Document


class Runner(NamedTuple):
    """A program that runs targets by name."""

    manifest: re.Pattern[str]
    """Matches the paths of the files that define its targets."""
    folder_options: tuple[str, ...]
    """The options whose value says which of those files is meant: a folder, a file or a package's name."""
    valued_options: tuple[str, ...] = ()
    """The other options that take a value."""
    run_words: tuple[str, ...] = ()
    """The subcommands that a target's name follows."""
    bare_targets: re.Pattern[str] = re.compile(".+")
    """Matches the names that need no such subcommand."""
    runs_several: bool = False
    runs_programs: bool = False
    """Whether it runs a dependency's program when no script has the name."""


class TargetMention(NamedTuple):
    """A target's name in a command. `line` and `column` count from 0."""

    runner: Runner
    name: str
    line: int
    column: int
    place: str | None
    """The folder or the package that the command, or a `cd` before it, names."""


def _any_but(subcommands: str) -> re.Pattern[str]:
    return re.compile(rf"(?!(?:{'|'.join(subcommands.split())})$).+")


_PACKAGE_JSON = re.compile(r"(^|/)package\.json$")
_NODE_SUBCOMMANDS = (
    "add audit bin cache config create dedupe dlx exec help i import info init install licenses link list login logout"
    " ls outdated pack patch prune publish rebuild remove rm uninstall unlink up update upgrade version why"
)
MAKE = Runner(
    re.compile(r"(^|/)(GNUm|[Mm])akefile(\.\w+)?$|\.mk$"),
    folder_options=("-C", "--directory", "-f", "--file"),
    valued_options=("-I", "-o", "-W"),
    runs_several=True,
)
_RUNNERS = {
    "npm": Runner(
        _PACKAGE_JSON,
        folder_options=("--prefix", "-C", "-w", "--workspace"),
        run_words=("run", "run-script"),
        bare_targets=re.compile("test|start|stop"),
    ),
    "pnpm": Runner(
        _PACKAGE_JSON,
        folder_options=("-C", "--dir", "-F", "--filter"),
        run_words=("run", "run-script"),
        bare_targets=_any_but(f"{_NODE_SUBCOMMANDS} deploy doctor env fetch root server setup store"),
        runs_programs=True,
    ),
    "yarn": Runner(
        _PACKAGE_JSON,
        folder_options=("--cwd", "workspace"),
        run_words=("run",),
        bare_targets=_any_but(f"{_NODE_SUBCOMMANDS} check global node npm plugin set tag workspaces"),
        runs_programs=True,
    ),
    "bun": Runner(
        _PACKAGE_JSON,
        folder_options=("--cwd", "-F", "--filter"),
        run_words=("run",),
        bare_targets=_any_but(f"{_NODE_SUBCOMMANDS} build pm repl test x"),
        runs_programs=True,
    ),
    "composer": Runner(
        re.compile(r"(^|/)composer\.json$"),
        folder_options=("-d", "--working-dir"),
        run_words=("run", "run-script"),
        bare_targets=_any_but("archive audit config exec global init install outdated remove require update validate"),
    ),
    "make": MAKE,
    "gmake": MAKE,
    "just": Runner(
        re.compile(r"(?i)(^|/)\.?justfile$|\.just$"),
        folder_options=("-f", "--justfile", "-d", "--working-directory"),
    ),
}
_PROGRAM = re.compile(rf"\b(?:{'|'.join(_RUNNERS)}) ")
_IN_SENTENCE = re.compile(r"\s(?!(?:sudo|time|env|corepack|RUN) )[A-Za-z',]++ \Z")
_SPAN = re.compile(r"(?<!`)(`{1,2})([^`]++)\1|<code>([^<]++)</code>")
_PROMPT = re.compile(r"[\s>]*+(?:[$%❯] |- (?:run: )?|run: |RUN )?")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_COMMAND = re.compile(r"[^;&|()]++|[()]")
_WORD = re.compile(r"""(?:"[^"]*+"|'[^']*+'|\S)++""")
_PREFIX = re.compile(r"\w+=.*|sudo|time|env|corepack")
_TARGET_NAME = re.compile(r"[^\W\d][\w:./+-]*+")
_ENGLISH = re.compile(r"a|an|the|sure|it|to|your|this|that|of|and|or|is")


def find_invocations(document: Document) -> Iterator[TargetMention]:
    """Yield the targets that the document's inline code and code blocks run. A `cd` lasts for its block or subshell."""
    text = document.text
    # Most documents have "make" and "just" only in sentences, and need not be parsed.
    if all(_IN_SENTENCE.search(text, max(at.start() - 40, 0), at.start()) for at in _PROGRAM.finditer(text)):
        return
    folder: str | None = None
    for number, line in document.checked_lines():
        if document.is_in_block(number):
            start = prompt.end() if (prompt := _PROMPT.match(line)) else 0
            pieces = [(start, line[start:])]
        else:
            folder = None
            pieces = [(span.start(span.lastindex or 0), span[2] or span[3]) for span in _SPAN.finditer(line)]
        for start, code in pieces:
            outer_folders: list[str | None] = []
            for command in _COMMAND.finditer(_COMMENT.sub("", code)):
                words = _split_command(command[0], start + command.start())
                if command[0] == "(":
                    outer_folders.append(folder)
                elif command[0] == ")" and outer_folders:
                    folder = outer_folders.pop()
                elif len(words) > 1 and words[0][0] == "cd":
                    folder = posixpath.normpath(posixpath.join(folder or "", words[1][0]))
                elif words and (runner := _RUNNERS.get(words[0][0])):
                    yield from _read_arguments(runner, words[1:], number, folder)


def _split_command(command: str, column: int) -> list[tuple[str, int]]:
    """Return a command's words without their quotes, each with its column, from the program's name on."""
    words = []
    for word in _WORD.finditer(command):
        start = word.start() + 1 if word[0].startswith(('"', "'")) else word.start()
        words.append((word[0].strip("\"'"), column + start))
    while words and (words[0][0] == "$" or _PREFIX.fullmatch(words[0][0])):
        del words[0]
    return words


def _read_arguments(runner: Runner, words: list[tuple[str, int]], line: int, folder: str | None) -> list[TargetMention]:
    """Find the targets among a runner's arguments."""
    place, follows_run = folder, False
    targets: list[tuple[str, int]] = []
    remaining = iter(words)
    for word, column in remaining:
        option, has_value, value = word.partition("=")
        if word == "--" or (_ENGLISH.fullmatch(word) and not follows_run):
            break
        if option in runner.folder_options:
            value = value if has_value else next(remaining, ("", 0))[0]
            place = posixpath.normpath(posixpath.join(folder or "", value))
        elif word in runner.valued_options:
            next(remaining, None)
        elif word in runner.run_words and not follows_run and not targets:
            follows_run = True
        elif not (word.startswith("-") or has_value or word.isdigit()) and (runner.runs_several or not targets):
            targets.append((word, column))
    return [
        TargetMention(runner, name, line, column, place)
        for name, column in targets
        if _TARGET_NAME.fullmatch(name) and (follows_run or runner.bare_targets.fullmatch(name))
    ]
