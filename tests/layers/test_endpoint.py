"""Embeddings from an endpoint: what is found, what is sent, and what happens when it fails."""

import json
import logging
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from uuid import uuid4

import pytest

from postil.protocol.errors import BadSettings, NotFound
from support.doors import Mcp
from support.endpoint import scripted_vector
from support.hooks import Host
from support.scene import eventually
from support.sidecar import POSTIL

NOTE = {"title": "Parked vehicles gain distance", "body": "Jitter."}
ASKED = "lorry odometer"
KEY = "sk-" + "a1B2c3D4e5" * 4


def titles(client, query=ASKED, **params):
    return [hit["title"] for hit in client.hits(query, **params)]


def layer(client):
    return client.request("memory_status")["layers"][0]


def served(scene, endpoint, files=None, **settings):
    scene.configure(endpoint.settings(**settings))
    client = scene.local(files or {})
    client.request("remember", **NOTE)
    return client


def stored(scene):
    (file,) = scene.home.glob("indexes/*/vectors-1.db")
    with sqlite3.connect(file) as connection:
        return sorted(connection.execute("SELECT source, model, length FROM vectors"))


def test_off_by_default_and_then_nothing_of_it_is_loaded(scene):
    client = scene.local({"a.md": "# Vehicles\nDistance."})
    client.request("remember", **NOTE)
    assert titles(client) == []
    assert [found["state"] for found in client.request("memory_status")["layers"]] == ["off"] * 4
    with pytest.raises(BadSettings, match=r"embeddings\.provider"):
        client.request("embeddings/fill")
    program = "import sys; from postil.server.cli.main import main; main(['query', 'jitter']); print(*sys.modules)"
    options = {"cwd": scene.root, "env": {"POSTIL_HOME": str(scene.home)}, "capture_output": True, "text": True}
    printed = subprocess.run([sys.executable, "-P", "-c", program], check=True, **options).stdout
    assert NOTE["title"] in printed
    assert not {"httpx2", "onnxruntime", "postil.memory.embeddings.embedder"} & set(printed.split())


def test_notes_pages_and_documents_are_found_by_meaning(scene, endpoint):
    client = served(scene, endpoint, {"guide.md": "Intro.\n\n# Vehicles\nDistance.\n", "other.md": "# Fonts\nSerif.\n"})
    client.request("edit_memory_page", command="create", path="a.md", file_text="- Fonts\n- vehicle distance\n")
    assert client.request("embeddings/fill")["left"] == 0
    found = {hit["type"]: hit.get("citation") or hit["title"] for hit in client.hits(ASKED)}
    assert found == {"note": NOTE["title"], "page": "a.md:2", "doc": "guide.md:3"}
    assert titles(client, "tomato soup") == titles(client, type="symbol") == titles(client, tags=["other"]) == []
    assert client.hits(ASKED, type="note", explain=True)[0]["why"]["words"] == 0
    scene.put({"guide.md": "\n\n\n\n# Vehicles\nDistance.\n"})
    assert [hit["citation"] for hit in client.hits(ASKED, type="doc")] in ([], ["guide.md:5"])
    eventually(lambda: [hit["citation"] for hit in client.hits(ASKED, type="doc")], ["guide.md:5"])


def test_the_weight_and_the_floor(scene, endpoint):
    client = served(scene, endpoint)
    client.request("remember", title="Notes on billing, colours, fonts, a lorry", body="Also an odometer and soup.")
    client.request("embeddings/fill")
    for settings, first, count in [
        ({"weight": 1}, "Parked", 2),
        ({"weight": 0}, "Notes", 1),
        ({"floor": 0.9}, "Notes", 1),
    ]:
        scene.configure(endpoint.settings(**settings))
        found = titles(client, type="note")
        assert (found[0].split()[0], len(found)) == (first, count)


def test_a_note_is_recalled_by_meaning_but_never_forgotten_by_it(scene, endpoint):
    client = served(scene, endpoint)
    client.request("embeddings/fill")
    context = client.request("session/context", message="the lorry odometer", _meta={"session": "s"})
    assert NOTE["title"] in context["message"]
    assert "its meaning" in client.request("memory_audit", action="recall")["text"]
    with pytest.raises(NotFound):
        client.request("forget", query=ASKED)


def test_a_hook_recalls_by_meaning_while_the_mcp_server_runs(scene, endpoint):
    served(scene, endpoint).request("embeddings/fill")

    def is_recalled(session):
        # The briefing lists the title in any case.
        return NOTE["body"] in Host(scene, session=session).told("UserPromptSubmit", prompt="the lorry odometer")

    assert not is_recalled("alone")
    with closing(Mcp(scene, [*POSTIL, "-C", str(scene.root)])):
        eventually(lambda: is_recalled(uuid4().hex), True)


def test_new_and_edited_notes_need_no_backfill_and_deleted_ones_lose_their_vectors(scene, endpoint):
    client = served(scene, endpoint)
    eventually(lambda: titles(client), [NOTE["title"]])
    id = client.hits(ASKED)[0]["id"]
    client.request("revise_memory", id=id, action="edit", title="Fonts")
    client.request("remember", title="Colours", body="Blue.")
    eventually(lambda: titles(client), [])
    eventually(lambda: len(stored(scene)), 2)
    client.request("forget", ids=[id], purge=True)
    eventually(
        lambda: (titles(client), stored(scene)), ([], [("notes", f"text-embedding-3-small at {endpoint.url}", 512)])
    )


@pytest.mark.parametrize("change", ["model", "dimensions", "the endpoint's length"])
def test_vectors_carry_their_model_and_length(scene, endpoint, change):
    client = served(scene, endpoint, model="first")
    assert client.request("embeddings/fill")["embedded"] == 1
    assert client.request("embeddings/fill")["embedded"] == 0
    model, length = ("second", 512) if change == "model" else ("first", 256)
    endpoint.length = 512 if change == "dimensions" else length
    scene.configure(endpoint.settings(model=model, dimensions=length * (change == "dimensions")))
    expected = [("notes", f"{model} at {endpoint.url}", length)]
    eventually(lambda: (titles(client, f"{ASKED} ..."), stored(scene)), ([NOTE["title"]], expected))


def test_requests_keep_to_the_limits_and_replies_are_put_in_order(scene, endpoint):
    files = {f"{n}.md": f"# Part{n}x\n" + f"{'字' * 2900}\n" for n in range(45)} | {"z.md": "# Vehicle\nDistance\n"}
    client = served(scene, endpoint, files, batch_size=2048)
    client.request("remember", title="Long", body="word " * 10_000)
    assert client.request("embeddings/fill")["left"] == 0
    assert len(endpoint.texts) == len(set(endpoint.texts)), "a request was refused and sent again"
    assert [hit["path"] for hit in client.hits(ASKED, type="doc")] == ["z.md"]
    scene.configure(endpoint.settings(batch_size=7))
    endpoint.requests.clear()
    assert client.request("embeddings/fill", rebuild=True)["embedded"] >= 48
    assert max(len(request["input"]) for request in endpoint.requests) == 7


def test_a_server_with_a_smaller_limit_gets_shorter_texts(scene, endpoint):
    endpoint.max_text_bytes = 500
    client = served(scene, endpoint)
    client.request("remember", title="Long", body="word " * 1000)
    assert client.request("embeddings/fill") | {"text": ""} == {
        "text": "", "model": "text-embedding-3-small", "embedded": 2, "left": 0, "problem": "",
    }  # fmt: skip


@pytest.mark.parametrize("reply", [(429, {"error": {"message": "Slow down."}}, {"Retry-After": "0"}), (0, "")])
def test_a_rate_limit_or_an_outage_is_waited_out(scene, endpoint, reply):
    client = served(scene, endpoint)
    for _ in ("while the model loads", "afterwards"):
        endpoint.script = [reply]
        assert client.request("embeddings/fill", rebuild=True)["embedded"] == 1


def test_a_text_that_is_always_refused_costs_only_its_own_vector(scene, endpoint):
    endpoint.refused = "poison"
    client = served(scene, endpoint, {"a.md": "# A\npoison\n\n# B\nFonts\n\n# Vehicle\nDistance\n"}, batch_size=2)
    embedded = client.request("embeddings/fill")
    assert (embedded["embedded"], embedded["left"], "NaN" in embedded["problem"]) == (3, 1, True)
    assert len(client.hits("poison")) == 1
    assert [hit["line"] for hit in client.hits(ASKED, type="doc")] == [7]


@pytest.mark.parametrize("change", ["off", "broken"])
def test_a_backfill_stops_when_the_layer_is_switched_off(scene, endpoint, change):
    def switch(text, length):
        if "Part" in text:
            scene.configure({"off": "", "broken": "[embeddings"}[change])
        return scripted_vector(text, length)

    endpoint.vector = switch
    scene.configure(endpoint.settings(batch_size=1))
    client = scene.local({f"{n}.md": f"# Part{n}x\nText.\n" for n in range(20)})
    with client.memory.projects.using(str(scene.root)) as project:
        with suppress(BadSettings):
            client.hits(ASKED)
        eventually(lambda: project.vectors.busy, False)
    assert sum("Part" in text for text in endpoint.texts) == 1


def test_two_processes_share_a_backfill(scene, endpoint):
    scene.configure(endpoint.settings(batch_size=1))
    clients = [scene.local({"a.md": "".join(f"# Part{n}x\nText.\n" for n in range(100))}), scene.local()]
    with ThreadPoolExecutor() as threads:
        assert [*threads.map(lambda client: client.request("embeddings/fill")["left"], clients)] == [0, 0]
    assert sum("Part" in text for text in endpoint.texts) < 140


def test_an_unforeseen_error_falls_back_to_words_too(scene, endpoint, monkeypatch):
    client = served(scene, endpoint)
    monkeypatch.setattr("httpx2.Client", lambda **_: open(scene.base / "no-such-certificates"))  # noqa: SIM115
    assert titles(client, "jitter") == [NOTE["title"]]
    assert "FileNotFoundError" in layer(client)["problem"]


def test_searches_while_the_model_loads_are_no_failure(scene, endpoint):
    scene.configure(endpoint.settings(wait_seconds=0.01, timeout_seconds=600))
    endpoint.open.clear()
    client = scene.local({}, long_lived=True)
    client.request("remember", **NOTE)
    for number in range(8):
        assert titles(client, f"jitter {number}") == [NOTE["title"]]
    assert (layer(client)["state"], layer(client)["left"]) == ("working", 1)


def test_the_status_command_counts_without_the_model(scene, endpoint):
    client = served(scene, endpoint)
    client.request("embeddings/fill")
    client.request("remember", title="Fonts", body="Serif.")
    endpoint.requests.clear()
    assert "Ready with text-embedding-3-small; 1 done, 1 left" in scene.run("status").stdout
    assert endpoint.requests == []


def test_a_sidecar_drops_an_earlier_failure_once_the_model_works(scene, endpoint):
    client = served(scene, endpoint)
    client.request("embeddings/fill")
    endpoint.script = [(404, "Gone")]
    assert "Gone" in client.request("embeddings/fill")["problem"]
    sidecar = scene.sidecar()
    eventually(lambda: layer(sidecar)["state"], "ready")


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ((401, {"error": {"message": f"Incorrect key {KEY[:9]}***"}}), "refused the key (401)"),
        ((404, {"error": {"message": f"No such model for {KEY}"}}), "404: No such model for …"),
        ((429, {"error": {"message": "No credit", "code": "insufficient_quota"}}), "429: No credit"),
        ((302, "", {"Location": "/elsewhere"}), "answered 302"),
        ((200, "<html>"), "did not answer with embeddings"),
        ((200, {"data": []}), "one vector for each text"),
        ((200, {"data": [{"index": n, "embedding": [0, 0]} for n in range(12)]}), "empty or not finite"),
    ],
)
def test_a_failure_falls_back_to_words_and_is_said_once(scene, endpoint, monkeypatch, caplog, reply, problem):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.script = [reply] * 50
    client = served(scene, endpoint, api_key_env="MY_KEY")
    with caplog.at_level(logging.WARNING):
        for _ in range(3):
            assert titles(client, "jitter") == [NOTE["title"]]
        state = layer(client)
    assert (state["state"], state["left"]) == ("failed", 1)
    assert problem in state["problem"]
    assert len(caplog.records) == len(endpoint.requests) == 1
    assert endpoint.keys == [f"Bearer {KEY}"]
    kept = b"".join(file.read_bytes() for file in scene.home.rglob("*") if file.is_file())
    assert KEY[:9] not in caplog.text + json.dumps(state) + kept.decode("latin-1")
    endpoint.script = []
    assert client.request("embeddings/fill")["left"] == 0
    assert layer(client)["state"] == "ready"


def test_a_repeated_search_does_not_hide_a_failure(scene, endpoint):
    client = served(scene, endpoint, wait_seconds=60)
    eventually(lambda: titles(client), [NOTE["title"]])
    endpoint.script = [(404, "Gone")]
    assert titles(client, "truck") == titles(client) == []
    assert "Gone" in layer(client)["problem"]


def test_a_missing_key_is_named_and_nothing_is_sent(scene, endpoint):
    assert (
        "variable MY_KEY holds no key"
        in served(scene, endpoint, api_key_env="MY_KEY").request("embeddings/fill")["problem"]
    )
    assert endpoint.requests == []


def test_credentials_in_documents_and_queries_are_not_sent(scene, endpoint):
    client = served(scene, endpoint, {"a.md": f"# Setup\nexport OPENAI_API_KEY={KEY}\n"})
    client.request("embeddings/fill")
    client.hits(f"why does {KEY} fail")
    assert sum("Setup" in text or "why does" in text for text in endpoint.texts) == 2
    assert KEY not in "".join(endpoint.texts)
    assert set(endpoint.keys) == {None}


def test_an_endpoint_that_hangs_holds_up_no_prompt_or_search(scene, endpoint):
    scene.project()
    scene.configure(endpoint.settings(wait_seconds=0.05, timeout_seconds=600))
    sidecar = scene.sidecar()
    id = sidecar.request("remember", title="ECONNRESET in the uploader", body="Retry once.")["id"]
    sidecar.request("embeddings/fill")
    endpoint.open.clear()
    for number in range(8):
        meta = {"session": f"s{number}"}
        assert sidecar.request("session/context", message=f"ECONNRESET, try {number}", _meta=meta)["notes"] == [id]
        assert titles(sidecar, f"uploader {number}") == ["ECONNRESET in the uploader"]
    assert layer(sidecar)["state"] == "failed"
    sidecar.close()
    assert sidecar.process.returncode == 0


def test_damaged_vectors_are_made_again(scene, endpoint):
    served(scene, endpoint).request("embeddings/fill")
    for file in scene.home.glob("indexes/*/vectors-1.db*"):
        file.unlink()
        file.write_bytes(b"not a database" * 500)
    client = scene.local()
    eventually(lambda: titles(client), [NOTE["title"]])


def test_the_command_reports_what_is_left_and_doctor_the_state(scene, endpoint):
    served(scene, endpoint, {"a.md": "# A\nText.\n"})
    endpoint.script = [(404, "No such model")] * 50
    failed = scene.run("embed")
    assert (failed.returncode, "2 left" in failed.stdout, "No such model" in failed.stdout) == (1, True, True)
    assert "Failed with text-embedding-3-small" in scene.run("doctor").stdout
    endpoint.script = []
    done = scene.run("embed")
    assert (done.returncode, "2 have a vector, 0 left" in done.stdout) == (0, True)
    assert "Ready with text-embedding-3-small" in scene.run("doctor").stdout
