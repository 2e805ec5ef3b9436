"""Citations are right even when nobody has reported a change."""

import os

import pytest

from support.pdf import build_pdf
from support.scene import TARIFF


def test_an_edit_that_keeps_size_and_time(scene):
    client = scene.local({"a.py": TARIFF + "\n\n"})
    before = (scene.root / "a.py").stat()
    scene.put({"a.py": "\n\n" + TARIFF})
    os.utime(scene.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert client.cited("compute_tariff") == ["a.py:3"]


def test_a_deletion(scene):
    client = scene.local({"a.py": TARIFF, "b.py": TARIFF})
    scene.put({"a.py": None})
    assert client.cited("compute_tariff") == ["b.py:1"]
    assert client.request("memory_status")["totals"]["files"] == 1


def test_a_symbol_that_moved_to_another_file(scene):
    client = scene.local({"a.py": TARIFF, "b.py": "B = 1\n"})
    scene.put({"a.py": "A = 1\n", "b.py": "B = 1\n" + TARIFF})
    assert client.cited("compute_tariff") == ["b.py:2"]


def test_a_checkout_that_changes_many_files(scene):
    names = [f"part{number}/a.py" for number in range(120)]
    scene.project(dict.fromkeys(names, TARIFF))
    client = scene.local(dict.fromkeys(names, "\n" + TARIFF))
    scene.git("checkout", "-q", "HEAD~")
    cited = client.cited("compute_tariff")
    assert len(cited) == 8
    assert {citation.rpartition(":")[2] for citation in cited} == {"1"}


@pytest.mark.parametrize("move", [("checkout", "-q"), ("reset", "-q", "--hard"), ("merge", "-q")], ids=lambda m: m[0])
@pytest.mark.parametrize("is_linked", [False, True], ids=["clone", "worktree"])
def test_the_first_query_after_a_checkout_finds_what_it_brought(scene, move, is_linked):
    root = scene.project({"a.py": "A = 1\n"})
    scene.git("checkout", "-q", "-b", "ahead")
    scene.put({"a.py": TARIFF, "new/b.py": "def levy(): ...\n"})
    scene.commit()
    scene.git("checkout", "-q", "main")
    if is_linked:
        root = scene.base / "linked"
        scene.git("worktree", "add", "-q", str(root))
    client = scene.local(root=root)
    client.request("index_path", path=".", watch=True)
    scene.git(*move, "ahead", root=root)
    assert (client.cited("compute_tariff"), client.cited("levy")) == (["a.py:1"], ["new/b.py:1"])


def test_links_are_checked_both_ways(scene):
    guide = "# Prices\n\nCall `compute_tariff` for a quotation.\n"
    client = scene.local({"a.py": TARIFF, "guide.md": guide})
    scene.put({"guide.md": "# Start\n\nHello.\n\n" + guide})
    assert client.hits("compute_tariff", type="symbol")[0]["docs"] == [
        {"path": "guide.md", "line": 5, "title": "Prices"}
    ]
    scene.put({"a.py": "\n" + TARIFF})
    assert client.hits("quotation", type="doc")[0]["symbols"] == [{"name": "compute_tariff", "path": "a.py", "line": 2}]
    scene.put({"guide.md": None})
    assert client.hits("compute_tariff", type="symbol")[0]["docs"] == []


def test_a_pdf_cites_its_page(scene):
    client = scene.local({"manual.PDF": build_pdf(["Welcome aboard", "Calibrate the gyroscope"])})
    assert [(hit["path"], hit["page"]) for hit in client.hits("gyroscope")] == [("manual.PDF", 2)]
    scene.put({"manual.PDF": build_pdf(["Welcome", "aboard", "Calibrate the gyroscope"])})
    assert [hit["page"] for hit in client.hits("gyroscope")] == [3]
