"""Decide whether a note's trigger fires, and whether it ever could. Triggers match exactly, with no threshold."""

import fnmatch
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

from postil.protocol.extracted.effects import OPS, Effects
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Guard, Trigger, When
from postil.ranking.query import stem_phrase
from postil.ranking.words import CJK, words_of

HOSTS = ("wsl", "linux", "macos", "windows")

_PATHLESS_OPS = frozenset({"index-doc", "read-image", "query-memory"})
_QUOTED = lazy_pattern(
    r"""```.*?(?:```|\Z)|`[^`\n]*`|"[^"\n]*"|(?<![A-Za-z0-9])'[^'\n]*'(?![A-Za-z0-9])|“[^“”]*”|‘[^‘’]*’(?![a-z])"""
    r"|「[^「」]*」|『[^『』]*』|《[^《》]*》|^[ \t]*>[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_COMMAND_WORD = lazy_pattern(r""""[^"]*"|'[^']*'|\S+""")
_NOT_FIRST_WORDS = lazy_pattern(r"[|&;<>*]|^\s*(?:\w+=|[-$])")
"""A chain, a redirection or a glob, or something other than a program at the start."""
_WINDOWS_ENDING = lazy_pattern(r"\.(?:exe|cmd|bat|ps1)$")
_RUN = lazy_pattern(r"[^\s,;，。；：！？、（）()]+")
_IS_PATH = lazy_pattern(r"[\w.~-][/\\][\w.*-]|^[/\\]\w|\w/$|[\w*]\.[A-Za-z][A-Za-z0-9]{0,7}(?![A-Za-z0-9])")
_LATIN_PATH = lazy_pattern(r"[A-Za-z0-9_@.:~*/\\-]+")
_CJK_FILE_NAME = lazy_pattern(rf"[{CJK}][A-Za-z0-9_-]*(?:\.[A-Za-z]|[/\\])")
_GOING_PUBLIC = lazy_pattern(
    r"\b(?:to|we|let's|lets|please|and|before|after|should|can|will) open[- ]?sourc(?:e|ing)\b"
    r"(?! (?:librar|project|tool|code|soft))"
    r"|^open[- ]?source (?:it|this|the|our)\b|\bgo(?:ing)? public\b"
    r"|\b(?:mak(?:e|ing)|turn|set|switch) (?:\w+ ){0,2}(?:repo|repository|project|codebase) (?:to )?public\b"
    r"|开源(?![库项软协社的组框工许方])|公开(?:这个|我们的)?(?:仓库|代码|项目)|(?:仓库|代码|项目)[^，。]{0,4}公开|对外发布",
    re.IGNORECASE,
)


class UserWords(NamedTuple):
    """The user's own words in a message: no quotations, paths or file names."""

    stems: str
    text: str

    @property
    def goes_public(self) -> bool:
        """Whether they speak of making the project public. Few triggers ask, and the pattern is slow to compile."""
        return bool(_GOING_PUBLIC.search(self.text))


class GuardEnvironment(NamedTuple):
    """What a guard checks besides the tool call: the operating system and the project's tags."""

    hosts: Collection[str]
    tags: Callable[[], Collection[str]]
    """Called only if a guard names tags, since it reads the project's manifests."""


class Firing(NamedTuple):
    """What matched a trigger's `when`, in words for the user."""

    cause: str
    is_guarded: bool
    """True when `when` matched, but the guard stopped it."""
    is_certain: bool = True
    """False when it only might match, in a part of a command that was not read."""


def extract_user_words(message: str) -> UserWords:
    """Extract the user's own words from a message, in the form that intents are matched against."""
    unquoted = strip_paths(_QUOTED.sub(" \0 ", message))
    stems = " | ".join(stem_phrase(words_of(part)) for part in unquoted.split("\0"))
    return UserWords(stems, unquoted)


def strip_paths(text: str) -> str:
    """Replace each path and file name in a text with a NUL.

    Chinese has no spaces, so a Latin path is cut out of its sentence, while a Chinese file name takes its whole run of
    characters with it.
    """

    def strip_latin_path(match: re.Match[str]) -> str:
        return " \0 " if _IS_PATH.search(match[0]) else match[0]

    def strip_run(match: re.Match[str]) -> str:
        is_chinese = not match[0].isascii() and _CJK_FILE_NAME.search(match[0])
        is_file = is_chinese and _IS_PATH.search(match[0]) and not re.search("[A-Za-z]{2}[/.]", match[0])
        return " \0 " if is_file else _LATIN_PATH.sub(strip_latin_path, match[0])

    return _RUN.sub(strip_run, text)


def match_trigger(
    trigger: Trigger, user_words: UserWords | None, call_effects: Sequence[Effects], environment: GuardEnvironment
) -> Firing | None:
    """Match a trigger against a message and tool calls. Return None if nothing matches its `when`.

    Each call is judged by itself, so that one call's path cannot satisfy the guard for another's op.
    """
    guarded = None
    for cause, paths, folders, hosts in _find_causes(trigger, user_words, call_effects):
        if _guard_passes(trigger.guard, paths, folders, {*hosts, *environment.hosts}, environment):
            return Firing(cause, is_guarded=False)
        guarded = Firing(cause, is_guarded=True)
    for effects in call_effects:
        hosts = {*effects.hosts, *environment.hosts}
        if _may_match_unread_part(trigger, effects) and _environment_passes(trigger.guard, hosts, environment):
            return Firing("a command that could not be checked in full", is_guarded=False, is_certain=False)
    return guarded


def find_trigger_faults(trigger: Trigger, tags: Collection[str]) -> Iterator[str]:
    """Yield the reasons why a trigger, or a part of it, can never fire."""
    when, guard = trigger.when, trigger.guard
    if when == When():
        yield "`when` is empty"
    yield from (f"{op!r} is not an op" for op in when.ops if op not in OPS)
    for intent in when.intents:
        if not _intent_stems(intent).strip() or _intent_stems(intent) not in extract_user_words(intent).stems:
            yield f"the intent {intent!r} has no words once quotations, paths and file names are removed"
    for command in when.commands:
        words = _split_command(command)
        if not words or _NOT_FIRST_WORDS.search(command):
            yield f"the command {command!r} is not one program with its first words"
    if guard.paths and when.ops and _PATHLESS_OPS.issuperset(when.ops) and when == When(ops=when.ops):
        yield "`guard.paths` sees what a call writes or deletes, and these ops do neither"
    if guard.hosts and not any(host.lower() in HOSTS for host in guard.hosts):
        yield f"`guard.hosts` names none of {', '.join(HOSTS)}"
    if guard.tags and tags and not any(tag.lower() in tags for tag in guard.tags):
        yield "`guard.tags` names no tag of this project"
    for name, patterns in (("when.writes", when.writes), ("guard.paths", guard.paths)):
        if patterns and all(_any_match(guard.not_paths, pattern) for pattern in patterns):
            yield f"`guard.not_paths` rules out all of `{name}`"
    if guard.paths and when.writes and not any(starmap(_may_overlap, product(when.writes, guard.paths))):
        yield "`guard.paths` and `when.writes` share no path"


def _find_causes(
    trigger: Trigger, user_words: UserWords | None, call_effects: Sequence[Effects]
) -> Iterator[tuple[str, list[str], list[str], Collection[str]]]:
    """Yield what matches `when`, each with the paths, the deleted paths and the hosts that the guard should see."""
    when = trigger.when
    for effects in call_effects:
        paths = [*effects.writes, *effects.deletes]
        if op := next((op for op in when.ops if op in effects.ops), None):
            yield f"the op {op}", effects.deletes if op == "file-delete" else paths, effects.deletes, effects.hosts
        if command := next((command for command in when.commands if _runs_command(effects, command)), None):
            yield f"the command {command}", paths, effects.deletes, effects.hosts
        if written := [path for path in paths if _any_match(when.writes, path, is_deleted=path in effects.deletes)]:
            yield f"a write to {written[0]}", written, effects.deletes, effects.hosts
    if user_words:
        intents = [
            intent for intent in when.intents if (stems := _intent_stems(intent)).strip() and stems in user_words.stems
        ]
        if intents or ("go-public" in when.ops and user_words.goes_public):
            deletes = [path for effects in call_effects for path in effects.deletes]
            paths = [*deletes, *(path for effects in call_effects for path in effects.writes)]
            hosts = {host for effects in call_effects for host in effects.hosts}
            yield f"the intent {intents[0] if intents else 'go-public'}", paths, deletes, hosts


def _runs_command(effects: Effects, command: str) -> bool:
    """Tell whether a call runs the program that `command` names, from any folder, with the words that follow it."""
    words = _split_command(command)
    return bool(words) and any(
        _program_name(run.words[0]) == _program_name(words[0]) and _has_arguments(run.words[1:], words[1:])
        for run in effects.invocations
    )


def _has_arguments(arguments: Sequence[str], wanted: Sequence[str]) -> bool:
    """Tell whether the arguments hold the wanted options anywhere, and begin with the other wanted words.

    Which options take a value is not known, so any word after an option may be passed over as its value.
    """
    if not _list_options(wanted) <= _list_options(arguments):
        return False
    remaining = [word for word in wanted if not word.startswith("-")]
    may_be_value = False
    for argument in arguments:
        is_option = argument.startswith(("-", "+"))
        if remaining and argument.removeprefix("./").rstrip("/") == remaining[0].removeprefix("./").rstrip("/"):
            del remaining[0]
        elif not (is_option or may_be_value):
            break
        may_be_value = argument.startswith("-") and "=" not in argument
    return not remaining


def _list_options(arguments: Sequence[str]) -> set[str]:
    """Return the options as they can be named: `-rf` as `-r` and `-f`, and `--tag=a` also as `--tag`."""
    options: set[str] = set()
    for argument in arguments:
        if argument.startswith("-") and argument[1:].isalpha():
            options.update(f"-{letter}" for letter in argument[1:])
        elif argument.startswith("-"):
            options.update((argument, argument.partition("=")[0]))
    return options


def _program_name(word: str) -> str:
    return _WINDOWS_ENDING.sub("", word.replace("\\", "/").rpartition("/")[2].lower())


@lru_cache(maxsize=8192)
def _split_command(command: str) -> tuple[str, ...]:
    return tuple(word.strip("\"'`") for word in _COMMAND_WORD.findall(command))


def _may_match_unread_part(trigger: Trigger, effects: Effects) -> bool:
    """Tell whether `when` could match what was left unread of a command."""
    when = trigger.when
    if effects.is_unread:
        return bool(when.writes or when.commands) or not _PATHLESS_OPS.issuperset(when.ops)
    return effects.has_more_paths and (bool(when.writes) or not effects.ops.isdisjoint(when.ops))


def _guard_passes(
    guard: Guard, paths: list[str], deleted: list[str], hosts: set[str], environment: GuardEnvironment
) -> bool:
    allowed = [path for path in paths if not _any_match(guard.not_paths, path)]
    if paths and not allowed:
        return False
    if guard.paths and not any(_any_match(guard.paths, path, is_deleted=path in deleted) for path in allowed):
        return False
    return _environment_passes(guard, hosts, environment)


def _environment_passes(guard: Guard, hosts: set[str], environment: GuardEnvironment) -> bool:
    if guard.hosts and hosts.isdisjoint(host.lower() for host in guard.hosts):
        return False
    tags = environment.tags() if guard.tags else ()
    return not tags or any(tag.lower() in tags for tag in guard.tags)


def _any_match(patterns: Sequence[str], path: str, *, is_deleted: bool = False) -> bool:
    """Tell whether any glob matches a path or its name. A deleted folder also matches the globs inside it."""
    if not patterns:
        return False
    path = path.lower()
    for prefix, matches in map(_compile_glob, patterns):
        if matches(path) or matches(path.rpartition("/")[2]):
            return True
        if is_deleted and _folder_contains(path, prefix):
            return True
    return False


def _folder_contains(folder: str, path: str) -> bool:
    """Tell whether a path lies in `folder`, which may be a shell's glob and is empty for the root."""
    outer, inner = folder.split("/") if folder else [], path.split("/")
    pairs = zip(inner, outer, strict=False)
    return len(outer) <= len(inner) and all(name == glob or fnmatch.fnmatchcase(name, glob) for name, glob in pairs)


def _may_overlap(one: str, other: str) -> bool:
    first, second = _compile_glob(one)[0], _compile_glob(other)[0]
    return "/" not in one or "/" not in other or first.startswith(second) or second.startswith(first)


@lru_cache(maxsize=8192)
def _compile_glob(pattern: str) -> tuple[str, Callable[[str], object]]:
    """Return a glob's text before its first star, and a function that matches it.

    A star crosses folders, and a folder covers what is in it.
    """
    plain = pattern.lower().replace("\\", "/").removeprefix("./").rstrip("/")
    literal = re.sub(r"[\[?]", r"[\g<0>]", plain)
    spellings = {literal, literal.replace("**/", ""), literal.lstrip("/")}
    forms = spellings | {f"{spelling}/*" for spelling in spellings}
    return plain.partition("*")[0], re.compile("|".join(map(fnmatch.translate, forms))).match


@lru_cache(maxsize=8192)
def _intent_stems(intent: str) -> str:
    return stem_phrase(words_of(intent))
