"""What comes after the definition when a query is a distinctive name."""

import pytest

DEFINITION = {"rates.py": "def compute_tariff(): ...\ndef tariff(): ...\n"}
CALLERS = {f"use{n}.py": f"def use{n}():\n    return compute_tariff() or tariff()\n" for n in range(12)}
COMMON_WORDS = {f"other{n}.py": f"def other{n}():\n    compute(tariff)\n" for n in range(20)}


def titles(client, query, **params):
    return [hit["title"] for hit in client.hits(query, **params)]


def test_it_gets_three_other_hits_unless_more_are_asked_for(scene):
    client = scene.local(DEFINITION | CALLERS)
    assert client.hits("compute_tariff") == client.hits("compute_tariff", limit=8)[:4]
    assert [len(client.hits("compute_tariff", limit=8)), len(client.hits("tariff"))] == [8, 8]


def test_pages_go_on_without_a_gap_or_a_repeat(scene):
    client = scene.local(DEFINITION | CALLERS | COMMON_WORDS)
    pages = [title for offset in range(0, 30, 3) for title in titles(client, "compute_tariff", limit=3, offset=offset)]
    assert pages == titles(client, "compute_tariff", limit=30)
    assert len(set(pages)) == 30


@pytest.mark.parametrize("query", ["compute_tariff", "compute tariff", "tariff compute", "computeTariff"])
def test_its_uses_come_and_its_common_words_do_not(scene, query):
    uses = {
        "cart.py": "from rates import compute_tariff\n\ndef total():\n    return compute_tariff()\n",
        "guide.md": "# Prices\n\nSome text.\nCall `compute_tariff`.\n",
    }
    hits = scene.local(DEFINITION | COMMON_WORDS | uses).hits(query)
    found = [(hit["title"], hit["match"]["line"]) for hit in hits]
    assert found == [("compute_tariff", 1), ("total", 4), ("Prices", 4)]


def test_a_rare_word_brings_the_lines_that_have_all_the_words(scene):
    files = {
        "late.py": "def compute_tariff_late(): ...\n",
        "guide.md": "# Prices\n\nWe compute the tariff daily.\n",
        "apart.py": "def apart():\n    compute()\n    return tariff\n",
    }
    assert titles(scene.local(DEFINITION | files), "compute tariff") == [
        "compute_tariff",
        "compute_tariff_late",
        "Prices",
    ]


def test_one_file_gives_several_uses_if_no_other_has_any(scene):
    uses = "".join(f"def use{n}():\n    return compute_tariff()\n" for n in range(5))
    client = scene.local(DEFINITION | COMMON_WORDS | {"cart.py": uses})
    assert titles(client, "compute_tariff") == ["compute_tariff", "use0", "use1", "use2"]


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("计算运费_v2", "a.py", "def 计算运费_v2(): ...\ndef caller():\n    计算运费_v2()\n"),
        ("计算运费", "a.py", "def 计算运费(): ...\ndef caller():\n    计算运费()\n"),
        ("compute-tariff", "a.sh", "compute-tariff() {\n  :\n}\ncaller() {\n  compute-tariff\n}\n"),
    ],
)
def test_a_name_that_is_no_single_term_keeps_its_uses(scene, name, path, text):
    others = {f"other{n}.md": "compute\n\ntariff\n" for n in range(20)}
    assert titles(scene.local({path: text, **others}), name)[:2] == [name, "caller"]


def test_a_qualifier_chooses_the_uses(scene):
    closers = {f"file{n}.py": f"def read{n}(file):\n    file.close()\n" for n in range(20)}
    files = {
        "engine.py": "class MainEngine:\n    def close(self): ...\n",
        "app.py": "def quit():\n    main_engine.close()\n",
    }
    assert "quit" in titles(scene.local(files | closers), "MainEngine.close")


def test_a_use_outside_any_symbol_is_cited_by_its_line(scene):
    client = scene.local(DEFINITION | {"job.py": "\n" * 70 + "print(compute_tariff())\n"})
    assert [hit["citation"] for hit in client.hits("compute_tariff")] == ["rates.py:1", "job.py:71"]
    assert titles(client, "compute_tariff", type="symbol") == ["compute_tariff"]


def test_a_use_that_has_gone_is_not_cited(scene):
    client = scene.local(DEFINITION | COMMON_WORDS | {"cart.py": "def total():\n    return compute_tariff()\n"})
    assert titles(client, "compute_tariff") == ["compute_tariff", "total"]
    scene.put({"cart.py": "def total():\n    return 0\n"})
    assert titles(client, "compute_tariff") == ["compute_tariff"]


def test_a_tests_helper_is_answered_briefly_only_by_its_exact_name(scene):
    client = scene.local({"tests/support.py": "def compute_tariff(): ...\n", **COMMON_WORDS})
    assert [len(client.hits(query)) for query in ("compute_tariff", "compute tariff")] == [1, 8]


def test_translation_keys_with_its_words_do_not_hide_its_uses(scene):
    languages = ["en", "de", "fi", "fr", "id", "ja", "pl", "zh"]
    labels = {f"locales/{code}.json": '{"menu": {"refresh_feed": "Refresh"}}' for code in languages}
    code = {
        "feeds.go": "package app\n\nfunc RefreshFeed() {}\n",
        "ui.go": "package app\n\nfunc click() { RefreshFeed() }\n",
    }
    client = scene.local(labels | code)
    assert [hit["path"] for hit in client.hits("RefreshFeed")][:2] == ["feeds.go", "ui.go"]
    assert {hit["path"] for hit in client.hits("RefreshFeed", limit=20)} == {*labels, *code}


def test_a_name_with_many_definitions_still_gets_its_uses(scene):
    drivers = {f"driver{n}.py": "def open_channel():\n    return 1\n" for n in range(5)}
    client = scene.local(drivers | {"main.py": "def run(driver):\n    log('start')\n    driver.open_channel()\n"})
    assert [hit["path"] for hit in client.hits("open_channel")][5:] == ["main.py"]


def test_a_private_member_is_found_by_its_qualified_name(scene):
    code = "class Header {\n  #valid = false\n}\nclass Cookie {\n  #valid = true\n}\n"
    client = scene.local({"http.js": code})
    assert [client.hits(f"{owner}.#valid")[0]["line"] for owner in ("Header", "Cookie")] == [2, 5]


def test_a_dot_in_a_computed_name_is_not_taken_for_an_owner(scene):
    client = scene.local({"http.js": "class Header {\n  get [Symbol.toStringTag] () { return 'Header' }\n}\n"})
    assert "[Symbol.toStringTag] () (in Header)" in client.request("query_memory", query="toStringTag")["text"]
