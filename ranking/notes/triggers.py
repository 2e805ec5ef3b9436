"""Whether a trigger fires, and whether it ever could."""

import fnmatch
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from postil.protocol.extracted.effects import OPS, Effects
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Guard, Trigger
from postil.ranking.query import spaced_stems
from postil.ranking.words import CJK, words_of

HOSTS = ("wsl", "linux", "macos", "windows")

_PATHLESS_OPS = frozenset({"index-doc", "read-image", "query-memory"})
_QUOTED = lazy_pattern(
    r"""```.*?(?:```|\Z)|`[^`\n]*`|"[^"\n]*"|(?<![A-Za-z0-9])'[^'\n]*'(?![A-Za-z0-9])|“[^“”]*”|‘[^‘’]*’(?![a-z])"""
    r"|「[^「」]*」|『[^『』]*』|《[^《》]*》|^[ \t]*>[^\n]*",
    re.DOTALL | re.MULTILINE,
)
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


class Said(NamedTuple):
    """The human's own words: no quotations, paths or file names."""

    stems: str
    goes_public: bool


class Surroundings(NamedTuple):
    hosts: Collection[str]
    tags: Callable[[], Collection[str]]


class Firing(NamedTuple):
    cause: str
    is_guarded: bool
    """True when `when` matched, but the guard stopped it."""


def said_in(message: str) -> Said:
    own = without_paths(_QUOTED.sub(" \0 ", message))
    return Said(" | ".join(spaced_stems(words_of(part)) for part in own.split("\0")), bool(_GOING_PUBLIC.search(own)))


def without_paths(text: str) -> str:
    """Chinese has no spaces, so a Latin path comes out of its sentence, while a Chinese file name takes the run."""

    def latin(found: re.Match[str]) -> str:
        return " \0 " if _IS_PATH.search(found[0]) else found[0]

    def run(found: re.Match[str]) -> str:
        is_chinese = not found[0].isascii() and _CJK_FILE_NAME.search(found[0])
        is_file = is_chinese and _IS_PATH.search(found[0]) and not re.search("[A-Za-z]{2}[/.]", found[0])
        return " \0 " if is_file else _LATIN_PATH.sub(latin, found[0])

    return _RUN.sub(run, text)


def fire(trigger: Trigger, said: Said | None, deeds: Sequence[Effects], around: Surroundings) -> Firing | None:
    """Each call is judged by itself, so that one call's path cannot satisfy the guard for another's op."""
    guarded = None
    for cause, paths, folders, hosts in _causes(trigger, said, deeds):
        if _passes(trigger.guard, paths, folders, {*hosts, *around.hosts}, around):
            return Firing(cause, is_guarded=False)
        guarded = Firing(cause, is_guarded=True)
    return guarded


def faults(trigger: Trigger, tags: Collection[str]) -> Iterator[str]:
    """Why it can never fire, wholly or in part."""
    when, guard = trigger.when, trigger.guard
    if not (when.ops or when.writes or when.intents):
        yield "`when` is empty"
    yield from (f"{op!r} is not an op" for op in when.ops if op not in OPS)
    for intent in when.intents:
        if not _intent_stems(intent).strip() or _intent_stems(intent) not in said_in(intent).stems:
            yield f"the intent {intent!r} has no words once quotations, paths and file names are removed"
    if guard.paths and when.ops and _PATHLESS_OPS.issuperset(when.ops) and not (when.writes or when.intents):
        yield "`guard.paths` sees what a call writes or deletes, and these ops do neither"
    if guard.hosts and not any(host.lower() in HOSTS for host in guard.hosts):
        yield f"`guard.hosts` names none of {', '.join(HOSTS)}"
    if guard.tags and tags and not any(tag.lower() in tags for tag in guard.tags):
        yield "`guard.tags` names no tag of this project"
    for name, patterns in (("when.writes", when.writes), ("guard.paths", guard.paths)):
        if patterns and all(_any_match(guard.not_paths, pattern) for pattern in patterns):
            yield f"`guard.not_paths` rules out all of `{name}`"
    if guard.paths and when.writes and not any(_may_meet(one, other) for one in when.writes for other in guard.paths):
        yield "`guard.paths` and `when.writes` share no path"


def _causes(
    trigger: Trigger, said: Said | None, deeds: Sequence[Effects]
) -> Iterator[tuple[str, list[str], list[str], Collection[str]]]:
    """What matches `when`, each with the paths, the deleted paths and the hosts that the guard should see."""
    when = trigger.when
    for deed in deeds:
        paths = [*deed.writes, *deed.deletes]
        if op := next((op for op in when.ops if op in deed.ops), None):
            yield f"the op {op}", deed.deletes if op == "file-delete" else paths, deed.deletes, deed.hosts
        if hit := [path for path in paths if _any_match(when.writes, path, is_deleted=path in deed.deletes)]:
            yield f"a write to {hit[0]}", hit, deed.deletes, deed.hosts
    if said:
        intents = [
            intent for intent in when.intents if (stems := _intent_stems(intent)).strip() and stems in said.stems
        ]
        if intents or (said.goes_public and "go-public" in when.ops):
            deletes = [path for deed in deeds for path in deed.deletes]
            paths = [*deletes, *(path for deed in deeds for path in deed.writes)]
            hosts = {host for deed in deeds for host in deed.hosts}
            yield f"the intent {(intents or ['go-public'])[0]}", paths, deletes, hosts


def _passes(guard: Guard, paths: list[str], deleted: list[str], hosts: set[str], around: Surroundings) -> bool:
    allowed = [path for path in paths if not _any_match(guard.not_paths, path)]
    if paths and not allowed:
        return False
    if guard.paths and not any(_any_match(guard.paths, path, is_deleted=path in deleted) for path in allowed):
        return False
    if guard.hosts and hosts.isdisjoint(host.lower() for host in guard.hosts):
        return False
    tags = around.tags() if guard.tags else ()
    return not tags or any(tag.lower() in tags for tag in guard.tags)


def _any_match(patterns: Sequence[str], path: str, *, is_deleted: bool = False) -> bool:
    """Deleting a folder deletes what a pattern names inside it."""
    if not patterns:
        return False
    path = path.lower()
    for stem, matches in map(_compiled, patterns):
        if matches(path) or matches(path.rpartition("/")[2]):
            return True
        if is_deleted and _holds(path, stem):
            return True
    return False


def _holds(folder: str, path: str) -> bool:
    """`folder` may be a shell's glob, and is empty for the root."""
    outer, inner = folder.split("/") if folder else [], path.split("/")
    pairs = zip(inner, outer, strict=False)
    return len(outer) <= len(inner) and all(name == glob or fnmatch.fnmatchcase(name, glob) for name, glob in pairs)


def _may_meet(one: str, other: str) -> bool:
    first, second = _compiled(one)[0], _compiled(other)[0]
    return "/" not in one or "/" not in other or first.startswith(second) or second.startswith(first)


@lru_cache(maxsize=8192)
def _compiled(pattern: str) -> tuple[str, Callable[[str], object]]:
    """What stands before the first star, and a test. A star crosses folders, and a folder covers what is in it."""
    plain = pattern.lower().replace("\\", "/").removeprefix("./").rstrip("/")
    literal = re.sub(r"[\[?]", r"[\g<0>]", plain)
    spellings = {literal, literal.replace("**/", ""), literal.lstrip("/")}
    forms = spellings | {f"{spelling}/*" for spelling in spellings}
    return plain.partition("*")[0], re.compile("|".join(map(fnmatch.translate, forms))).match


@lru_cache(maxsize=8192)
def _intent_stems(intent: str) -> str:
    return spaced_stems(words_of(intent))
