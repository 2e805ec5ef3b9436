"""References stay true to the disk, and say when they are not complete."""

import pytest

from postil.extractors.code.languages import CONTAINERS, LANGUAGES
from postil.extractors.references.captures import load_query
from postil.extractors.references.rules import rules_of
from postil.memory.features.references import find_references, resolving
from support.uses import ask, callees_of, check_uses, uses_of

FILES = {
    "rates.py": "class Zone:\n    pass\n\n\ndef tariff():\n    return len(Zone())\n",
    "shop.py": "from rates import tariff\n\n\ndef checkout():\n    tariff()\n    return tariff\n",
}


def test_a_use_has_its_enclosing_symbol_and_says_whether_it_is_a_call(scene):
    found = ask(scene.local(FILES), find_references, "rates.py", "tariff")
    assert [(use.line, use.enclosing.name, use.is_call) for use in found.uses] == [
        (5, "checkout", True),
        (6, "checkout", False),
    ]
    assert found.is_complete


def test_callees_are_the_projects_own(scene):
    assert callees_of(scene.local(FILES), "rates.py", "tariff") == [("rates.py", "Zone", 6, True)]


@pytest.mark.parametrize("was_asked", [False, True])
def test_an_edit_that_nobody_reported_is_never_cited_stale(scene, was_asked):
    client = scene.local(FILES)
    if was_asked:
        uses_of(client, "rates.py", "tariff")
    scene.put({"shop.py": "\n\nfrom rates import tariff\ntariff()\n"})
    assert uses_of(client, "rates.py", "tariff") == {"shop.py:4": "sure"}
    scene.put({"shop.py": None})
    assert uses_of(client, "rates.py", "tariff") == {}


def test_running_out_of_time_is_said_and_the_next_request_goes_on(scene, monkeypatch):
    client = scene.local(FILES)
    with monkeypatch.context() as patch:
        patch.setattr(resolving, "QUERY_WAIT_SECONDS", -1)
        assert not ask(client, find_references, "rates.py", "tariff").is_complete
    assert uses_of(client, "rates.py", "tariff") == {"shop.py:5": "sure", "shop.py:6": "sure"}


def test_damaged_facts_are_built_again(scene):
    client = scene.local(FILES)
    before = uses_of(client, "rates.py", "tariff")
    client.memory.close()
    (stored,) = scene.home.glob("indexes/*/references-*.db")
    stored.write_bytes(b"not a database" * 500)
    assert uses_of(scene.local(), "rates.py", "tariff") == before != {}


def test_a_symbol_without_a_grammar_has_its_whole_words_as_possible_uses(scene):
    files = {
        "schema.sql": "CREATE TABLE orders (id int);\n",
        "report.py": 'SQL = "SELECT * FROM ORDERS"  # possible: table\nback_orders = 1\n',
    }
    check_uses(scene, files, table=("schema.sql", "orders"))


def test_a_name_that_a_syntax_error_hides_is_still_listed(scene):
    broken = "import { start } from './a'\nrun({\n  start(a, \n"
    client = scene.local({"a.ts": "export function start() {}\n", "b.ts": broken})
    assert uses_of(client, "a.ts", "start") == {"b.ts:3": "possible"}


def test_cycles_and_very_long_chains_end(scene):
    chain = "(Cart()" + "\n.add()" * 500 + ")"
    files = {
        "a.py": "from b import *\n\nclass Left(Right): ...\nx = y\ny = x\nx.add()\nLeft().add()\n",
        "b.py": "from a import *\n\nclass Right(Left): ...\nclass Cart:\n    def add(self) -> 'Cart': ...\n",
        "c.py": f"from b import Cart\n{chain}\n",
    }
    uses = uses_of(scene.local(files), "b.py", "Cart.add")
    assert (uses["a.py:6"], uses["a.py:7"], uses["c.py:3"], len(uses)) == ("possible", "possible", "sure", 502)


@pytest.mark.parametrize(
    "language", [one for one in (*LANGUAGES, *CONTAINERS) if rules_of(one)], ids=lambda one: one.name
)
def test_every_query_compiles(language):
    assert load_query(language, rules_of(language)).pattern_count
