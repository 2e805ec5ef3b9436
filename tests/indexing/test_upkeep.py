import random
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from postil.memory.service import Memory
from postil.protocol.calls import Caller
from postil.protocol.settings import IndexSettings
from postil.store.home import Home
from postil.store.index import segments
from postil.store.index.index import Index, Version
from support.scene import Local

WORDS = ["tariff", "zone", "parcel", "weight", "retry", "cache", "连接池"]
PATHS = [f"{folder}/{word}.{kind}" for folder in ("src", "tests") for word in WORDS[:3] for kind in ("py", "md")]
QUERIES = [*WORDS, "tariff_zone", "zone tariff", "retry cache weight", "test parcel weight"]


def content(path, words):
    if path.endswith(".md"):
        return f"# {' '.join(words[:2])}\n\n{' '.join(words)} `{'_'.join(words[:2])}`\n"
    return f"def {'_'.join(words[:2])}():\n    return {' + '.join(words)}\n\n{words[-1]}()\n"


def answers(client):
    return {query: client.hits(query, limit=30, explain=True) for query in QUERIES}


def fresh_answers(scene, pool):
    home = scene.base / "fresh"
    shutil.rmtree(home, ignore_errors=True)
    with closing(Memory(Home(home), pool)) as memory:
        client = Local(memory, scene.root)
        client.request("index_path", path=".")
        return answers(client)


def compact(client):
    with client.memory.request(Caller(root=str(client.root))) as call:
        call.project.indexer.use(Index.compact)


edits = st.tuples(
    st.sampled_from(PATHS),
    st.none() | st.lists(st.sampled_from(WORDS), min_size=2, max_size=6),
    st.sampled_from(["", "", "query", "tidy"]),
)


@settings(derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(edits, min_size=10, max_size=40))
def test_any_edits_leave_the_answers_of_a_fresh_index(scene, pool, monkeypatch, steps):
    # Small segments, so that a few edits go through every kind of merge.
    monkeypatch.setattr(segments, "MAX_TAIL_FILES", 2)
    monkeypatch.setattr(segments, "MAX_SEGMENT_FILES", 5)
    shutil.rmtree(scene.root, ignore_errors=True)
    shutil.rmtree(scene.home, ignore_errors=True)
    scene.put({"package.json": "{}"})
    with closing(Memory(Home(scene.home), pool)) as memory:
        client = Local(memory, scene.root)
        client.request("index_path", path="package.json")
        for path, words, then in steps:
            if words or (scene.root / path).exists():
                scene.put({path: words and content(path, words)})
                client.request("index_path", path=path)
            if then:
                answers(client) if then == "query" else compact(client)
        assert answers(client) == fresh_answers(scene, pool)


def test_the_files_stay_bounded_through_5000_new_versions(tmp_path, pool):
    source = "".join(f"def name_{n}(argument_{n}): return value_{n}\n" for n in range(40)).encode()
    record, _ = pool.record("a.py", source, IndexSettings())
    sizes = []
    with closing(Index(tmp_path)) as index:
        for number in range(5100):
            known = index.find_stored([path := f"{number % 100}.py"]).get(path)
            index.save([Version(path, known and known.id, number + 1, 0, record)])
            if number % 20 == 19:
                index.compact()
                sizes.append(sum(file.stat().st_size for file in tmp_path.iterdir()))
    with closing(sqlite3.connect(index.path)) as connection:
        (segment_count,) = connection.execute("SELECT count(*) FROM segments").fetchone()
    assert max(sizes[-50:]) <= 1.25 * max(sizes[:50])
    assert segment_count <= 5


def test_processes_killed_while_they_write_and_compact_leave_a_sound_index(scene, pool):
    paths = [f"src/{word}{n}.py" for word in WORDS for n in range(12)]
    scene.project({path: content(path, WORDS) for path in paths})

    def churn(seed):
        chance = random.Random(seed)
        for _ in range(4):
            sidecar = scene.sidecar()
            for _ in range(2):
                scene.put(
                    {path: content(path, chance.choices(WORDS, k=4)) for path in chance.sample(paths[seed::2], 30)}
                )
                asked = sidecar.ask("index_path", path=".", force=True)
                if chance.random() < 0.7:
                    sidecar.result(asked)
            time.sleep(chance.random() * 0.25)  # Upkeep starts a fifth of a second after a write.
            sidecar.process.kill()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(churn, range(2)))
    (file,) = scene.home.glob("indexes/*/index-*.db")
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        survivor = scene.local()
        survivor.request("index_path", path=".")
        assert answers(survivor) == fresh_answers(scene, pool)
        with survivor.memory.request(Caller(root=str(scene.root))) as call:
            last_file = max(known.id for _, known in call.project.indexer.use(Index.stored_files))
    assert last_file > len(paths), "it was rebuilt, not recovered"
