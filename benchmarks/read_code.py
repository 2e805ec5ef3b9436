"""Measure `read_code` over the wire, on a repository and on ten copies of it.

    python benchmarks/read_code.py REPOSITORY [COPIES ...]

The copies are made as in `scale.py`. Calls go back to back. "First" asks for each ref once, just after indexing, so it
includes reading the references of the files that it needs. "Again" repeats them, and "in a session" does so as an
agent, whose reads are recorded.
"""

import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scale import Sidecar, timed, write_copy

SAMPLE = 100
MAX_FOLDERS = 20


def main(repository, *counts):
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=repository, capture_output=True, text=True, check=True)
    files = {path: Path(repository, path) for path in listing.stdout.split("\0")}
    contents = {path: file.read_bytes() for path, file in files.items() if file.is_file()}
    for copies in map(int, counts or (1, 10)):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "project")
            subprocess.run(["git", "init", "-q", root], check=True)
            for copy in range(copies):
                write_copy(root, contents, copy)
            subprocess.run(["git", "add", "-A"], cwd=root, check=True)
            sidecar = Sidecar(root, Path(scratch, "home"))
            try:
                sidecar.request("index_path", path=".")
                print(f"{copies} x {repository}: {sidecar.request('memory_status')['totals']['files']:,} files")
                measure(sidecar, sample_calls(sidecar))
            finally:
                sidecar.close()


def sample_calls(sidecar):
    """One function from each of some files of the first copy. A name comes with its file, since copies share names."""
    chance = random.Random(0)
    paths = sorted(file["path"] for file in sidecar.request("memory_status", limit=10_000)["files"])
    paths = [path for path in paths if path.startswith("0/")]
    functions = []
    for path in chance.sample(paths, len(paths)):
        outline = sidecar.request("read_code", ref=path, show=["outline"])["outline"] if "test" not in path else []
        if entries := [entry for entry in outline if entry["kind"] in ("function", "method")]:
            functions.append((path, chance.choice(entries)))
        if len(functions) == SAMPLE:
            break
    names = [f"{path}::{entry['name']}" for path, entry in functions]
    folders = list(dict.fromkeys(["0", *(path.rpartition("/")[0] for path, _ in functions)]))
    return {
        "name with callers": [{"ref": name} for name in names],
        "path:line": [{"ref": f"{path}:{entry['end_line']}"} for path, entry in functions],
        "outline": [{"ref": path} for path, _ in functions],
        "map": [{"ref": folder} for folder in folders[:MAX_FOLDERS]],
        "tests": [{"ref": name, "show": ["tests"]} for name in names],
    }


def measure(sidecar, calls):
    for phase, extra in (("first", {}), ("again", {}), ("in a session", {"_meta": {"session": "benchmark"}})):
        for kind, asked in calls.items():
            times = sorted(timed(sidecar.request, "read_code", **params, **extra) * 1000 for params in asked)
            p50, p95 = statistics.median(times), times[len(times) * 95 // 100]
            print(f"  {kind}, {phase}: p50 {p50:.1f} ms, p95 {p95:.1f} ms", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
