"""Anchors on files and folders."""

import pytest


def text(*numbers):
    return "".join(f"setting_{number} = {number * 7919}\n" for number in numbers)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_file_is_followed_through_a_rename_with_edits(scene, code, in_git):
    files = {"a.cfg": text(*range(20)), "copy.cfg": text(*range(19))}
    if in_git:
        scene.project(files)
    else:
        scene.put(files)
    [anchor] = code.place("a.cfg")
    code.check(anchor, {"a.cfg": "other"}, "current a.cfg")
    code.check(anchor, {"a.cfg": None}, "missing a.cfg")
    code.check(anchor, {"copy.cfg": None, "etc/copy.cfg": text(*range(19))}, "missing a.cfg")
    code.check(anchor, {"etc/copy.cfg": None, "copy.cfg": text(*range(19)), "b.cfg": text(*range(23))}, "current b.cfg")
    assert code.locate(anchor).change == "moved from a.cfg"


def test_a_file_is_followed_until_none_of_its_lines_is_left(scene, code):
    scene.project({"0.cfg": text(*range(20))})
    [anchor] = code.place("0.cfg")
    for step in range(1, 6):
        edits = {f"{step - 1}.cfg": None, f"{step}.cfg": text(*range(5 * step, 5 * step + 20))}
        code.check(anchor, edits, f"current {step}.cfg")
        scene.commit()
    assert code.where(anchor) == "current 5.cfg"


def test_an_empty_file_is_not_taken_for_another(scene, code):
    scene.project({"a/__init__.py": ""})
    [anchor] = code.place("a/__init__.py")
    scene.put({"a/__init__.py": None, "b/__init__.py": ""})
    scene.commit()
    assert code.where(anchor) == "missing a/__init__.py"


def test_a_folder_is_followed(scene, code):
    scene.project({"old/a.py": "a = 1\n", "old/sub/b.py": "b = 2\n"})
    [anchor] = code.place("old/")
    assert code.where(anchor) == "current old"
    (scene.root / "old").rename(scene.root / "new")
    assert code.where(anchor) == "current new"


def test_nothing_of_a_secret_file_is_kept(scene, code):
    scene.project({"secrets.sh": "login() {\n  echo hunter2\n}\n"})
    [anchor] = code.place("secrets.sh:2")
    assert code.where(anchor) == "current secrets.sh"
    assert (anchor.baseline.text, anchor.baseline.line_sample, anchor.baseline.file_digest) == (b"", b"", 0)
