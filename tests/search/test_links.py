import pytest

from support.scene import TARIFF

CODE = {
    "shop/prices.py": TARIFF + "def add(): ...\ndef loads(): ...\ndef GitHub(): ...\n",
    "shop/cart.py": "class Cart:\n    def total(self): ...\n    def never(self): ...\n",
    "shop/order.py": "class Order:\n    def total(self): ...\n",
    "tests/test_cart.py": "def make_cart(): ...\n",
}


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Call compute_tariff first.", ["shop/prices.py:1"]),
        ("调用compute_tariff即可。", ["shop/prices.py:1"]),
        ("```python\nprice = compute_tariff(zone, 2)\n```", ["shop/prices.py:1"]),
        ("Please add a zone, and never total it.", []),
        ("Use `add` for that.", ["shop/prices.py:6"]),
        ("Use `total` for that.", []),
        ("Use `Order.total()` for that.", ["shop/order.py:1", "shop/order.py:2"]),
        ("Each Order has a `total`.", ["shop/order.py:2"]),
        ("Set the colour to `never`.", []),
        ("Parse it with `json.loads()`.", []),
        ("Parse it with `prices.loads()`.", ["shop/prices.py:7"]),
        ("We are on GitHub.", []),
        ("Call `make_cart()`.", []),
    ],
)
def test_what_a_section_links_to(scene, text, linked):
    memory = scene.local({**CODE, "guide.md": f"# Overview\n\n{text}\n"})
    symbols = memory.hits("overview", type="doc")[0]["symbols"]
    assert sorted(f"{link['path']}:{link['line']}" for link in symbols) == linked
    for link in symbols:
        hit = next(hit for hit in memory.hits(link["name"], type="symbol") if hit["path"] == link["path"])
        assert hit["docs"] == [{"path": "guide.md", "line": 1, "title": "Overview"}]


@pytest.mark.parametrize("order", [("guide.md", "a.py"), ("a.py", "guide.md")])
def test_the_order_of_indexing_does_not_matter(scene, order):
    memory = scene.local({"a.py": TARIFF, "guide.md": "# Prices\n\nSee compute_tariff.\n"}, index=False)
    for path in order:
        memory.request("index_path", path=path)
        memory.hits("compute_tariff")
    assert [link["path"] for link in memory.hits("compute_tariff", type="symbol")[0]["docs"]] == ["guide.md"]


def test_fields_keys_and_tables_link_without_taking_a_link_from_code(scene):
    expected = {
        "Call `compute_tariff` or `add`.": ["prices.py:1", "prices.py:6"],
        "Set `Probe.grace_period`.": ["probe.py:1", "probe.py:2"],
        "Set `grace_period`.": ["probe.py:2"],
        "Set `timeout` or `header`, for the token.": [],
        "Each Probe has a `timeout`.": ["probe.py:3"],
        "Read `socket.timeout` or `app.expireTime`.": [],
        "Read `Model49.add`.": ["zoo.py:148", "zoo.py:149"],
        "Raise `token.expireTime`.": ["app.yml:2"],
        "Make a `Probe` or a `Ping`.": ["api.proto:2", "probe.py:1"],
        "Rows are in depot_shifts.": ["schema.sql:1"],
    }
    memory = scene.local({
        "prices.py": TARIFF + "def add(): ...\n",
        "probe.py": "class Probe:\n    grace_period: int\n    timeout: int\n",
        "zoo.py": "".join(f"class Model{n}:\n    add: int\n    compute_tariff: int\n" for n in range(50)),
        "app.yml": "token:\n  expireTime: 30\n  header: Auth\n",
        "api.proto": "message Probe {}\nmessage Ping {}\n",
        "schema.sql": "CREATE TABLE depot_shifts (id bigint);\n",
        **{f"guide{number}.md": f"# Overview\n\n{text}\n" for number, text in enumerate(expected)},
    })  # fmt: skip
    links = {hit["path"]: hit["symbols"] for hit in memory.hits("overview", type="doc", limit=20)}
    found = {
        text: sorted(f"{link['path']}:{link['line']}" for link in links[f"guide{number}.md"])
        for number, text in enumerate(expected)
    }
    assert found == expected
