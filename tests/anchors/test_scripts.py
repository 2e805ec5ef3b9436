"""Anchors in files with no extension, which may be scripts or built programs."""

from postil.memory.workspace.files import WorkTree
from postil.store import files
from support.scene import TARIFF

SHEBANG = "#!/usr/bin/env python3\n"


def test_a_symbol_is_followed_into_and_within_scripts_with_no_extension(scene, code):
    scene.project({"bin/deploy": SHEBANG + TARIFF, "LICENSE": "Free.\n"})
    [anchor] = code.place(symbols=["compute_tariff"])
    assert code.place("bin/deploy:3") == [anchor]
    code.check(anchor, {"bin/deploy": SHEBANG + "\n" + TARIFF}, "current bin/deploy:3 compute_tariff")
    code.check(anchor, {"bin/deploy": SHEBANG, "bin/quote": SHEBANG + TARIFF}, "current bin/quote:2 compute_tariff")


def test_a_built_program_is_not_read_in_the_search_for_a_symbol(scene, code, monkeypatch):
    scene.project({"a.py": TARIFF})
    scene.put({"server": "\x7fELF\0compute_tariff"})
    monkeypatch.setattr(files, "_RACY_NANOSECONDS", -(10**9))  # Or any file this new would be read for its digest.
    paths, read = set(), WorkTree.read

    def record_read(work_tree, path):
        paths.add(path)
        return read(work_tree, path)

    monkeypatch.setattr(WorkTree, "read", record_read)
    [anchor] = code.place(symbols=["compute_tariff"])
    code.check(anchor, {"a.py": "", "b.py": TARIFF}, "current b.py:1 compute_tariff")
    assert paths == {"a.py", "b.py"}
