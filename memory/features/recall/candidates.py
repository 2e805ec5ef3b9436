"""Which notes a step gets: by trigger, then by anchor, then by words. Otherwise none."""

import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from postil.memory.features.notes.finding import is_visible
from postil.memory.features.semantic import semantic_query
from postil.memory.request import Request
from postil.memory.workspace.manifests import project_tags
from postil.protocol.extracted.effects import Effects
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Note
from postil.ranking import semantic
from postil.ranking.notes import triggers
from postil.ranking.notes.keyword_recall import Hint, hints
from postil.ranking.query import MAX_QUERY_CHARS
from postil.ranking.words import split_identifier
from postil.store.index.lookup import defining_files

if TYPE_CHECKING:
    from postil.store.index.index import Index

_NAME = lazy_pattern(r"(?<![A-Za-z0-9_])[A-Za-z_][A-Za-z0-9_]*")
_AS_CODE = lazy_pattern(r"`(?:[\w$]+(?:\.|::|#))*(\w+)(?:\([^`]*\))?`|\b(\w+)\(|\b[A-Z]\w*(?:\.|::)(\w+)", re.ASCII)
_FILE_NAME = lazy_pattern(
    r"(?<![\w.-])[\w.-]*(?:(?:/[\w.-]+)+|\.(?:py|[cm]?[jt]sx?|go|rs|java|[ch]|cpp|cs|rb|md|png)\b)", re.ASCII
)
_MAX_MESSAGE_CHARS = 20_000
_MAX_RENAMED_LOOKUPS = 4
_RUNNER_UP = 0.6
"""A match on words must have this share of the best one's evidence."""
_NEAR_MISS = 0.5
"""Below this share of the floor a match is not even worth logging."""


class Candidate(NamedTuple):
    note: Note
    channel: Literal["trigger", "anchor", "words"]
    why: str
    skip_reason: str | None = None
    """Why it is out, whatever the budget."""
    is_screened: bool = False
    """`why` holds only wordings of what the note says, which was searched for credentials."""


def candidates(
    request: Request, message: str | None, call_effects: Sequence[Effects], *, is_settled: bool
) -> Iterator[Candidate]:
    """The strongest first. A note may come more than once.

    A settled message has had its answer, but an intent in it may still be waiting for the write that its guard names.
    """
    if call_effects or not is_settled:
        yield from by_trigger(request, message, call_effects)
    yield from _by_written_file(request, call_effects)
    if message and not is_settled:
        yield from _by_named_symbol(request, message[:_MAX_MESSAGE_CHARS])
        yield from _by_words(request, message)


def is_recallable(request: Request, note: Note) -> bool:
    return not note.rule and note.is_live(request.now) and is_visible(request, note)


def by_trigger(request: Request, message: str | None, call_effects: Sequence[Effects]) -> list[Candidate]:
    notes = request.recall_index.triggered
    said = triggers.said_in(message[:_MAX_MESSAGE_CHARS]) if message and notes else None
    around = triggers.Surroundings(_hosts(), cache(lambda: project_tags(request.root)))
    found = []
    for note in notes if said or call_effects else ():
        if (
            note.trigger
            and (firing := triggers.fire(note.trigger, said, call_effects, around))
            and is_recallable(request, note)
        ):
            skip_reason = "its guard did not pass" if firing.is_guarded else None
            found.append(Candidate(note, "trigger", firing.cause, skip_reason))
    return sorted(found, key=_importance)


def _by_written_file(request: Request, call_effects: Sequence[Effects]) -> list[Candidate]:
    notes = request.recall_index.notes
    paths = dict.fromkeys(
        path for effects in call_effects for path in (*effects.writes, *effects.deletes) if not os.path.isabs(path)
    )
    found = [
        Candidate(note, "anchor", f"it is anchored in {path}")
        for path in (paths if notes else ())
        for note, _ in request.anchors.anchored_in(path, notes)
        if is_recallable(request, note)
    ]
    return sorted(found, key=_importance)


def _by_named_symbol(request: Request, message: str) -> Iterator[Candidate]:
    """A plain word names a symbol only when it is written as code."""
    notes = request.recall_index.notes
    by_symbol = request.recall_index.by_symbol
    if not by_symbol:
        return
    message = _FILE_NAME.sub(" ", message)
    as_code = {name for found in _AS_CODE.findall(message) for name in found}
    names = [
        name for name in dict.fromkeys(_NAME.findall(message)) if name in as_code or len(split_identifier(name)) > 1
    ]
    for name in names:
        named = [
            Candidate(note, "anchor", f"{name} is named", is_screened=True)
            for note in by_symbol.get(name, ())
            if is_recallable(request, note)
        ]
        yield from sorted(named, key=_importance)
    for name in [name for name in names if name not in by_symbol][:_MAX_RENAMED_LOOKUPS]:
        for path in _defining_files(request, name):
            for note, location in request.anchors.anchored_in(path, notes):
                if (location.symbol or "").rpartition(".")[2] == name and is_recallable(request, note):
                    yield Candidate(note, "anchor", f"{name} is named")


def _defining_files(request: Request, name: str) -> set[str]:
    """A symbol may have been renamed since its note was written."""
    if not request.project.indexer.exists:
        return set()
    if request.mode.one_shot:
        return defining_files(request.project.indexer.folder, name, 3)

    def look_up(index: "Index") -> set[str]:
        with index.reading() as reader:
            return {file.path for file, _ in reader.definitions(name, 3)}

    return request.project.indexer.use(look_up)


def _by_words(request: Request, message: str) -> Iterator[Candidate]:
    notes = request.recall_index.notes
    if not notes:
        return
    with request.notebook.text_index(notes) as index:
        found = hints(
            message, index, notes, lambda id: is_recallable(request, notes[id]), request.settings.search.synonyms
        )
    floor = request.settings.prompt.word_floor
    found = _with_meaning(request, message, found)
    for hint in found:
        if hint.evidence >= floor * _NEAR_MISS:
            needed = max(floor, found[0].evidence * _RUNNER_UP)
            skip_reason = (
                f"its evidence, {hint.evidence:.1f}, is under {needed:.1f}" if hint.evidence < needed else None
            )
            yield Candidate(
                notes[hint.id], "words", f"it shares {', '.join(hint.words)}", skip_reason, is_screened=True
            )


def _with_meaning(request: Request, message: str, found: list[Hint]) -> list[Hint]:
    notes, settings = request.recall_index.notes, request.settings
    closeness = (
        semantic_query(request, message[:MAX_QUERY_CHARS], is_prompt=True) if settings.embeddings.weight else None
    )
    by_id = {hint.id: hint for hint in found}
    near = closeness and closeness.among("notes", by_id, lambda id: id in notes and is_recallable(request, notes[id]))
    for id, value in (near or {}).items():
        if value >= settings.embeddings.floor and (added := semantic.evidence(value) * settings.prompt.word_floor):
            hint = by_id.get(id, Hint(id, 0, []))
            by_id[id] = Hint(id, hint.evidence + added, [*hint.words, "its meaning"])
    return sorted(by_id.values(), key=lambda hint: hint.evidence, reverse=True)


def _importance(candidate: Candidate) -> tuple[int, float]:
    return -candidate.note.priority, -candidate.note.updated_at.timestamp()


@cache
def _hosts() -> set[str]:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return {system, "wsl"} if "microsoft" in platform.release().lower() else {system}
