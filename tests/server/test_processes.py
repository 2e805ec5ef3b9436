"""Long work, parsers that misbehave, and the ways in which the processes end."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from postil.extractors.pool import ParserPool
from postil.protocol.errors import Cancelled
from postil.protocol.settings import IndexSettings
from support.scene import TARIFF, eventually
from support.sidecar import POSTIL, TIMEOUT, RpcError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and process trees")

# A parser process misbehaves on files with these names. Like a real grammar, it holds the GIL meanwhile.
FAULTS = """
import os, re, sys

if "postil.extractors.worker" in sys.orig_argv:
    from postil.extractors import recording

    def build_record(path, *arguments, real=recording.build_record, **options):
        os.write(1, b"noise from a library")
        if path.startswith("crash"):
            os._exit(11)
        ballast = b"x" * (200 << 20) if path.startswith("greedy") else None
        if path.startswith(("hang", "greedy")):
            open(os.path.join(os.path.dirname(__file__), "hanging"), "w").close()
            re.match("(a+)+b", "a" * 99)
        return real(path, *arguments, **options)

    recording.build_record = build_record
"""


@pytest.fixture
def faults(scene):
    scene.put({"sitecustomize.py": FAULTS}, scene.base / "faults")
    scene.configure("[index]\nparse_seconds = 600")
    scene.project({"tariff.py": TARIFF, "hang.txt": "words"})
    return {"PYTHONPATH": str(scene.base / "faults")}


def wait_for_hang(scene):
    eventually((scene.base / "faults" / "hanging").exists, True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def check_all_end(processes):
    assert processes
    try:
        eventually(lambda: list(filter(is_alive, processes)), [])
    finally:
        for process in filter(is_alive, processes):
            process.kill()


def progress(sidecar):
    return [message["params"] for message in sidecar.heard if message["method"] == "$/progress"]


def test_long_work_reports_progress_blocks_no_query_and_can_be_cancelled(scene, faults):
    sidecar = scene.sidecar(env=faults, capabilities={"window": {"workDoneProgress": True}})
    sidecar.request("index_path", path="tariff.py", workDoneToken="mine")
    kinds = [report["value"]["kind"] for report in progress(sidecar) if report["token"] == "mine"]
    assert [kind for kind in kinds if kind != "report"] == ["begin", "end"]

    sidecar.heard.clear()
    scan = sidecar.ask("index_path", path=".")
    while not progress(sidecar):
        sidecar.receive()
    token = progress(sidecar)[0]["token"]
    assert (sidecar.heard[0]["method"], sidecar.heard[0]["params"]) == (
        "window/workDoneProgress/create",
        {"token": token},
    )
    flood = [sidecar.ask("index_path", path=".") for _ in range(70)]
    assert sidecar.cited("compute_tariff") == ["tariff.py:1"]

    sidecar.notify("window/workDoneProgress/cancel", token=token)
    for id in flood:
        sidecar.notify("$/cancelRequest", id=id)
    for id in (scan, *flood):
        with pytest.raises(RpcError, match="CANCELLED") as raised:
            sidecar.result(id)
        assert raised.value.code == -32800
    assert [report["value"]["kind"] for report in progress(sidecar) if report["token"] == token][-1] == "end"


@pytest.mark.parametrize(
    "way",
    [
        "end of input",
        pytest.param("terminate", marks=posix),
        pytest.param("kill", marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's SIGIO")),
    ],
)
def test_nothing_outlives_a_sidecar_that_ends_in_mid_parse(scene, faults, way):
    sidecar = scene.sidecar(env=faults)
    sidecar.ask("index_path", path=".")
    wait_for_hang(scene)
    workers = psutil.Process(sidecar.process.pid).children(recursive=True)
    if way == "end of input":
        sidecar.process.stdin.close()
    else:
        getattr(sidecar.process, way)()
    check_all_end(workers)
    assert sidecar.process.wait(TIMEOUT) == (-9 if way == "kill" else 0)
    assert scene.local().request("memory_status")["skipped"] == []


@posix
def test_the_sidecar_follows_its_parent_though_its_input_stays_open(scene):
    launch = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    command = [sys.executable, "-c", launch, *POSTIL, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, "POSTIL_HOME": str(scene.home)}) as parent:
        family = psutil.Process(parent.pid).children
        eventually(lambda: len(family(recursive=True)), 2)  # The sidecar is still importing.
        processes = family(recursive=True)
        parent.kill()
        check_all_end(processes)


def test_the_sidecar_follows_the_client_that_initialize_names(scene):
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as client:
        sidecar = scene.sidecar(initialize=False)
        sidecar.request("initialize", processId=client.pid, capabilities={})
    assert sidecar.process.wait(TIMEOUT) == 0


@pytest.mark.parametrize(
    ("name", "setting", "reason"),
    [
        ("hang.txt", "parse_seconds = 2", "the parser took over 2 s (index.parse_seconds)"),
        ("greedy.txt", "parse_memory_mb = 150", "the parser took over 150 MB (index.parse_memory_mb)"),
        ("crash.txt", "", "the parser crashed"),
    ],
)
def test_a_file_that_defeats_the_parser_is_named_and_the_rest_are_indexed(scene, faults, name, setting, reason):
    scene.put({"hang.txt": None} | {name: "words"})
    scene.configure(f"[index]\n{setting}")
    done = scene.run("index", env=faults)
    assert done.stdout == f"Indexed 1 file; 0 unchanged, 0 removed.\nSkipped 1 file:\n  {name}: {reason}\n"


@posix
def test_killed_workers_are_replaced_and_no_file_is_blamed():
    others = set(psutil.Process().children())
    pool = ParserPool()
    try:
        for _ in range(3):
            pool.warm_up()
        for worker in set(psutil.Process().children()) - others:
            worker.kill()
        record, problem = pool.record("a.txt", b"words", IndexSettings())
        assert record
        assert problem is None
    finally:
        pool.close()


def test_a_parser_that_cannot_be_started_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "removed-python"))
    with pytest.raises(OSError, match="A parser process could not be started"):
        ParserPool().record("a.txt", b"words", IndexSettings())


def test_closing_the_pool_blames_no_file(scene, faults, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", faults["PYTHONPATH"])
    pool = ParserPool()
    with ThreadPoolExecutor() as threads:
        parse = threads.submit(pool.record, "hang.txt", b"words", IndexSettings())
        wait_for_hang(scene)
        pool.close()
        assert isinstance(parse.exception(), Cancelled)
