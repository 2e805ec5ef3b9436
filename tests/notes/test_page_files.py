import errno
import os
import time

import pytest

from postil.protocol.errors import BadPagePath, Conflict, NotFound, OverLimit, StorageFailed
from postil.store import pages
from postil.store.pages import MAX_PAGE_BYTES, PageFolder

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and modes")


@pytest.fixture
def folder(tmp_path):
    folder = PageFolder(tmp_path / "home" / "pages")
    folder.write("a.md", b"a")
    folder.write("topic/b.md", b"b")
    return folder


def paths(folder, under=""):
    return [page.path for page in folder.listing(under)]


@pytest.mark.parametrize(
    "path",
    [
        *("/a.md", "C:/a.md", "../outside.md", "topic/../a.md", ".. /a.md", "topic\\b.md", "a.md:x", "a\0", "x" * 300),
        *(".git/config", "topic/.GIT/x", ".git. /config", "GIT~1/config", "NUL", "com1.md", ".postil-1.tmp"),
        *("out/outside.md", "out/home/pages/a.md", "dangling", "history/config", "hard.md", "pipe", "loop"),
    ],
)
def test_every_method_refuses_the_same_paths(folder, tmp_path, path):
    (tmp_path / "outside.md").write_text("outside")
    (folder.root / ".git").mkdir()
    (folder.root / ".git/config").write_text("config")
    for name, target in {"out": tmp_path, "dangling": tmp_path / "new", "history": ".git", "loop": "loop"}.items():
        (folder.root / name).symlink_to(target)
    os.link(tmp_path / "outside.md", folder.root / "hard.md")
    os.mkfifo(folder.root / "pipe")
    for method in (
        *(folder.file, folder.exists, folder.is_folder, folder.listing, folder.read, folder.delete),
        lambda path: folder.write(path, b"x"),
        lambda path: folder.rename(path, "new.md"),
        lambda path: folder.rename("a.md", path),
    ):
        with pytest.raises(BadPagePath):
            method(path)
    assert paths(folder) == ["a.md", "topic/b.md"]


def test_an_absent_root_is_empty_and_is_not_made_by_looking(tmp_path):
    folder = PageFolder(tmp_path / "pages")
    assert (folder.listing(), folder.is_folder(""), folder.exists("a.md")) == ([], True, False)
    with pytest.raises(NotFound):
        folder.read("a.md")
    assert not folder.root.exists()


def test_folders_are_private(folder):
    assert {path.stat().st_mode & 0o777 for path in (folder.root.parent, folder.root, folder.root / "topic")} == {0o700}


def test_the_root_and_inner_paths_may_be_links(folder, tmp_path):
    for link, target in {"alias": "topic", "topic/up": "..", "c.md": "a.md", "../../link": folder.root}.items():
        (folder.root / link).symlink_to(target)
    linked = PageFolder(tmp_path / "link")
    linked.write("c.md", b"new")
    assert linked.read("a.md") == b"new"
    assert paths(linked) == ["a.md", "alias/b.md", "c.md", "topic/b.md"]
    assert paths(linked, "topic/") == ["topic/b.md"]
    with pytest.raises(BadPagePath, match="through a link"):
        linked.delete("alias/b.md")
    linked.delete("alias")
    linked.delete("topic")
    assert paths(linked) == ["a.md", "c.md"]


def test_a_listing_leaves_out_clutter_and_then_the_deepest(folder, monkeypatch):
    (folder.root / "Node_Modules").mkdir()
    (folder.root / "Node_Modules" / "x.md").touch()
    folder.write("z.md", b"")
    (folder.root / ".postil-1.tmp").touch()
    assert paths(folder) == ["a.md", "topic/b.md", "z.md"]
    monkeypatch.setattr(pages, "MAX_PAGES", 2)
    assert paths(folder) == ["a.md", "z.md"]


def test_a_stamp_is_given_once_a_file_has_settled(folder, monkeypatch):
    written = (folder.root / "a.md").stat().st_mtime_ns
    monkeypatch.setattr(time, "time_ns", lambda: written)
    assert folder.listing()[0] == ("a.md", 1, None)
    monkeypatch.setattr(time, "time_ns", lambda: written + 10**13)
    stamp = folder.listing()[0].stamp
    assert stamp is not None
    assert folder.listing()[0].stamp == stamp
    folder.write("a.md", b"b")
    assert folder.listing()[0].stamp not in (stamp, None)


def test_size_is_limited_both_ways(folder):
    folder.write("a.md", bytes(MAX_PAGE_BYTES))
    with pytest.raises(OverLimit):
        folder.write("a.md", bytes(MAX_PAGE_BYTES + 1))
    assert len(folder.read("a.md")) == MAX_PAGE_BYTES
    folder.file("a.md").write_bytes(bytes(MAX_PAGE_BYTES + 1))
    with pytest.raises(OverLimit):
        folder.read("a.md")


def test_delete_spares_the_root_and_a_folder_that_holds_a_repository(folder):
    (folder.root / "topic/.git").mkdir()
    for path in ("", ".", "topic"):
        with pytest.raises(BadPagePath):
            folder.delete(path)
    assert paths(folder) == ["a.md", "topic/b.md"]


@pytest.mark.parametrize(
    ("old", "new", "error_type"),
    [
        ("a.md", "topic/b.md", Conflict),
        ("a.md", "a.md", Conflict),
        ("topic", "a.md/topic", Conflict),
        ("topic", "topic/inner", BadPagePath),
        ("", "inner", BadPagePath),
        ("gone.md", "c.md", NotFound),
    ],
)
def test_a_refused_rename_changes_nothing(folder, old, new, error_type):
    with pytest.raises(error_type):
        folder.rename(old, new)
    assert {path: folder.read(path) for path in paths(folder)} == {"a.md": b"a", "topic/b.md": b"b"}


def test_rename_moves_files_and_folders(folder):
    folder.rename("a.md", "new/c.md")
    folder.rename("topic", "new/deep")
    assert {path: folder.read(path) for path in paths(folder)} == {"new/c.md": b"a", "new/deep/b.md": b"b"}


def test_a_full_disk_is_named_and_loses_nothing(folder, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(StorageFailed, match="No space"):
        folder.write("a.md", b"new")
    with pytest.raises(StorageFailed, match="No space"):
        folder.rename("a.md", "c.md")
    assert sorted(os.listdir(folder.root)) == ["a.md", "topic"]
    assert folder.read("a.md") == b"a"
