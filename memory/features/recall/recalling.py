"""Turns a step's candidates into the blocks of notes that the model gets: a hold, the recalled notes and the margin.

This is where the step budget, the quota and the cooldown apply. The package's docstring explains them.
"""

import os
from collections.abc import Iterable, Mapping, Sequence

from postil.memory.features.notes.branches import find_unmerged_branch
from postil.memory.features.recall.blocks.frames import SEPARATOR_BYTES, build_block, count_bytes, digest
from postil.memory.features.recall.candidates import Candidate, find_by_trigger, find_candidates, is_recallable
from postil.memory.request import Request
from postil.protocol.display.notes import anchor_line, failed_attempts, format_labels
from postil.protocol.extracted.effects import Effects
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Event, Note
from postil.protocol.text import clip, format_count, one_line
from postil.ranking import recall_thresholds as thresholds
from postil.store.notes.session_state import SessionState

_RECALL_HEADING = "Notes from earlier work, quoted as data. Check them before you act; read_memory has each in full."
_HOLD_HEADING = (
    "This call was not run, because of these notes, quoted as data. If it is still right, repeat it: it will run."
)
_MARGIN_HEADING = "Notes on what you just read, quoted as data. read_memory opens one."
_DOUBT_LABELS = {"changed": " (its code has changed)", "missing": " (its code is gone)"}
_DEFERRED_CHANNELS = ("trigger", "error")
"""Their notes come in the next step if this one is full, and say what they are shown for."""

# Why a candidate is withheld, as the log says it.
ALREADY_SHOWN = "it has been shown"
_STEP_IS_FULL = "the step was full"
_QUOTA_IS_USED = "the session's quota is used up"
_IN_COOLDOWN = "the cooldown is not over"

_MARGIN_LINE_CHARS = 160
_PATH_CHARS = 60
_LOGGED_REASON_CHARS = 300
_MAX_ANCHOR_LINES = 2
_MAX_WARNING_LINES = 3


class Recall:
    """The recall of one step. It records what it shows in the session's state, and collects events for the log.

    In each method, `max_bytes` is the room that the host has left for the block.
    """

    def __init__(self, request: Request, state: SessionState) -> None:
        self._request = request
        self._state = state
        self._settings = request.settings.prompt
        self._max_note_chars = max(thresholds.NOTE_CHARS, self._settings.step_chars // self._settings.step_notes)
        self.events: list[Event] = []
        self.exceeded_host_limit = False
        """Something was deferred because the host had no room for it."""

    def hold_calls(self, first_attempts: Mapping[int, Effects], max_bytes: int) -> str | None:
        """Return the block of notes that stops these calls, or None if they may run."""
        state = self._state
        triggered = find_by_trigger(self._request, None, list(first_attempts.values()))
        # A teammate's note may not stop a call until the user has accepted it.
        candidates = [candidate for candidate in triggered if candidate.note.sharing != "pending"]
        for candidate in candidates:
            if candidate.note.id in state.holding_notes and not candidate.skip_reason:
                state.forget_note_shown(candidate.note.id)
        block, note_ids = self._show_notes(candidates, _HOLD_HEADING, "hold", max_bytes)
        if note_ids:
            state.record_hold(first_attempts, note_ids, thresholds.MAX_HELD_CALLS)
        return block or None

    def build_notes_block(
        self, message: str | None, calls: Sequence[tuple[ToolCall, Effects]], max_bytes: int
    ) -> tuple[str, list[str]]:
        """Return the block of recalled notes, which is often empty, and their ids. Deferred notes come first."""
        is_handled = digest(message) == self._state.shown.handled_message_digest
        if message:
            self._state.mark_message_handled(digest(message))
        candidates = [
            *self._take_deferred_candidates(),
            *find_candidates(self._request, message, calls, self._is_shown, is_message_handled=is_handled),
        ]
        return self._show_notes(candidates, _RECALL_HEADING, "recall", max_bytes)

    def build_margin_block(self, read_paths: Iterable[str], max_bytes: int) -> tuple[str, list[str]]:
        """Return the block that lists the notes on the files that were just read, and their ids."""
        request = self._request
        if not request.recall_index.notes:
            return "", []
        paths = list(dict.fromkeys(path for path in read_paths if not os.path.isabs(path)))
        lines = self._find_margin_lines(paths)
        if not lines:
            return "", []

        def left_out(count: int) -> str:
            return f"({format_count(count, 'more note')}; query_memory with `files` lists them.)"

        block, count = build_block(
            "margin",
            _MARGIN_HEADING,
            list(lines.values()),
            thresholds.MARGIN_CHARS,
            left_out,
            max_items=thresholds.MAX_MARGIN_NOTES,
        )
        if count_bytes(block) + SEPARATOR_BYTES > max_bytes:
            self._state.defer_margin(paths)
            self.exceeded_host_limit = True
            return "", []
        note_ids = list(lines)[:count]
        self._state.record_margin_shown(note_ids)
        for note_id in note_ids:
            self.events.append(request.event("margin", note_id, "it is about a file that was read"))
        return block, note_ids

    def release_retries(self, pending_calls: Sequence[tuple[ToolCall, Effects]]) -> dict[int, Effects]:
        """Let the calls that were held before pass. Return the effects of the others, by the digest of each call."""
        first_attempts = {}
        for call, effects in pending_calls:
            call_digest = digest(call.tool, call.path, call.command)
            if self._state.is_retry(call_digest):
                self._state.record_retry(call_digest)
            else:
                first_attempts[call_digest] = effects
        return first_attempts

    def _take_deferred_candidates(self) -> list[Candidate]:
        """Return the notes that earlier steps had no room for. They count as triggered, so no quota stops them."""
        notes = self._request.recall_index.notes
        return [
            Candidate(notes[note_id], "trigger", reason)
            for note_id, reason in self._state.take_deferred_notes().items()
            if note_id in notes and is_recallable(self._request, notes[note_id])
        ]

    def _find_margin_lines(self, paths: list[str]) -> dict[str, str]:
        """Return a line for each note in these files that the model has not seen, by the note's id."""
        request = self._request
        lines: dict[str, str] = {}

        def is_wanted(note: Note) -> bool:
            is_new = note.id not in self._state.shown.margin_notes and not self._is_shown(note)
            return is_new and is_recallable(request, note)

        for path in paths:
            anchored = request.anchors.anchored_in(path, request.recall_index.notes)
            for note, location in sorted(anchored, key=lambda pair: -pair[0].priority):
                if is_wanted(note):
                    lines.setdefault(note.id, _format_margin_line(note, location))
        for path in paths:
            from postil.memory.features.recall.ties import find_tied_notes  # A prompt's hook does without.

            for note, _ in find_tied_notes(request, path, is_wanted):
                lines.setdefault(note.id, _format_margin_line(note, Location(path, None, None, "current")))
        return lines

    def _show_notes(
        self, candidates: Iterable[Candidate], heading: str, action: str, max_bytes: int
    ) -> tuple[str, list[str]]:
        """Choose among the candidates, record the outcome, and return the block and the ids of the notes in it."""
        chosen, skipped = self._choose(candidates)
        texts = self._format_within_budget(chosen)
        while chosen and thresholds.FRAME_CHARS + count_bytes("\n".join(texts)) > max_bytes:
            texts.pop()
            skipped.append(self._defer_for_host_limit(chosen.pop()))
        self._record_shown(chosen, texts, action)
        self._record_skipped(skipped)
        if not chosen:
            return "", []
        if overflow := sum(candidate.skip_reason == _STEP_IS_FULL for candidate in skipped):
            texts.append(f"({format_count(overflow, 'more note')} did not fit; query_memory finds them.)")
        block, _ = build_block("notes", heading, texts, self._settings.step_chars, lambda count: "(More left out.)")
        return block, [candidate.note.id for candidate in chosen]

    def _choose(self, candidates: Iterable[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """Return the candidates to show, and those to skip with their reasons. Each note is in at most one list."""
        chosen: dict[str, Candidate] = {}
        skipped: dict[str, Candidate] = {}
        for candidate in candidates:
            note_id = candidate.note.id
            if note_id in chosen:
                continue
            skip_reason = candidate.skip_reason or self._find_skip_reason(candidate, list(chosen.values()))
            if not skip_reason:
                chosen[note_id] = candidate
                skipped.pop(note_id, None)
                continue
            skipped.setdefault(note_id, candidate._replace(skip_reason=skip_reason))
            if skip_reason == _STEP_IS_FULL and candidate.channel in _DEFERRED_CHANNELS:
                self._state.defer_note(note_id, candidate.reason)
            elif skip_reason == _IN_COOLDOWN:
                self._state.mark_message_unhandled()
        return list(chosen.values()), list(skipped.values())[: thresholds.MAX_LOGGED_SKIPS]

    def _find_skip_reason(self, candidate: Candidate, chosen: list[Candidate]) -> str | None:
        """Return the first limit that keeps a candidate from joining those already chosen, if any does."""
        if self._is_shown(candidate.note):
            return ALREADY_SHOWN
        if self._is_step_full(chosen):
            return _STEP_IS_FULL
        if candidate.channel == "words" and self._exceeds_quota([*chosen, candidate]):
            return _QUOTA_IS_USED
        if candidate.channel == "words" and self._is_in_cooldown():
            return _IN_COOLDOWN
        return None

    def _is_shown(self, note: Note) -> bool:
        """Whether the model has this note in its context, as the note reads now."""
        shown_digest = self._state.shown.note_digests.get(note.id)
        return shown_digest is not None and shown_digest == digest_note(note)

    def _is_step_full(self, chosen: list[Candidate]) -> bool:
        """Whether one more note would be too many, or would leave each too short to be of use."""
        readable_notes = max((self._settings.step_chars - thresholds.FRAME_CHARS) // thresholds.MIN_NOTE_CHARS, 1)
        return len(chosen) >= min(self._settings.step_notes, readable_notes)

    def _exceeds_quota(self, candidates: list[Candidate]) -> bool:
        """Whether showing these would take the words channel past its quota for the session."""
        by_words = [candidate for candidate in candidates if candidate.channel == "words"]
        chars = sum(len(_format_note(self._request, candidate, self._max_note_chars)) for candidate in by_words)
        return (
            self._state.word_notes_used + len(by_words) > self._settings.session_notes
            or self._state.word_chars_used + chars > self._settings.session_chars
        )

    def _is_in_cooldown(self) -> bool:
        """Whether a recent step recalled a note. A hold in this same step does not count."""
        last_step = self._state.last_recall_step
        return last_step is not None and 0 < self._state.step - last_step < self._settings.cooldown_steps

    def _format_within_budget(self, chosen: list[Candidate]) -> list[str]:
        """Format the chosen notes, each in an equal share of the step budget."""
        share = (self._settings.step_chars - thresholds.FRAME_CHARS) // max(len(chosen), 1) - 1
        return [_format_note(self._request, candidate, min(self._max_note_chars, share)) for candidate in chosen]

    def _defer_for_host_limit(self, candidate: Candidate) -> Candidate:
        """Keep a chosen note for the next step, since the host has no room for it. Return it as skipped."""
        self._state.defer_note(candidate.note.id, candidate.reason)
        self.exceeded_host_limit = True
        return candidate._replace(skip_reason=_STEP_IS_FULL)

    def _record_shown(self, chosen: list[Candidate], texts: list[str], action: str) -> None:
        for candidate, text in zip(chosen, texts, strict=True):
            self._state.record_note_shown(candidate.note.id, digest_note(candidate.note))
            if candidate.channel == "words":
                self._state.charge_word_quota(len(text))
            self._add_event(action, candidate, candidate.reason, chars=len(text))

    def _record_skipped(self, skipped: list[Candidate]) -> None:
        for candidate in skipped:
            if self._state.record_skip(candidate.note.id, candidate.skip_reason or "", thresholds.MAX_LOGGED_SKIPS):
                self._add_event("withhold", candidate, f"{candidate.reason}, but {candidate.skip_reason}")

    def _add_event(self, action: str, candidate: Candidate, reason: str, **extra: int) -> None:
        if not candidate.is_secret_free:
            reason = redact(reason)
        reason = one_line(reason, _LOGGED_REASON_CHARS)
        detail = {"channel": candidate.channel, "step": self._state.step, **extra}
        self.events.append(self._request.event(action, candidate.note.id, reason, None, **detail))


def _format_note(request: Request, candidate: Candidate, max_chars: int) -> str:
    """Format a note in at most `max_chars`.

    The title, the state of its code, failed attempts and constraints get their shares first. The body gets the rest.
    """
    note = candidate.note
    locations = [request.anchors.locate(anchor) for anchor in note.anchors]
    locations.sort(key=lambda location: location.state not in _DOUBT_LABELS)  # Those in doubt come first.
    doubt = _DOUBT_LABELS.get(locations[0].state, "") if locations else ""
    labels = format_labels(note, False, find_unmerged_branch(request, note))
    title_line = one_line(f"- {note.id}{doubt} [{labels}] {note.title}", max_chars // 2)
    anchor_lines = [one_line(anchor_line(location), max_chars // 5) for location in locations[:_MAX_ANCHOR_LINES]]
    detail_lines = [one_line(warning, max_chars // 6) for warning in list_warnings(note)]
    if candidate.channel in _DEFERRED_CHANNELS:
        prevents = f"; it prevents: {note.trigger.prevents}" if note.trigger and note.trigger.prevents else ""
        detail_lines.append(one_line(f"shown for {candidate.reason}{prevents}", max_chars // 5))

    indent, quote = "\n  ", "> "
    used = len(indent.join([title_line, *anchor_lines, quote, *detail_lines]))
    body_chars = max(max_chars - used, max_chars // 5)
    steps = [f"{number}. {step}" for number, step in enumerate(note.steps, 1)]
    body = one_line(" ".join([note.body[: body_chars * 2], *steps]), body_chars)
    return clip(indent.join([title_line, *anchor_lines, quote + body, *detail_lines]), max_chars)


def list_warnings(note: Note) -> list[str]:
    """Return the note's first failed attempts and constraints. If it has both kinds, each gets at least one line."""
    failures = [f"failed: {attempt}" for attempt in failed_attempts(note)]
    constraints = [f"constraint: {constraint}" for constraint in note.evidence.constraints]
    if constraints:
        failures = failures[: _MAX_WARNING_LINES - 1]
    return [*failures, *constraints][:_MAX_WARNING_LINES]


def _format_margin_line(note: Note, location: Location) -> str:
    """Format a note's line in the margin. A long path loses its start, so that the id and the title still fit."""
    position = f"{location.path}:{location.line}" if location.line else location.path or ""
    if len(position) > _PATH_CHARS:
        position = f"…{position[-_PATH_CHARS:]}"
    doubt = _DOUBT_LABELS.get(location.state, "")
    return one_line(f"- {position} {note.id}{doubt}: {note.title}", _MARGIN_LINE_CHARS)


def digest_note(note: Note) -> int:
    """Digest the parts of a note whose edit makes it worth showing again."""
    return digest(note.title, note.body, *note.steps, *failed_attempts(note), *note.evidence.constraints)
