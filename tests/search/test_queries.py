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
        "docs": [], "notes": [], "match": {"line": 4, "text": "func parseHTTPHeader(line string) {}"},
        "source": "// Splits at the first colon.\nfunc parseHTTPHeader(line string) {}",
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


@pytest.mark.parametrize(
    ("query", "citation"),
    [
        ("src/cart.py", "src/cart.py:1"),
        ("./src/cart.py:5", "src/cart.py:5"),
        ("src\\prices.py:3:9", "src/prices.py:1"),
        ("prices.py:999", "src/prices.py:1"),
        ("`sum.h`", "src/sum.h:1"),
        ("test_prices.py", "tests/test_prices.py:1"),
        ("guide.md", "docs/guide.md:1"),
        ("guide.md:5", "docs/guide.md:3"),
        ("deploy.sh:2", "scripts/deploy.sh:2"),
        ("deploy", "scripts/deploy.sh:1"),
    ],
)
def test_a_path_finds_its_file(memory, query, citation):
    assert memory.hits(query)[0]["citation"] == citation


def test_qualified_names(scene):
    source = "def dump(): ...\ndef dumps(): ...\nclass Map:\n    def has(self): ...\n    def dumps(self): ...\n"
    memory = scene.local({"shop/_codec.py": source, "a.py": source, "about.md": "# About\n\nPrices.\n"})
    wanted = {
        "codec.dumps": "shop/_codec.py:2",
        "shop.dump": "shop/_codec.py:1",
        "a.dumps(value, indent=2)": "a.py:2",
        "shop.codec.Map.dumps": "shop/_codec.py:5",
        "shop.Map.has": "shop/_codec.py:4",
        "Map.has": "a.py:4",
        "about": "about.md:1",
    }
    assert {query: memory.hits(query)[0]["citation"] for query in wanted} == wanted


def test_pages_join_up_and_parts_add_up_to_the_order(scene):
    def source(n):
        body = "    parcel(zone)\n" * (n % 7) + "    weight\n" * (n % 5) + "    other\n" * (n * 13 % 40)
        return f"def {'parcel' if n % 2 else f'zone_{n}'}():\n{body}    pass\n\ndef weight_{n}(parcel): ...\n"

    memory = scene.local({f"{'tests' if n % 9 == 0 else 'src'}/f{n}.py": source(n) for n in range(60)})
    for query in ("parcel", "zone parcel weight", "src/f3.py"):
        whole = memory.hits(query, limit=150, explain=True)
        pages = [memory.hits(query, limit=7, offset=offset, explain=True) for offset in range(0, len(whole), 7)]
        assert [hit for page in pages for hit in page] == whole
        assert len({hit["citation"] for hit in whole}) == len(whole)
        sums = [sum(hit["why"].values()) for hit in whole]
        assert sums == pytest.approx(sorted(sums, reverse=True), abs=0.1)


@pytest.mark.parametrize("files", [{}, {"a.py": ""}, {"a.py": "()\n", "b.md": "---\n"}])
def test_a_project_without_words_has_no_hits(scene, files):
    memory = scene.local(files)
    assert [memory.hits(query) for query in ("tariff", "is", "x/y.py", "连接池")] == [[]] * 4


def test_the_end_of_a_very_long_function_and_script_is_found(scene):
    body = "".join(f"    step{n}x()\n" for n in range(1500))
    memory = scene.local({"a.py": f"def run():\n{body}", "b.py": "pass\n" * 70_000 + "launch(rocket)\n"})
    queries = ("step510x", "step1499x", "launch rocket", "step7x " + "unheard of " * 360)
    assert [memory.hits(query)[0]["citation"] for query in queries] == ["a.py:1", "a.py:1", "b.py:70001", "a.py:1"]


@pytest.mark.parametrize("path", ["tests/test_a.py", "notes.md"])
def test_a_test_or_document_that_answers_has_a_place_among_code(scene, path):
    code = {f"src/m{n}.py": f"def f{n}():\n    parcel(zone)\n\ndef g{n}():\n    late(refund)\n" for n in range(12)}
    memory = scene.local({**code, path: "# A refund is due in this zone if the parcel is late\n"})
    assert path in [hit["path"] for hit in memory.hits("late parcel zone refund", limit=3)]


def test_a_title_that_is_cut_says_so(scene):
    filler = "lengthy " * 30
    client = scene.local({"guide.md": f"# Quotation {filler}\n", "run.py": f"print('farewell {filler}')\n"})
    titles = [client.hits(word)[0]["title"] for word in ("quotation", "farewell")]
    assert titles == [f"Quotation {filler}"[:199] + "…", f"print('farewell {filler}"[:199] + "…"]


def test_a_name_is_found_though_its_qualifiers_are_rarer(scene):
    others = {f"m{n}.py": "x = 'total'\n" for n in range(5)}
    client = scene.local({"zebra/quux.py": "def total(): ...\n", "b.py": "zebra = quux = 1\n", **others})
    assert client.hits("zebra.quux.total")[0]["citation"] == "zebra/quux.py:1"


def test_a_dotted_key_with_hyphens_is_found_by_its_whole_name(scene):
    workflow = "jobs:\n  unit-tests:\n    python-version: 3\n  docs:\n    python-version: 3\n"
    client = scene.local({"test-suite.yml": workflow, "a.py": "def python_version(): ...\n"})
    assert client.hits("jobs.unit-tests.python-version")[0]["citation"] == "test-suite.yml:3"
    assert client.hits("jobs.docs.python-version")[0]["citation"] == "test-suite.yml:5"
    assert client.hits("test-suite.yml")[0]["path"] == "test-suite.yml"
