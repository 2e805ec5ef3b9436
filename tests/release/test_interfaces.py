"""The first promise: whatever a release offered, and whatever it wrote into a host's files, keeps working."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from release.record import HOSTS, RULE
from release.surface import REQUIRED, ask_mcp_server, list_surface, parse_surface

from postil.protocol.errors import BadParams
from support.hooks import Host

SETUPS = [*HOSTS, *(f"{host} --portable" for host in HOSTS)]


@pytest.fixture(scope="module")
def surface(tmp_path_factory):
    return list_surface(tmp_path_factory.mktemp("surface"))


@pytest.fixture
def released_surface(release):
    return parse_surface((release / "surface.txt").read_text(encoding="utf-8"))


def test_all_that_a_release_offered_is_still_offered(released_surface, surface):
    gone = [name for name in released_surface if name not in surface]
    narrowed = {
        name: lost
        for name, words in released_surface.items()
        if name in surface and (lost := words - surface[name] - {REQUIRED})
    }
    assert (gone, narrowed) == ([], {})


def test_no_call_that_a_release_took_needs_more_now(released_surface, surface):
    """Only something new, such as a new method, may have a new required part."""
    newly_required = [
        name
        for name, words in surface.items()
        if REQUIRED in words
        and REQUIRED not in released_surface.get(name, ())
        and name[: max(name.rfind("."), name.rfind(" "))] in released_surface
    ]
    assert newly_required == []


def test_the_core_tools_accept_the_parameters_that_they_do_not_show(scene, released_surface):
    """The surface has what `full` shows. Neither Postil nor a host that checks a core schema may refuse any of it."""
    client = scene.local({}, index=False)
    tools = client.request("host/tools", toolset="core")["tools"]
    assert "additionalProperties" not in json.dumps(tools)
    for tool in tools:
        prefix = f"tool {tool['name']} "
        released = {name.removeprefix(prefix): words for name, words in released_surface.items() if prefix in name}
        for name, shown in tool["parameters"]["properties"].items():
            assert released.get(name, set()) - {REQUIRED} <= {shown["type"], *map(repr, shown.get("enum", ()))}
        with pytest.raises(BadParams) as refusal:
            client.request(tool["name"], **dict.fromkeys(released), misspelt=1)
        assert "Unknown: `misspelt`;" in str(refusal.value)


@pytest.mark.usefixtures("upgraded")
@pytest.mark.parametrize("setup", SETUPS)
def test_the_hook_lines_that_a_release_wrote_still_answer(scene, release, setup):
    _, hooks = read_setup(release, setup)
    (line,) = {
        handler["command"] for entries in hooks.values() for entry in entries for handler in entry.get("hooks", [entry])
    }
    done = subprocess.run(
        [word.replace("{python}", sys.executable) for word in shlex.split(line)],
        cwd=scene.base,
        env={**os.environ, **host_environment(scene)},
        input=json.dumps(Host(scene, setup.split()[0]).event("SessionStart", source="startup")),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stderr == ""
    assert RULE in str(json.loads(done.stdout))


@pytest.mark.usefixtures("upgraded")
@pytest.mark.parametrize("setup", ["claude-code", "codex --portable", "cursor"])
def test_the_mcp_servers_that_a_release_set_up_still_answer(scene, release, setup):
    server, _ = read_setup(release, setup)
    command = [
        word.replace("{python}", sys.executable).replace("${workspaceFolder}", str(scene.root))
        for word in (server["command"], *server["args"])
    ]
    call = {"name": "query_memory", "arguments": {"type": "rule"}}
    assert RULE in str(ask_mcp_server(command, scene.root, host_environment(scene), "tools/call", **call))


@pytest.mark.parametrize("host", HOSTS)
def test_setup_can_remove_what_a_release_set_up(scene, release, host):
    files = json.loads((release / "setup.json").read_bytes())[host]
    scene.project({name: text.replace("{python}", "/elsewhere/python") for name, text in files.items()})
    assert scene.run("setup", host, "--remove").returncode == 0
    left = [scene.root / name for name in files]
    assert [file for file in left if file.exists() and "postil" in file.read_text()] == []


def read_setup(release, setup):
    """Return the MCP server's entry and the table of hooks that `postil setup` wrote."""
    settings = {}
    for name, text in json.loads((release / "setup.json").read_bytes())[setup].items():
        settings |= tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    servers = settings.get("mcpServers") or settings["mcp_servers"]
    return servers["postil"], settings["hooks"]


def host_environment(scene):
    return {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "POSTIL_HOME": str(scene.home),
        "POSTIL_HOOK_SECONDS": "120",
        "CLAUDE_PROJECT_DIR": "",
        "CURSOR_PROJECT_DIR": "",
    }
