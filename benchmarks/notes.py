"""Time note search and `session/context` over the wire.

    python benchmarks/notes.py REPOSITORY [NOTES [SESSIONS]]

It works on a scratch clone. Notes are written from the repository's own words; two in three are anchored to a symbol.
Then a line is added at the top of every tenth source file, so that those anchors have to be found again.
The recorded sessions are made of the same words, and each has changed a symbol in three files.
"""

import functools
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from postil.extractors.pool import ParserPool
from postil.memory.features.notes.editing import editing
from postil.memory.features.notes.fields import apply_fields, new_note
from postil.memory.service import Memory
from postil.memory.workspace.git import Git
from postil.memory.workspace.line_hashes import find_changed_symbols
from postil.protocol.calls import Caller, convert_params
from postil.protocol.methods.notes import Remember
from postil.protocol.stored.session_records import SessionRecord, WrittenFile, record_id
from postil.store.home import Home

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.sidecar import Sidecar

SAMPLES = 300


def main(repository, count="10000", session_count="1000"):
    """Save notes and session records in a clone of the repository, and print how long each kind of request takes."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project"), Path(scratch, "home")
        subprocess.run(["git", "clone", "-q", "--shared", repository, root], check=True)
        branch = Git(str(root)).branch()
        sidecar = Sidecar(root, home)
        sidecar.request("index_path", path=".")
        files = [file["path"] for file in sidecar.request("memory_status", limit=10_000)["files"]]
        texts = [(root / path).read_text(errors="replace") for path in files if path.endswith((".md", ".rst"))]
        words = re.findall(r"\b[a-z]{3,}\b", " ".join(texts))
        symbols = [hit for word in rng.sample(words, 200) for hit in sidecar.hits(word, type="symbol", limit=20)]

        marks = mark_symbols(root, home, {hit["path"] for hit in symbols})

        def make_phrase(length):
            return " ".join(rng.choices(words, k=length))

        def make_note(number):
            fields = {"files": [rng.choice(symbols)["citation"]]} if number % 3 else {}
            if number % 10 == 0:
                fields["trigger"] = {"when": {"writes": [f"{make_phrase(1)}/*"], "intents": [make_phrase(2)]}}
            return {"title": make_phrase(7), "body": make_phrase(40), "tags": [make_phrase(1)], **fields}

        def make_calls():
            return [
                {"tool": rng.choice(["read", "edit"]), "path": rng.choice(symbols)["path"]},
                {"tool": "bash", "command": f"cd src && grep -rn {make_phrase(1)} . > out.txt && git commit -am wip"},
            ]

        def make_record(number):
            at = datetime.now(UTC) - timedelta(hours=number)
            files = {hit["path"]: dict([rng.choice(marks[hit["path"]])]) for hit in rng.sample(symbols, 3)}
            return SessionRecord(
                id=record_id(f"earlier-{number}"),
                session=f"earlier-{number}",
                started_at=at,
                updated_at=at,
                branch=rng.choice([branch, "other"]),
                requests=[make_phrase(60), make_phrase(15)],
                files=[WrittenFile(path, changed) for path, changed in files.items()],
                answer=make_phrase(150),
            )

        report("remember", [time_request(sidecar, "remember", **make_note(number)) for number in range(SAMPLES // 3)])
        sidecar.close()
        save_in_bulk(
            root, home, map(make_note, range(SAMPLES // 3, int(count))), map(make_record, range(int(session_count)))
        )
        for path in sorted({hit["path"] for hit in symbols})[::10]:
            (root / path).write_bytes(b"\n" + (root / path).read_bytes())

        sidecar = Sidecar(root, home)
        report("first search after a start", [time_request(sidecar, "query_memory", query=make_phrase(3), type="note")])
        for label, type in (("note search", "note"), ("session search", "session"), ("search of everything", "all")):
            report(
                label, [time_request(sidecar, "query_memory", query=make_phrase(3), type=type) for _ in range(SAMPLES)]
            )
        steps = []
        for step in range(SAMPLES):
            calls = make_calls()
            meta = {"session": f"session-{step // 20}"}
            steps.append(time_request(sidecar, "session/context", message=make_phrase(15), calls=calls, _meta=meta))
        report("session/context, with a new message", steps)
        first_steps, later_steps = [], []
        for number in range(SAMPLES // 5):
            meta = {"session": f"short-{number}"}
            first_steps.append(time_request(sidecar, "session/context", message=make_phrase(15), _meta=meta))
            for _ in range(5):
                later_steps.append(time_request(sidecar, "session/context", calls=make_calls(), _meta=meta))
        report("session/context, first step", first_steps)
        report("session/context, later steps", later_steps)
        sidecar.close()


def mark_symbols(root, home, paths):
    """Return each file's symbols, as a session that had written all of them would have recorded them."""
    with (
        closing(ParserPool()) as pool,
        closing(Memory(Home(home), pool)) as memory,
        memory.request(Caller(root=str(root))) as request,
    ):
        marks = {}
        for path in paths:
            symbols = [parsed.symbol for parsed in request.snapshot.symbols_in(path)]
            marks[path] = list(find_changed_symbols(b"", request.snapshot.source(path), symbols).items())
        return marks


def save_in_bulk(root, home, notes, records):
    """Store the notes as `remember` would, but in one transaction, and the session records."""
    pool = ParserPool()
    memory = Memory(Home(home), pool)
    with memory.request(Caller(root=str(root))) as request, editing(request) as editor:
        place = functools.cache(lambda *files: request.anchors.place(files, []))
        for fields in notes:
            params = convert_params(fields, Remember, "note")
            note = new_note(request, params.title, params.body)
            editor.create(apply_fields(request, note, params, place(*params.files or ()), is_new=True))
        for record in records:
            request.notebook.open_or_create().session_records.put(record, request.learned_since)
    memory.close()
    pool.close()


def time_request(sidecar, method, **params):
    """Send one request, and return the milliseconds until its answer."""
    start = time.perf_counter()
    sidecar.request(method, **params)
    return (time.perf_counter() - start) * 1000


def report(label, times):
    """Print the median and the 95th percentile of these times."""
    print(
        f"{label}: p50 {statistics.median(times):.1f} ms, p95 {sorted(times)[len(times) * 95 // 100]:.1f} ms",
        flush=True,
    )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
