from datetime import UTC, datetime, timedelta

import pytest

from postil.protocol.settings import NoteSettings
from postil.protocol.stored.notes import Note
from postil.ranking.notes.signals import score_note
from support.scene import TARIFF


@pytest.fixture
def client(scene):
    return scene.local({"tariff.py": TARIFF}, index=False)


def save(client, title, body="Text.", who=None, **fields):
    return client.request("remember", who, title=title, body=body, **fields)["id"]


def found(client, query, **params):
    return [hit["id"] for hit in client.hits(query, **{"type": "note"} | params)]


def test_signals_rank_in_their_order(client):
    ids = [
        save(client, "One", files=["ledger.py"]),
        save(client, "Two", symbols=["ledger"]),
        save(client, "Three", tags=["ledger"]),
        save(client, "Four", evidence={"symptoms": ["ledger"]}),
        save(client, "Five", evidence={"attempts": [{"action": "ledger", "outcome": "failed"}]}),
        save(client, "Six", "ledger"),
    ]
    assert found(client, "ledger.py")[0] == ids[0]
    assert [id for id in found(client, "ledger") if id != ids[0]] == ids[1:]


def test_a_files_folder_tells_namesakes_apart(client):
    ids = [save(client, folder.upper()[0], files=[f"{folder}/index.ts"]) for folder in ("api", "web")]
    assert found(client, "src/api/index.ts") == ids


def test_reads_and_recency_order_equal_matches(client):
    older, newer = save(client, "Cache 1"), save(client, "Cache 2")
    assert found(client, "cache") == [newer, older]
    client.request("read_memory", ref=older)
    assert found(client, "cache") == [older, newer]
    now = datetime.now(UTC)
    fresh, stale = (
        Note(id="n", title="t", body="b", author="user", created_at=time, updated_at=time)
        for time in (now, now - timedelta(days=200))
    )
    assert score_note(fresh, 0.95, 0, now, NoteSettings()) > score_note(stale, 1, 0, now, NoteSettings())


def test_a_misspelling_is_forgiven_only_when_close_and_nothing_else_matches(client):
    id = save(client, "Kubernetes evicts idle pods")
    assert found(client, "kuberntes") == found(client, "kuberntes", type="insight") == [id]
    assert found(client, "kindergarten") == []
    literal = save(client, "The kuberntes typo")
    assert found(client, "kuberntes") == [literal]


def test_asking_for_all_lists(client):
    ids = {save(client, f"Cache 缓存 {n}", kind="decision") for n in range(12)}
    save(client, "Another thing")
    for query in (
        "all decisions",
        "Can you list all the decisions we've made so far?",
        "show me every decision in this project",
        "all decisions about caching",
        "everything we know about caching",
        "请列出所有的决策",
        "给我这个项目的全部决策",
        "有哪些关于缓存的决策",
    ):
        assert set(found(client, query, type="all")) == ids, query
    assert len(found(client, "cache")) == 8


def test_asking_for_all_of_a_subject_needs_no_kind(client):
    entries = "".join(f"- Ceiling 红线 {number}\n" for number in range(15))
    client.request("edit_memory_page", command="create", path="trading.md", file_text=entries, scope="global")
    for query in ("list all ceilings", "What are all the ceilings?", "列出所有红线", "有哪些红线"):
        assert len(client.hits(query)) == 15, query
    assert len(client.hits("all ceilings fail")) <= 8 == len(client.hits("ceiling"))


def test_a_sentence_that_starts_with_all_is_still_a_search(client):
    id = save(client, "Tasks run twice after a restart")
    assert found(client, "all tasks run twice", type="all") == [id]


def test_filters(client):
    tagged = save(client, "Cache 1", tags=["A", "b"], kind="fact")
    anchored = save(client, "Cache 2", who={"session": "s"}, files=["tariff.py"], tags=["a"])
    lost = save(client, "Cache 3", files=["gone/x.py"])
    shared, draft = save(client, "Cache 4", scope="global"), save(client, "Cache 5", draft=True)
    for filters, id in [
        ({"tags": ["a", "B"]}, tagged),
        ({"kind": "fact"}, tagged),
        ({"author": "agent"}, anchored),
        ({"files": ["tariff.py"]}, anchored),
        ({"files": ["gone"]}, lost),
        ({"anchor_state": "missing"}, lost),
        ({"scope": "global"}, shared),
        ({"status": "draft"}, draft),
    ]:
        assert found(client, "", **filters) == found(client, "cache", **filters) == [id], filters


def test_paging_shows_each_note_once(client):
    ids = [save(client, f"Cache {n}") for n in range(70)]
    for query in ("", "cache"):
        paged = [id for offset in range(0, 90, 30) for id in found(client, query, limit=30, offset=offset)]
        assert sorted(paged) == sorted(ids)


def test_a_symbol_hit_shows_its_active_notes(client):
    client.request("index_path", path=".")
    id = save(client, "Round last", symbols=["compute_tariff"])
    save(client, "Unsure", symbols=["compute_tariff"], draft=True)
    hit = client.hits("compute_tariff", type="symbol")[0]
    assert hit["notes"] == [{"id": id, "title": "Round last", "state": "current"}]


@pytest.mark.parametrize(
    ("query", "name"), [("list notes", "list_notes"), ("all rules", "getAllRules"), ("list tasks", "list_task")]
)
def test_a_query_that_reads_as_a_listing_still_cites_the_code_of_that_name(scene, query, name):
    client = scene.local({"a.py": f"def {name}(): ...\n\n\ndef list_users(): ...\n"})
    save(client, "Tariffs are in cents")
    client.request("add_rule", kind="never", text="Push to main")
    client.request("manage_task", {"session": "a"}, action="select", title="Tariffs")
    answer = client.request("query_memory", query=query)
    assert [hit.get("name") for hit in answer["hits"]] == [None, name]
    assert f"a.py:1 {name}" in answer["text"]
