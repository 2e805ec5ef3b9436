"""The channels through which a note becomes a candidate for recall: trigger, error, anchor and words."""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from postil.memory.features.notes.finding import is_visible
from postil.memory.request import Request
from postil.memory.workspace.manifests import project_tags
from postil.protocol.extracted.effects import Effects
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Note
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.notes import triggers
from postil.ranking.notes.keyword_recall import KeywordMatch, find_keyword_matches
from postil.ranking.query import MAX_QUERY_CHARS
from postil.ranking.words import split_identifier
from postil.store.index.lookup import defining_files

if TYPE_CHECKING:
    from postil.store.index.index import Index

_IDENTIFIER = lazy_pattern(r"(?<![A-Za-z0-9_])[A-Za-z_][A-Za-z0-9_]*")
_WRITTEN_AS_CODE = lazy_pattern(
    r"`(?:[\w$]+(?:\.|::|#))*(\w+)(?:\([^`]*\))?`|\b(\w+)\(|\b[A-Z]\w*(?:\.|::)(\w+)", re.ASCII
)
"""A name in backticks, before a parenthesis, or after a class's name."""
_FILE_NAME = lazy_pattern(
    r"(?<![\w.-])[\w.-]*(?:(?:/[\w.-]+)+|\.(?:py|[cm]?[jt]sx?|go|rs|java|[ch]|cpp|cs|rb|md|png)\b)", re.ASCII
)


class Candidate(NamedTuple):
    """A note that a channel proposes for this step."""

    note: Note
    channel: Literal["trigger", "error", "anchor", "words"]
    reason: str
    """Why the channel proposes it."""
    skip_reason: str | None = None
    """Why it is not shown. A channel sets this on a near miss, which it proposes only for the log."""
    is_secret_free: bool = False
    """`reason` needs no redaction, since its words come from the note, which was checked for credentials."""


def find_candidates(
    request: Request,
    message: str | None,
    calls: Sequence[tuple[ToolCall, Effects]],
    is_shown: Callable[[Note], bool],
    *,
    is_message_handled: bool,
) -> Iterator[Candidate]:
    """Yield a step's candidates, the strongest first. A note may come more than once.

    A message that an earlier step has handled counts only for triggers, since an intent in it may still be waiting for
    the write that its guard names. Ties are slow to check, so those of notes that have been shown are not.
    """

    def is_wanted(note: Note) -> bool:
        return is_recallable(request, note) and not is_shown(note)

    call_effects = [effects for _, effects in calls]
    if call_effects or not is_message_handled:
        yield from find_by_trigger(request, message, call_effects)
    yield from _find_by_error(request, calls)
    yield from _find_by_written_file(request, call_effects, is_wanted)
    if message and not is_message_handled:
        yield from _find_by_named_symbol(request, message[: thresholds.MAX_MESSAGE_CHARS])
        yield from _find_by_symbol_in_text(request, message[: thresholds.MAX_MESSAGE_CHARS], is_wanted)
        yield from _find_by_words(request, message)


def is_recallable(request: Request, note: Note) -> bool:
    """Whether a note may be shown to this caller unasked. A rule may not, since it is in the system text."""
    return not note.rule and note.is_live(request.now) and is_visible(request, note)


def find_by_trigger(request: Request, message: str | None, call_effects: Sequence[Effects]) -> list[Candidate]:
    """Find the notes whose triggers match the message or a call. One that its guard stops has a `skip_reason`."""
    notes = request.recall_index.triggered
    user_words = triggers.extract_user_words(message[: thresholds.MAX_MESSAGE_CHARS]) if message and notes else None
    if not (user_words or call_effects):
        return []
    environment = triggers.GuardEnvironment(_detect_platforms(), cache(lambda: project_tags(request.root)))
    certain: list[Candidate] = []
    possible: list[Candidate] = []
    for note in notes:
        firing = triggers.match_trigger(note.trigger, user_words, call_effects, environment) if note.trigger else None
        if firing and is_recallable(request, note):
            skip_reason = "its guard did not pass" if firing.is_guarded else None
            (certain if firing.is_certain else possible).append(Candidate(note, "trigger", firing.cause, skip_reason))
    return [*_sort_by_priority(certain), *_sort_by_priority(possible)]


def _find_by_error(request: Request, calls: Sequence[tuple[ToolCall, Effects]]) -> Iterator[Candidate]:
    """Find the notes that describe what failed commands printed. The reason is logged, so it quotes no output."""
    for call, effects in calls:
        if call.output and not call.pending and request.recall_index.recallable:
            from postil.memory.features.recall.failures import find_notes_on_failure  # A prompt's hook does without.

            notes = (note for note in find_notes_on_failure(request, call, effects) if is_recallable(request, note))
            for note in islice(notes, thresholds.MAX_NOTES_PER_FAILURE):
                yield Candidate(note, "error", "the error that a command printed", is_secret_free=True)


def _find_by_written_file(
    request: Request, call_effects: Sequence[Effects], is_wanted: Callable[[Note], bool]
) -> Iterator[Candidate]:
    """Find the notes anchored in the project's files that the calls write or delete, and then those tied to them."""
    notes = request.recall_index.notes
    if not notes:
        return
    paths = dict.fromkeys(
        path for effects in call_effects for path in (*effects.writes, *effects.deletes) if not os.path.isabs(path)
    )
    yield from _sort_by_priority(
        Candidate(note, "anchor", f"it is anchored in {path}")
        for path in paths
        for note, _ in request.anchors.anchored_in(path, notes)
        if is_recallable(request, note)
    )
    for path in paths:
        from postil.memory.features.recall.ties import find_tied_notes  # A prompt's hook does without.

        tied = find_tied_notes(request, path, is_wanted)
        yield from _sort_by_priority(Candidate(note, "anchor", f"it names {name}, in {path}") for note, name in tied)


def _find_by_named_symbol(request: Request, message: str) -> Iterator[Candidate]:
    """Find the notes anchored to the symbols that a message names, under their old names or their new ones."""
    notes, by_symbol = request.recall_index.notes, request.recall_index.by_symbol
    if not by_symbol:
        return
    names = _extract_symbol_names(message)
    for name in names:
        yield from _sort_by_priority(
            Candidate(note, "anchor", f"{name} is named", is_secret_free=True)
            for note in by_symbol.get(name, ())
            if is_recallable(request, note)
        )
    # A name that no anchor has may be the new name of a symbol that was renamed after its note was written.
    unknown_names = [name for name in names if name not in by_symbol]
    for name in unknown_names[: thresholds.MAX_RENAMED_LOOKUPS]:
        for path in _find_defining_files(request, name):
            for note, location in request.anchors.anchored_in(path, notes):
                if (location.symbol or "").rpartition(".")[2] == name and is_recallable(request, note):
                    yield Candidate(note, "anchor", f"{name} is named")


def _find_by_symbol_in_text(request: Request, message: str, is_wanted: Callable[[Note], bool]) -> Iterator[Candidate]:
    """Find the notes whose text names a symbol that the message names too."""
    recall_index = request.recall_index
    if not recall_index.recallable:
        return
    for name in _extract_symbol_names(message)[: thresholds.MAX_TIED_SYMBOLS]:
        # Most prompts stop at this plain search, and so load nothing more.
        if any(name in note.title or name in note.body for note in recall_index.recallable):
            from postil.memory.features.recall.ties import find_only_definition

            notes = list(filter(is_wanted, recall_index.named_code.by_symbol.get(name, ())))
            if notes and find_only_definition(request, name):
                yield from _sort_by_priority(Candidate(note, "anchor", f"{name} is named") for note in notes)


def _extract_symbol_names(message: str) -> list[str]:
    """Return the words of a message that may name symbols. A plain word counts only if it is written as code."""
    text = _FILE_NAME.sub(" ", message)
    written_as_code = {name for groups in _WRITTEN_AS_CODE.findall(text) for name in groups}
    return [
        name
        for name in dict.fromkeys(_IDENTIFIER.findall(text))
        if name in written_as_code or len(split_identifier(name)) >= thresholds.MIN_SYMBOL_NAME_WORDS
    ]


def _find_defining_files(request: Request, name: str) -> set[str]:
    """Return the indexed files that define a name. A hook avoids opening the index, which would load numpy."""
    indexer = request.project.indexer
    if not indexer.exists:
        return set()
    if request.mode.one_shot:
        return defining_files(indexer.folder, name, thresholds.MAX_DEFINITIONS_PER_NAME)

    def look_up(index: "Index") -> set[str]:
        with index.reading() as reader:
            return {file.path for file, _ in reader.definitions(name, thresholds.MAX_DEFINITIONS_PER_NAME)}

    return indexer.use(look_up)


def _find_by_words(request: Request, message: str) -> Iterator[Candidate]:
    """Find the notes that share words or meaning with a message. A near miss has a `skip_reason`."""
    notes = request.recall_index.notes
    if not notes:
        return

    def is_wanted(note_id: str) -> bool:
        return is_recallable(request, notes[note_id])

    with request.notebook.text_index(notes) as index:
        matches = find_keyword_matches(message, index, notes, is_wanted, request.settings.search.synonyms)
    matches = _add_semantic_evidence(request, message, matches)
    if not matches:
        return
    floor = request.settings.prompt.word_floor
    needed = max(floor, matches[0].evidence * thresholds.RUNNER_UP_SHARE)
    for match in matches:
        if match.evidence >= floor * thresholds.NEAR_MISS_SHARE:
            reason = f"it shares {', '.join(match.words)}"
            skip_reason = None
            if match.evidence < needed:
                skip_reason = f"these words score {match.evidence:.1f}, and it takes {needed:.1f}"
            yield Candidate(notes[match.id], "words", reason, skip_reason, is_secret_free=True)


def _add_semantic_evidence(request: Request, message: str, matches: list[KeywordMatch]) -> list[KeywordMatch]:
    """Add evidence for the notes whose embeddings are close to the message's. Return all, the strongest first."""
    if request.mode.one_shot:  # It has no time to load a model.
        return matches
    from postil.memory.features.semantic import semantic_query
    from postil.ranking import semantic

    notes, settings = request.recall_index.notes, request.settings
    by_id = {match.id: match for match in matches}

    def is_wanted(note_id: str) -> bool:
        return note_id in notes and is_recallable(request, notes[note_id])

    query = semantic_query(request, message[:MAX_QUERY_CHARS], is_prompt=True) if settings.embeddings.weight else None
    similarity_by_id = query.measure_similarity("notes", by_id, is_wanted) if query else None
    for note_id, similarity in (similarity_by_id or {}).items():
        if similarity < settings.embeddings.floor:
            continue
        if added := semantic.similarity_evidence(similarity) * settings.prompt.word_floor:
            match = by_id.get(note_id, KeywordMatch(note_id, 0, []))
            by_id[note_id] = KeywordMatch(note_id, match.evidence + added, [*match.words, "its meaning"])
    return sorted(by_id.values(), key=lambda match: match.evidence, reverse=True)


def _sort_by_priority(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Put the highest priority first, and among equals the note that was changed last."""
    return sorted(candidates, key=lambda candidate: (-candidate.note.priority, -candidate.note.updated_at.timestamp()))


@cache
def _detect_platforms() -> set[str]:
    """Return the names under which a trigger's `guard.hosts` matches this machine."""
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return {system, "wsl"} if "microsoft" in platform.release().lower() else {system}
