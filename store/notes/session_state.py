"""A session's working state, and every way in which it changes.

Other modules read the fields, but change them only through the methods here. A *turn* runs from a human message to the
model's final answer. A *step* is one request to the model within a turn.

The state is stored as one MessagePack map, by field name, and processes of different versions share it. So a stored
name never changes, a stored field never moves into a nested struct, and a new field needs a default. An older version
drops the fields that it does not know when it saves.

The fields and the methods are in the same groups, in the same order. A new feature adds a group to each. Give it one
field that holds a struct of its own, as `shown` does, and reset that in `begin_message`, `end_turn` or `compact`.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct, field

from postil.protocol.stored.tasks import Step, Touched
from postil.store.notes.command_history import CommandHistory
from postil.store.notes.session_work import SessionWork

_MAX_START_FOLDERS = 32
_MAX_MARGIN_PATHS = 21


class OwnerProcess(Struct, frozen=True):
    """The process that serves a session. Its start time tells it from a later one with the same id."""

    machine: str
    pid: int
    started: float


class ShownContent(Struct):
    """What the model has in its context, and so need not be told again. A compaction empties it.

    A digest of 0 means that nothing has been shown.
    """

    note_digests: dict[str, int] = field(name="notes", default_factory=dict)
    """By note id: a digest of the text that was recalled, since an edited note is worth showing again."""
    margin_notes: set[str] = field(name="margin", default_factory=set)
    """The ids of the notes that the margin has listed."""
    has_briefing: bool = field(name="briefing", default=False)
    has_pitfalls: bool = False
    """The established pitfalls have been listed."""
    remedies: set[str] = field(default_factory=set)
    """The ids of the pitfalls that have answered an error or held a call."""
    system_digest: int = field(name="system", default=0)
    """The system text, for a host that drops it and so gets it in the message."""
    pages_digest: int = field(name="pages", default=0)
    model_edited_pages: bool = field(name="own_pages", default=False)
    """The model has edited a page itself in this turn."""
    task_card_digest: int = field(name="card", default=0)
    handled_message_digest: int = field(name="settled_message", default=0)
    """The human message for which recall has nothing more to say."""
    sessions: set[str] = set()
    """The ids of the session records that were told."""
    changing_sessions: set[str] = set()
    """The ids of those that were named as having last changed a symbol."""
    unsent_blocks: dict[str, str] = field(name="unsent", default_factory=dict)
    """By name: the blocks, or the rest of them, that a host's size limit has put off to the next steps."""


class CurrentAnswer(Struct):
    """The model's answer whose tool calls are being made. The model reads their results only after the last one."""

    held_calls: list[int] = []
    """Digests of its calls that were stopped."""
    mark: str | None = None
    """Set by hooks, which count each event as a step: what the host needs to recognise the answer again."""
    is_ongoing: bool = False
    """The host has shown that the latest call belongs to this answer, so that call is no retry."""


class SessionState(Struct, kw_only=True):
    """What Postil remembers about one agent's session between requests."""

    # Identity and lifetime.
    id: str
    parent: str | None = None
    subagent: bool = False
    owner: OwnerProcess | None = None
    """None if hooks serve the session, since each of their processes ends at once."""
    started_at: datetime
    heartbeat: datetime
    """When the state was last used."""
    ended_at: datetime | None = None
    reads: int = 0
    writes: int = 0

    # Steps and turns.
    step: int = 0
    compaction_mark: str = ""
    """What the latest compaction is known by, for a host that has no event for one."""
    message_digest: int = field(name="message", default=0)
    """The human message of this turn, or 0 between turns. A host may repeat the message at every step."""
    first_message: str = field(name="opening", default="")
    """The start of the first human message, to title a task by."""
    message_count: int = 0
    """How many turns a human message has started."""
    postponed_message: str = field(name="waiting_message", default="")
    """A human message with which the host took no context. The next step recalls for it."""

    # The summary.
    has_new_work: bool = field(name="has_worked", default=False)
    """The agent has written a file or a todo list since its last summary or reminder."""
    has_summary: bool = False
    """The agent has left a summary since the human last spoke."""
    reminder_count: int = field(name="reminders", default=0)
    is_reminded_in_turn: bool = False

    # Hooks.
    start_folders: dict[str, str] = field(default_factory=dict)
    """By the host's id of the call: the folder in which each of the latest unfinished commands started."""

    # The task.
    task: str | None = None
    pending_files: list[Touched] = field(name="files", default_factory=list)
    """Files that were read or written, and are in no task yet."""
    pending_steps: list[Step] | None = field(name="due_steps", default=None)
    """A todo list that is in no task yet."""
    todo_texts: dict[str, str] = field(default_factory=dict)
    """By the host's id, the oldest first: the text of each todo, for a host that reports changes by id."""
    flush_failed: bool = field(name="is_behind", default=False)
    """Another process had the notes locked when the pending files and steps were to be written to the task."""
    is_resuming: bool = field(name="resumed", default=False)
    """The next task card should say what has changed in the code since the task last read it."""
    model_knows_steps: bool = field(name="own_todos", default=False)
    """The model has written or selected the task's steps itself since the human last spoke."""

    # Recall.
    last_recall_step: int | None = None
    """The step from which the cooldown counts."""
    word_notes_used: int = field(name="word_notes", default=0)
    """How many notes were recalled by words alone. With their characters, they count toward the session's quota."""
    word_chars_used: int = field(name="word_chars", default=0)
    deferred_notes: dict[str, str] = field(name="deferred", default_factory=dict)
    """By id: the notes that did not fit their step, and why each was to be shown."""
    logged_skips: set[str] = field(name="logged", default_factory=set)
    """The notes that were logged as withheld for this human message, each with its reason."""

    # Holds.
    held_calls: list[int] = field(name="held", default_factory=list)
    """Digests of the tool calls that were stopped and have not been retried."""
    holding_notes: set[str] = field(name="unread", default_factory=set)
    """Notes that were sent during the current answer. The model has not seen them yet, so they still hold calls."""
    answer: CurrentAnswer = field(default_factory=CurrentAnswer)
    host_reports_answers: bool = False
    """The host has sent an event for the end of an answer, so it will for the next."""

    # Pitfalls.
    commands: CommandHistory = field(default_factory=CommandHistory)

    # The margin.
    margin_paths: list[str] = field(name="just_read", default_factory=list)
    """Files that were read, and whose notes the next step's margin should list."""

    # The session's record.
    work: SessionWork = field(default_factory=SessionWork)

    # The other blocks.
    waiting_report: str = ""
    """The bug report that opened the session, while its likely places wait for the index."""
    shown: ShownContent = field(default_factory=ShownContent)

    # Identity and lifetime.

    def record_caller(self, *, subagent: bool, parent: str | None, owner: OwnerProcess | None) -> None:
        """Record who is using the session, and reopen it. This happens on each request of the session's own.

        A session that has left its summary stays closed, since the answer that follows a summary is no new work.
        """
        self.subagent = subagent
        self.parent = parent or self.parent
        self.owner = owner
        if self.has_new_work or not self.has_summary:
            self.ended_at = None

    def record_heartbeat(self, now: datetime) -> None:
        """Record that the session is alive, whenever a request uses its state."""
        self.heartbeat = max(self.heartbeat, now)

    def start(self) -> None:
        """Resume the task, if there is one, when the host starts the session or starts it again."""
        self.is_resuming = self.task is not None
        self.host_reports_answers = False
        self.end_answer()

    def close(self, now: datetime) -> None:
        """End the session, when the agent leaves its summary or the host disposes of it."""
        self.ended_at = now
        self.waiting_report = ""

    def count_tool_use(self, *, is_write: bool) -> None:
        """Count a read or a write, after the agent has called one of Postil's tools."""
        if is_write:
            self.writes += 1
        else:
            self.reads += 1

    # Steps and turns.

    def begin_step(self) -> None:
        """Start a step, when the host asks what to tell the model. That ends an answer, unless hooks follow it."""
        self.step += 1
        if self.answer.mark is None:
            self.end_answer()

    def begin_message(self, digest: int) -> None:
        """Start a turn, when a step brings a human message other than the current one."""
        self.message_digest = digest
        self.message_count += 1
        self.waiting_report = ""
        self.work.end_turn()
        self._settle_reminder()
        self.ended_at = None
        self.has_summary = False
        self.model_knows_steps = False
        self.logged_skips = set()
        self.shown.model_edited_pages = False

    def record_first_message(self, text: str) -> None:
        """Keep the start of the human's message, in the session's first turn."""
        self.first_message = text

    def postpone_message(self, text: str) -> None:
        """Keep a human message for the next step, when the host takes no context with a prompt."""
        self.postponed_message = text

    def take_postponed_message(self) -> str:
        """Remove and return the postponed message, at the start of a step. It is empty if there is none."""
        text, self.postponed_message = self.postponed_message, ""
        return text

    def end_turn(self) -> None:
        """End the turn, when the model is about to stop. The same words in the next turn are a new message."""
        self.message_digest = 0
        self.waiting_report = ""
        self.work.end_turn()
        self._settle_reminder()
        self.end_answer()
        self.shown.handled_message_digest = 0
        self.shown.model_edited_pages = False

    def compact(self) -> None:
        """Forget all that the model was shown, when the host has summarised its history. The quota stays used."""
        self.shown = ShownContent()
        self.held_calls = []  # Their notes are gone from the context, so a repeat is no informed retry.
        self.end_answer()
        self.model_knows_steps = False
        self.last_recall_step = None

    # The summary.

    def record_work(self) -> None:
        """Record that there is something to summarise, when the agent or one of its subagents writes a file."""
        self.has_new_work = True

    def record_reminder(self) -> None:
        """Record that the agent was asked for a summary. It is not asked twice for one job."""
        self.reminder_count += 1
        self.is_reminded_in_turn = True
        self.has_summary = False
        self.has_new_work = False

    def _settle_reminder(self) -> None:
        """Let a turn's reminder stand for all of that turn's work, when the turn is over."""
        if self.is_reminded_in_turn:
            self.has_new_work = self.is_reminded_in_turn = False

    def record_summary(self) -> None:
        """Record that the work so far is summarised, once the agent's summary has been saved."""
        self.has_summary = True
        self.has_new_work = False

    # Hooks.

    def record_start_folder(self, call_id: str, folder: str) -> None:
        """Keep a command's folder, before it runs. Only the latest few are kept, since a denied one never ends."""
        self.start_folders = dict([*self.start_folders.items(), (call_id, folder)][-_MAX_START_FOLDERS:])

    def take_start_folder(self, call_id: str) -> str | None:
        """Remove and return a command's folder, when it has ended."""
        return self.start_folders.pop(call_id, None)

    # The task.

    def bind_task(self, task_id: str) -> None:
        """Give the session a task, when one is selected or the first todo list creates one."""
        self.task = task_id

    def unbind_task(self) -> None:
        """Leave the session without a task, when its task is unbound or archived."""
        self.task = None

    def record_task_selection(self, *, by_user: bool) -> None:
        """Record who selected the task. The model does not see a user's command, so then the card has to tell it."""
        self.is_resuming = by_user
        self.model_knows_steps = not by_user

    def record_todos(self, steps: list[Step]) -> None:
        """Keep the steps for the task, when the model writes its todo list."""
        self.pending_steps = steps
        self.model_knows_steps = True
        if steps:
            self.has_new_work = True

    def record_todo_text(self, todo_id: str, text: str | None, limit: int) -> None:
        """Keep a todo's text, when the host creates or renames it. None deletes it. The latest `limit` are kept."""
        texts = {**self.todo_texts, todo_id: text}
        self.todo_texts = {id: text for id, text in list(texts.items())[-limit:] if text is not None}

    def record_user_edited_steps(self) -> None:
        """Let the card show the steps, when the user edits them in the panel. The host does not tell the model."""
        self.model_knows_steps = False

    def set_pending_files(self, files: list[Touched]) -> None:
        """Keep these files for the task, when the agent has read or written one more."""
        self.pending_files = files

    def record_flush(self, *, has_task: bool) -> None:
        """Clear what was pending, once it has been written to the task. With no task, the files go on waiting."""
        if has_task:
            self.pending_files = []
        self.pending_steps = None
        self.flush_failed = False

    def record_failed_flush(self) -> None:
        """Remember to flush again, when another process has the notes locked."""
        self.flush_failed = True

    # Recall.

    def mark_message_handled(self, digest: int) -> None:
        """Record that recall has looked at a human message, so that the turn's later steps need not."""
        self.shown.handled_message_digest = digest

    def mark_message_unhandled(self) -> None:
        """Have the next step look at the human message again, when the cooldown has kept one of its notes back."""
        self.shown.handled_message_digest = 0

    def record_note_shown(self, note_id: str, digest: int) -> None:
        """Record that the model has a note, and start the cooldown, when the note is recalled or holds a call."""
        self.shown.note_digests[note_id] = digest
        self.last_recall_step = self.step

    def record_notes_read(self, digests: Mapping[str, int]) -> None:
        """Record that the model has these notes, when a tool's answer shows them. That starts no cooldown."""
        self.shown.note_digests.update(digests)

    def charge_word_quota(self, chars: int) -> None:
        """Count a note toward the session's quota, when words alone have recalled it."""
        self.word_notes_used += 1
        self.word_chars_used += chars

    def defer_note(self, note_id: str, reason: str) -> None:
        """Keep a note for the next step, when this one has no room for it."""
        self.deferred_notes[note_id] = reason

    def take_deferred_notes(self) -> dict[str, str]:
        """Remove and return the deferred notes, when a step collects its candidates."""
        notes, self.deferred_notes = self.deferred_notes, {}
        return notes

    def record_skip(self, note_id: str, skip_reason: str, limit: int) -> bool:
        """Record that a note was withheld, and return whether that is new for this message and so should be logged.

        The record starts afresh when it has `limit` entries.
        """
        key = f"{note_id} {skip_reason}"
        if key in self.logged_skips:
            return False
        if len(self.logged_skips) >= limit:
            self.logged_skips = set()
        self.logged_skips.add(key)
        return True

    # Holds.

    def record_hold(self, call_digests: Iterable[int], note_ids: Iterable[str], limit: int) -> None:
        """Remember the latest `limit` calls, when notes have stopped these ones, so that a retry can be recognised."""
        digests = list(call_digests)
        self.held_calls = list(dict.fromkeys([*self.held_calls, *digests]))[-limit:]
        self.answer.held_calls = [*self.answer.held_calls, *digests][-limit:]
        self.holding_notes.update(note_ids)

    def is_retry(self, call_digest: int) -> bool:
        """Whether a call repeats one that was held, and not merely within the answer that made that one."""
        is_same_answer = self.answer.is_ongoing and call_digest in self.answer.held_calls
        return call_digest in self.held_calls and not is_same_answer

    def record_retry(self, call_digest: int) -> None:
        """Release a held call, when the model makes it again. That shows that the answer which made it is over."""
        self.held_calls.remove(call_digest)
        if call_digest in self.answer.held_calls:
            self.end_answer()

    def follow_answer(self, mark: str, note_ids: Iterable[str]) -> None:
        """Keep the answer open across steps, when a hook has sent notes in reply to one of its calls."""
        self.holding_notes.update(note_ids)
        if self.answer.mark is None:
            self.answer.mark = mark

    def continue_answer(self, *, is_certain: bool) -> None:
        """Take a call for part of the current answer, when nothing shows that the answer has ended."""
        self.answer.is_ongoing = is_certain or self.host_reports_answers

    def end_answer(self, *, is_reported: bool = False) -> None:
        """End the current answer, once the model has been given the results of its calls, and the notes with them."""
        self.holding_notes = set()
        self.answer = CurrentAnswer()
        self.host_reports_answers |= is_reported

    def forget_note_shown(self, note_id: str) -> None:
        """Let a note be shown again, when it has held one call and is triggered by another of the same answer."""
        self.shown.note_digests.pop(note_id, None)

    # Pitfalls. `commands` has methods of its own.

    def record_pitfalls_listed(self) -> None:
        """Record that the established pitfalls were listed, at the first step of a session or after a compaction."""
        self.shown.has_pitfalls = True

    def record_remedies_shown(self, pitfall_ids: Iterable[str]) -> None:
        """Record that the model has these pitfalls, when they answer an error or hold a call."""
        self.shown.remedies.update(pitfall_ids)

    # Erasing what was learned.

    def erase_commands(self) -> None:
        """Drop the commands and errors, when the user removes a pitfall that may quote them."""
        self.commands = CommandHistory(exported=self.commands.exported)

    def erase_work(self) -> None:
        """Drop the requests and the work, when the user removes the session's record. Only new work makes another."""
        work = self.work
        self.work = SessionWork(reflog_size=work.reflog_size, has_record=work.has_record)
        self.first_message = self.postponed_message = self.waiting_report = ""

    def erase_unsent(self) -> None:
        """Drop the unsent text that may quote a learned item, when the user removes one."""
        for name in ("remedies", "pitfalls", "briefing", "sessions"):
            self.shown.unsent_blocks.pop(name, None)

    # The margin.

    def record_file_read(self, path: str) -> None:
        """Keep a file for the next margin, when the agent reads it. Only the latest few are kept."""
        self.margin_paths = [*self.margin_paths, path][-_MAX_MARGIN_PATHS:]

    def take_margin_paths(self) -> list[str]:
        """Remove and return the files that were kept for the margin, when a step builds its message."""
        paths, self.margin_paths = self.margin_paths, []
        return paths

    def defer_margin(self, paths: list[str]) -> None:
        """Keep these files for the next step, when the host's size limit leaves no room for their margin."""
        self.margin_paths = paths

    def record_margin_shown(self, note_ids: Iterable[str]) -> None:
        """Record the notes that a margin has listed, when it goes into a message."""
        self.shown.margin_notes.update(note_ids)

    # The other blocks.

    def postpone_report(self, text: str) -> None:
        """Keep the opening bug report for a later step of its turn, when the index is not ready for it."""
        self.waiting_report = text

    def take_waiting_report(self) -> str:
        """Remove and return the postponed report, when the index is ready or the agent no longer needs a guess."""
        text, self.waiting_report = self.waiting_report, ""
        return text

    def record_system_shown(self, digest: int) -> None:
        """Record the system text, when it is queued for the message because the host drops it."""
        self.shown.system_digest = digest

    def record_briefing_shown(self) -> None:
        """Record that the briefing was built, at the first step of a session or after a compaction."""
        self.shown.has_briefing = True

    def record_session_shown(self, record_id: str) -> None:
        """Record that an earlier session was told of, in the briefing or for a like request."""
        self.shown.sessions.add(record_id)

    def record_change_shown(self, record_id: str) -> None:
        """Record that an earlier session was named, when a symbol that it changed was read."""
        self.shown.changing_sessions.add(record_id)

    def record_pages_shown(self, digest: int) -> None:
        """Record the project's pages as they are now, when a step has read them."""
        self.shown.pages_digest = digest

    def record_page_edit(self) -> None:
        """Record that the model has edited a page itself, when a step reports that call."""
        self.shown.model_edited_pages = True

    def record_task_card_shown(self, digest: int) -> None:
        """Record the task as it is now, when a step considers its card. Changes in the code are told only once."""
        self.shown.task_card_digest = digest
        self.is_resuming = False

    def defer_blocks(self, blocks: Mapping[str, str]) -> None:
        """Keep exactly these blocks for the next steps, when a message is finished. They are what did not fit."""
        self.shown.unsent_blocks = dict(blocks)
