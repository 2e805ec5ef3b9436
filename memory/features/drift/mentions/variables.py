"""Finding a document's mentions of environment variables that the project no longer reads or declares.

A library or another program may read a variable that the project only passed on, and a framework may build the name
from a field's. So a variable is stale only if nothing suggests either.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.environment import (
    VARIABLE_NAME,
    find_declared_variables,
    find_read_variables,
    is_template,
)
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.other_meanings import is_in_scope, was_written_later
from postil.memory.features.drift.renames import MAX_RENAMES, Successor, read_losing_files, read_sources_after
from postil.memory.features.drift.repo_facts import Removals, RepoFacts
from postil.memory.features.drift.words import split_words, word_pattern
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift

_OF_OTHER_PROGRAMS = re.compile(
    r"(AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|GITHUB|GH|GITLAB|CI|RUNNER|GIT|SSH|GPG|DOCKER|COMPOSE|BUILDKIT|XDG|LC|LD|DYLD|SSL"
    r"|NODE|NPM|YARN|PNPM|PIP|UV|POETRY|CONDA|CARGO|RUST|RUSTUP|CGO|JAVA|MAVEN|GRADLE|DOTNET|ASPNETCORE|BUNDLE|CMAKE|CUDA"
    r"|POSTGRES|MYSQL|MARIADB|MONGO_INITDB|SPRING|DJANGO|FLASK|RAILS|UWSGI|GUNICORN|OTEL|HF|TF|DBT|AIRFLOW)_\w+"
    r"|(PYTHON|PG|GO|TARGET|BUILD)[A-Z0-9]*|(HTTPS?|ALL|NO)_PROXY|[A-Z]*FLAGS|(NO|FORCE)_COLOR|\w+_CA_BUNDLE|VIRTUAL_ENV"
    r"|HOME|PATH|USER|SHELL|TERM|LANG|TZ|PWD|TMPDIR|TEMP|TMP|EDITOR|VISUAL|PAGER|DISPLAY|HOSTNAME|CI|CC|CXX|DEBUG"
    r"|(LOCAL)?APPDATA|USERPROFILE|KUBECONFIG"
)
_READING_WORD = re.compile(
    rb"(?i)os|env|environ|getenv|get|var|std|process|import|meta|system|export|const|let|arg|if|return|true|false|\d"
)
_MAX_DROPPED_TOGETHER = 2


class _RemovedVariable(NamedTuple):
    """The diff that last took a variable out of files that read or declared it, and those files as they were."""

    diff: CommitDiff
    sources: list[Source]


def find_stale_variables(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each mention of a variable that is gone."""
    words = split_words(document.text.encode(errors="replace"))
    for name in sorted({word.decode() for removals in facts.removals for word in words & removals.words.keys()}):
        if not VARIABLE_NAME.fullmatch(name) or _OF_OTHER_PROGRAMS.fullmatch(name) or facts.occurs_in_code(name):
            continue
        if not (places := list(_locate_variable(document, name))):
            continue
        if not (stale := facts.cached(("variable", name), partial(_find_stale_variable, facts, name))):
            continue
        (diff, sources), successor = stale
        paths = [source.path for source in sources if is_in_scope(source.path, document)]
        if not paths or was_written_later(facts, document, diff, name):
            continue
        if document.cached(_is_read_in_example, name) and not successor:
            continue
        for line, column in places:
            if not (successor and word_pattern(successor.name).search(document.sentence_at(line, column))):
                yield build_finding("symbol", document.path, line, column, name, diff, successor, was_in=paths[0])


def _locate_variable(document: Document, name: str) -> Iterator[tuple[int, int]]:
    """Yield the line and column of each mention. A single word in capitals must be written as a variable is."""
    if "_" in name:
        pattern = re.compile(rf"(?<![\w/-]){name}(?![\w*]|\.\w)|(?<=\*\*){name}(?=\*\*)", re.ASCII)
    else:
        pattern = re.compile(rf"(?:(?<=\$)|(?<=\$\{{)){name}\b|(?<![\w-]){name}(?==)|(?<=`){name}(?=`)", re.ASCII)
    for number, line in document.checked_lines():
        if name in line:
            for match in pattern.finditer(line):
                if not document.is_exempt(number, match.start()):
                    yield number, match.start()


def _is_read_in_example(document: Document, name: str) -> bool:
    """Tell whether the document's own example both sets a variable and uses it, or has the reader's code read it."""
    is_set = re.search(rf"\b{name}=", document.text)
    is_expanded = re.search(rf"\$\{{?{name}\b", document.text)
    is_read = re.search(rf"""(?i:env)\w*+(?:\.get)?(?:[(\[]["']|\.){name}\b""", document.text)
    return bool((is_set and is_expanded) or is_read)


def _find_stale_variable(facts: RepoFacts, name: str) -> tuple[_RemovedVariable, Successor | None] | None:
    """Find the removal of a variable that no code names, and its new name. Return None if it may still be read."""
    if not (removed := _find_removal(facts, name, facts.removals)):
        return None
    successor = _follow_variable(facts, name, removed)
    if not successor and facts.since and (by_commit := _find_removal(facts, name, facts.history)):
        successor = _follow_variable(facts, name, by_commit)
    if successor and successor.is_certain:
        return removed, successor
    if _may_be_built(facts, name):
        return None
    if any(name in find_read_variables(source) for source in removed.sources) or _was_singled_out(facts, removed):
        return removed, successor
    last_read = _find_removal(facts, name, facts.removals, find_read_variables)
    return (last_read, successor) if last_read else None


def _was_singled_out(facts: RepoFacts, removed: _RemovedVariable) -> bool:
    """Tell whether a variable that was only declared went almost alone.

    A file that is deleted or trimmed drops many that libraries still read.
    """
    for old in removed.sources:
        for new in read_sources_after(facts.snapshot, removed.diff, [old.path]):
            if len(_find_variables(old) - _find_variables(new)) <= _MAX_DROPPED_TOGETHER:
                return True
    return False


def _find_variables(source: Source) -> set[str]:
    return find_read_variables(source) | find_declared_variables(source)


def _find_removal(
    facts: RepoFacts, name: str, history: list[Removals], find: Callable[[Source], set[str]] = _find_variables
) -> _RemovedVariable | None:
    for diff, sources in read_losing_files(facts, name, history):
        if users := [source for source in sources if name in find(source)]:
            return _RemovedVariable(diff, sorted(users, key=lambda source: is_template(source.path)))
    return None


def _may_be_built(facts: RepoFacts, name: str) -> bool:
    """Tell whether code may still make up the name: from a field in lower case, or with a prefix or a suffix."""
    if "_" in name and facts.occurs_in_code(name.lower()):
        return True
    for underscore in re.finditer("_", name):
        head, tail = name[: underscore.start()], name[underscore.end() :]
        if facts.occurs_in_code(f"{head}_") and any(map(facts.occurs_in_code, (tail, tail.lower()))):
            return True
        if facts.occurs_in_code(f"_{tail}") and any(map(facts.occurs_in_code, (head, head.lower()))):
            return True
    return False


def _follow_variable(facts: RepoFacts, name: str, removed: _RemovedVariable) -> Successor | None:
    """Follow one rename after another to a name that the project has. The files must agree at each."""
    is_certain = True
    for _ in range(MAX_RENAMES):
        renames: list[Successor] = []
        for old in removed.sources:
            for new in read_sources_after(facts.snapshot, removed.diff, [old.path]):
                renames += _find_renames(name, old, new)
        if len({rename.name for rename in renames}) != 1:
            return None
        name, is_certain = renames[0].name, is_certain and any(rename.is_certain for rename in renames)
        if facts.occurs_in_code(name):
            return Successor(name, is_certain)
        if not (later := _find_removal(facts, name, facts.history)):
            return None
        removed = later
    return None


def _find_renames(name: str, old: Source, new: Source) -> Iterator[Successor]:
    """Yield each new variable that has taken the place of `name` in a line that is otherwise the same.

    It is certain if the names are alike, or the line says more than that a variable is read: `A=` and `B=` are no pair.
    """
    old_variables, new_variables = _find_variables(old), _find_variables(new)
    appeared, vanished = new_variables - old_variables, old_variables - new_variables
    old_lines, new_lines = old.text.split("\n"), new.text.split("\n")
    for operation, start, end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if operation != "replace":
            continue
        replaced, replacing = old_lines[start:end], new_lines[new_start:new_end]
        for shape in _find_shapes(name, replaced):
            candidates = [other for other in appeared if shape in _find_shapes(other, replacing)]
            rivals = [other for other in vanished if shape in _find_shapes(other, replaced)]
            closest = max(candidates, key=lambda other: (_name_similarity(name, other), other), default=None)
            if not closest or any(
                _name_similarity(rival, closest) > _name_similarity(name, closest) for rival in rivals
            ):
                continue
            has_context = not all(map(_READING_WORD.fullmatch, split_words(shape.encode(errors="replace"))))
            is_alike = _name_similarity(name, closest) >= 1 / 2
            is_only_pair = len(candidates) == len(rivals) == 1
            is_clear = name in closest or closest in name
            if has_context or is_alike or is_only_pair:
                yield Successor(closest, (is_only_pair and (has_context or is_alike)) or (is_clear and is_alike))


def _find_shapes(name: str, lines: list[str]) -> set[str]:
    """Return the lines that hold a name, without it and without their spaces."""
    pattern = word_pattern(name)
    return {"".join(pattern.sub("\0", line).split()) for line in lines if name in line and pattern.search(line)}


def _name_similarity(name: str, other: str) -> float:
    """Return the share of two names' words that they have in common, from 0 to 1."""
    words, other_words = set(name.split("_")), set(other.split("_"))
    return 2 * len(words & other_words) / (len(words) + len(other_words))
