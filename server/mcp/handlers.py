"""The tools, the resource and the instructions, in the SDK's terms."""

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
from postil.server.mcp.agent import Agent
from postil.server.rpc.replies import explained

BRIEFING_URI = "postil://briefing"
_SURE_BYTES = 2000
"""Some hosts show no more of the instructions than this."""
_IF_CUT = (
    f"If these instructions are cut short, read the resource {BRIEFING_URI}, which holds all of them. "
    'query_memory with type "rule" also lists the rules.'
)
_BRIEFING = types.Resource(
    uri=BRIEFING_URI,
    name="briefing",
    description="This project's rules, how to use its memory, and where the work stands.",
    mime_type="text/plain",
)

_Context = ServerRequestContext[Any]


def build_server(agent: Agent) -> Server[Any]:
    async def list_tools(context: _Context, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.parameters,
                annotations=types.ToolAnnotations(
                    read_only_hint=OPERATIONS[tool.name].read_only, open_world_hint=False
                ),
            )
            for tool in agent.tools()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        job = Job(_progress_to(context))
        try:
            text = await anyio.to_thread.run_sync(
                agent.use_tool, params.name, params.arguments or {}, job, abandon_on_cancel=True
            )
        except anyio.get_cancelled_exc_class():
            job.cancelled.set()
            raise
        except Exception as error:
            return _tool_result(explained(params.name, error)[1], is_error=True)
        return _tool_result(text, is_error=False)

    async def list_resources(context: _Context, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_BRIEFING])

    async def list_templates(context: _Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(context: _Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if params.uri != BRIEFING_URI:
            raise MCPError(types.INVALID_PARAMS, f"[NOT_FOUND] There is no such resource. Read {BRIEFING_URI}.")
        text = await anyio.to_thread.run_sync(_briefing, agent, abandon_on_cancel=True)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=BRIEFING_URI, mime_type="text/plain", text=text)]
        )

    briefing = _briefing(agent)
    return Server(
        "postil",
        version=postil.__version__,
        instructions=briefing if len(briefing.encode()) <= _SURE_BYTES else f"{_IF_CUT}\n\n{briefing}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


def _briefing(agent: Agent) -> str:
    """A server that fails to start tells nobody why."""
    try:
        return well_formed(agent.introduction())
    except Exception as error:
        return well_formed(f"This project's rules could not be read. Tell the user: {explained('briefing', error)[1]}")


def _tool_result(text: str, *, is_error: bool) -> types.CallToolResult:
    """Text alone: some hosts would show the model structured content instead, which has no size limit."""
    return types.CallToolResult(content=[types.TextContent(type="text", text=well_formed(text))], is_error=is_error)


def _progress_to(context: _Context) -> Callable[[int, int], None]:
    reported = -1

    def report(done: int, total: int) -> None:
        nonlocal reported
        if done > reported:  # The protocol wants it to rise, and a rebuilt index starts again.
            reported = done
            with suppress(Exception):  # The request may be gone, which is no reason for the work to fail.
                anyio.from_thread.run(context.session.report_progress, done, total, f"{done} of {total} files")

    return report
