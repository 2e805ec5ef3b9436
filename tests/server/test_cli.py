"""The commands, as a user at a shell meets them."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from postil.protocol.errors import BadSettings
from postil.store.home import Home
from support.scene import TARIFF
from support.sidecar import POSTIL, TIMEOUT

posix = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and POSIX signals")
FILES = {"my code/tarif é.py": TARIFF, "docs/guide.md": "# 运费\n\nCall `compute_tariff`.\n"}


def start(scene, *arguments, **streams):
    environment = {**os.environ, "POSTIL_HOME": str(scene.home), "TERM": "xterm", "NO_COLOR": ""}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"  # Under a limit on file sizes, Python would leave a cut one behind.
    return subprocess.Popen([*POSTIL, *arguments], cwd=scene.root, env=environment, **streams)


def test_query_cites_from_the_working_folder_in_any_locale(scene):
    scene.project(FILES)
    done = scene.run("query", "compute_tariff", cwd=scene.root / "docs", env={"LC_ALL": "C"})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(os.path.join("..", "my code", "tarif é.py:1-5 def compute_tariff("))
    assert "guide.md:1 运费" in done.stdout
    assert "\x1b" not in done.stdout
    done = scene.run("query", "call", "--json", "--type", "doc", "运费", cwd=scene.root / "docs", env={"LC_ALL": "C"})
    assert [hit["citation"] for hit in json.loads(done.stdout)["hits"]] == ["docs/guide.md:1"]


def test_index_status_and_doctor(scene):
    scene.project(FILES)
    assert json.loads(scene.run("index", "../my code", "--json", cwd=scene.root / "docs").stdout)["indexed"] == 1
    assert "1 file, 1 symbol" in scene.run("status").stdout
    assert json.loads(scene.run("status", "--json").stdout)["partial"]
    done = scene.run("doctor", "--json")
    assert done.returncode == 0
    assert {finding["state"] for finding in json.loads(done.stdout)["findings"]} == {"ok"}
    scene.configure("[index]\nlasy = true")
    done = scene.run("doctor")
    assert done.returncode == 1
    assert "unknown key `lasy`" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "usage:"),
        (["query", "a", "--jsno"], 2, "--jsno"),
        (["query", "a", "--limit", "0"], 2, "--limit"),
        (["note", "add", "T", "B", "--trigger", "[" * 20_000], 2, "--trigger is JSON"),
        (["export", "nowhere/memory.json"], 2, "a folder that exists"),
        (["index", "nowhere"], 1, "[NOT_FOUND]"),
        (["-C", "nowhere", "status"], 1, "[NO_PROJECT]"),
    ],
)
def test_failures_go_to_standard_error_and_write_nothing(scene, arguments, status, message):
    scene.project()
    done = scene.run(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert not scene.home.exists()


def test_an_empty_trigger_clears_it(scene):
    user = scene.local({})
    id = user.request("remember", title="Pushes deploy", body="Ask.", trigger={"when": {"ops": ["git-push"]}})["id"]
    assert scene.run("note", "edit", id, "--trigger", "").returncode == 0
    assert user.request("read_memory", ref=id)["note"]["trigger"] is None


@posix
def test_an_export_that_does_not_fit_leaves_the_earlier_one(scene):
    import resource

    user = scene.local({})
    earlier, link = scene.base / "memory.json", scene.root / "memory.json"
    link.symlink_to(earlier)
    assert scene.run("export", link.name).returncode == 0
    assert (link.is_symlink(), earlier.stat().st_mode & 0o777) == (True, 0o600)
    before = earlier.read_bytes()
    user.request("remember", title="Round last", body="Rounding early loses cents. " * 200)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    with start(scene, "export", link.name, stderr=subprocess.PIPE, preexec_fn=fill_the_disk) as export:
        assert b"memory.json cannot be written" in export.stderr.read()
    assert (export.returncode, earlier.read_bytes()) == (1, before)
    assert list(scene.base.glob(".postil-*")) == []


@posix
def test_a_closed_input_is_an_empty_one(scene):
    scene.project()
    with start(scene, "note", "add", "Round last", stderr=subprocess.PIPE, preexec_fn=lambda: os.close(0)) as add:
        said = add.stderr.read().decode()
    assert (add.returncode, said) == ((empty := scene.run("note", "add", "Round last")).returncode, empty.stderr)


@posix
def test_an_export_can_go_into_a_pipe(scene):
    scene.project()
    os.mkfifo(pipe := scene.base / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert scene.run("export", str(pipe)).returncode == 0
        assert json.loads(reader.read())["postil_export"] == 1


@posix
def test_a_terminal_gets_colour_links_and_a_progress_bar(scene):
    scene.project(FILES | {f"notes/{number}.txt": "words" for number in range(100)})
    ours, theirs = os.openpty()
    shown = b""
    with start(scene, "query", "compute_tariff", stdout=theirs, stderr=theirs), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        with suppress(OSError):
            while data := terminal.read(4096):
                shown += data
    uri = (scene.root / "my code/tarif é.py").as_uri()
    assert "\rIndexing [" in shown.decode()
    assert f"\x1b]8;;{uri}\x1b\\\x1b[36mmy code/tarif é.py:1-5\x1b[0m\x1b]8;;\x1b\\ def " in shown.decode()


@posix
def test_watch_runs_until_interrupted_and_is_remembered_until_stopped(scene):
    scene.project(FILES)
    with start(scene, "watch", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["indexed"] == 2
            assert b"Ctrl+C" in watch.stderr.readline()
            watch.send_signal(signal.SIGINT)
            assert watch.wait(TIMEOUT) == 0
        finally:
            watch.kill()
    assert scene.local().request("memory_status")["watched"] == ["."]
    assert "Not watching" in scene.run("watch", "--stop").stdout


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("[indx]", "unknown key `indx`"),
        ("[index]\nlazy = 'no'", "`index.lazy`"),
        ("[index]\nlazy = False\n", "lazy = False"),
        ("[index]\nmax_file_mb = -1", "`index.max_file_mb`"),
        ("[search]\nsynonyms = ['a', 'b']", "`search.synonyms[0]`"),
        (b"# \xff", "not UTF-8"),
        (f"[index]\nmax_pdf_pages = {10**30}", "`index.max_pdf_pages`"),
        pytest.param("a = " + "[" * 5000, "too deeply nested", id="deep"),
        pytest.param("a = " + "9" * 5000, "too long", id="long"),
    ],
)
def test_a_wrong_setting_is_named(scene, toml, named):
    scene.configure(toml)
    with pytest.raises(BadSettings) as raised:
        Home(scene.home).settings()
    assert named in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_read_as_windows_saves_them(scene, encoding):
    scene.configure("[index]\r\nlazy = false\r\n".encode(encoding))
    assert Home(scene.home).settings().index.lazy is False
