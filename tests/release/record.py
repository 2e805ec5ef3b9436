"""Record what a release offers and writes, for the tests that hold later code to it.

At each release, run this with a Python in which that release is installed, and commit the new folder:

    cd tests && PYTHON -m release.record

It writes `fixtures/VERSION/`, which is never edited afterwards:

    surface.txt   every command, flag, method, field, tool, setting and error code
    setup.json    the files that `postil setup HOST` wrote, with `{python}` for the interpreter's path
    project/      a work tree, with one shared note
    postil-id     that repository's id, from its `.git` folder
    home/         Postil's home folder, without the index
    queue/        from the index's folder, the observation that a hook left unindexed
    export.json   `postil export --with-global` of all that
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
from release.surface import format_surface, list_surface

import postil
from support.sidecar import POSTIL, Sidecar

FIXTURES = Path(__file__).parent / "fixtures"
# The stores hold the project's path, so it must say nothing of the machine.
SCRATCH = Path("/tmp/postil-release")
ROOT, HOME = SCRATCH / "project", SCRATCH / "home"

HOSTS = ("claude-code", "codex", "cursor")
RULE = "Push on Fridays"
TASK = "Correct the tariff"
SUMMARY = "Rounding is fixed; refunds are left."
OPEN_SESSION = "open"
PROMPT = "Why does checkout fail with ERR_LEDGER_LOCKED?"
"""It recalls the note with the title below, which the open session has been shown."""
RECALLED_TITLE = "ERR_LEDGER_LOCKED means that the nightly job is running"
QUEUED_FILE = "refunds.py"

FILES = {
    "rates.py": """\
def compute_tariff(zone: str, weight: float) -> int:
    base = ZONES[zone].base_price
    if weight > 20:
        base += heavy_surcharge(zone, weight)
    discount = loyalty_discount(zone) if base > 500 else 0
    return round((base - discount) * fuel_factor())
""",
    "Cart.java": "class Cart {\n  int items;\n  int total(int price) { return items * price + 499; }\n}\n",
    "client.ts": "export async function loadUser(id: string) {\n  return (await fetch(`/users/${id}`)).json()\n}\n",
    "retry.go": "package retry\n\nfunc Backoff(attempt int) int {\n\treturn 100 << min(attempt, 6)\n}\n",
    "parse.rs": "pub fn parse_cents(text: &str) -> Option<u64> {\n    text.replace('.', \"\").parse().ok()\n}\n",
    "clamp.c": "int clamp(int value, int limit) {\n  return value > limit ? limit : value; /* 上限 */\n}\n",
    "invoice.rb": "def invoice_number(year, count)\n  format('%d-%05d', year, count)\nend\n",
    "db/schema.sql": "create table ledger (\n  id integer primary key,\n  cents integer not null\n);\n",
    QUEUED_FILE: "def refund_amount(order):\n    return order.paid - order.shipping\n",
}
_ANCHORED_NOTES = [
    ("lesson", "Tariffs are in cents", ["rates.py:1"]),
    ("decision", "The cart adds shipping itself", ["Cart.java:1", "Cart.java:3"]),
    ("procedure", "Load a user before rendering", ["client.ts:1"]),
    ("fact", "Backoff stops growing at six attempts", ["retry.go:3"]),
    ("goal", "Parse amounts without floats", ["parse.rs:1", "clamp.c:1"]),
    ("fact", "The ledger is append-only", ["db/schema.sql"]),
]
_EVERY_FIELD = {
    "tags": ["money", "no"],
    "basis": "verified",
    "priority": 2,
    "confidence": 0.75,
    "steps": ["Round first", "Then add"],
    "evidence": {
        "symptoms": ["金额不对"],
        "facts": [{"statement": "The bank rounds half up", "source": "Its manual"}],
        "hypotheses": [{"statement": "The locale matters", "status": "rejected"}],
        "attempts": [{"action": "Floats", "outcome": "failed", "why": "They drift"}],
        "changes": ["Integers throughout"],
        "constraints": ["No new column"],
        "verification": "The suite passes",
    },
    "trigger": {
        "when": {"ops": ["git-push"], "writes": ["billing/*"], "intents": ["ship invoices"]},
        "guard": {"paths": ["billing/*"], "not_paths": ["*.md"], "hosts": ["linux"], "tags": ["python"]},
        "prevents": "A wrong bill",
    },
}


def record():
    """Write the fixtures of the installed release."""
    target = FIXTURES / postil.__version__
    if target.exists():
        sys.exit(f"{target} exists. A release is recorded once.")
    SCRATCH.mkdir()
    try:
        recording = SCRATCH / "recording"
        _write(recording, {"surface.txt": format_surface(list_surface(SCRATCH / "surface"))})
        _write(recording, {"setup.json": json.dumps(_record_setup(), indent=1) + "\n"})
        _make_project()
        _write_memory()
        _leave_session_open()
        _copy_stores(recording)
        _write(recording, {"export.json": _run("export", "--with-global")})
        _check_anonymous(recording)
        shutil.copytree(recording, target)
    finally:
        shutil.rmtree(SCRATCH)
    print(f"Recorded {target}.")


def _record_setup():
    """Return the files of each `postil setup` command, by its arguments."""
    recorded = {}
    for arguments in [*HOSTS, *(f"{host} --portable" for host in HOSTS)]:
        folder = SCRATCH / "setup" / arguments
        _write(folder, {"pyproject.toml": ""})
        _run("setup", *arguments.split(), cwd=folder)
        recorded[arguments] = {
            file.relative_to(folder).as_posix(): file.read_text(encoding="utf-8").replace(sys.executable, "{python}")
            for file in sorted(folder.rglob("*"))
            if file.is_file() and file.name != "pyproject.toml"
        }
    return recorded


def _make_project():
    _write(ROOT, FILES)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=ROOT, check=True)


def _write_memory():
    """Write one of everything. Nothing may expire, since the tests read it years later."""
    with closing(Sidecar(ROOT, HOME)) as sidecar:
        agent = {"session": "ended"}

        def remember(title, **fields):
            return sidecar.request("remember", title=title, body=f"{title}. 注意。", expires_at="never", **fields)["id"]

        ids = [remember(title, kind=kind, files=files) for kind, title, files in _ANCHORED_NOTES]
        sidecar.request(
            "revise_memory", id=ids[0], action="edit", body="Never floats.", reason="Shorter", **_EVERY_FIELD
        )
        sidecar.request("forget", ids=[remember("The staging bank is down on Sundays")])
        remember("Tax may be due on shipping", draft=True, _meta=agent)
        remember("Exports go by SFTP", supersedes=[remember("Reports are mailed")], related=[ids[1]])
        remember("Prefer small commits", scope="global")
        remember(RECALLED_TITLE)
        shared = remember("Invoice numbers restart each year", files=["invoice.rb:1"], **_EVERY_FIELD)
        sidecar.request("revise_memory", id=shared, action="share")
        sidecar.request("add_rule", kind="never", text=RULE)
        sidecar.request("edit_memory_page", command="create", path="MEMORY.md", file_text="- Amounts are in cents\n")
        sidecar.request("manage_task", action="select", title=TASK, _meta=agent)
        steps = [{"content": "Fix rounding", "status": "completed"}, {"content": "Fix refunds"}]
        sidecar.request("session/todos", todos=steps, _meta=agent)
        sidecar.request("fs/observed", path="rates.py", access="write", _meta=agent)
        remember("Zone 9 is a test zone", scope="task", _meta=agent)
        sidecar.request("end_session", summary=SUMMARY, _meta=agent)


def _leave_session_open():
    """Through hooks, which only queue the files that they observe, start a session and leave it in mid-turn."""
    events = [
        ("SessionStart", {"source": "startup"}),
        ("PostToolUse", {"tool_name": "mcp__postil__manage_task", "tool_input": {"action": "select", "title": TASK}}),
        ("UserPromptSubmit", {"prompt": PROMPT}),
        ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": str(ROOT / QUEUED_FILE)}}),
    ]
    answers = [
        _run("hook", "claude-code", input=json.dumps({"session_id": OPEN_SESSION, "hook_event_name": name, **fields}))
        for name, fields in events
    ]
    assert RECALLED_TITLE in answers[2], answers


def _copy_stores(recording):
    for database in HOME.rglob("*.db"):
        with closing(sqlite3.connect(database)) as connection:  # Closing it moves its log into the one file.
            if database.name.startswith("activity"):
                _forget_machine_name(connection)
            connection.execute("VACUUM")
    shutil.copytree(ROOT, recording / "project", ignore=shutil.ignore_patterns(".git"))
    shutil.copy(ROOT / ".git" / "postil-id", recording)
    shutil.copytree(HOME, recording / "home", ignore=shutil.ignore_patterns("indexes", "locks"))
    (queue,) = HOME.glob("indexes/*/queue")
    shutil.copytree(queue, recording / "queue")


def _forget_machine_name(connection):
    """A session names the machine of the process that served it."""
    with connection:
        for id, data in connection.execute("SELECT id, data FROM sessions").fetchall():
            state = msgspec.msgpack.decode(data)
            if state.get("owner"):
                state["owner"]["machine"] = "recorder"
                connection.execute("UPDATE sessions SET data = ? WHERE id = ?", (msgspec.msgpack.encode(state), id))


def _check_anonymous(recording):
    for file in filter(Path.is_file, recording.rglob("*")):
        for private in (sys.prefix, str(FIXTURES), f"{Path.home()}/"):
            if private.encode() in file.read_bytes():
                sys.exit(f"{file.name} holds {private!r}, so nothing was recorded.")


def _run(*arguments, cwd=ROOT, input=""):
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "POSTIL_HOME": str(HOME),
        "POSTIL_HOOK_SECONDS": "120",
        "CLAUDE_PROJECT_DIR": "",
    }
    return subprocess.check_output([*POSTIL, *arguments], cwd=cwd, env=environment, input=input, encoding="utf-8")


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    record()
