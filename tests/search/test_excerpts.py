"""What a hit quotes: its range, the line that matched, and the source of a symbol that the query names."""

import json

from support.scene import TARIFF

TOKEN = "ghp_" + "x7Rq2LmV9tB4nK8sD1wZ6yH3cF5gJ0aP"
CHECKOUT = "from rates import compute_tariff\n\n\ndef checkout(parcel):\n    return compute_tariff(parcel.zone, 1)\n"


def best_match(client, query):
    match = client.hits(query)[0]["match"]
    return match["line"], match["text"]


def test_a_hit_shows_its_range_and_the_line_that_matched(scene):
    client = scene.local({"rates.py": TARIFF, "run.py": "import sys\n\nsys.exit('no carrier given')\n"})
    assert client.request("query_memory", query="heavy surcharge")["text"].split("\n") == [
        "rates.py:1-5 def compute_tariff(zone: str, weight: float) -> int",
        "  4: base += heavy_surcharge(zone, weight)",
    ]
    assert best_match(client, "no carrier given") == (3, "sys.exit('no carrier given')")
    assert best_match(client, "rates.py:3") == (3, "if weight > 20:")


def test_a_line_that_is_shown_already_is_not_repeated(scene):
    source = "// Rounds to whole cents.\nfunction roundPrice(price) {\n  return Math.round(price)\n}\n"
    client = scene.local({"a.js": source})
    for query, line in (("whole cents", 1), ("price round", 2)):
        answer = client.request("query_memory", query=query)
        assert answer["hits"][0]["match"]["line"] == line
        assert answer["text"] == "a.js:2-4 function roundPrice(price)\n  Rounds to whole cents."


def test_the_line_is_right_far_into_a_file_and_in_a_very_long_symbol(scene):
    body = "    step()\n" * 700
    files = {
        "late.py": "\n" * 505 + "def late():\n" + "    step()\n" * 10 + "    unload_cargo()\n",
        "long.py": f"def long():\n{body}    raise_anchor()\n{body}",
    }
    client = scene.local(files)
    assert best_match(client, "unload cargo") == (517, "unload_cargo()")
    assert best_match(client, "raise anchor") == (702, "raise_anchor()")


def test_the_line_is_read_as_the_file_was_indexed(scene):
    source = "def prix():\n    return 'le péage déjà réglé à la frontière, %s'\n"
    files = {
        "crlf.py": (source % "alpha").replace("\n", "\r\n").encode(),
        "bom.py": (source % "bravo").encode("utf-8-sig"),
        "wide.py": (source % "delta").encode("utf-16"),
        "old.py": (source % "gamma").encode("cp1252"),
    }
    client = scene.local(files)
    for word in ("alpha", "bravo", "delta", "gamma"):
        assert best_match(client, word) == (2, f"return 'le péage déjà réglé à la frontière, {word}'")


def test_a_document_gives_its_best_line_and_a_long_one_is_cut_around_the_match(scene):
    filler = "Nothing of note is said here. "
    guide = (
        f"# Guide\n\n{filler * 12}\n\nA valid parcel.\nEach id is retried twice.\n\n{filler * 20}Customs fees apply.\n"
    )
    client = scene.local({"guide.md": guide, "zh.md": "# 部署\n\n先看这里。\n\n重启之前清空连接池。\n"})
    assert best_match(client, "id") == best_match(client, "retry") == (6, "Each id is retried twice.")
    assert "\n  6: Each id is retried twice." in client.request("query_memory", query="retry")["text"]
    line, text = best_match(client, "customs fee")
    assert (line, text[0], text.endswith("Customs fees apply."), len(text) <= 200) == (8, "…", True, True)
    assert best_match(client, "连接池") == (5, "重启之前清空连接池。")


def test_a_notebook_gives_the_line_of_its_file(scene):
    cells = [{"cell_type": "code", "source": ["def plot():\n", "    draw_ridership()\n"]}]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    line, quoted = best_match(scene.local({"a.ipynb": text}), "ridership")
    assert quoted == "draw_ridership()"
    assert quoted in text.split("\n")[line - 1]


def test_a_page_gives_its_best_line(scene):
    client = scene.local({})
    client.request("edit_memory_page", command="create", path="a.md", file_text="# Ports\n\n- Staging\n  uses redis\n")
    assert best_match(client, "redis") == (4, "uses redis")


def test_credentials_are_masked_in_lines_and_in_source(scene):
    files = {
        "a.py": f"def connect():\n    return open_tunnel('{TOKEN}')\n",
        "b.py": f"def dial():\n    return [{'0, ' * 600}ring_twice('{TOKEN}')]\n",
        "guide.md": f"# Guide\n\n```\nexport DEPLOY_HANDLE={TOKEN}\n```\n",
    }
    client = scene.local(files)
    for query in ("connect", "open tunnel", "ring twice", "deploy handle"):
        answer = client.request("query_memory", query=query)
        assert answer["hits"], query
        assert TOKEN[4:14] not in json.dumps(answer), query


def test_an_exact_name_brings_its_source_in_place_of_other_hits(scene):
    files = {"rates.py": TARIFF, "shop.py": CHECKOUT, "tests/test_a.py": "def compute_tariff(): ...\n"}
    client = scene.local(files)
    note = client.request("remember", title="compute_tariff is in cents", body="No floats.")["id"]
    answer = client.request("query_memory", query="compute_tariff")
    assert answer["hits"][0]["source"] == TARIFF.rstrip()
    assert "\n  3:     if weight > 20:\n" in answer["text"]
    assert ("tests/test_a.py:1" in answer["text"], note in answer["text"]) == (True, True)
    assert "shop.py" not in answer["text"]
    assert "shop.py" in {hit.get("path") for hit in answer["hits"]}
    offset = int(answer["text"].rpartition("offset=")[2].partition(".")[0])
    assert "shop.py:4-5" in client.request("query_memory", query="compute_tariff", offset=offset)["text"]


def test_a_long_symbol_a_field_and_mere_words_leave_the_other_hits(scene):
    files = {
        "a.py": "def long_haul():\n" + "    step()\n" * 60 + "class Van:\n    pay_load: int\n" + TARIFF,
        "b.py": "def use(van):\n    return long_haul(van.pay_load, compute_tariff())\n",
    }
    client = scene.local(files)
    for query in ("long_haul", "pay_load", "compute tariff"):
        answer = client.request("query_memory", query=query)
        assert "source" not in answer["hits"][0]
        assert "b.py:1-2" in answer["text"]


def test_a_credential_in_a_functions_signature_is_masked(scene):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    answer = scene.local({"a.py": f'def log_in(token="{token}"): ...\n'}).request("query_memory", query="log_in")
    assert answer["hits"][0]["name"] == "log_in"
    assert token not in str(answer)
