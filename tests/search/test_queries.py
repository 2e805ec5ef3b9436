import pytest

from support.scene import TARIFF

POOL = """\
# Guide

## Connection limits

The pool keeps ten connections open and closes idle ones after a minute.

## 部署说明

重启服务之前必须先清空数据库连接池，再跑migrate脚本。
"""
FILES = {
    "src/prices.py": TARIFF,
    "src/cart.py": "class Cart:\n    def total(self): ...\n\nclass Order:\n    def total(self): ...\n",
    "src/headers.go": "package a\n\n// Splits at the first colon.\nfunc parseHTTPHeader(line string) {}\n",
    "src/sum.h": "int checksum(char *data);\n",
    "src/sum.c": "\nint checksum(char *data) { return 0; }\n",
    "src/words.js": "export function is(a, b) {}\n",
    "scripts/deploy.sh": "#!/bin/sh\nset -e\nrsync --archive site/ mirror:/var/www\n",
    "tests/test_prices.py": "def test_heavy_parcels_cost_more():\n    assert compute_tariff('a', 30) > 1\n",
    "docs/guide.md": POOL,
}


@pytest.fixture
def memory(scene):
    return scene.local(FILES)


@pytest.mark.parametrize(
    ("query", "citation"),
    [
        ("compute_tariff", "src/prices.py:1"),
        ("computeTariff", "src/prices.py:1"),
        ("tariff compute", "src/prices.py:1"),
        ("where are tariffs computed?", "src/prices.py:1"),
        ("fuel factor", "src/prices.py:1"),
        ("ｃｏｍｐｕｔｅ＿ｔａｒｉｆｆ", "src/prices.py:1"),
        ("http header parsing", "src/headers.go:4"),
        ("first colon", "src/headers.go:4"),
        ("Order.total", "src/cart.py:5"),
        ("Cart::total()", "src/cart.py:2"),
        ("checksum", "src/sum.c:2"),
        ("is", "src/words.js:1"),
        ("rsync mirror", "scripts/deploy.sh:3"),
        ("test for heavy parcels", "tests/test_prices.py:1"),
        ("test_heavy_parcels_cost_more", "tests/test_prices.py:1"),
        ("connection limits", "docs/guide.md:3"),
        ("when are idle connections closed", "docs/guide.md:3"),
        ("清空", "docs/guide.md:7"),
        ("怎么清空连接池", "docs/guide.md:7"),
        ("池", "docs/guide.md:7"),
        ("migrate", "docs/guide.md:7"),
    ],
)
def test_the_best_hit(memory, query, citation):
    assert memory.hits(query)[0]["citation"] == citation


def test_nothing_of_substance_finds_nothing(memory):
    for query in ("", "the of and", "?!", "kubernetes helm chart zone rollout", "天气预报", "x" * 100_000):
        answer = memory.request("query_memory", query=query, type="symbol")
        assert (answer["hits"], answer["text"]) == ([], "Nothing found."), query


def test_any_query_is_plain_text(memory):
    for noise in ('"', "NOT", "a OR b", "*", "%", "'; DROP TABLE files; --", "(?P<", "\\", "\0", "path:x", "-n"):
        assert memory.hits(f"compute_tariff {noise}")[0]["citation"] == "src/prices.py:1", noise


def test_type_narrows_the_hits(memory):
    kinds = {
        type: {hit["type"] for hit in memory.hits("migrate rsync tariff", type=type)} for type in ("symbol", "doc")
    }
    assert kinds == {"symbol": {"symbol"}, "doc": {"doc"}}


def test_a_symbol_hit_in_full(memory):
    assert memory.hits("parseHTTPHeader", limit=1)[0] == {
        "type": "symbol", "title": "parseHTTPHeader", "score": 100, "path": "src/headers.go", "line": 4, "end_line": 4,
        "citation": "src/headers.go:4", "name": "parseHTTPHeader", "qualified_name": "parseHTTPHeader",
        "kind": "function", "signature": "func parseHTTPHeader(line string)", "doc": "Splits at the first colon.",
        "docs": [], "notes": [],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("name", "template"), [("{}.md", "# Notes\n\n{}\n"), ("{}.py", "def fail():\n    raise Error('{}')\n")]
)
def test_an_exact_phrase_beats_the_same_words_in_another_order(scene, name, template):
    phrases = {"one": "red queue blocks green worker", "two": "green queue blocks red worker"}
    memory = scene.local({name.format(key): template.format(phrase) for key, phrase in phrases.items()})
    assert [memory.hits(phrase)[0]["path"] for phrase in phrases.values()] == [name.format(key) for key in phrases]


def test_every_word_of_a_long_document_is_searchable(scene):
    body = "\n\n".join(f"Paragraph marker{n}x. " + "Filler words go here. " * 100 for n in range(120))
    hit = scene.local({"long.md": f"# Long\n\n{body}\n"}).hits("marker119x")[0]
    assert hit["line"] <= 241 <= hit["end_line"]
    assert len(hit["summary"]) <= 300


def test_synonyms_find_each_other(scene, memory):
    assert memory.hits("shipping fee") == []
    scene.configure('[search]\nsynonyms = [["shipping fee", "tariff", "运费"]]\n')
    assert [memory.hits(query)[0]["name"] for query in ("shipping fees", "运费")] == ["compute_tariff"] * 2


def test_text_is_capped_and_says_what_it_left_out(scene):
    source = "".join(f'def widget_{n}({"argument, " * 20}):\n    """{"Words. " * 30}"""\n' for n in range(60))
    memory = scene.local({"a.py": source})
    answer = memory.request("query_memory", query="widget", limit=60)
    shown = answer["text"].count("def widget_")
    assert (len(answer["hits"]), len(answer["text"]) <= 8000) == (60, True)
    assert answer["text"].endswith(f"({60 - shown} more hits left out for length; ask with offset={shown}.)")
    assert memory.hits("widget", limit=5, offset=shown) == answer["hits"][shown : shown + 5]


def test_scores_fall_and_their_parts_are_explained(memory):
    hits = memory.hits("compute_tariff", explain=True)
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert {"exact name", "file words", "best line"} <= hits[0]["why"].keys()
    assert hits[1]["why"]["role"] < 0
