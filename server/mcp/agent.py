"""The agent at the other end: one session in one project, neither of which a request can change."""

import logging
import uuid
from collections.abc import Mapping
from contextlib import suppress

from postil.memory.service import Memory
from postil.memory.service.host import HostClient
from postil.protocol import schemas
from postil.protocol.calls import Caller, Job, Result, checked
from postil.protocol.errors import BadSettings, NotFound, PostilError
from postil.protocol.methods.hosts import Tool
from postil.protocol.methods.sessions import SESSION_CLOSED, SESSION_START, Nothing
from postil.protocol.operations import OPERATIONS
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
        with self._memory.open(HostClient, self._caller) as client:
            return client.introduction()

    def follow_project(self) -> None:
        try:
            with self._memory.open(HostClient, self._caller) as client:
                client.warm_up()
        except PostilError as refusal:
            _log.warning("%s", refusal)

    def use_tool(self, name: str, arguments: Mapping[str, object], job: Job) -> str:
        operation = OPERATIONS.get(name)
        if not operation or operation.audience != "agent":
            known = ", ".join(tool.name for tool in self.tools())
            raise NotFound(f"There is no tool {one_line(name, 80)!r}. Call one of: {known}.")
        params = checked({key: value for key, value in arguments.items() if key != "_meta"}, operation.params, name)
        if not self._has_started:  # Not at start-up: a host starts its servers whether or not it uses them.
            self._memory.perform(SESSION_START, Nothing(), self._caller)
            self._has_started = True
        result: Result = self._memory.perform(operation, params, self._caller, job)
        return result.text

    def leave(self) -> None:
        if self._has_started:
            with suppress(PostilError):
                self._memory.perform(SESSION_CLOSED, Nothing(), self._caller)
        self._memory.close()
