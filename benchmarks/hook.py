"""How long `postil hook` takes, alone and beside `postil mcp`: `python benchmarks/hook.py`. Not for Windows.

Times are also given in bare Python starts, which are measured in between, so that machines can be compared.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory
from postil.protocol.calls import Caller, convert_params
from postil.protocol.operations import OPERATIONS
from postil.store.home import Home

ROUNDS = 21
NOTES = 60
POSTIL = str(Path(sys.executable).with_name("postil"))
BARE = "bare Python"
PROMPT = "Why does compute_tariff_7 give the wrong total after the rate_table change? Attempt {}."


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project").resolve(), Path(scratch, "home")
        build(root, home)
        environment = {**os.environ, "POSTIL_HOME": str(home), "CLAUDE_PROJECT_DIR": str(root)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        report("Alone", measure("alone", root, environment))
        with mcp_server(environment):
            report("Beside `postil mcp`", measure("served", root, environment))


def measure(session: str, root: Path, environment: dict[str, str]) -> dict[str, list[tuple[float, float]]]:
    """Each event's elapsed and CPU seconds, in a new session for each round."""
    times: dict[str, list[tuple[float, float]]] = {BARE: []}
    for round in range(ROUNDS):
        for name, event in events(round).items():
            times[BARE].append(seconds([sys.executable, "-c", "pass"], b"", environment))
            data = json.dumps({"session_id": f"{session}{round}", "cwd": str(root), **event}).encode()
            times.setdefault(name, []).append(seconds([POSTIL, "hook", "claude-code"], data, environment))
    return times


def report(title: str, times: dict[str, list[tuple[float, float]]]) -> None:
    medians = {name: [statistics.median(column) for column in zip(*rows, strict=True)] for name, rows in times.items()}
    print(f"{title:24}{'elapsed':>16}{'CPU of the hook':>18}")
    for name, row in medians.items():
        cells = (f"{value * 1000:6.0f} ms {value / bare:5.1f}x" for value, bare in zip(row, medians[BARE], strict=True))
        print(f"{name:24}" + "  ".join(cells))


@contextmanager
def mcp_server(environment: dict[str, str]) -> Iterator[None]:
    """A server that has answered `initialize`, and so takes hooks' events."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    with subprocess.Popen([POSTIL, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as server:
        assert server.stdin
        assert server.stdout
        server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).encode())
        server.stdin.write(b"\n")
        server.stdin.flush()
        server.stdout.readline()
        yield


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


def seconds(command: list[str], data: bytes, environment: dict[str, str]) -> tuple[float, float]:
    """The elapsed time and the CPU time of a command."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, input=data, env=environment, capture_output=True, check=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert not done.stderr, done.stderr
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
