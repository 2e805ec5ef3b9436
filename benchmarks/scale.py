"""Measure a sidecar on a project copied until it holds a given number of entries.

    python benchmarks/scale.py REPOSITORY [ENTRIES]

In each copy a share of the identifiers is renamed, so that the vocabulary grows as a large project's does. With ENTRIES
of 0 the repository is measured as it is. Memory is the resident size of the sidecar and its parser processes together.
"""

import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import support.sidecar
from support.sidecar import Sidecar

support.sidecar.TIMEOUT = 3600
SETTLING_SECONDS = 45
IDLE_SECONDS = 120
COMPOUND = re.compile(rb"\b[A-Za-z]+[a-z](?:[A-Z]|_[a-z])\w*")


def main(repository, entries="1000000"):
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project"), Path(scratch, "home")
        listing = subprocess.run(["git", "ls-files", "-z"], cwd=repository, capture_output=True, text=True, check=True)
        files = {path: Path(repository, path) for path in listing.stdout.split("\0")}
        contents = {path: file.read_bytes() for path, file in files.items() if file.is_file()}
        subprocess.run(["git", "init", "-q", root], check=True)
        write_copy(root, contents, 0)
        sidecar = Sidecar(root, Path(scratch, "trial"))
        sidecar.request("index_path", path=".")
        indexed = {file["path"].partition("/")[2] for file in sidecar.request("memory_status", limit=10_000)["files"]}
        copies, queries = -(-int(entries) // entry_count(sidecar)), sample_queries(sidecar, repository)
        sidecar.close()
        for copy in range(1, copies):
            write_copy(root, {path: contents[path] for path in indexed}, copy)
        subprocess.run(["git", "add", "-A"], cwd=root, check=True)
        measure(root, home, queries)


def write_copy(root, contents, copy):
    def renamed(found):
        return found[0] + b"V%d" % copy if copy and zlib.crc32(found[0]) % 4 == 0 else found[0]

    for path, content in contents.items():
        (root / str(copy) / path).parent.mkdir(parents=True, exist_ok=True)
        (root / str(copy) / path).write_bytes(COMPOUND.sub(renamed, content))


def sample_queries(sidecar, repository):
    """Commit subjects, and the names of symbols that they find."""
    log = subprocess.run(
        ["git", "log", "-100", "--no-merges", "--format=%s"], cwd=repository, capture_output=True, check=True
    )
    subjects = log.stdout.decode().splitlines()
    names = [hit["name"] for subject in subjects for hit in sidecar.hits(subject, type="symbol", limit=1)]
    return {"subjects": subjects, "names": random.Random(0).sample(names, len(names))}


def measure(root, home, queries):
    sidecar = Sidecar(root, home)
    peak = Peak(sidecar)
    seconds = timed(sidecar.request, "index_path", path=".", watch=True)
    files = sidecar.request("memory_status")["totals"]["files"]
    print(
        f"{files:,} files, {entry_count(sidecar):,} entries: indexed in {seconds:.1f} s, peak {peak.megabytes:.0f} MB"
    )
    sidecar.close()
    print(f"on disk: {sum(file.stat().st_size for file in home.rglob('*')) / 1e6:,.0f} MB")

    start = time.perf_counter()
    sidecar = Sidecar(root, home)
    peak = Peak(sidecar)
    assert sidecar.hits(queries["names"][0])
    print(f"first answer: {time.perf_counter() - start:.2f} s after the start")
    time_queries(sidecar, queries, "while catching up")
    time.sleep(SETTLING_SECONDS)
    time_queries(sidecar, queries, "settled")
    before = processor_seconds(sidecar)
    time.sleep(IDLE_SECONDS)
    share = (processor_seconds(sidecar) - before) / IDLE_SECONDS
    print(f"watching: {share:.2%} of a core, {resident(sidecar):.0f} MB; peak since the start {peak.megabytes:.0f} MB")
    sidecar.close()


def time_queries(sidecar, queries, phase):
    for kind, asked in queries.items():
        times = sorted(timed(sidecar.hits, query) * 1000 for query in asked)
        p50, p95 = statistics.median(times), times[len(times) * 95 // 100]
        print(f"{kind}, {phase}: p50 {p50:.1f} ms, p95 {p95:.1f} ms", flush=True)


class Peak:
    def __init__(self, sidecar):
        self.megabytes = 0
        threading.Thread(target=self._follow, args=(sidecar,), daemon=True).start()

    def _follow(self, sidecar):
        while sidecar.process.poll() is None:
            with suppress(psutil.Error):
                self.megabytes = max(self.megabytes, resident(sidecar))
            time.sleep(0.1)


def family(sidecar):
    process = psutil.Process(sidecar.process.pid)
    return [process, *process.children(recursive=True)]


def resident(sidecar):
    return sum(process.memory_info().rss for process in family(sidecar)) / 1e6


def processor_seconds(sidecar):
    """With those of children that have ended, such as git."""
    return sum(sum(process.cpu_times()[:4]) for process in family(sidecar))


def entry_count(sidecar):
    totals = sidecar.request("memory_status")["totals"]
    return totals["symbols"] + totals["sections"]


def timed(action, *arguments, **params):
    start = time.perf_counter()
    action(*arguments, **params)
    return time.perf_counter() - start


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
