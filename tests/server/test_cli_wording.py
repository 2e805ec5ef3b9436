"""A person at the command line is told of commands and flags, not of tools and their parameters."""

import ast
import re
from pathlib import Path

import pytest

from postil.protocol import errors
from postil.protocol.operations import OPERATIONS
from postil.server.cli.parsing.arguments import build_parser
from postil.server.cli.parsing.commands import list_subcommands
from postil.server.cli.wording import reword_advice

TOOL = re.compile("|".join(rf"\b{name}\b" for name in OPERATIONS if "_" in name))
FOR_MODELS = re.compile(rf"{TOOL.pattern}|\b(?:offset|show|ref)=|`(?:files|ref)`|as ref\b")
HOUSE_WORD = re.compile(r"\b(?:sidecars?|hosts?|margin|backfill|drift|layers?|stores?|work tree|unasked)\b", re.I)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["note", "add", "x" * 501, "b"], "] TITLE must be text of at most 500 characters."),
        (["note", "add", "t", "b", "--priority", "9"], "] --priority must be a whole number from 0 up to 3."),
        (["note", "add", "t", "b", "--basis", "verified"], "checked in --verification, or set --basis to"),
        (["note", "add", "t", "b", "--expires", "soon"], "] --expires is an ISO date"),
        (["note", "add", "t", "b", "--kind", "rule"], "Rules are made with `postil rule add`"),
        (["note", "add", "t", "b", "--trigger", '{"when": {"ops": [{}]}}'], "] `when.ops[0]` in --trigger must be"),
        (["note", "show", "`id` query_memory"], "'`id` query_memory'. `postil query` finds them."),
        (["note", "archive", "n1"], "`postil note list` lists its notes."),
        (["query", "x", "--type", "code"], "] --type must be one of"),
        (["sessions", "--limit", "0"], "] --limit must be a whole number from 1"),
    ],
)
def test_an_error_names_what_the_user_can_type(scene, words, expected):
    scene.project({})
    done = scene.run(*words)
    assert done.returncode
    assert expected in done.stderr


def test_no_error_names_a_tool_once_it_is_reworded():
    source = Path(__file__).parents[2]
    named = []
    for file in [*source.glob("memory/**/*.py"), *source.glob("store/**/*.py")]:
        for call in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and hasattr(errors, call.func.id):
                texts = [str(node.value) for node in ast.walk(call) if isinstance(node, ast.Constant)]
                named += filter(TOOL.search, texts)
    assert named
    assert [text for text in named if TOOL.search(reword_advice(text))] == []


def test_no_remark_for_models_is_left_once_it_is_reworded():
    source = Path(__file__).parents[2]
    folders = ("memory/features/search", "memory/features/code", "memory/features/notes")
    files = [file for folder in folders for file in (source / folder).rglob("*.py")]
    named = []
    for file in [*files, source / "protocol/display/hits.py", source / "memory/features/sessions/resuming.py"]:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        named += [text for text in texts if TOOL.search(text) and " " in text]
    assert named
    assert [text for text in named if TOOL.search(reword_advice(text))] == []


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["note", "list", "--limit", "1"], "--offset 1"),
        (["query", "total"], "`postil show`"),
        (["query", "total", "--file", "nowhere"], "--file"),
        (["query", "xyzzy"], "`postil tasks`"),
        (["show", "total"], "Name one of them"),
        (["show", "a.py", "--limit", "1"], "--offset 1"),
        (["show", "xyzzy"], "`postil query`"),
        (["tasks", "t-1"], "`postil tasks"),
        (["note", "show", "long.md"], "--json"),
    ],
)
def test_advice_names_commands_and_flags(scene, words, advice):
    code = "def total():\n    return 1\n\n\ndef add_total():\n    return total()\n"
    user = scene.local({"a.py": code, "b.py": code})
    user.request("remember", title="Prices are in cents", body="Never use floats.")
    user.request("remember", title="Deploys need a tag", body="Push one first.")
    user.request("manage_task", action="select", title="Rework it", _meta={"session": "monday"})
    user.request("edit_memory_page", command="create", path="long.md", file_text="A line of text.\n" * 3000)
    done = scene.run(*words)
    assert advice in done.stdout + done.stderr
    assert FOR_MODELS.findall(done.stdout + done.stderr) == []


def test_the_help_has_no_tool_names_or_house_words():
    parsers = [build_parser()]
    for parser in parsers:
        parsers += list_subcommands(parser).values()
    text = "".join(parser.format_help() for parser in parsers)
    assert FOR_MODELS.findall(text) + HOUSE_WORD.findall(text) == []
