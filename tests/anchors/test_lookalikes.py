"""Hard refactorings, in which something that only looks like the anchored code could take the anchor.

A case is the files, the citation that is anchored, the steps, and where the anchor must end.
"""

import pytest

from support.refactoring import (
    AUDIT,
    GO,
    JAVA,
    LOSE_OLD_COMMITS,
    MISSING,
    PING,
    RB,
    RENAMED,
    RS,
    TS,
    TWIN,
    USER,
    Uncommitted,
    java,
    lines,
    loader,
    play,
    twin,
)

# fmt: off
CASES = {
    "a twin lived in another file": (
        {"a.ts": TS}, "a.ts:1", [{"b.ts": twin("ts")}, {"a.ts": None}], "missing a.ts load_user"),
    "a twin lived in the same file": (
        {"a.go": GO}, "a.go:1", [{"a.go": GO + twin("go")}, {"a.go": twin("go")}], "missing a.go load_user"),
    "a twin outlives an uncommitted deletion": (
        {"a.rs": RS}, "a.rs:1", [{"b.rs": twin("rs")}, Uncommitted({"a.rs": ""})], "missing a.rs load_user"),
    "a twin is written after the deletion": (
        {"a.rb": RB}, "a.rb:1", [{"a.rb": ""}, {"x": ""}, {"a.rb": twin("rb")}], "missing a.rb load_user"),
    "an uncommitted twin is written after the deletion": (
        {"a.py": USER}, "a.py:1", [{"a.py": None}, Uncommitted({"b.py": TWIN})], MISSING),
    "a parallel class lived beside it": (
        {"A.java": java("A", JAVA)}, "A.java:2", [{"B.java": java("B", JAVA)}, {"A.java": None}],
        "missing A.java A.load_user"),
    "it is renamed beside a twin": (
        {"a.py": USER}, "a.py:1", [{"b.py": TWIN}, {"a.py": RENAMED}], "changed a.py:1 fetch_user"),
    "it moves beside an old copy": (
        {"a.go": GO}, "a.go:1", [{"old/a.go": GO}, {"a.go": None, "b.go": GO.replace("found", "kept")}],
        "changed b.go:1 load_user"),
    "it is renamed as a copy of its file is kept": (
        {"a.py": USER + PING}, "a.py:1", [{"a_old.py": USER + PING, "a.py": RENAMED + PING}],
        "changed a.py:1 fetch_user"),
    "it is renamed as a copy of it is kept": (
        {"a.py": USER}, "a.py:1", [{"a_old.py": USER, "a.py": RENAMED}], MISSING),
    "it is deleted as a copy of its file is kept": (
        {"a.py": USER + PING}, "a.py:1", [{"backup/a.py": USER + PING, "a.py": PING}], MISSING),
    "a copy is made after it has moved": (
        {"a.ts": TS}, "a.ts:1", [{"a.ts": None, "b.ts": TS}, {"vendor/a.ts": TS}], "current b.ts:1 load_user"),
    "it moves, and is deleted beside a twin": (
        {"a.py": USER}, "a.py:1", [{"a.py": None, "b.py": USER}, {"c.py": TWIN}, {"b.py": None}], MISSING),
    "it is edited beside its old form": (
        {"a.py": USER}, "a.py:1", [{"a.py": USER.replace("[]", "list()") + loader("load_user_old")}],
        "changed a.py:1 load_user"),
    "names are swapped": (
        {"a.py": USER + AUDIT}, "a.py:1", [{"a.py": loader("audit") + AUDIT.replace("audit", "load_user")}],
        "current a.py:1 audit"),
    "twins swap names": (
        {"a.rs": RS + twin("rs")}, "a.rs:1",
        [Uncommitted({"a.rs": loader("load_order", "users", "rs") + loader("load_user", "orders", "rs")})],
        "current a.rs:1 load_order"),
    "classes swap names": (
        {"A.java": java("A", JAVA) + java("B", loader(table="orders", language="java"))}, "A.java:2",
        [{"A.java": java("B", JAVA) + java("A", loader(table="orders", language="java"))}],
        "current A.java:2 B.load_user"),
    "files swap names": (
        {"a.py": USER, "b.py": AUDIT.replace("audit", "load_user")}, "a.py:1",
        [{"b.py": USER, "a.py": AUDIT.replace("audit", "load_user")}], "current b.py:1 load_user"),
    "its name is used again after a rename": (
        {"a.py": USER}, "a.py:1", [{"a.py": RENAMED}, {"a.py": RENAMED + AUDIT.replace("audit", "load_user")}],
        "changed a.py:1 fetch_user"),
    "its name is used again after the deletion": (
        {"a.py": USER}, "a.py:1", [{"a.py": ""}, {"a.py": AUDIT.replace("audit", "load_user")}], MISSING),
    "a neighbour takes its name": (
        {"a.py": USER + AUDIT}, "a.py:1", [{"a.py": AUDIT.replace("audit", "load_user")}], MISSING),
    "a twin takes its name": ({"a.py": USER + TWIN}, "a.py:1", [{"a.py": loader(table="orders")}], MISSING),
    "a twin takes its name later": (
        {"a.py": USER + TWIN}, "a.py:1", [{"a.py": TWIN}, {"a.py": loader(table="orders")}], MISSING),
    "names are swapped with an edit": (
        {"a.py": USER + AUDIT}, "a.py:1",
        [{"a.py": RENAMED.replace("fetch_user", "audit") + AUDIT.replace("audit", "load_user").replace("LOG", "X")}],
        "changed a.py:1 audit"),
    "tiny functions trade places": (
        {"a.py": "def low(a): return min(a)\ndef high(a): return max(a)\n"}, "a.py:1",
        [{"a.py": "def high(a): return min(a)\ndef low(a): return max(a)\n"}], "missing a.py low"),
    "it becomes a wrapper of its old body": (
        {"a.py": USER}, "a.py:1",
        [{"a.py": "def load_user(db, key, limit=10):\n    return retry(inner, db, key, limit)\n" + loader("inner")}],
        "changed a.py:1 load_user"),
    "a file is renamed as a copy of it is kept": (
        {"a.py": USER + PING}, "a.py:1", [{"a.py": None, "old.py": USER + PING, "b.py": RENAMED + PING}], MISSING),
    "it is rewritten in place": (
        {"a.py": USER}, "a.py:1", [{"a.py": AUDIT.replace("audit", "load_user")}], "changed a.py:1 load_user"),
    "its file is split": (
        {"a.py": USER + TWIN + PING}, "a.py:1", [{"a.py": None, "b.py": TWIN + PING, "c.py": USER}],
        "current c.py:1 load_user"),
    "its file is merged into its twin's": (
        {"a.rb": RB, "b.rb": twin("rb")}, "a.rb:1", [{"a.rb": None, "b.rb": twin("rb") + RB}],
        "current b.rb:6 load_user"),
    "it is rewritten, and then renamed": (
        {"a.py": USER}, "a.py:1", [{"a.py": AUDIT.replace("audit", "load_user")}, {"a.py": AUDIT}],
        "changed a.py:1 audit"),
    "it is deleted, restored and moved": (
        {"a.py": USER}, "a.py:1", [{"a.py": ""}, {"a.py": USER}, {"a.py": "", "b.py": USER}],
        "current b.py:1 load_user"),
    "a twin lived on a merged branch": (
        {"a.py": USER}, "a.py:1",
        ["checkout -qb side", {"b.py": TWIN}, {"a.py": None}, "checkout -q main", {"x": ""}, "merge -q --no-edit side"],
        MISSING),
    "it moves on a merged branch": (
        {"a.py": USER}, "a.py:1",
        ["checkout -qb side", {"old.py": USER}, {"a.py": None, "b.py": RENAMED}, "checkout -q main", {"x": ""},
         "merge -q --no-edit side"],
        "changed b.py:1 fetch_user"),
    "its commit is lost, and it moves beside a copy": (
        {"a.py": USER}, "a.py:1",
        ["commit -q --amend -m reworded", *LOSE_OLD_COMMITS, {"old.py": USER}, {"a.py": None, "b.py": RENAMED}],
        "changed b.py:1 fetch_user"),
    "its commit is rewritten, and a twin outlives it": (
        {"a.py": USER}, "a.py:1", ["commit -q --amend -m reworded", {"b.py": TWIN}, {"a.py": None}], MISSING),
    "a file's copy outlives it": ({"a.cfg": lines(0, 20)}, "a.cfg", [{"b.cfg": lines(0, 19)}, {"a.cfg": None}],
        "missing a.cfg"),
    "a similar file is written after the deletion": (
        {"a.cfg": lines(0, 20)}, "a.cfg", [{"a.cfg": None}, {"b.cfg": lines(2, 22)}], "missing a.cfg"),
    "a file moves beside an old copy": (
        {"a.cfg": lines(0, 20)}, "a.cfg",
        [{"old.cfg": lines(0, 20)}, Uncommitted({"a.cfg": None, "b.cfg": lines(3, 23)})],
        "current b.cfg"),
    "a file is split": (
        {"a.cfg": lines(0, 20)}, "a.cfg", [{"a.cfg": None, "b.cfg": lines(0, 11), "c.cfg": lines(11, 20)}],
        "missing a.cfg"),
    "a folder's copy outlives it": (
        {"v1/a.py": USER, "v1/b.py": PING}, "v1", [{"v2/a.py": USER, "v2/b.py": PING}, "rm -qr v1", {}], "missing v1"),
    "a folder moves twice beside a copy": (
        {"v1/a.py": USER}, "v1", [{"copy/a.py": USER}, "mv v1 v2", {}, "mv v2 v3", {}], "current v3"),
}
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_a_refactoring(scene, code, case):
    files, citation, steps, expected = CASES[case]
    scene.project(files)
    [anchor] = code.place(citation)
    play(scene, steps)
    assert code.where(anchor) == expected
