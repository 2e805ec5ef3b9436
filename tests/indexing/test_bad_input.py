"""Files that cannot be indexed are named, and the rest are indexed."""

import errno
import os
import sys

import pytest

from postil.protocol.errors import NoProject, OutsideProject
from support.scene import TARIFF

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


def skipped(client, path="."):
    return {entry["path"]: entry["reason"] for entry in client.request("index_path", path=path)["skipped"]}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("big.py", "x = 1\n" * 30_000, "index.max_file_mb"),
        ("bundle.js", 'function a(b){return c(b,"d");}' * 500, "minified"),
        ("blob.c", bytes(range(256)) * 8, "binary"),
        ("broken.pdf", "%PDF-1.4 and no more", "PDF"),
        ("secrets.txt", "hunter2", "secrets"),
        (".env.sh", "KEY=hunter2", "secrets"),
        ("id_rsa.txt", "hunter2", "secrets"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named_until_it_goes(scene, name, content, reason):
    scene.configure("[index]\nmax_file_mb = 0.1\n")
    client = scene.local({"a.py": TARIFF, name: content})
    assert reason in skipped(client)[name]
    assert [entry["path"] for entry in client.request("memory_status")["skipped"]] == [name]
    assert (client.cited("compute_tariff"), client.hits("hunter2")) == (["a.py:1"], [])
    scene.put({name: None})
    assert skipped(client) == {}


def test_code_that_only_looks_secret_or_minified_is_indexed(scene):
    files = {
        "id_rsa_parser.py": TARIFF,
        "secrets.py": TARIFF,
        "logo.py": f"{TARIFF}LOGO = '{'QUJD' * 5000}'\n",
        "style.py": f'{TARIFF}CSS = "{"a{color:rgb(0,0,0);}" * 1000}"\n',
    }
    assert sorted(scene.local(files).cited("compute_tariff")) == sorted(f"{name}:1" for name in files)


def test_encodings_and_line_ends_read_like_clean_files(scene):
    def source(comment, end="\n"):
        return f"# {comment}\n\n{TARIFF}    # surcharge waived\n".replace("\n", end)

    files = {
        "utf16.py": source("prices", "\r\n").encode("utf-16"),
        "bom.py": source("prices").encode("utf-8-sig"),
        "gbk.py": source("计算每个地区的运费和附加费用").encode("gbk"),
        "sjis.py": source("地域ごとの送料を計算します").encode("shift_jis"),
        "latin.py": source("coût de l'expédition").encode("latin-1"),
        "cr.py": source("prices", "\r"),
        "UPPER.PY": source("prices"),
    }
    client = scene.local(files)
    assert sorted(client.cited("compute_tariff")) == sorted(f"{name}:3" for name in files)
    assert [client.hits(word)[0]["path"] for word in ("运费", "送料", "expédition")] == [
        "gbk.py",
        "sjis.py",
        "latin.py",
    ]


def test_an_unreadable_file_is_tried_again(scene, monkeypatch):
    client = scene.local({"a.py": TARIFF}, index=False)
    real_open = os.open

    def refusing_open(path, *arguments, **options):  # Permissions would not stop root.
        if str(path).endswith("a.py"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing_open)
        assert skipped(client) == {"a.py": "cannot be read: Permission denied"}
    assert (skipped(client), client.cited("compute_tariff")) == ({}, ["a.py:1"])


@posix
@pytest.mark.parametrize("in_git", [True, False])
def test_links_are_not_followed(scene, in_git):
    (scene.project if in_git else scene.put)({"a.py": TARIFF})
    scene.put({"outside/b.py": TARIFF}, scene.base)
    links = {"out.py": "../outside/b.py", "out": "../outside", "in.py": "a.py", "loop.py": "loop.py", "here": "."}
    for name, target in links.items():
        (scene.root / name).symlink_to(target)
    client = scene.local()
    assert skipped(client) == dict.fromkeys(("out", "out.py"), "a link that leads outside the project")
    client.notify("fs/observed", path="out/b.py")
    assert client.cited("compute_tariff") == ["a.py:1"]
    with pytest.raises(OutsideProject):
        skipped(client, "out")


@posix
def test_a_file_that_becomes_a_fifo_blocks_nothing(scene):
    client = scene.local({"a.py": TARIFF})
    scene.put({"a.py": None})
    os.mkfifo(scene.root / "a.py")
    assert client.cited("compute_tariff") == []
    assert skipped(client) == {"a.py": "not a regular file"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("in_git", [True, False])
def test_a_name_that_is_not_utf8(scene, in_git):
    (scene.project if in_git else scene.put)({"a.py": TARIFF, os.fsdecode(b"caf\xe9.py"): TARIFF})
    client = scene.local()
    assert skipped(client) == {"caf?.py": "its name is not valid UTF-8"}
    assert client.cited("compute_tariff") == ["a.py:1"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_root_that_is_not_utf8_needs_git(scene):
    root = scene.base / os.fsdecode(b"caf\xe9")
    scene.put({"a.py": TARIFF}, root)
    refused = scene.run("index", cwd=root)
    assert (refused.returncode, NoProject.code in refused.stderr) == (1, True)
    scene.project(root=root)
    assert scene.run("query", "compute_tariff", cwd=root).stdout.startswith("a.py:1")
