"""Which notes a failed command's output recalls."""

import pytest

from support.agent import Agent, bash, block, remember


def ran(output, command="make check", failed=True):
    return {**bash(command), "failed": failed, "output": output}


def symptom(text):
    return {"evidence": {"symptoms": [text]}}


LOCKED = "sqlite3.OperationalError: database is locked"
NOISE = "".join(f"compiling unit {number} of the tree\n" for number in range(2000))
CASES = {
    "anywhere, in colour": (
        symptom(LOCKED),
        [f"{NOISE}{LOCKED}\n{NOISE}", "\x1b[31msqlite3.OperationalError\x1b[0m: database is\r\nlocked\r\n"],
        ["sqlite3.OperationalError: no such table: users", f'raise Error("{LOCKED}")\nKeyError: 3'],
    ),
    "other paths and numbers": (
        symptom("/home/a/app/db.c:12: undefined reference to `pq_connect' after 30s"),
        ["C:\\src\\store.c:907: undefined reference to `pq_connect' after 1.5s"],
        ["/home/a/app/db.c:12: undefined reference to `ssl_init' after 30s"],
    ),
    "stock wording and a name": (
        symptom("pytest fails with ModuleNotFoundError: No module named 'yaml'"),
        ["E   ModuleNotFoundError: No module named 'yaml'", "ImportError: No module named yaml"],
        ["ModuleNotFoundError: No module named 'toml'", "yaml 6.0\nModuleNotFoundError: No module named 'a'"],
    ),
    "stock wording and a port": (
        symptom("ECONNREFUSED 127.0.0.1:5672"),
        ["Error: connect ECONNREFUSED ::1:5672"],
        ["Error: connect ECONNREFUSED 127.0.0.1:5432"],
    ),
    "stock wording and a file": (
        symptom("No such file or directory: '/srv/app/keys.toml'"),
        ["FileNotFoundError: [Errno 2] No such file or directory: 'conf/keys.toml'"],
        ["FileNotFoundError: [Errno 2] No such file or directory: '/srv/app/a.toml'"],
    ),
    "generic": (
        {"evidence": {"symptoms": ["TypeError", "exit 1", "Build failed"]}, "body": "It says `Permission denied`."},
        [],
        ["TypeError: x is not a function", "exit 1", "Build failed", "sh: Permission denied"],
    ),
    "in the text": (
        {"body": "Close the shell when the tests say database is locked."},
        [LOCKED],
        ["error: the shell is closed", "error: database is missing"],
    ),
    "quoted in the text": (
        {"body": "On `unable to get local issuer`, set the bundle. Then `npm run build`."},
        ["curl: (60) SSL certificate problem: unable to get local issuer certificate"],
        ["npm error command failed: npm run build"],
    ),
    "a code": ({"body": "TS2742 means two copies."}, ["a.ts(3,1): error TS2742: No name."], ["error TS2741: No name."]),
    "Chinese": (
        symptom("错误：无法连接到消息队列（重试 3 次）"),
        ["[12:00:01] 错误: 无法连接到消息队列(重试 15 次)，退出"],
        ["错误：无法连接到数据库（重试 3 次）"],
    ),
    "German": (symptom("Sperre konnte nicht gesetzt werden"), ["E: Sperre konnte nicht gesetzt werden."], ["E: nicht"]),
}


@pytest.mark.parametrize(("fields", "recalling", "silent"), CASES.values(), ids=CASES)
def test_which_errors_recall_a_note(scene, fields, recalling, silent):
    client = scene.local({})
    remember(client, "Warning", **fields)
    outputs = enumerate(recalling + silent)
    assert [text for number, text in outputs if Agent(client, str(number)).step(None, ran(text))["notes"]] == recalling


def test_only_a_failure_counts(scene):
    client = scene.local({})
    remember(client, "Warning", **symptom(LOCKED))
    failures = [("pytest", None), ("pytest 2>&1 | tail", False), ("timeout 9 pytest; echo done", False)]
    others = [("pytest", False), ("cat a.log", None), ("grep -r locked . | head", False), ("cat a.log b.log", True)]
    others += [("git log -3 | cat", False), ("sudo tail a.log | grep Error", False)]
    calls = failures + others
    assert [call for call in calls if Agent(client, repr(call)).step(None, ran(LOCKED, *call))["notes"]] == failures


def test_an_error_waits_for_no_cooldown_and_is_no_intent_and_is_not_logged(scene):
    client = scene.local({})
    first = remember(client, "Refunds", trigger={"when": {"intents": ["refund"]}})
    second = remember(client, "Close the shell", **symptom(LOCKED))
    remember(client, "Deploys", trigger={"when": {"intents": ["deploy"]}})
    agent = Agent(client)
    assert agent.step("Mend the refund")["notes"] == [first]
    answer = agent.step(None, ran(f"{LOCKED} by zanzibar. Now deploy"))
    assert answer["notes"] == [second]
    assert "shown for the error" in block(answer["message"], "notes")
    log = scene.run("audit").stdout
    assert second in log
    assert "zanzibar" not in log + answer["message"]
