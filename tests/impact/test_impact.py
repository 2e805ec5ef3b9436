"""`postil impact`, on real repositories."""

import json

import pytest

from postil.memory.service.cli import CommandClient
from postil.protocol.calls import Caller
from postil.protocol.errors import BadParams, NotFound

PRICES = """\
import math


def compute_tariff(zone, weight):
    base = ZONES[zone] + surcharge(zone)
    return math.ceil(base * weight)


class Rates:
    def __init__(self):
        self.scale = 1

    def lookup(self, zone):
        return self.table.get(zone, 0) * self.scale
"""
SHOP = {
    "prices.py": PRICES,
    "cart.py": "import prices\n\n\ndef total():\n    return prices.compute_tariff(1, 2)\n",
    "report.py": "def show(thing):\n    return thing.lookup(1), render('page.html')\n",
    "tests/test_sums.py": "from cart import total\n\n\ndef test_total():\n    assert total()\n",
    "guide.md": "# Pricing\n\nCall `compute_tariff()`.\n",
    "app.yaml": "server:\n  port: 80\n  password: hunter2x9Qz\n",
    "schema.sql": "CREATE TABLE orders (\n  id INT,\n  price INT\n);\n",
    "page.html": "<p>Hello</p>\n",
    ".env": "TOKEN=first\n",
}
FLOORED = PRICES.replace("ceil", "floor")


@pytest.fixture
def shop(scene):
    return scene.local(SHOP, index=False, reports_files=False)


def assess(local, revision=None, limit=20):
    with local.memory.open(CommandClient, Caller(root=str(local.root))) as client:
        return client.assess_impact(revision, limit)


def changes(report):
    return sorted((change.status, change.symbol or change.path) for change in report.changes)


def test_only_the_innermost_symbols_whose_tokens_differ_are_changes(scene, shop):
    tariff, rates = PRICES.split("\n\n\n")[1:]
    cases = [
        ({"prices.py": "# Prices.\n" + PRICES.replace("(zone, weight)", "(\n    zone,\n    weight,\n)")}, []),
        ({"app.yaml": "# Ports.\n" + SHOP["app.yaml"]}, []),
        ({"prices.py": PRICES.replace(", 0)", ", 1)")}, [("changed", "Rates.lookup")]),
        ({"prices.py": PRICES.replace("scale = 1", "scale = 2")}, [("changed", "Rates.__init__")]),
        ({"prices.py": PRICES + "\n    def clear(self):\n        pass\n"}, [("added", "Rates.clear")]),
        (
            {"prices.py": PRICES.replace("Rates:", "Rates(Base):").replace(", 0)", ", 1)")},
            [("changed", "Rates"), ("changed", "Rates.lookup")],
        ),
        ({"prices.py": PRICES.replace("Rates", "Tariffs")}, [("renamed", "Tariffs")]),
        ({"prices.py": PRICES.replace(rates, "")}, [("removed", "Rates")]),
        ({"prices.py": PRICES.replace(tariff, ""), "cart.py": SHOP["cart.py"] + tariff}, [("moved", "compute_tariff")]),
        ({"prices.py": PRICES.replace("import math", "import cmath as math")}, [("changed", "prices.py")]),
        ({"prices.py": None, "costs.py": PRICES}, [("renamed", "costs.py")]),
        ({"app.yaml": SHOP["app.yaml"].replace("80", "81")}, [("changed", "server.port")]),
        ({"app.yaml": SHOP["app.yaml"].replace("hunter2", "hunter3")}, [("changed", "app.yaml")]),
        ({"schema.sql": SHOP["schema.sql"].replace("price INT", "price REAL")}, [("changed", "orders.price")]),
    ]
    for files, expected in cases:
        scene.put(files)
        assert changes(assess(shop)) == expected
        scene.put({path: SHOP.get(path) for path in files})
    assert assess(shop).text.startswith("No file differs in the uncommitted changes.")


def test_the_command_joins_callers_tests_notes_and_documents(scene, shop):
    note = shop.request("remember", title="Round up", body="The carrier does.", kind="lesson", files=["prices.py:4"])
    shop.request("remember", title="Scale", body="It is a factor.", files=["prices.py:10"])
    scene.put({"prices.py": FLOORED.replace(", 0)", ", 1)"), "page.html": "<p>Hi</p>\n"})
    scene.git("add", "prices.py")
    scene.put({"tests/test_new.py": "def test_new():\n    assert 1\n", ".env": "TOKEN=second\n"})
    done = scene.run("impact")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == (
        f"""\
5 changes to 4 files in the uncommitted changes.

Changes:
  changed function compute_tariff  prices.py:4
      used by: cart.py:5 total
  changed method Rates.lookup  prices.py:13
      possibly used by: report.py:2 show
  changed file page.html
      named at: report.py:2 show
  changed file .env  (not compared: may hold secrets)
  added function test_new  tests/test_new.py:1

Tests to run:
  tests/test_new.py (changed): test_new
  tests/test_sums.py: test_total

Notes:
  [changed] lesson {note["id"]} "Round up"  prices.py:4

Documents:
  guide.md:1 Pricing: compute_tariff
"""
    )
    cut = json.loads(scene.run("impact", "--json", "--limit", "1").stdout)
    assert (len(cut["changes"]), cut["totals"]["changes"]) == (1, 5)
    assert "(4 more; raise --limit" in cut["text"]


def test_what_still_names_a_renamed_symbol_or_file_comes_first(scene, shop):
    scene.put({"prices.py": PRICES.replace("compute_tariff", "quote").replace(", 0)", ", 1)")})
    report = assess(shop)
    first = report.changes[0]
    assert (first.status, first.symbol, first.was) == ("renamed", "quote", "compute_tariff")
    assert [(site.path, site.line, site.sure) for site in first.mentions] == [("cart.py", 5, True)]
    assert [(doc.path, doc.is_stale) for doc in report.docs] == [("guide.md", True)]
    assert [tests.tests for tests in report.tests] == [["test_total"]]

    scene.put({"prices.py": None, "costs.py": PRICES})
    assert [(site.path, site.line) for site in assess(shop).changes[0].mentions] == [("cart.py", 1)]


def test_a_lost_name_is_not_confused_with_a_word_or_a_namesake(scene):
    uses = "import lib, util\n\nutil.quote()  # A call.\nprint('quote')\nlib.is_large()\nutil.is_large()\n"
    util = "def quote():\n    pass\n\n\ndef is_large():\n    pass\n"
    local = scene.local({"util.py": util, "app/uses.py": uses, "app/other.py": "import lib\n\nlib.quote()\n"})
    scene.put({"util.py": ""})
    found = {each.symbol: [(site.line, site.sure) for site in each.mentions] for each in assess(local).changes}
    assert found == {"is_large": [(6, True), (5, False)], "quote": [(3, False)]}


def test_tests_that_no_call_leads_to_are_found_by_name_or_folder(scene):
    test, view = "def test_it(client):\n    client.get('/')\n", "def add_hook(request):\n    return 1\n"
    names = ["hooks/tests/test_add_hook.py", "hooks/tests/test_other.py", "far/test_far.py"]
    local = scene.local({"hooks/views.py": view, "hooks/tests/base.py": "X = 1\n", **dict.fromkeys(names, test)})
    scene.put({"hooks/views.py": view.replace("1", "2")})
    assert [(each.path, each.reason) for each in assess(local).tests] == [(names[0], "name"), (names[1], "nearby")]


def test_revisions_mean_what_they_do_to_git_and_citations_are_of_the_work_tree(scene, shop):
    scene.git("branch", "base")
    scene.put({"prices.py": FLOORED})
    scene.commit()
    scene.git("checkout", "-q", "base")
    scene.put({"app.yaml": SHOP["app.yaml"].replace("80", "81")})
    scene.commit()
    scene.git("checkout", "-q", "-")
    scene.put({"prices.py": "\n\n" + FLOORED, "page.html": "Hi\n"})
    tariff = ("changed", "compute_tariff")
    assert changes(assess(shop, "HEAD~1")) == [tariff, ("changed", "page.html")]
    assert changes(assess(shop, "base..HEAD")) == [tariff, ("changed", "server.port")]
    for revision in ("HEAD^!", "base..."):
        report = assess(shop, revision)
        assert [(change.symbol, change.line) for change in report.changes] == [("compute_tariff", 6)]
        assert report.remarks == ["Uncommitted changes are not included."]
    assert ("added", "Rates") in changes(assess(shop, "HEAD~1^!"))
    scene.put({"prices.py": "import math\n"})
    assert [(each.line, each.detail) for each in assess(shop, "HEAD^!").changes] == [(None, "since removed or renamed")]
    with pytest.raises(BadParams, match="git knows no commit 'nope'"):
        assess(shop, "base..nope")


def test_a_history_that_is_missing_is_never_taken_for_no_change(scene, shop):
    scene.put({"prices.py": FLOORED})
    scene.commit()
    scene.git("config", "uploadpack.allowFilter", "true")
    for name, option in (("shallow", "--depth=1"), ("partial", "--filter=blob:none")):
        scene.git("clone", "-q", option, scene.root.as_uri(), str(scene.base / name))
    with pytest.raises(BadParams, match="shallow"):
        assess(scene.local(root=scene.base / "shallow", index=False), "HEAD^!")
    report = assess(scene.local(root=scene.base / "partial", index=False), "HEAD^!")
    assert (report.complete, changes(report)) == (False, [("changed", "prices.py")])
    assert "is partial" in report.text

    scene.put({".git/index": "damaged"})
    done = scene.run("impact")
    assert done.returncode == 1
    assert done.stdout.startswith("The comparison could not be completed.")
    assert "git says" in done.stdout

    scene.put({"pyproject.toml": ""}, plain := scene.base / "plain")
    with pytest.raises(NotFound, match="not a git repository"):
        assess(scene.local(root=plain, index=False))
    scene.git("init", "-q", root=plain)
    with pytest.raises(NotFound, match="no commits yet"):
        assess(scene.local(root=plain, index=False))


def test_nested_repositories_are_compared_or_named(scene, shop):
    for name in ("module", "clone"):
        scene.project({"lib.py": f"def {name}():\n    return 1\n"}, scene.root / name)
    scene.git("add", "module")
    scene.git("commit", "-qm", "Add a submodule")
    for name in ("module", "clone"):
        scene.put({f"{name}/lib.py": f"def {name}():\n    return 2\n"})
    scene.commit(scene.root / "module")
    assert changes(assess(shop)) == [("changed", "clone"), ("changed", "module")]
    scene.git("commit", "-qam", "Move the submodule on")
    report = assess(shop, "HEAD^!")
    assert [(change.path, change.line) for change in report.changes] == [("module/lib.py", 1)]
    assert report.remarks == ["clone is a repository of its own, and was not compared."]
