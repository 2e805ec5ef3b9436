"""The replay benchmark runs, and its checks can fail."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from support.scene import TARIFF

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
LEVY = "def levy(amount):\n    return amount * RATE\n"
GUIDE = "# Start\n\nHello.\n\n# Prices\n\nCall `compute_tariff` for a quotation.\n"


@pytest.fixture
def replay(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return lambda name: import_module(f"replay.{name}")


@pytest.fixture
def parsers(replay, scene):
    return replay("parsers").Parsers(scene.base, None)


def make_history(scene):
    """`compute_tariff` shifts, moves and is renamed; `levy` is deleted."""
    scene.project({"a.py": TARIFF + LEVY, "guide.md": GUIDE})
    for files in (
        {"a.py": "\n" + TARIFF + LEVY},
        {"a.py": LEVY, "shop/b.py": TARIFF},
        {"a.py": None, "shop/b.py": "\n" + TARIFF.replace("compute_tariff", "quote_tariff")},
    ):
        scene.put(files)
        scene.commit()


def test_a_small_history_is_replayed(scene):
    make_history(scene)
    done = subprocess.run(
        [sys.executable, BENCHMARKS / "replay", scene.root, "HEAD~3..HEAD"], stdout=subprocess.PIPE, check=True
    )
    figures = json.loads(done.stdout)
    assert (figures["commits"], figures["fresh"]["commits_timed"], figures["citations"]["wrong"]) == (3, 3, 0)
    assert {"symbol", "linked_doc", "anchor"} <= figures["citations"]["by_kind"].keys()
    assert figures["notes"]["ever"] == {"followed": 2, "rightly_missing": 1, "misplaced": 0, "lost": 0, "undecided": 0}
    assert figures["notes"]["of_those_moved_or_renamed"]["followed"] == 1


def test_each_kind_of_wrong_citation_is_counted(scene, replay, parsers):
    client = scene.local({"a.py": TARIFF + LEVY + "print('farewell')\n", "guide.md": GUIDE})
    client.request("remember", title="Rounding", body="Half goes to even.", symbols=["levy"])
    symbol, doc, code, note = (
        client.hits(query)[0] for query in ("compute_tariff", "quotation", "farewell", "Rounding")
    )

    def wrong(*hits):
        checker = replay("citations").Checker(scene.root, parsers)
        checker.check(hits, "")
        return [fault.split()[1] for fault in checker.wrong]

    def cited_at(hit, path, line):
        return {**hit, "path": path, "line": line, "citation": f"{path}:{line}"}

    def with_link_at(hit, links, line):
        return {**hit, links: [{**hit[links][0], "line": line}]}

    assert wrong(symbol, doc, code, note) == []
    for spoilt, kind in (
        (cited_at(symbol, "a.py", 2), "symbol"),
        (cited_at(symbol, "gone.py", 1), "symbol"),
        ({**symbol, "citation": "a.py:2"}, "symbol"),
        ({**symbol, "end_line": 4}, "symbol"),
        ({**symbol, "qualified_name": "Cart.compute_tariff"}, "symbol"),
        (cited_at(doc, "guide.md", 1), "doc"),
        (cited_at(doc, "guide.md", 7), "doc"),
        ({**doc, "summary": "Something else entirely."}, "doc"),
        (cited_at(code, "a.py", 7), "code"),
        (with_link_at(symbol, "docs", 1), "linked_doc"),
        (with_link_at(doc, "symbols", 6), "linked_symbol"),
        (with_link_at(note, "anchors", 1), "anchor"),
    ):
        assert wrong(spoilt) == [kind], spoilt


def test_wrong_citations_in_settings_notebooks_and_other_text_are_counted(scene, replay, parsers):
    cells = [{"cell_type": "code", "source": source} for source in (["import os"], ["print('farewell')\n", LEVY])]
    client = scene.local(
        {
            "app.yml": "session:\n  expireTime: 30\n  header: X\n",
            "schema.sql": "CREATE TABLE fares (\n  id integer\n);\n",
            "model.py": "class Probe:\n    grace = 1\n    other = 2\n",
            "study.ipynb": json.dumps({"cells": cells}, indent=1),
            "app.conf": "listen 80\nmailer_password = hunter2\n",
        }
    )
    hits = [client.hits(query)[0] for query in ("expireTime", "fares", "grace", "levy", "farewell", "mailer")]
    key, _, _, _, cell_line, masked = hits
    checker = replay("citations").Checker(scene.root, parsers)
    checker.check(hits, "")
    assert (checker.wrong, checker.unparsed, len(checker.extensions)) == ([], 0, 5)

    above = [{**hit, "line": hit["line"] - 1, "citation": f"{hit['path']}:{hit['line'] - 1}"} for hit in hits]
    anchor = {"path": "app.conf", "line": 1, "symbol": None, "text": "listen 443"}
    spoilt = [
        *above,
        {**key, "qualified_name": "header.expireTime"},
        {**cell_line, "cell": 1},
        {**masked, "title": "other_password = REDACTED"},
        {"type": "note", "anchors": [anchor]},
    ]
    checker.check(spoilt, "")
    assert len(checker.wrong) == len(spoilt), checker.wrong


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("faq.md", "---\ntitle: Prices\ntags:\n  - money\n---\n\nCall `compute_tariff`.\n\n# Other\n\nNothing.\n"),
        ("log.md", "# Prices\n\nMended compute\\_tariff() at last.\n\n# Other\n\nNothing.\n"),
        ("tip.md", "# Start\n\n> ## Tip\n> Call `compute_tariff`.\n\n- ### Other\n  Nothing.\n"),
        ("api.md", f"# {'lengthy ' * 24}overflowing\n\nCall `compute_tariff`.\n\n# Other\n\nNothing.\n"),
        ("use.adoc", "= Prices\n\nCall `compute_tariff`.\n\n== Other\n\nNothing.\n"),
        ("use.rst", "Prices\n``````\n\n::\n\n    # once\n\nCall ``compute_tariff``.\n\nOther\n`````\n\nNothing.\n"),
    ],
)
def test_a_link_is_judged_by_its_documents_own_markup(scene, replay, parsers, path, text):
    hit = scene.local({"a.py": TARIFF, path: text}).hits("compute_tariff")[0]
    [link] = hit["docs"]
    elsewhere = {"path": path, "line": text.count("\n", 0, text.index("Other")) + 1, "title": "Other"}
    checker = replay("citations").Checker(scene.root, parsers)
    checker.check([{**hit, "docs": [link, elsewhere]}], "")
    assert checker.wrong == [f": linked_doc {path}:{elsewhere['line']} does not mention compute_tariff"]


def test_misplaced_and_lost_anchors_are_told_from_followed_ones(scene, replay, parsers):
    make_history(scene)
    first, *rest = replay("history").History(scene.root, scene.base / "clone", parsers).steps("HEAD~3", "HEAD")
    tariff, levy = map(replay("lineage").Lineage, first.after["a.py"])
    for step in rest:
        tariff.advance(step)
        levy.advance(step)
    right = {"path": "shop/b.py", "line": 2, "symbol": "quote_tariff"}
    anchors = [right, {**right, "path": "a.py"}, {**right, "line": None}]
    assert [tariff.judge(anchor) for anchor in anchors] == ["followed", "misplaced", "lost"]
    assert [levy.judge(anchor) for anchor in anchors] == ["misplaced", "misplaced", "rightly_missing"]
