"""The MCP server's calls into `memory`. Nothing here knows the protocol."""

import logging
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from postil.memory.service import Memory
from postil.memory.service.host import HostClient
from postil.protocol import schemas
from postil.protocol.calls import Caller, Job, Result
from postil.protocol.errors import BadSettings, NotFound, PostilError
from postil.protocol.methods.hosts import Tool
from postil.protocol.methods.sessions import SESSION_CLOSED, SESSION_START, Nothing
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import one_line
from postil.server.hosts.fields import Fields
from postil.server.mcp.callers import find_call_id, find_host_with_hooks, find_named_caller
from postil.server.params import parse_params

_log = logging.getLogger(__name__)

_HOST_KEYS = ("_meta", "wait_for_previous")
"""Arguments that are meant for the host. Gemini CLI adds the second to every tool's schema, and passes it on."""
_HOOK_LEAD = timedelta(seconds=30)
"""How long before this server's start the host may have run its first hooks."""


class McpSession:
    """One client's use of a project.

    A call counts in the host's own session where the host or its hooks say which that is, and otherwise in a session
    of this server's. A model can choose neither the session nor the project.
    """

    def __init__(self, memory: Memory, root: str) -> None:
        self._memory = memory
        self._caller = Caller(root=root, session=f"mcp-{uuid.uuid4().hex[:12]}")
        self._has_started = False
        self._started_at = datetime.now(UTC)
        self._host_with_hooks: str | None = None
        self._briefed: set[str | None] = set()
        self._briefed_lock = threading.Lock()

    def leave_briefing_to_hooks(self, client_name: str) -> bool:
        """Return whether this client's hooks are set up, and so will send the rules and the briefing."""
        with suppress(PostilError), self._memory.open(HostClient, self._caller) as client:
            self._host_with_hooks = find_host_with_hooks(client_name, client.root, self._caller.root or client.root)
        return self._host_with_hooks is not None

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

    def call_tool(self, name: str, arguments: Mapping[str, object], meta: Fields, job: Job) -> str:
        """Run a tool, and return its text. `meta` is what the host has sent with the call."""
        operation = OPERATIONS.get(name)
        if not operation or operation.audience != "agent":
            names = ", ".join(tool.name for tool in self.list_tools())
            raise NotFound(f"There is no tool {one_line(name, 80)!r}. Call one of: {names}.")
        with self._memory.open(HostClient, self._caller) as client:
            announced = client.take_announced_caller(name, arguments, find_call_id(meta))
        caller = find_named_caller(meta, self._caller.root) or announced or self._start_own_session()
        params = parse_params(operation, {key: value for key, value in arguments.items() if key not in _HOST_KEYS})
        briefing = "" if announced else self._make_up_for_hooks(caller)
        result: Result = self._memory.perform(operation, params, caller, job)
        with self._briefed_lock:  # Of calls that run together, only one brings the briefing.
            is_first = caller.session not in self._briefed
            self._briefed.add(caller.session)
        return f"{result.text}\n\n{briefing}" if briefing and is_first else result.text

    def _start_own_session(self) -> Caller:
        """Start this server's session at its first call, since a host starts servers whether or not it uses them."""
        if not self._has_started:
            self._memory.perform(SESSION_START, Nothing(), self._caller)
            self._has_started = True
        return self._caller

    def _make_up_for_hooks(self, caller: Caller) -> str:
        """Return the rules and the briefing once, if they were left to hooks that do not run, as when untrusted.

        That no hook announced a call proves nothing: the user's matcher may leave out Postil's tools.
        """
        if not self._host_with_hooks or caller.session in self._briefed:
            return ""
        with self._memory.open(HostClient, caller) as client:
            last_hook = client.find_last_hook(self._host_with_hooks)
            return "" if last_hook and last_hook > self._started_at - _HOOK_LEAD else client.introduction()

    def close(self) -> None:
        """End this server's own session if it has started, and close the memory."""
        if self._has_started:
            with suppress(PostilError):
                self._memory.perform(SESSION_CLOSED, Nothing(), self._caller)
        self._memory.close()
