"""What people expect of any command line: help, a correction for a typo, lists, and quiet pipes."""

import json
import os
import subprocess

import pytest

from postil.server.cli.parsing.arguments import build_parser
from postil.server.cli.parsing.commands import list_subcommands
from postil.server.cli.parsing.overview import COMMANDS_BY_PURPOSE
from support.sidecar import POSTIL


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("qurey x", "postil: Unknown command 'qurey'. Did you mean `query`?"),
        ("search x", "postil: Unknown command 'search'. Did you mean `query`?"),
        ("add x", "postil: Unknown command 'add'. Did you mean `note add`?"),
        ("version", "postil: Unknown command 'version'. Did you mean `--version`?"),
        ("xyzzy", "postil: Unknown command 'xyzzy'."),
        ("note lst", "postil note: Unknown command 'lst'. Did you mean `list`?"),
        ("note search x", "postil note: Unknown command 'search'. Did you mean `list`?"),
        ("sessions list", "postil sessions: Leave out 'list'."),
        ("help note lst", "postil note: Unknown command 'lst'. Did you mean `list`?"),
        ("query x --limti=3", "postil query: Unknown option '--limti'. Did you mean `--limit`?"),
        ("query x -json", "postil query: Unknown option '-json'. Did you mean `--json`?"),
        ("--json status", "postil status: Put --json after the command."),
        ("status -C .", "postil status: Put -C before the command."),
        ("rule add mst x", "postil rule add: KIND must be one of must, never. Did you mean `must`?"),
        ("note add", "postil note add: Missing TITLE."),
        ("note add a b c", "postil note add: Unexpected argument 'c'. Put quotes around text that has spaces."),
        ("sessions --limit x", "postil sessions: --limit must be a whole number, not 'x'."),
    ],
)
def test_a_mistake_gets_two_lines(scene, typed, message):
    scene.project({})
    done = scene.run(*typed.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines() == [message, f"See `{message.partition(':')[0]} --help`."]


def test_the_overview_lists_each_command_once_and_fits_a_terminal():
    parser = build_parser()
    assert sorted(name for names in COMMANDS_BY_PURPOSE.values() for name in names) == sorted(list_subcommands(parser))
    assert [line for line in parser.format_help().splitlines() if len(line) > 80] == []


@pytest.mark.parametrize("words", [[], ["note"]])
def test_every_way_of_asking_gives_the_same_help(scene, words):
    scene.project({})
    flag, command, bare = scene.run(*words, "--help"), scene.run("help", *words), scene.run(*words)
    assert (flag.returncode, command.returncode, bare.returncode) == (0, 0, 2)
    assert flag.stdout.startswith("usage: postil")
    assert flag.stdout == command.stdout == bare.stderr


def test_the_help_indents_commands_as_argparse_does(scene):
    scene.project({})
    lines = scene.run("--help").stdout.splitlines()
    assert {"query", "note", "serve"} <= {line.split()[0] for line in lines if line.startswith("    ")}


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["help", "query"], ["completion", "bash"], ["tasks"]])
def test_a_reader_that_has_left_causes_no_traceback(scene, words):
    scene.project({})
    reader, writer = os.pipe()
    os.close(reader)
    env = {**os.environ, "POSTIL_HOME": str(scene.home), "PYTHONUNBUFFERED": ""}
    with open(writer, "wb") as pipe:
        done = subprocess.run(
            [*POSTIL, *words], cwd=scene.root, env=env, stdout=pipe, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, done.stderr) == (0, b"")


def test_tasks_are_listed_by_status_and_shown_by_id(scene):
    agent, meta = scene.local({}), {"session": "monday"}
    assert scene.run("tasks").stdout.startswith("This project has no tasks yet.")
    old = agent.request("manage_task", action="select", title="Old work", _meta=meta)["task"]["id"]
    agent.request("manage_task", action="archive", _meta=meta)
    new = agent.request("manage_task", action="select", title="New work", _meta=meta)["task"]["id"]
    agent.request("session/todos", todos=[{"content": "Round the prices"}], _meta=meta)

    def list_ids(*flags):
        return {task["id"] for task in json.loads(scene.run("tasks", "--json", *flags).stdout)["tasks"]}

    assert (list_ids(), list_ids("--status", "archived"), list_ids("--status", "all")) == ({new}, {old}, {new, old})
    task_line, remark = scene.run("tasks").stdout.splitlines()
    assert task_line.startswith(f"{new} New work (0/1 steps), ")
    assert remark == "(1 archived task left out; add --status all.)"
    assert "[ ] Round the prices" in scene.run("tasks", new).stdout
    assert scene.run("tasks", "list").stdout == scene.run("tasks").stdout


def test_a_title_names_a_note_to_every_command(scene):
    scene.project({})
    scene.run("note", "add", "n-grams are slow", "Index whole words.")
    assert scene.run("note", "archive", "n-grams are slow").stdout.startswith("Archived n-")
    assert scene.run("note", "restore", "n-grams are slow").stdout.startswith("Restored n-")


@pytest.mark.parametrize("typed", ["a.py::load", "./a.py::load", "../sub/a.py#load", "sub/a.py:load"])
def test_the_path_before_a_name_starts_where_the_command_was_typed(scene, typed):
    scene.project({"a.py": "def load(): ...\n", "sub/a.py": "def load(path): ...\n"})
    done = scene.run("note", "add", "Slow", "It reads it all.", "--symbol", typed, cwd=scene.root / "sub")
    assert done.stdout.splitlines()[1:] == ["at sub/a.py:1 load"]


def test_no_editor_is_guessed_without_a_terminal(scene):
    scene.project({})
    scene.run("note", "add", "Round last", "Early rounding loses cents.")
    done = scene.run("note", "edit", "Round last", env={"EDITOR": "", "VISUAL": ""})
    assert done.returncode
    assert "no terminal" in done.stderr


def test_a_finding_with_no_file_cites_none(scene):
    scene.project({})
    scene.run("note", "add", "Round last", "Early rounding loses cents.", "--symbol", "never_written")
    assert scene.run("check").stdout.startswith("note n-")
    assert scene.run("check", "--format", "github").stdout.startswith("::error title=Stale note::note n-")


def test_a_subfolder_is_told_where_paths_start(scene):
    scene.project({"a.py": "def total(): ...\n", "sub/b.py": ""})
    assert "start at the project's root" in scene.run("show", "total", cwd=scene.root / "sub").stderr
    assert scene.run("show", "total").stderr == ""
