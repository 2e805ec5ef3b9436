"""How each client is configured and started, and what it calls its tools."""

import json
import os

from agents.agent import Agent, call, write_json
from agents.apis import Call

CODEX_WAITS_FOR_SERVER = os.environ.get("POSTIL_IDLE_MACHINE") != "1"
"""By default Codex waits one second for a server, which would make every story a timed test on a busy machine.

The other clients keep their default time-outs.
"""


class ClaudeCode(Agent):
    name = "claude-code"
    tool_prefix = "mcp__postil__"

    def configure(self):
        write_json(self.home / ".claude/settings.json", {"enabledMcpjsonServers": ["postil"]})
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"],
        }

    def build_command(self, prompt, flags):
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", f"Bash,{self.tool_prefix.rstrip('_')}"]
        return ["claude", "-p", prompt, *allowed, "--output-format", "stream-json", "--verbose", *flags]

    @property
    def answer(self):
        return _find_last_event(self.output, "result")["result"]

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, path):
        return call("Read", file_path=str(self.project / path))

    def write(self, path, text):
        return call("Write", file_path=str(self.project / path), content=text)

    def delegate(self, prompt):
        """The steps that start a subagent and wait for it."""
        options = {"description": "Look", "subagent_type": "general-purpose", "run_in_background": False}
        return {"delegated": call("Agent", prompt=prompt, **options)}


class Codex(Agent):
    name = "codex"
    tool_prefix = "mcp__postil__"

    def configure(self):
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(f"""\
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
remote_plugin = false
daemon_auto_start = false

[model_providers.scripted]
name = "scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.{json.dumps(str(self.project))}]
trust_level = "trusted"
""")
        self.env["SCRIPTED_KEY"] = "dummy"

    def build_command(self, prompt, flags):
        """The hooks that it is told to trust are those that the test has just installed. No tool is approved."""
        options = ["--json", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        if CODEX_WAITS_FOR_SERVER:
            options += ["-c", "mcp_optional_startup_grace_ms=0"]
        return ["codex", "exec", *options, *flags, prompt]

    @property
    def answer(self):
        return _find_last_event(self.output, "item.completed")["item"]["text"]

    def script(self, code):
        """Codex's current models reach every tool through JavaScript."""
        return Call("exec", f'// @exec: {{"yield_time_ms": 120000}}\n{code}')

    def _call_in_script(self, tool, arguments):
        return self.script(f"text(await tools.{tool}({json.dumps(arguments)}))")

    def shell(self, command, **options):
        return self._call_in_script("exec_command", {"cmd": command, "yield_time_ms": 30000, **options})

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self._call_in_script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")

    def tool(self, name, /, **arguments):
        return self._call_in_script(self.tool_prefix + name, arguments)

    def delegate(self, prompt):
        """The steps that start a subagent and wait for it."""
        task = {"task_name": "look", "message": prompt, "fork_turns": "none"}
        return {
            "spawned": Call("spawn_agent", task, "collaboration"),
            "delegated": Call("wait_agent", {"timeout_ms": 200000}, "collaboration"),
        }


class Gemini(Agent):
    name = "gemini"
    tool_prefix = "mcp_postil_"

    def configure(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        write_json(self.home / ".gemini/settings.json", settings)
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",  # It would start twice, to get a larger heap.
        }

    def build_command(self, prompt, flags):
        """Without a model's name it would first ask the model which one to use."""
        return ["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", *flags, "--prompt", prompt]

    def shell(self, command, **options):
        return call("run_shell_command", command=command, **options)

    def read(self, path):
        return call("read_file", file_path=path)

    def write(self, path, text):
        return call("write_file", file_path=path, content=text)


class OpenCode(Agent):
    name = "opencode"
    tool_prefix = "postil_"

    def configure(self):
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": "scripted/model",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}},
        }
        write_json(self.home / ".config/opencode/opencode.json", settings)
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"):
            self.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        self.env["npm_config_offline"] = "true"

    def build_command(self, prompt, flags):
        return ["opencode", "run", *flags, prompt]

    def shell(self, command):
        return call("bash", command=command, description="A step")

    def read(self, path):
        return call("read", filePath=str(self.project / path))

    def write(self, path, text):
        return call("write", filePath=str(self.project / path), content=text)


def _find_last_event(output, kind):
    events = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return [event for event in events if event["type"] == kind][-1]


CLIENTS = {client.name: client for client in (ClaudeCode, Codex, Gemini, OpenCode)}
