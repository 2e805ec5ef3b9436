"""Measure what embeddings and query expansion add to note search, and what they cost, over the wire.

    python benchmarks/embeddings.py [MODEL...]

Each MODEL is a name on the model hub or a folder. Words alone come first, then words with recorded rewordings.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import support.sidecar
from support.sidecar import Sidecar

support.sidecar.TIMEOUT = 1800
DATA = Path(__file__).parent / "recall"
VARIANTS = json.loads((DATA / "variants.json").read_bytes())["variants"]


def main(*models):
    notes = json.loads((DATA / "steps.json").read_bytes())["notes"]
    labelled = json.loads((DATA / "questions.json").read_bytes())
    for model in (None, *models):
        with tempfile.TemporaryDirectory() as scratch:
            root, home = Path(scratch, "project"), Path(scratch, "home")
            subprocess.run(["git", "init", "-q", root], check=True)
            home.mkdir()
            sidecar = Sidecar(root, home)
            ids = {n["key"]: sidecar.request("remember", title=n["title"], body=n["body"])["id"] for n in notes}
            print(model or "words alone")
            if model:
                (home / "config.toml").write_text(f'[embeddings]\nprovider = "local"\nmodel = {json.dumps(model)}\n')
                loading, _ = timed(sidecar.request, "embeddings/fill")
                seconds, _ = timed(sidecar.request, "embeddings/fill", rebuild=True)
                print(f"  loads in {loading - seconds:.1f} s; embeds {len(notes) / seconds:.0f} notes a second")
            score(sidecar, ids, labelled)
            print(f"  memory: {psutil.Process(sidecar.process.pid).memory_info().rss / 1e6:.0f} MB")
            if not model:
                print("with query expansion")
                (home / "config.toml").write_text("[host_model]\nexpansion = true\n")
                score(sidecar, ids, labelled)
            sidecar.close()


def score(sidecar, ids, labelled):
    times = []
    for column, kind in enumerate(("paraphrased", "in the other language"), 1):
        ranks = []
        for row in labelled["questions"]:
            seconds, hits = search(sidecar, row[column])
            times.append(seconds)
            ranks.append(next((rank for rank, hit in enumerate(hits, 1) if hit["id"] == ids[row[0]]), 99))
        first, top = (sum(rank <= most for rank in ranks) / len(ranks) for most in (1, 3))
        print(f"  {kind}: hit@1 {first:.2f}, hit@3 {top:.2f}")
    empty = statistics.mean(not search(sidecar, question)[1] for question in labelled["unanswered"])
    print(f"  empty when no note answers: {empty:.2f}; search p50 {statistics.median(times) * 1000:.1f} ms")


def search(sidecar, question):
    for prompt in sidecar.request("host/prompts", query=question)["prompts"]:
        sidecar.request("host/completion", id=prompt["id"], text=json.dumps(VARIANTS[question]))
    return timed(sidecar.hits, question, type="note")


def timed(action, *arguments, **params):
    start = time.perf_counter()
    result = action(*arguments, **params)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    main(*sys.argv[1:])
