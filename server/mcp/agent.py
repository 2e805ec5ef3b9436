"""The agent at the other end: one session in one project, neither of which a request can change."""

import logging
import uuid
from collections.abc import Mapping
from contextlib import suppress

from postil.memory.features.recall.blocks.introduction import introduction
from postil.memory.features.sessions import lifecycle
from postil.memory.service import Memory
from postil.protocol import operations, schemas
from postil.protocol.calls import Caller, Job, Result, checked
from postil.protocol.errors import BadSettings, NotFound, PostilError
from postil.protocol.methods.hosts import Tool
from postil.protocol.methods.sessions import Nothing
from postil.protocol.text import one_line

_log = logging.getLogger(__name__)


class Agent:
    def __init__(self, memory: Memory, root: str) -> None:
        self._memory = memory
        self._caller = Caller(root=root, session=f"mcp-{uuid.uuid4().hex[:12]}")
        self._has_started = False

    def tools(self) -> list[Tool]:
        try:
            return schemas.tools(self._memory.home.settings().agent.toolset)
        except BadSettings:  # Hosts list tools once. Each call will say what is wrong.
            return schemas.tools("core")

    def introduction(self) -> str:
        with self._memory.request(self._caller) as call:
            return introduction(call)

    def follow_project(self) -> None:
        try:
            with self._memory.request(self._caller) as call:
                call.project.indexer.follow_all()
        except PostilError as refusal:
            _log.warning("%s", refusal)

    def use_tool(self, name: str, arguments: Mapping[str, object], job: Job) -> str:
        operation = operations.OPERATIONS.get(name)
        if not operation or operation.audience != "agent":
            known = ", ".join(tool.name for tool in self.tools())
            raise NotFound(f"There is no tool {one_line(name, 80)!r}. Call one of: {known}.")
        params = checked({key: value for key, value in arguments.items() if key != "_meta"}, operation.params, name)
        with self._memory.request(self._caller, job) as call:
            if not self._has_started:  # Not at start-up: a host starts its servers whether or not it uses them.
                lifecycle.start(call, Nothing())
                self._has_started = True
            if operation is operations.QUERY_MEMORY:
                call.project.indexer.follow_all()
            elif operation is operations.END_SESSION:
                # We see none of the agent's work, so a later summary is never taken for a repeat.
                with lifecycle.session_state(call) as state:
                    state.has_worked = True
        result: Result = self._memory.perform(operation, params, self._caller, job)
        return result.text

    def leave(self) -> None:
        if self._has_started:
            with suppress(PostilError):
                self._memory.perform(operations.SESSION_CLOSED, Nothing(), self._caller)
        self._memory.close()
