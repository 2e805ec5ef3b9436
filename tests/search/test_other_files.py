"""Searching the files that are neither source code nor documents, and owning up to those that are not searched."""

import json

import pytest

from support.scene import TARIFF

ROWS = "".join(f"{number},depot {number},{number * 37}\n" for number in range(6000))
PLACES = ("brest", "quimper")
LOCK = json.dumps({"packages": {"node_modules/left-pad": {"version": "1.3.0"}}}, indent=2)


def notebook(*cells, indent=1, language="python"):
    listed = [
        {"cell_type": kind, "outputs": [{"text": ["printed marmalade\n"]}], "source": source} for kind, source in cells
    ]
    return json.dumps({"cells": listed, "metadata": {"language_info": {"name": language}}}, indent=indent)


def first(client, query):
    hit = client.hits(query)[0]
    return hit["citation"], hit["title"]


def remarks(client, query):
    answer = client.request("query_memory", query=query)
    assert not answer["partial"]
    return " ".join(answer["remarks"])


def test_any_text_file_is_cited_at_the_line_that_matches(scene):
    client = scene.local(
        {
            "site.css": "body {}\n\n.overdue-badge {\n  color: red;\n}\n",
            "mail.html": "<p>\n  Your crate is running late\n</p>\n",
            "Main.hs": "module Main where\n\nrouteParcel :: Int\n",
            "CODEOWNERS": "\n/billing/ @accounts-team\n",
        }
    )
    assert first(client, "overdue-badge") == ("site.css:3", ".overdue-badge {")
    assert first(client, "crate running late") == ("mail.html:2", "Your crate is running late")
    assert first(client, "routeParcel") == ("Main.hs:3", "routeParcel :: Int")
    assert first(client, "accounts team") == ("CODEOWNERS:2", "/billing/ @accounts-team")


@pytest.mark.parametrize(
    ("path", "source", "line"),
    [
        ("A.vue", '<p>\né\n</p>\n<script setup generic="T extends A<B>">\nfunction pay() {}\n</script>', 5),
        ("A.vue", "<!-- <script>let pay</script> -->\n<script>\nexport default {methods: {\npay() {}}}</script>", 4),
        ("A.vue", '<script lang="tsx">\nconst a = <p>it\'s</p>\nfunction pay() {}\n</script>', 3),
        ("A.svelte", '<script context="module">let a</script>\r\n<script>\r\nfunction pay() {}\r\n</script>', 3),
        ("A.astro", "---\nfunction pay() {}\n---\n<script type='application/ld+json'>{}</script>", 2),
    ],
)  # fmt: skip
def test_a_components_scripts_have_symbols(scene, path, source, line):
    assert scene.local({path: source}).cited("pay") == [f"{path}:{line}"]


def test_a_notebook_gives_the_cell_and_the_files_own_line(scene):
    cells = [("markdown", ["# Depot survey\n"]), ("code", ["%matplotlib inline\n", *TARIFF.splitlines(True)])]
    text = notebook(*cells)
    client = scene.local({"study.ipynb": text})
    symbol, prose = client.hits("compute_tariff")[0], client.hits("depot survey")[0]
    assert (symbol["type"], symbol["cell"]) == ("symbol", 2)
    assert "def compute_tariff" in text.split("\n")[symbol["line"] - 1]
    assert (prose["title"], prose["cell"]) == ("# Depot survey", 1)
    assert "Depot survey" in text.split("\n")[prose["line"] - 1]
    assert "(cell 2)" in client.request("query_memory", query="compute_tariff")["text"]
    assert client.hits("marmalade") == []


@pytest.mark.parametrize("indent", [None, 2])
def test_a_notebook_may_hold_a_cell_as_one_string(scene, indent):
    text = notebook(("code", "import os\n"), ("code", "x = 1\n" + TARIFF), indent=indent)
    hit = scene.local({"a.ipynb": text}).hits("compute_tariff")[0]
    assert "def compute_tariff" in text.split("\n")[hit["line"] - 1]
    assert hit.get("cell") == (2 if indent else None)


def test_a_notebook_is_parsed_in_its_kernels_language_and_a_damaged_one_is_named(scene):
    files = {"a.ipynb": notebook(("code", ["function pay() {}"]), language="javascript"), "b.ipynb": '{"cells": ['}
    client = scene.local(files)
    assert client.hits("pay")[0]["kind"] == "function"
    [skipped] = client.request("memory_status")["skipped"]
    assert skipped["path"] == "b.ipynb"
    assert "not a notebook" in skipped["reason"]


def test_a_notebook_is_read_though_an_output_is_not_a_number(scene):
    cell = {"source": ["def pay(): ..."], "outputs": [{"data": {"y": [float("nan"), float("-inf")]}}]}
    assert scene.local({"a.ipynb": json.dumps({"cells": [cell]}, indent=1)}).cited("pay") == ["a.ipynb:5"]


def test_a_field_or_a_key_ranks_below_a_function_of_its_name(scene):
    files = {
        "a.yml": "grace_period: 3\n",
        "b.py": "class Probe:\n    grace_period = 3\n",
        "c.py": "def grace_period(): ...\n",
    }
    assert scene.local(files).cited("grace_period") == ["c.py:1", "b.py:2", "a.yml:1"]


def test_a_file_that_is_the_definition_is_found_by_its_name(scene):
    files = {
        "models/dim_stops.sql": "\nselect 1\n",
        "models/trips.sql": "select * from dim_stops join dim_stops\n",
        "models/schema.yml": "models:\n  - name: dim_stops\n",
        "OrderForm.vue": "<template></template>\n",
    }
    client = scene.local(files)
    cited = [hit["citation"] for hit in client.hits("dim_stops")]
    assert cited[:2] == ["models/dim_stops.sql:2", "models/schema.yml:2"]
    assert first(client, "order-form")[0] == "OrderForm.vue:1"


def test_a_credential_is_neither_stored_nor_shown(scene):
    files = {
        "app.yml": "datasource:\n  password: plumjam\n",
        "redis.conf": "requirepass plumjam\n",
        "shop/settings.py": 'SECRET_KEY = "plumjam"\n',
        "a.ipynb": notebook(("code", ['api_key = "plumjam"\n'])),
    }
    client = scene.local(files)
    client.request(
        "remember", title="Rotated", body="Monthly.", files=["app.yml:2", "redis.conf:1", "shop/settings.py:1"]
    )
    for query in ("datasource.password", "requirepass", "redis.conf:1", "SECRET_KEY", "api_key"):
        answer = client.request("query_memory", query=query)
        assert "REDACTED" in answer["text"], query
        assert "plumjam" not in json.dumps(answer)
    assert client.hits("plumjam") == []
    assert not [path for path in scene.home.rglob("*") if path.is_file() and b"plumjam" in path.read_bytes()]


def test_bulk_is_no_hit_and_an_answer_points_to_it(scene):
    client = scene.local({"a.py": TARIFF, "package-lock.json": LOCK, "stops.csv": "id,platform_code,n\n" + ROWS})
    assert client.hits("left-pad") == client.hits("platform_code") == []
    assert "package-lock.json (lock file)" in remarks(client, "left-pad")
    assert "stops.csv (data, over index.max_data_kb)" in remarks(client, "platform_code")
    assert "package-lock.json" in remarks(client, "package-lock.json")
    assert remarks(client, "compute_tariff") == remarks(client, "zone weight") == remarks(client, "walrus") == ""
    scene.configure("[index]\nmax_data_kb = 500\n")
    client.request("index_path", path=".")
    assert client.hits("platform_code")[0]["citation"] == "stops.csv:1"


def test_a_dump_gives_its_tables_and_not_its_rows(scene):
    rows = "".join(
        f"INSERT INTO depots VALUES ({number}, 'it''s; town {PLACES[number % 400 == 399]}');\n" for number in range(500)
    )
    client = scene.local({"dump.sql": f"CREATE TABLE depots (id int);\n{rows}CREATE TABLE shifts (id int);\n"})
    assert client.cited("shifts") == ["dump.sql:502"]
    assert client.hits("quimper") == []
    assert "dump.sql (its rows of data" in remarks(client, "quimper")


def test_an_answer_names_a_document_that_cannot_be_read_when_it_may_matter(scene):
    client = scene.local({"a.py": TARIFF, "doc/zone-prices.xlsx": b"PK\3\4", "logo.png": b"\x89PNG"})
    assert "doc/zone-prices.xlsx (a format that Postil cannot read)" in remarks(client, "zone prices")
    assert "zone-prices.xlsx" in remarks(client, "refund signatures")
    assert remarks(client, "compute tariff by weight") == ""


def test_status_counts_what_is_not_read_by_type_and_reason(scene):
    files = {
        "a.py": TARIFF,
        "a.png": b"1",
        "b.PNG": b"2",
        "tool": bytes(range(256)),
        "yarn.lock": "a\n",
        ".env": "A=1\n",
    }
    client = scene.local(files)
    status = client.request("memory_status")
    assert {(each["type"], each["reason"], each["files"]) for each in status["unread"]} == {
        (".png", "not text", 2),
        ("tool", "not text", 1),
        (".lock", "lock file", 1),
        (".env", "its name says that it holds secrets", 1),
    }
    assert status["totals"]["files"] == 1
    assert [each["path"] for each in status["skipped"]] == [".env"]
    assert "Not searched: 5 files\n  2 .png, 1 tool: not text" in status["text"]
    assert client.request("index_path", path="yarn.lock")["skipped"] == [{"path": "yarn.lock", "reason": "lock file"}]


def test_excluded_paths_leave_the_answers_at_once_and_come_back(scene):
    client = scene.local({"old/a.py": TARIFF, "new/a.py": TARIFF, "new/b.gen.py": TARIFF})
    scene.configure('[index]\nexclude = ["old/", "*.py", "!/new/a.py"]\n')
    assert client.cited("compute_tariff") == ["new/a.py:1"]
    assert "index.exclude" in remarks(client, "old/a.py")
    scene.configure("")
    client.request("index_path", path=".")
    assert len(client.cited("compute_tariff")) == 3


def test_a_submodule_that_is_not_checked_out_is_named(scene):
    library = scene.project({"rates.py": TARIFF}, scene.base / "library")
    scene.project({"a.py": "x = 1\n"})
    scene.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "rates")
    scene.commit()
    scene.git("submodule", "deinit", "-q", "rates")
    client = scene.local()
    assert "not checked out" in client.request("index_path", path="rates")["text"]
    assert "rates: a submodule that is not checked out" in client.request("memory_status")["text"]
