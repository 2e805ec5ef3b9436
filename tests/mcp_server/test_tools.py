"""The MCP server's tools, instructions and resource, through the SDK's client in both protocol modes."""

import asyncio
import math
import threading
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, MCPError, types
from mcp.shared.message import SessionMessage

from postil.memory.index import indexer, sync
from postil.protocol import schemas
from postil.protocol.errors import Cancelled
from postil.server.mcp.connection import Connection
from postil.server.mcp.handlers import BRIEFING_URI, Handlers
from postil.server.mcp.session import McpSession
from support.scene import TARIFF, eventually
from support.sidecar import TIMEOUT

pytestmark = pytest.mark.asyncio


@pytest.fixture
def user(scene):
    return scene.local({"prices.py": TARIFF}, index=False)


@pytest.fixture(params=["auto", "legacy"])
def connect(request, scene, user):
    memory = scene.local(long_lived=True, reports_files=False).memory
    return lambda: Client(serving(McpSession(memory, str(user.root))), mode=request.param)


@asynccontextmanager
async def serving(session):
    """A transport to a server in this process."""
    loop = asyncio.get_running_loop()
    to_client, from_server = anyio.create_memory_object_stream(math.inf)
    to_server, from_client = anyio.create_memory_object_stream(math.inf)

    def send(line):
        message = SessionMessage(types.jsonrpc_message_adapter.validate_json(line))
        loop.call_soon_threadsafe(to_client.send_nowait, message)

    async def pass_on():
        async for sent in from_client:
            connection.receive(sent.message.model_dump_json(by_alias=True, exclude_none=True).encode())

    connection = Connection(Handlers(session), send)
    with to_client, from_server, to_server, from_client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(pass_on)
            yield from_server, to_server
            tasks.cancel_scope.cancel()


async def text_of(client, tool, /, *, is_error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    assert result.is_error == is_error, content.text
    return content.text


@pytest.mark.parametrize("toolset", ["core", "full"])
async def test_the_tools_are_the_declared_ones(scene, connect, toolset):
    scene.configure(f'[agent]\ntoolset = "{toolset}"')
    async with connect() as client:
        listed = (await client.list_tools()).tools
    assert [(tool.name, tool.description, tool.input_schema) for tool in listed] == [
        (tool.name, tool.description, tool.parameters) for tool in schemas.tools(toolset)
    ]


async def test_only_the_tools_that_can_delete_are_called_destructive(scene, connect):
    """A hint that is left out counts as true, and Codex then asks before every call."""
    scene.configure('[agent]\ntoolset = "full"')
    async with connect() as client:
        listed = (await client.list_tools()).tools
    hints = {tool.name: tool.annotations.destructive_hint for tool in listed}
    assert hints == {name: name in ("forget", "edit_memory_page") for name in hints}


async def test_arguments_are_read_as_meant(connect, user):
    evidence = '{"attempts": {"action": "Floats", "outcome": "failed", "why": null}}'
    async with connect() as client:
        await text_of(client, "remember", title="Cents", body="Whole.", files="prices.py:1", evidence=evidence, kind="")
        text = await text_of(client, "query_memory", query="compute_tariff", limit="5", explain="false", type=None)
    assert "prices.py:1" in text
    assert user.hits("", type="note")[0]["failed_attempts"] == ["Floats"]


async def test_refusals_are_tool_errors_with_their_code(connect, user):
    rule = user.request("add_rule", kind="never", text="Push to main")["id"]
    async with connect() as client:
        for tool, arguments, start in [
            ("remember", {"title": "No body"}, "[BAD_PARAMS] remember: `body` is missing"),
            ("query_memory", {"query": "x", "limit": "many"}, "[BAD_PARAMS] query_memory: `limit` must be"),
            ("read_memory", {"ref": "nothing"}, "[NOT_FOUND]"),
            ("index_path", {"path": ".."}, "[OUTSIDE_PROJECT]"),
            ("forget", {"ids": [rule], "_meta": {"session": None}}, "[FORBIDDEN]"),
            ("host/command", {"name": "memory"}, "[NOT_FOUND] There is no tool 'host/command'. Call one of: query"),
        ]:
            assert (await text_of(client, tool, is_error=True, **arguments)).startswith(start)


async def test_a_model_chooses_neither_the_project_nor_who_it_is(scene, connect, user):
    other = scene.local({"other.py": ""}, root=scene.base / "other", index=False)
    meta = {"root": str(other.root), "session": None}
    async with connect() as client:
        await client.call_tool("remember", {"title": "Zones", "body": "There are five.", "_meta": meta}, meta=meta)
        await client.call_tool("remember", {"title": "Fuel", "body": "It is dear.", "root": str(other.root)})
    assert other.hits("", type="note") == []
    assert user.request("read_memory", ref="Zones")["note"]["author"] == "agent"
    assert len(user.request("session/list")["sessions"]) == 1


async def test_a_query_takes_up_new_files_and_no_watch_is_kept(scene, connect, user):
    scene.configure("[watch]\nenabled = false\n")
    async with connect() as client:
        await text_of(client, "query_memory", query="compute_tariff")
        eventually(lambda: user.request("memory_status")["partial"], False)
        scene.put({"fresh/fees.py": "def late_fee(): ...\n"})
        await text_of(client, "query_memory", query="late_fee")
        eventually(lambda: user.cited("late_fee"), ["fresh/fees.py:1"])
    assert user.request("memory_status")["watched"] == []


async def test_the_watcher_takes_up_new_files(scene):
    user = scene.local({"prices.py": TARIFF}, index=False, long_lived=True, reports_files=False)
    McpSession(user.memory, str(user.root)).warm_up()
    eventually(lambda: user.cited("compute_tariff"), ["prices.py:1"])
    scene.put({"fresh/fees.py": "def late_fee(): ...\n"})
    eventually(lambda: user.cited("late_fee"), ["fresh/fees.py:1"])


async def test_a_query_does_not_wait_out_a_long_backfill_and_says_so(connect, user, monkeypatch):
    user.request("index_path", path="prices.py")
    finished = threading.Event()
    monkeypatch.setattr(indexer, "QUERY_WAIT_SECONDS", 0.05)
    monkeypatch.setattr(indexer.Indexer, "scan", lambda *_: finished.wait(TIMEOUT))
    async with connect() as client:
        text = await text_of(client, "query_memory", query="compute_tariff")
    finished.set()
    assert "prices.py:1" in text
    assert "still being indexed" in text


async def test_index_path_reports_progress(scene, connect, monkeypatch):
    monkeypatch.setattr(sync, "BATCH_FILES", 1)
    scene.put({f"part{n}.py": f"def part{n}(): ...\n" for n in range(4)})
    heard = []

    async def hear(done, total, message):
        heard.append((done, total, message))

    async with connect() as client:
        result = await client.call_tool("index_path", {"path": "."}, progress_callback=hear)
    assert result.content[0].text.startswith("Indexed 5 files")
    assert heard[-1] == (5, 5, "5 of 5 files")


async def test_cancelling_reaches_index_path(connect, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(self, target, job, force):
        started.set()
        if job.cancelled.wait(TIMEOUT):
            stopped.set()
        raise Cancelled("Stopped.")

    monkeypatch.setattr(indexer.Indexer, "scan", endless)
    async with connect() as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "index_path", {"path": "."})
            await anyio.to_thread.run_sync(started.wait, TIMEOUT)
            calls.cancel_scope.cancel()
        assert await anyio.to_thread.run_sync(stopped.wait, TIMEOUT)
        assert "Still here" in await text_of(client, "remember", title="Still here", body="It serves on.")


async def test_the_next_session_starts_with_the_rules_and_the_last_summary(connect, user):
    user.request("add_rule", kind="never", text="Push to main")
    async with connect() as client:
        await text_of(client, "end_session", summary="Began the zones.")
        await text_of(client, "end_session", summary="Finished the zones.")
    async with connect() as client:
        assert client.instructions.split("\n\n")[1].startswith("<postil-rules>")
        for part in ("NEVER: Push to main", "<postil-usage>", "Finished the zones."):
            assert part in client.instructions


async def test_long_instructions_say_where_the_rest_is(connect, user):
    user.request("add_rule", kind="never", text="Push to main")
    user.request("edit_memory_page", command="create", path="MEMORY.md", file_text="A line of lore.\n" * 300)
    async with connect() as client:
        shown = client.instructions.encode()[:2000].decode()
        assert BRIEFING_URI in shown
        assert "NEVER: Push to main" in shown
        assert "</postil-usage>" in shown
        (resource,) = (await client.list_resources()).resources
        assert client.instructions.endswith((await client.read_resource(resource.uri)).contents[0].text)

        user.request("add_rule", kind="must", text="Sign commits")
        assert "MUST: Sign commits" in (await client.read_resource(resource.uri)).contents[0].text
        with pytest.raises(MCPError, match="NOT_FOUND"):
            await client.read_resource("postil://other")


async def test_it_starts_with_broken_settings_and_recovers(scene, connect):
    scene.configure("[agent")
    async with connect() as client:
        assert "[BAD_SETTINGS]" in client.instructions
        assert len((await client.list_tools()).tools) == len(schemas.tools("core"))
        assert (await text_of(client, "query_memory", is_error=True, query="x")).startswith("[BAD_SETTINGS]")
        scene.configure("")
        assert "Indexed 1 file" in await text_of(client, "index_path", path=".")
