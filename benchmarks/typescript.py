"""Measure what inferred types add to a project's signatures, and what they cost, over the wire.

    python benchmarks/typescript.py REPOSITORY TYPESCRIPT_FOLDER

The layer is off in the first run and on in the second. Queries are names, asked while the types are being inferred.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.sidecar import Sidecar

SAMPLES = 400


def main(repository, compiler):
    plain = {}
    for enabled in (False, True):
        with tempfile.TemporaryDirectory() as home:
            settings = f"[typescript]\nenabled = {json.dumps(enabled)}\npath = {json.dumps(compiler)}\n"
            Path(home, "config.toml").write_text(settings)
            sidecar = Sidecar(Path(repository).resolve(), home)
            start = time.perf_counter()
            sidecar.request("index_path", path=".")
            print(f"{'on' if enabled else 'off'}: indexed in {time.perf_counter() - start:.1f} s")
            plain = plain or sample(sidecar)
            print(f"  query p50 {signatures(sidecar, plain)[1]:.1f} ms")
            if enabled:
                finish(sidecar, start, plain)
            sidecar.close()


def sample(sidecar):
    files = [file["path"] for file in sidecar.request("memory_status", limit=10_000)["files"]]
    hits = [hit for path in files if path.endswith(".ts") for hit in sidecar.hits(path, type="symbol", limit=5)]
    found = {(hit["name"], hit["citation"]): hit["signature"] for hit in hits if hit["path"].endswith(".ts")}
    return dict(random.Random(0).sample(sorted(found.items()), min(SAMPLES, len(found))))


def signatures(sidecar, symbols):
    found, times = {}, []
    for name, citation in symbols:
        start = time.perf_counter()
        hits = sidecar.hits(name)
        times.append(time.perf_counter() - start)
        for hit in hits:
            if (hit.get("name"), hit["citation"]) == (name, citation):
                found[name, citation] = hit["signature"]
    return found, statistics.median(times) * 1000


def finish(sidecar, start, plain):
    peak = 0
    while (layer := sidecar.request("memory_status")["layers"][1])["state"] == "working":
        peak = max(peak, *(child.memory_info().rss for child in psutil.Process(sidecar.process.pid).children()))
        time.sleep(0.5)
    print(f"  {layer['done']} files done after {time.perf_counter() - start:.0f} s {layer['problem']}")
    found, milliseconds = signatures(sidecar, plain)
    gained = sum(signature != plain[symbol] for symbol, signature in found.items())
    print(f"  the worker's peak: {peak / 1e6:.0f} MB; query p50 afterwards {milliseconds:.1f} ms")
    print(f"  {gained} of {len(found)} signatures gained a type")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
