"""The calls that hooks and the MCP server need beyond the operations."""

from collections.abc import Callable, Mapping
from datetime import datetime

from msgspec.structs import replace

from postil.memory.features.recall import answers
from postil.memory.features.recall.blocks.introduction import build_introduction
from postil.memory.features.recall.blocks.message_budget import MORE_FOLLOWS_NOTICE
from postil.memory.features.recall.context import RULES_REPLACED_NOTICE, keep_for_next_step
from postil.memory.features.sessions.lifecycle import record_compaction
from postil.memory.features.sessions.reminder import STEP_REMINDER
from postil.memory.features.sessions.state import session_state
from postil.memory.features.sessions.tracking import merge_todos, update_todo
from postil.memory.service.client import Client
from postil.memory.service.dispatch import HANDLERS
from postil.protocol.calls import Caller
from postil.protocol.errors import PostilError
from postil.protocol.stored.tasks import Step
from postil.store import announced_calls
from postil.store.hook_times import read_last_hook
from postil.store.session_roots import save_session_root

UNFRAMED_TEXTS = (RULES_REPLACED_NOTICE, MORE_FOLLOWS_NOTICE, STEP_REMINDER)
"""All that Postil tells a model outside a `<postil-…>` block."""


def _normalize(tool: str) -> str:
    return tool.replace("_", "")


_TOOL_NAMES = {_normalize(name) for name in HANDLERS if "/" not in name}


class HostClient(Client):
    """A request by an agent whose host has no plugin."""

    def may_hold(self) -> bool:
        """Whether any note has a trigger, or any pitfall could stop a call. If not, no command need be parsed."""
        from postil.memory.features.learning.pitfalls import find_pitfalls
        from postil.ranking.learning.pitfalls import may_hold

        if self._request.recall_index.triggered:
            return True
        try:
            return any(map(may_hold, find_pitfalls(self._request)))
        except PostilError:
            return False

    def find_last_hook(self, host_name: str) -> datetime | None:
        """Return when one of this host's hooks last fired in the project, if any has."""
        return read_last_hook(self._request.home, self.root, host_name)

    def introduction(self) -> str:
        """Return all that a session is told at its start, as one text."""
        return build_introduction(self._request)

    def keep_for_next_step(self, message: str) -> None:
        """Keep a human message until the next step, for a host that takes no context with a prompt."""
        keep_for_next_step(self._request, message)

    def follow_answer(self, mark: str, recalled_ids: list[str]) -> None:
        """Count the notes just sent as unread until the model's answer ends. The host knows that answer by `mark`."""
        answers.follow_answer(self._request, mark, recalled_ids)

    def place_call(self, is_same_answer: Callable[[str], bool | None]) -> None:
        """Ask, if any note is unread, whether a call belongs to the answer with the given mark."""
        answers.place_call(self._request, is_same_answer)

    def end_answer(self, *, is_reported: bool = False) -> bool:
        """Count all notes as read. Return whether more are waiting that a hold had no room for.

        `is_reported` says that the host has an event for this, so that no later answer ends without one.
        """
        return answers.end_answer(self._request, is_reported=is_reported)

    def record_compaction(self, mark: str) -> None:
        """Forget what the model was shown, if the compaction with this mark is a new one."""
        record_compaction(self._request, mark)

    def merge_todos(self, steps: list[Step]) -> None:
        """Add or update some steps of the todo list, for a host that reports them one by one."""
        merge_todos(self._request, steps)

    def update_todo(self, todo_id: str, text: str, status: str) -> None:
        """Add or change the step that the host knows by this id, or with the status `deleted` remove it."""
        update_todo(self._request, todo_id, text, status)

    def record_start_folder(self, call_id: str, folder: str) -> None:
        """Keep the folder in which a command is about to start, since the host's shell may have left it afterwards."""
        with session_state(self._request) as state:
            state.record_start_folder(call_id, folder)

    def take_start_folder(self, call_id: str) -> str | None:
        """Remove and return the folder that was kept for a command."""
        with session_state(self._request) as state:
            return state.take_start_folder(call_id)

    def save_session_root(self) -> None:
        """Save which project a top-level session is in, for its later events that do not say."""
        if self.caller.session and not self.caller.subagent:
            save_session_root(self._request.home, self.caller.session, self.caller.root or self.root)

    def announce_call(self, tool: str, arguments: Mapping[str, object], call_id: str) -> None:
        """Leave word for the MCP server of who is about to call one of its tools. Any other tool is passed over."""
        if (name := _normalize(tool)) in _TOOL_NAMES:
            caller = replace(self.caller, root=self.root)
            announced_calls.announce(self._request.home, caller, name, arguments, call_id)

    def take_announced_caller(self, tool: str, arguments: Mapping[str, object], call_id: str) -> Caller | None:
        """Return who a hook has said would make this call, if any has."""
        return announced_calls.take(self._request.home, self.root, _normalize(tool), arguments, call_id)
