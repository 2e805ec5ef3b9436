"""A new process takes the shared notes from a cache, which is never trusted over the files."""

from postil.store.notes import shared_format
from support.sharing import BY_HAND, read, retype

FRONT = "---\nkind: fact\n---\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def titles(scene):
    return sorted(hit["title"] for hit in scene.local().hits("", type="note"))


def test_only_files_that_have_changed_are_parsed_again(scene, monkeypatch):
    scene.project(
        {
            ".postil/notes/a.md": BY_HAND,
            ".postil/notes/b.md": FRONT + "# Zones\n",
            ".postil/notes/c.md": FRONT + "# Ports\n",
        }
    )
    assert titles(scene) == ["Cents", "Ports", "Zones"]
    parsed, parse = [], shared_format.parse
    monkeypatch.setattr(shared_format, "parse", lambda text, id: parsed.append(text) or parse(text, id))
    retype(scene.root / ".postil/notes/b.md", "Zones", "Bones")
    scene.put({".postil/notes/c.md": None})
    assert (titles(scene), parsed) == (["Bones", "Cents"], [FRONT + "# Bones\n"])


def test_a_cached_note_is_the_same_note_and_a_damaged_cache_costs_nothing(scene, team):
    fields = {"files": ["a.py:1"], "expires_at": "2999-01-01", "evidence": {"symptoms": ["slow"]}}
    id, _ = team.share(title="Ports", body="One.", **fields)
    first = read(team.ours, id)
    assert read(scene.local(), id) == first | {"reads": 2}
    next(scene.home.glob("indexes/project-*/shared-notes.db")).write_bytes(b"damage" * 999)
    assert read(scene.local(), id) == first | {"reads": 3}


def test_the_cache_keeps_no_credential_and_no_deleted_text(scene, team):
    scene.put({".postil/notes/leak.md": f"{FRONT}# Token\n\n{TOKEN}\n"})
    id, _ = team.share(title="Ports", body="To be erased.")
    team.ours.request("forget", ids=[id], purge=True)
    stored = b"".join(file.read_bytes() for file in scene.home.glob("indexes/*/shared-notes.db*"))
    assert [text in stored for text in (b"leak.md", TOKEN.encode(), b"To be erased")] == [True, False, False]
