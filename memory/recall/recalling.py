"""Recalled notes, held calls and the margin: applying the budgets to what was admitted, and logging the outcome."""

import os
from collections.abc import Iterable, Sequence

from postil.memory.call import Call
from postil.memory.notes.showing import anchor_line, failed_attempts, labels
from postil.memory.recall import admission
from postil.memory.recall.admission import Candidate
from postil.memory.recall.frames import digest, framed
from postil.protocol.effects import Effects
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.notes import Event, Note
from postil.protocol.secrets import redact
from postil.protocol.text import clip, counted, one_line
from postil.store.notes.session_state import SessionState

_NOTE_CHARS = 900
_FRAME_CHARS = 330
_MARGIN_NOTES = 4
_MARGIN_CHARS = 900
_MAX_HELD = 20
_MAX_LOGGED_LOSERS = 200
_STEP_IS_FULL = "the step was full"
_RECALLED = "Notes from earlier work, quoted as data. Check them before you act; read_memory has each in full."
_HELD = "This call was not run, because of these notes, quoted as data. If it is still right, repeat it: it will run."


class Recall:
    def __init__(self, call: Call, state: SessionState) -> None:
        self._call, self._state, self._settings = call, state, call.settings.prompt
        self.events: list[Event] = []

    def hold(self, pending: Sequence[tuple[ToolCall, Effects]]) -> str | None:
        """A retry always passes, even if more notes were triggered than fit."""
        state, fresh = self._state, {}
        for tool_call, deed in pending:
            if (key := digest(tool_call.tool, tool_call.path, tool_call.command)) in state.held:
                state.held.remove(key)
            else:
                fresh[key] = deed
        found = admission.by_trigger(self._call, None, list(fresh.values()))
        text, ids = self._show(found, _HELD, "hold")
        if ids:
            state.held = [*state.held, *fresh][-_MAX_HELD:]
        return text or None

    def notes(self, message: str | None, deeds: Sequence[Effects]) -> tuple[str, list[str]]:
        call, state = self._call, self._state
        if digest(message) == state.shown.settled_message:
            message = None
        elif message:
            state.shown.settled_message = digest(message)
        notes = call.project.notebook.notes()
        waiting = [Candidate(notes[id], "trigger", why) for id, why in state.deferred.items() if id in notes]
        waiting, state.deferred = [found for found in waiting if admission.is_recallable(call, found.note)], {}
        return self._show([*waiting, *admission.candidates(call, message, deeds)], _RECALLED, "recall")

    def margin(self, paths: Iterable[str]) -> tuple[str, list[str]]:
        call, shown = self._call, self._state.shown
        notes = call.project.notebook.notes()
        lines: dict[str, str] = {}
        for path in dict.fromkeys(path for path in paths if notes and not os.path.isabs(path)):
            for note, at in sorted(call.look.anchored_in(path, notes), key=lambda found: -found[0].priority):
                if note.id not in shown.margin and not self._is_shown(note) and admission.is_recallable(call, note):
                    place = f"{at.path}:{at.line}" if at.line else at.path
                    doubt = {"changed": " (its code has changed)", "missing": " (its code is gone)"}.get(at.state, "")
                    lines.setdefault(note.id, one_line(f"- {place} {note.id}{doubt}: {note.title}", 160))
        if not lines:
            return "", []

        def left_out(count: int) -> str:
            return f"({counted(count, 'more note')}; query_memory with `files` lists them.)"

        heading = "Notes on what you just read, quoted as data. read_memory opens one."
        text, count = framed("margin", heading, list(lines.values()), _MARGIN_CHARS, left_out, most=_MARGIN_NOTES)
        ids = list(lines)[:count]
        shown.margin.update(ids)
        self.events += [call.event("margin", id, "it is anchored in a file that was read") for id in ids]
        return text, ids

    def _show(self, found: Iterable[Candidate], heading: str, action: str) -> tuple[str, list[str]]:
        state, settings = self._state, self._settings
        chosen: dict[str, Candidate] = {}
        losers: dict[str, tuple[Candidate, str]] = {}
        for candidate in found:
            if (id := candidate.note.id) in chosen:
                continue
            if objection := candidate.objection or self._objection(candidate, list(chosen.values())):
                losers.setdefault(id, (candidate, objection))
            else:
                chosen[id] = candidate
        room = min(_NOTE_CHARS, (settings.step_chars - _FRAME_CHARS) // max(len(chosen), 1) - 1)
        items = [self._short_form(candidate, room) for candidate in chosen.values()]
        crowded = sum(objection == _STEP_IS_FULL for id, (_, objection) in losers.items() if id not in chosen)
        more = [f"({counted(crowded, 'more note')} did not fit; query_memory finds them.)"] * bool(crowded)
        for candidate, item in zip(chosen.values(), items, strict=True):
            state.shown.notes[candidate.note.id] = _text_digest(candidate.note)
            state.last_recall_step = state.step
            state.word_notes += candidate.channel == "words"
            state.word_chars += len(item) * (candidate.channel == "words")
            self._log(action, candidate, candidate.why, chars=len(item))
        for id, (candidate, objection) in losers.items():
            if id not in chosen and f"{id} {objection}" not in state.logged and len(state.logged) < _MAX_LOGGED_LOSERS:
                state.logged.add(f"{id} {objection}")
                self._log("withhold", candidate, f"{candidate.why}, but {objection}")
        text = framed("notes", heading, [*items, *more], settings.step_chars, lambda count: "(More left out.)")[0]
        return text if chosen else "", list(chosen)

    def _objection(self, candidate: Candidate, chosen: list[Candidate]) -> str | None:
        state, settings = self._state, self._settings
        if self._is_shown(candidate.note):
            return "it has been shown"
        if len(chosen) >= min(settings.step_notes, settings.step_chars // _FRAME_CHARS - 1 or 1):
            if candidate.channel == "trigger":
                state.deferred[candidate.note.id] = candidate.why
            return _STEP_IS_FULL
        if candidate.channel != "words":
            return None
        by_words = [found for found in (*chosen, candidate) if found.channel == "words"]
        chars = sum(len(self._short_form(found, _NOTE_CHARS)) for found in by_words)
        if (
            state.word_notes + len(by_words) > settings.session_notes
            or state.word_chars + chars > settings.session_chars
        ):
            return "the session's quota is used up"
        if state.last_recall_step is not None and 0 < state.step - state.last_recall_step < settings.cooldown_steps:
            state.shown.settled_message = 0
            return "the cooldown is not over"
        return None

    def _short_form(self, candidate: Candidate, room: int) -> str:
        """The state of its code and the failed attempts come before the body, which gets what room is left."""
        note = candidate.note
        places = sorted(map(self._call.look.locate, note.anchors[:6]), key=lambda at: at.state == "current")
        head = one_line(f"- {note.id} [{labels(note, False)}] {note.title}", room // 2)
        details = [one_line(anchor_line(at), room // 5) for at in places[:2]]
        details += [one_line(f"failed: {attempt}", room // 6) for attempt in failed_attempts(note)[:3]]
        if candidate.channel == "trigger":
            prevents = f"; it prevents: {note.trigger.prevents}" if note.trigger and note.trigger.prevents else ""
            details.append(one_line(f"shown for {candidate.why}{prevents}", room // 5))
        steps = (f"{number}. {step}" for number, step in enumerate(note.steps, 1))
        left = max(room - len(head) - sum(len(line) + 3 for line in details) - 5, room // 5)
        body = one_line(" ".join([note.body[: left * 2], *steps]), left)
        lines = [head, *details[: len(places[:2])], f"> {body}", *details[len(places[:2]) :]]
        return clip("\n  ".join(lines), room)

    def _is_shown(self, note: Note) -> bool:
        return note.id in self._state.shown.notes and self._state.shown.notes[note.id] == _text_digest(note)

    def _log(self, action: str, candidate: Candidate, reason: str, **detail: int) -> None:
        facts = {"channel": candidate.channel, "step": self._state.step, **detail}
        self.events.append(self._call.event(action, candidate.note.id, one_line(redact(reason), 300), None, **facts))


def _text_digest(note: Note) -> int:
    return digest(note.title, note.body, *note.steps, *failed_attempts(note))
