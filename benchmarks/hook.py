"""The CPU time of `postil hook`, beside that of a bare Python start: `python benchmarks/hook.py`. Not for Windows."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory
from postil.protocol.calls import Caller, convert_params
from postil.protocol.operations import OPERATIONS
from postil.store.home import Home

ROUNDS = 21
NOTES = 60
HOOK = [str(Path(sys.executable).with_name("postil")), "hook", "claude-code"]
PROMPT = "Why does compute_tariff_7 give the wrong total after the rate_table change? Attempt {}."


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project").resolve(), Path(scratch, "home")
        build(root, home)
        environment = {**os.environ, "POSTIL_HOME": str(home), "CLAUDE_PROJECT_DIR": str(root)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        times: dict[str, list[float]] = {"bare Python": []}
        for round in range(ROUNDS):
            for name, event in events(round).items():
                times["bare Python"].append(cpu_seconds([sys.executable, "-c", "pass"], b"", environment))
                data = json.dumps({"session_id": f"s{round}", "cwd": str(root), **event}).encode()
                times.setdefault(name, []).append(cpu_seconds(HOOK, data, environment))
    bare = statistics.median(times["bare Python"])
    for name, samples in times.items():
        print(f"{name:24} {statistics.median(samples) * 1000:6.0f} ms {statistics.median(samples) / bare:5.1f}x")


def events(round: int) -> dict[str, dict[str, object]]:
    def tool(event: str, name: str, **arguments: str) -> dict[str, object]:
        return {"hook_event_name": event, "tool_name": name, "tool_input": arguments}

    return {
        "session start": {"hook_event_name": "SessionStart", "source": "startup"},
        "first prompt": {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT.format(1)},
        "later prompt": {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT.format(2)},
        "before a read": tool("PreToolUse", "Read", file_path=f"part_{round}.py"),
        "after a read": tool("PostToolUse", "Read", file_path=f"part_{round}.py"),
        "before a command": tool("PreToolUse", "Bash", command="make test"),
        "after a command": tool("PostToolUse", "Bash", command="make test"),
        "stop": {"hook_event_name": "Stop"},
    }


def build(root: Path, home: Path) -> None:
    """An indexed project with a rule, and notes of which half are anchored and a tenth have triggers."""
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    with closing(ParserPool()) as pool, closing(Memory(Home(home), pool)) as memory:

        def perform(name: str, **params: object) -> None:
            operation = OPERATIONS[name]
            memory.perform(operation, convert_params(params, operation.params, name), Caller(str(root)))

        for number in range(NOTES):
            source = f"def compute_tariff_{number}(zone, weight):\n    return RATES_{number}[zone] * weight\n"
            (root / f"part_{number}.py").write_text(source)
            perform(
                "remember",
                title=f"Zone {number} rounds its total up",
                body=f"Carrier {number} bills whole kilograms, so round before the surcharge or invoices differ.",
                files=[f"part_{number}.py:1"] if number < NOTES / 2 else [],
                trigger=None if number % 10 else {"when": {"ops": ["deploy"], "intents": [f"ship zone {number}"]}},
            )
        perform("add_rule", kind="never", text="Edit generated files")
        perform("index_path", path=".")


def cpu_seconds(command: list[str], data: bytes, environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, input=data, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert not done.stderr, done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
