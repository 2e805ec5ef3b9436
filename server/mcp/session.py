"""The MCP server's calls into `memory`. Nothing here knows the SDK."""

import logging
import uuid
from collections.abc import Mapping
from contextlib import suppress

from postil.memory.service import Memory
from postil.memory.service.host import HostClient
from postil.protocol import schemas
from postil.protocol.calls import Caller, Job, Result
from postil.protocol.errors import BadSettings, NotFound, PostilError
from postil.protocol.methods.hosts import Tool
from postil.protocol.methods.sessions import SESSION_CLOSED, SESSION_START, Nothing
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import one_line
from postil.server.params import parse_params

_log = logging.getLogger(__name__)


class McpSession:
    """One agent's session in one project. No request can change either of them."""

    def __init__(self, memory: Memory, root: str) -> None:
        self._memory = memory
        self._caller = Caller(root=root, session=f"mcp-{uuid.uuid4().hex[:12]}")
        self._has_started = False

    def list_tools(self) -> list[Tool]:
        """Return the configured toolset, or the core one if the settings are bad.

        Hosts list the tools only once, and each call will say what is wrong.
        """
        try:
            return schemas.tools(self._memory.home.settings().agent.toolset)
        except BadSettings:
            return schemas.tools("core")

    def read_introduction(self) -> str:
        """Return the rules, the usage and the briefing as one text."""
        with self._memory.open(HostClient, self._caller) as client:
            return client.introduction()

    def warm_up(self) -> None:
        """Open the project, and start the indexing that its first search would wait for. A failure is only logged."""
        try:
            with self._memory.open(HostClient, self._caller) as client:
                client.warm_up()
        except PostilError as error:
            _log.warning("%s", error)

    def call_tool(self, name: str, arguments: Mapping[str, object], job: Job) -> str:
        """Run a tool, and return its text.

        The first call starts the session, since a host starts its servers whether or not it uses them.
        """
        operation = OPERATIONS.get(name)
        if not operation or operation.audience != "agent":
            names = ", ".join(tool.name for tool in self.list_tools())
            raise NotFound(f"There is no tool {one_line(name, 80)!r}. Call one of: {names}.")
        params = parse_params(operation, {key: value for key, value in arguments.items() if key != "_meta"})
        if not self._has_started:
            self._memory.perform(SESSION_START, Nothing(), self._caller)
            self._has_started = True
        result: Result = self._memory.perform(operation, params, self._caller, job)
        return result.text

    def close(self) -> None:
        """End the session if it has started, and close the memory."""
        if self._has_started:
            with suppress(PostilError):
                self._memory.perform(SESSION_CLOSED, Nothing(), self._caller)
        self._memory.close()
