"""The MCP handlers, which offer a session's tools, briefing and instructions through the SDK."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

import postil
from postil.protocol.calls import Job
from postil.protocol.operations import OPERATIONS
from postil.protocol.text import well_formed
from postil.server.mcp.session import McpSession
from postil.server.rpc.replies import describe_error

BRIEFING_URI = "postil://briefing"
_SAFE_INSTRUCTION_BYTES = 2000
"""The length of instructions that every host shows. Some cut off the rest."""
_TRUNCATION_ADVICE = (
    f"If these instructions are cut short, read the resource {BRIEFING_URI}, which holds all of them. "
    'query_memory with type "rule" also lists the rules.'
)
_BRIEFING_RESOURCE = types.Resource(
    uri=BRIEFING_URI,
    name="briefing",
    description="This project's rules, how to use its memory, and where the work stands.",
    mime_type="text/plain",
)

_RequestContext = ServerRequestContext[Any]


def build_server(session: McpSession) -> Server[Any]:
    """Build the server. Its instructions are the briefing as it is now, and the resource gives a fresh one."""

    async def list_tools(context: _RequestContext, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.parameters,
                annotations=types.ToolAnnotations(
                    read_only_hint=OPERATIONS[tool.name].read_only,
                    destructive_hint=OPERATIONS[tool.name].destructive,
                    open_world_hint=False,
                ),
            )
            for tool in session.list_tools()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: _RequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        job = Job(_build_progress_callback(context))
        try:
            text = await anyio.to_thread.run_sync(
                session.call_tool, params.name, params.arguments or {}, job, abandon_on_cancel=True
            )
        except anyio.get_cancelled_exc_class():
            job.cancelled.set()
            raise
        except Exception as error:
            _, message = describe_error(params.name, error)
            return _build_tool_result(message, is_error=True)
        return _build_tool_result(text, is_error=False)

    async def list_resources(context: _RequestContext, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_BRIEFING_RESOURCE])

    async def list_templates(context: _RequestContext, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        context: _RequestContext, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri != BRIEFING_URI:
            raise MCPError(types.INVALID_PARAMS, f"[NOT_FOUND] There is no such resource. Read {BRIEFING_URI}.")
        text = await anyio.to_thread.run_sync(_read_briefing, session, abandon_on_cancel=True)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=BRIEFING_URI, mime_type="text/plain", text=text)]
        )

    briefing = _read_briefing(session)
    return Server(
        "postil",
        version=postil.__version__,
        instructions=briefing
        if len(briefing.encode()) <= _SAFE_INSTRUCTION_BYTES
        else f"{_TRUNCATION_ADVICE}\n\n{briefing}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


def _read_briefing(session: McpSession) -> str:
    """Return the briefing, or why it cannot be read. Raising would stop the server, and nobody would be told why."""
    try:
        return well_formed(session.read_introduction())
    except Exception as error:
        _, message = describe_error("briefing", error)
        return well_formed(f"This project's rules could not be read. Tell the user: {message}")


def _build_tool_result(text: str, *, is_error: bool) -> types.CallToolResult:
    """Build a result of text alone. Some hosts would show structured content instead, which has no size limit."""
    return types.CallToolResult(content=[types.TextContent(type="text", text=well_formed(text))], is_error=is_error)


def _build_progress_callback(context: _RequestContext) -> Callable[[int, int], None]:
    """Build the function by which a worker thread reports the progress of this request."""
    reported = -1

    def report(done: int, total: int) -> None:
        nonlocal reported
        if done > reported:  # The protocol wants it to rise, and a rebuilt index starts again.
            reported = done
            with suppress(Exception):  # The request may be gone, which is no reason for the work to fail.
                anyio.from_thread.run(context.session.report_progress, done, total, f"{done} of {total} files")

    return report
