"""`postil note`, `rule` and `audit`, run in this process to save starting one for each."""

import io
import json
import shlex
import sys
import tempfile

import pytest

from postil.server.cli.main import main


@pytest.fixture
def postil(scene, monkeypatch, capsys):
    monkeypatch.chdir(scene.project({"a.txt": "text"}))
    monkeypatch.setenv("POSTIL_HOME", str(scene.home))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setattr(tempfile, "tempdir", str(scene.base))

    def run(line, status=0, input=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        assert main(shlex.split(line)) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return run


@pytest.fixture
def editor(scene, monkeypatch):
    def script(text, status=0):
        scene.put({"ed.py": f"import sys\nopen(sys.argv[1], 'w').write({text!r})\nsys.exit({status})"}, scene.base)
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(scene.base / "ed.py")]))

    return script


def test_a_note_from_add_to_delete(postil):
    postil("note add Title ''", 2, input="not asked for")
    id = postil("note add Title --file a.txt --tag x --failed retry --draft --json", input="First.\n")["id"]
    assert id not in postil("note list")
    postil(f"note confirm {id}")
    assert id in postil("note list --tag x --file a.txt retry")
    postil(f"note promote {id}", 1)
    postil(f"note edit {id} --file '' --tag '' --body Second. --symptom slow --reason tidy")
    shown = postil("note show Title")
    assert ("Attempt: retry" in shown, "Symptom: slow" in shown, "Tags" in shown) == (True, True, False)
    for action, field, value in [
        ("promote", "scope", "global"),
        ("demote", "scope", "project"),
        ("archive", "status", "archived"),
        ("restore", "status", "active"),
        ("invalidate", "status", "invalidated"),
        ("undo", "status", "active"),
    ]:
        assert postil(f"note {action} {id} --json")["note"][field] == value
    assert "by user: tidy\n  was: Title | First." in postil(f"note history {id}")
    assert postil("audit Title --action edit").count(id) == 1
    new = postil("note add Better Third. --json")["id"]
    assert postil(f"note supersede {id} {new} --json")["replacement"] == new
    assert "--yes" in postil(f"note delete {id}", 2)
    postil(f"note delete {id} --yes")
    assert "[NOT_FOUND]" in postil(f"note show {id}", 1)


def test_editing_in_an_editor_keeps_what_was_typed_if_it_cannot_be_saved(scene, postil, editor):
    id = postil("note add Title Body --json")["id"]
    editor("# New title\n\n    code\nmore\n")
    note = postil(f"note edit {id} --json")["note"]
    assert (note["title"], note["body"]) == ("New title", "    code\nmore")
    assert list(scene.base.glob("postil-note-*")) == []
    editor("# Abandoned\n\nText", status=1)
    output = postil(f"note edit {id}", 1)
    (kept,) = scene.base.glob("postil-note-*")
    assert str(kept) in output
    assert postil(f"note show {id} --json")["note"]["title"] == "New title"


def test_rules(postil, editor):
    id = postil("rule add never push to main --json")["id"]
    editor("push to release\n")
    postil(f"note edit {id}")
    assert "[rule: never, by the user] push to release" in postil("rule list")
    postil(f"rule remove {id}")
    assert id not in postil("rule list")
    assert id in postil("rule list --status archived")
