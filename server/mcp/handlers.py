"""The MCP methods, which offer a session's tools, instructions and briefing."""

from collections.abc import Callable

import postil
from postil.protocol.calls import Job
from postil.protocol.errors import BadParams, NotFound
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import well_formed
from postil.server.hosts.fields import Fields
from postil.server.mcp.session import McpSession
from postil.server.rpc.replies import describe_error

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
"""The protocol versions that a client asks for in `initialize`, oldest first."""
STATELESS_VERSIONS = ("2026-07-28",)
"""Those that it names in each request's `_meta`."""
META_PREFIX = "io.modelcontextprotocol/"
SERVER_INFO = {"name": "postil", "version": postil.__version__}
BRIEFING_URI = "postil://briefing"

_CAPABILITIES = {"tools": {"listChanged": False}, "resources": {"listChanged": False, "subscribe": False}}
_SUMMARY = "Postil is this project's memory: search its code and notes, and save what you learn."
"""The first line of the instructions, which is all that Codex shows of them."""
_SAFE_INSTRUCTION_BYTES = 1900
"""The length of a briefing that every host shows. Some cut off the rest."""
_TRUNCATION_ADVICE = (
    f"If these instructions are cut short, read the resource {BRIEFING_URI}, which holds all of them. "
    'query_memory with type "rule" also lists the rules.'
)
_BRIEFING_RESOURCE = {
    "uri": BRIEFING_URI,
    "name": "briefing",
    "description": "This project's rules, how to use its memory, and where the work stands.",
    "mimeType": "text/plain",
}

Reply = dict[str, object]


class Handlers:
    """The answers to one client's requests."""

    def __init__(self, session: McpSession, *, offers_nothing: bool = False) -> None:
        self._session = session
        self._offers_nothing = offers_nothing
        self.by_method: dict[str, Callable[[Fields, Job], Reply]] = {
            "initialize": self._initialize,
            "server/discover": self._discover,
            "ping": lambda *_: {},
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "resources/list": lambda *_: {"resources": [_BRIEFING_RESOURCE]},
            "resources/templates/list": lambda *_: {"resourceTemplates": []},
            "resources/read": self._read_resource,
        }
        if offers_nothing:
            self.by_method |= {"tools/list": lambda *_: {"tools": []}, "resources/list": lambda *_: {"resources": []}}

    def _initialize(self, params: Fields, _: Job) -> Reply:
        wanted = params.text("protocolVersion")
        return {
            "protocolVersion": wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1],
            "capabilities": _CAPABILITIES,
            "serverInfo": SERVER_INFO,
            "instructions": self._build_instructions(params.nested("clientInfo")),
        }

    def _discover(self, params: Fields, _: Job) -> Reply:
        instructions = self._build_instructions(params.nested("_meta").nested(f"{META_PREFIX}clientInfo"))
        return {"supportedVersions": STATELESS_VERSIONS, "capabilities": _CAPABILITIES, "instructions": instructions}

    def _build_instructions(self, client: Fields) -> str:
        """Say what this server is, and add the briefing unless the client's hooks will bring it."""
        if self._offers_nothing:
            return ""
        if self._session.leave_briefing_to_hooks(client.text("name")):
            return _SUMMARY
        briefing = self._read_briefing()
        advice = f" {_TRUNCATION_ADVICE}" if len(briefing.encode()) > _SAFE_INSTRUCTION_BYTES else ""
        return f"{_SUMMARY}{advice}\n\n{briefing}"

    def _list_tools(self, params: Fields, _: Job) -> Reply:
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters,
                "annotations": {
                    "readOnlyHint": OPERATIONS[tool.name].read_only,
                    "destructiveHint": OPERATIONS[tool.name].destructive,
                    "openWorldHint": False,
                },
            }
            for tool in self._session.list_tools()
        ]
        return {"tools": tools}

    def _call_tool(self, params: Fields, job: Job) -> Reply:
        """Reply with text alone. Some hosts would show structured content instead, which has no size limit."""
        name, arguments = params.text("name"), params.values.get("arguments") or {}
        if not (name and isinstance(arguments, dict)):
            raise BadParams("tools/call takes a tool's `name`, and an object of `arguments`.")
        try:
            text, is_error = self._session.call_tool(name, arguments, params.nested("_meta"), job), False
        except Exception as error:
            text, is_error = describe_error(name, error)[1], True
        return {"content": [{"type": "text", "text": well_formed(text)}], "isError": is_error}

    def _read_resource(self, params: Fields, _: Job) -> Reply:
        if params.text("uri") != BRIEFING_URI:
            raise NotFound(f"There is no such resource. Read {BRIEFING_URI}.")
        return {"contents": [{"uri": BRIEFING_URI, "mimeType": "text/plain", "text": self._read_briefing()}]}

    def _read_briefing(self) -> str:
        """Return the briefing, or why it cannot be read. A host would drop a server that fails, and not say why."""
        try:
            return well_formed(self._session.read_introduction())
        except Exception as error:
            _, message = describe_error("briefing", error)
            return well_formed(f"This project's rules could not be read. Tell the user: {message}")
