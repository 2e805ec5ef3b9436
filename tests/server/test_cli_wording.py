"""A person at the command line is told of commands and flags, not of tools and their parameters."""

import ast
import re
from pathlib import Path

import pytest

from postil.protocol import errors
from postil.protocol.operations import OPERATIONS
from postil.server.cli.wording import reword_advice

TOOL = re.compile("|".join(rf"\b{name}\b" for name in OPERATIONS if "_" in name))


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
