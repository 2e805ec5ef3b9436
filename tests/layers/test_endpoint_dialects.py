"""Endpoints and proxies as they really behave."""

import os
from urllib.parse import urlsplit

import pytest

from postil.memory.embeddings import endpoint as endpoint_module
from postil.memory.embeddings.endpoint import EndpointModel
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.settings import EmbeddingSettings
from support.socks import socks_proxy

LONG = "word " * 200
OUTAGE = (500, {"error": {"message": "The server had an error while processing your request."}})


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(endpoint_module, "_FIRST_RETRY_SECONDS", 0.001)


@pytest.fixture
def remote(monkeypatch):
    """Have the endpoint treated as one on another machine, with no proxy set yet."""
    monkeypatch.setattr(endpoint_module, "_LOOPBACK_HOSTS", ())
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def embed(endpoint, texts, **options):
    return EndpointModel(EmbeddingSettings(base_url=endpoint.url), "model").embed(texts, Job(), **options).tolist()


@pytest.mark.parametrize("failures", range(1, 8))
@pytest.mark.parametrize("texts", [[LONG], [LONG, "other " * 200]], ids=["one", "two"])
def test_a_passing_500_shortens_no_text(endpoint, texts, failures):
    endpoint.script = [OUTAGE] * failures
    assert len(embed(endpoint, texts)) == len(texts)
    assert set(endpoint.texts) - {"ready"} == set(texts)


@pytest.mark.parametrize("is_query", [False, True])
def test_a_lasting_500_is_the_endpoints_failure(endpoint, is_query):
    endpoint.script = [OUTAGE] * 50
    with pytest.raises(LayerFailed, match="answered 500"):
        embed(endpoint, [LONG, LONG], is_query=is_query)
    assert set(endpoint.texts) == {LONG, "ready"}


@pytest.mark.parametrize("message", ["input is too large to process", "EOF"])
def test_a_text_that_alone_brings_a_500_is_shortened(endpoint, message):
    answer = endpoint.answer
    endpoint.answer = lambda request: (500, {"error": message}) if request["input"] == [LONG] else answer(request)
    assert len(embed(endpoint, [LONG])) == 1
    assert endpoint.texts[-1] == LONG[:500]


@pytest.mark.parametrize("indexes", [(None, 1), (1, None), (None, None), (0, 0)])
def test_vectors_without_an_index_keep_their_order(endpoint, indexes):
    vectors = [[0, 1], [1, 0]] if indexes[0] else [[1, 0], [0, 1]]
    items = [{} if index is None else {"index": index} for index in indexes]
    endpoint.script = [(200, {"data": [item | {"embedding": row} for item, row in zip(items, vectors, strict=True)]})]
    assert embed(endpoint, ["a", "b"]) == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("scheme", "no_proxy", "count"),
    [("socks5", "", 1), ("socks5h", "", 1), ("socks5", "127.0.0.1", 0), ("socks", "127.0.0.1", 0)],
)
def test_a_socks_proxy_is_used_unless_the_endpoint_is_exempt(endpoint, remote, monkeypatch, scheme, no_proxy, count):
    with socks_proxy(urlsplit(endpoint.url).port) as (address, connections):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{address}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        assert (len(embed(endpoint, ["a"])), len(connections)) == (1, count)


def test_a_proxy_of_an_unknown_kind_is_named_and_not_gone_round(endpoint, remote, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", endpoint.url.replace("http", "socks4"))
    with pytest.raises(LayerFailed, match="ALL_PROXY is not an http, https, socks5 or socks5h URL"):
        embed(endpoint, ["a"])
    assert endpoint.requests == []
