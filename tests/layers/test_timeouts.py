"""How long, and how often, an endpoint is waited for. The waits are recorded, and not sat out."""

from types import SimpleNamespace

import pytest

from postil.memory import backoff
from postil.memory.embeddings import embedder
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.settings import EmbeddingSettings


def embedder_of(endpoint, **settings):
    return embedder.Embedder(EmbeddingSettings(provider="openai", base_url=endpoint.url, **settings))


@pytest.mark.parametrize(
    ("reply", "pauses"),
    [
        ((503, "Busy"), [0.5, 1, 2]),
        ((0, ""), [0.5, 1, 2]),
        ((429, "Slow down", {"Retry-After": "7"}), [7] * 3),
        ((429, "Slow down", {"Retry-After": "86400"}), [60] * 3),
    ],
)
def test_a_backfill_tries_four_times(endpoint, reply, pauses):
    endpoint.script, waited = [reply] * 50, []
    job = Job(cancelled=SimpleNamespace(is_set=lambda: False, wait=waited.append))
    with pytest.raises(LayerFailed):
        embedder_of(endpoint).embed(["text"], job)
    assert (len(endpoint.requests), waited) == (4, pauses)


def test_each_failure_doubles_the_rest_up_to_ten_minutes(endpoint, monkeypatch):
    endpoint.script, rests, model = [(404, "Gone")] * 50, [], embedder_of(endpoint)
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: sum(rests)))
    for _ in range(8):
        for _ in ("sent", "refused at once"):
            with pytest.raises(LayerFailed, match="Gone"):
                model.embed(["text"], Job())
        rests.append(0)
        while model.backoff.is_waiting:
            rests[-1] += 1
    assert (rests, len(endpoint.requests)) == ([15, 30, 60, 120, 240, 480, 600, 600], 8)


def test_a_request_that_gets_no_answer_names_its_time_out(endpoint):
    endpoint.open.clear()
    with pytest.raises(LayerFailed, match=r"did not answer in 0\.1 s \(embeddings\.timeout_seconds\)"):
        embedder_of(endpoint, timeout_seconds=0.1).embed(["text"], Job())


def test_a_text_is_cut_at_8000_bytes(endpoint):
    embedder_of(endpoint).embed(["a" * 8000, "字" * 100_000], Job())
    assert endpoint.texts[-2:] == ["a" * 8000, "字" * 2666]
