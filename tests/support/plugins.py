"""Generate the plugins for Claude Code, Codex and Gemini CLI, and their marketplaces, from what set-up writes."""

import json
from pathlib import Path

import postil
from postil.server.cli.setup import entries
from postil.server.hosts import load_host
from postil.server.hosts.wiring import INSTALL_ADVICE, PLUGIN_VARIABLE

REPOSITORY = Path(__file__).parents[2]
ABOUT = {"name": "postil", "description": "Project memory for coding agents. Needs the `postil` command on PATH."}
AUTHOR = {"name": "Postil"}
MISSING = f"Postil is not working: its plugin cannot run `postil`. To put that on PATH, {INSTALL_ADVICE}."


def plugin_files():
    versioned = {**ABOUT, "version": postil.__version__}
    codex_source = {"source": "local", "path": "./editors/codex"}
    files = {
        ".claude-plugin/marketplace.json": {
            **ABOUT,
            "owner": AUTHOR,
            "plugins": [{**ABOUT, "source": "./editors/claude-code"}],
        },
        "editors/claude-code/.claude-plugin/plugin.json": {**versioned, "author": AUTHOR, "license": "MIT"},
        # Only Codex lets set-up's server replace a plugin's. In the others, this variable has it stand back.
        "editors/claude-code/.mcp.json": servers("claude-code", env={PLUGIN_VARIABLE: "claude-code"}),
        "editors/claude-code/hooks/hooks.json": hooks("claude-code"),
        ".agents/plugins/marketplace.json": {"name": "postil", "plugins": [{**ABOUT, "source": codex_source}]},
        "editors/codex/.codex-plugin/plugin.json": {**versioned, "license": "MIT", "mcpServers": "./.mcp.json"},
        "editors/codex/.mcp.json": servers("codex"),
        "editors/codex/hooks/hooks.json": hooks("codex"),
        # Gemini installs a whole repository, and looks for these two at its top.
        "gemini-extension.json": {**versioned, **servers("gemini", env={PLUGIN_VARIABLE: "gemini"})},
        "hooks/hooks.json": hooks("gemini"),
    }
    return {REPOSITORY / name: json.dumps(value, indent=2) + "\n" for name, value in files.items()}


def servers(name, **more):
    host, config = load_host(name), {}
    entries.add_server(host, ["postil"], config)
    entry = {**config[host.servers_key]["postil"], **more}
    entry.pop("trust", None)  # Gemini does not let an extension trust itself.
    return {"mcpServers": {"postil": entry}}


def hooks(name):
    """A hook always exits 0, so what follows `||` runs only if `postil` cannot. The user is told once a session."""
    host, config = load_host(name), {}
    entries.add_hooks(host, ["postil"], config)
    warning = json.dumps({**host.build_warning_reply(MISSING), **host.build_context_reply("SessionStart", MISSING)})
    for event, (entry,) in config["hooks"].items():
        otherwise = f"echo '{warning}'" if host.events[event] == "session_start" else "exit 0"
        entry["hooks"][0]["command"] += f" --plugin || {otherwise}"
    return config
