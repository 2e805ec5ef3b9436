"""What `read_code` makes of a `ref`, and the source and outline that it gives."""

import json
import re

import pytest

from postil.protocol.errors import BadParams, NotFound, OutsideProject
from support.pdf import build_pdf
from support.scene import TARIFF

CART = """\
import math


class Cart:
    size = 0

    @cached
    def total(self):
        return 1

    def empty(self): ...


def checkout(cart):
    return cart.total()
"""
LONG = "def long():\n" + "".join(f"    value_{number} = compute({number})\n" for number in range(600))


def cited(entries):
    return [f"{entry['path']}:{entry['line']}" for entry in entries]


def test_a_symbol_is_found_however_it_is_written(scene):
    client = scene.local({"shop/cart.py": CART, "bill.py": "class Bill:\n    def total(self): ...\n"})
    names = ["Cart.total", "Cart::total", "Cart#total", "`Cart.total()`", "cart.total", "shop.cart.Cart.total"]
    in_paths = ["shop/cart.py::Cart::total", "shop/cart.py total", "cart.py:total", "shop total"]
    lines = ["shop/cart.py:8", "cart.py:9", "shop/cart.py:7-9", "shop/cart.py#L8", "shop/cart.py:8 def total(self)"]
    for ref in [*names, *in_paths, *lines, f"{scene.root}/shop/cart.py:8"]:
        answer = client.request("read_code", ref=ref, show=["source"])
        assert answer["source"] == "    @cached\n    def total(self):\n        return 1", ref
    assert answer["text"] == "shop/cart.py:8-9 Cart.total\n7\t    @cached\n8\t    def total(self):\n9\t        return 1"


def test_an_ambiguous_name_gives_candidates_and_an_unknown_one_the_nearest(scene):
    client = scene.local({"cart.py": CART, "bill.py": "class Bill:\n    def total(self): ...\n"})
    several = client.request("read_code", ref="total")
    assert (several["found"], cited(several["candidates"])) == ("several", ["bill.py:2", "cart.py:8"])
    assert "(1 more; ask with offset=1.)" in client.request("read_code", ref="total", limit=1)["text"]
    for ref, nearest in [("chekout", "cart.py:14"), ("CheckOut", "cart.py:14"), ("Bill.empty", "cart.py:11")]:
        answer = client.request("read_code", ref=ref)
        assert (answer["found"], cited(answer["candidates"])[0]) == ("nothing", nearest)


def test_production_code_comes_before_tests_fields_and_keys_and_overloads_are_one(scene):
    java = "class Rate {\n  int price(int a) { return a; }\n  int other;\n  int price() { return 0; }\n}\n"
    others = {"tests/test_a.py": "def price(): ...\n", "a.yaml": "price: 1\n", "b.py": "class B:\n    price = 1\n"}
    answer = scene.local({"Rate.java": java, **others}).request("read_code", ref="price")
    assert answer["source_ranges"] == [[2, 2], [4, 4]]
    assert sorted(cited(answer["candidates"])) == ["a.yaml:1", "b.py:2", "tests/test_a.py:1"]


def test_each_language_may_qualify_a_name_in_its_own_way(scene):
    files = {
        "shop/Rate.java": "class Rate {\n  Rate() {}\n}\n",
        "api/cart.go": "package api\ntype Cart struct{}\nfunc (c *Cart) Total() {}\nfunc New() {}\n",
        "a.ex": "defmodule Shop.Till do\n  def open(a), do: a\nend\n",
        "package.json": '{"scripts": {\n"build:css.min": "x"}}',
    }
    meant = {
        "Rate": "shop/Rate.java:1",
        "Rate.Rate": "shop/Rate.java:2",
        "(*Cart).Total": "api/cart.go:3",
        "api.New": "api/cart.go:4",
        "func New": "api/cart.go:4",
        "Till.open/1": "a.ex:2",
        "build:css.min": "package.json:2",
    }
    client = scene.local(files)
    assert {ref: cited([client.request("read_code", ref=ref)["definition"]])[0] for ref in meant} == meant


def test_a_path_comes_before_a_name_unless_it_is_not_read(scene):
    files = {"a.py": "def build(): ...\ndef rates(): ...\n", "rates/b.py": "", "build/c.py": "", ".gitignore": "build"}
    client = scene.local(files)
    assert [client.request("read_code", ref=ref)["found"] for ref in ("rates", "rates()", "build")] == [
        "folder",
        "symbol",
        "symbol",
    ]
    assert "a.py:2" in client.request("read_code", ref="rates")["text"].splitlines()[-1]


def test_lines_outside_any_symbol_come_with_a_few_around(scene):
    client = scene.local({"run.py": "".join(f"print({number})\n" for number in range(1, 41))})
    assert client.request("read_code", ref="run.py:20")["source_ranges"] == [[12, 28]]
    assert client.request("read_code", ref="run.py:38-90")["source"] == "print(38)\nprint(39)\nprint(40)"


def test_a_range_is_given_as_asked_and_may_fill_the_answer(scene):
    client = scene.local({"rates.py": TARIFF, "a.py": LONG})
    answer = client.request("read_code", ref="rates.py:2-3")
    assert (answer["source_ranges"], answer["callers"]) == ([[2, 3]], [])
    assert answer["text"].startswith("In rates.py:1-5 compute_tariff\n")
    assert client.request("read_code", ref="a.py:201-415")["source_ranges"] == [[201, 415]]


@pytest.mark.parametrize("cap", [1000, 8000])
def test_a_long_source_is_cut_with_a_way_to_go_on(scene, cap):
    scene.configure(f"[search]\nmax_text_chars = {cap}")
    client, ref, pieces = scene.local({"a.py": LONG}), "long", []
    while ref:
        answer = client.request("read_code", ref=ref)
        pieces.append(answer["source"])
        ref = answer["next_ref"]
        assert len(answer["text"]) <= cap
        assert not ref or f'ref="{ref}"' in answer["text"]
    assert "\n".join(pieces) + "\n" == LONG
    assert client.request("read_code", ref="a.py:500")["source_ranges"] == [[492, 508]]


def test_a_long_class_gives_its_head_and_members(scene):
    methods = "".join(f"    def step_{number}(self):\n        return '{'x' * 80}'\n" for number in range(30))
    client = scene.local({"a.py": f'class Big:\n    """Doc."""\n{methods}'})
    answer = client.request("read_code", ref="Big")
    assert (answer["source"], len(answer["outline"])) == ('class Big:\n    """Doc."""', 30)
    assert client.request("read_code", ref="Big", show=["source"])["source_ranges"] == [[1, 62]]


def test_a_file_gives_its_outline_or_else_its_start(scene):
    guide = "# Guide\n\n## Install\n\nRun it.\n\n## Use\n\nCall it.\n"
    client = scene.local({"cart.py": CART, "guide.md": guide, "run.sh": "make\n", "empty.py": ""}, index=False)
    assert client.request("read_code", ref="cart.py")["text"].splitlines() == [
        "cart.py",
        "4-11 class Cart",
        " 5 size",
        " 8-9 def total(self)",
        " 11 def empty(self)",
        "14-15 def checkout(cart)",
    ]
    assert client.request("read_code", ref="guide.md")["text"] == "guide.md\n1-9 Guide\n 3-5 Install\n 7-9 Use"
    assert client.request("read_code", ref="guide.md:3")["source"] == "## Install\n\nRun it."
    assert client.request("read_code", ref="run.sh")["source"] == "make"
    assert client.request("read_code", ref="empty.py")["text"] == "empty.py\nIt has no text."


def test_a_long_outline_is_read_in_pages(scene):
    scene.configure("[search]\nmax_text_chars = 600")
    client = scene.local({"a.py": "".join(f"def step_{number}(): ...\n" for number in range(200))})
    names, offset = [], 0
    while offset is not None:
        text = client.request("read_code", ref="a.py", offset=offset, limit=60)["text"]
        names += re.findall(r"step_\d+", text)
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", text)) else None
    assert names == [f"step_{number}" for number in range(200)]


def test_notebooks_pdfs_and_other_encodings_show_their_text(scene):
    cell = {"cell_type": "code", "outputs": [{"text": ["OUTPUT"] * 9}], "source": ["def fit():\n", '    return "a"']}
    files = {
        "a.ipynb": json.dumps({"cells": [cell]}, indent=1),
        "b.pdf": build_pdf(["First page.", "Second page."], [("Start", 1), ("End", 2)]),
        "c.py": "def größe():\r\n    return 1\r\n".encode("utf-16"),
    }
    client = scene.local(files)
    assert client.request("read_code", ref="fit")["source"] == 'def fit():\n    return "a"'
    assert client.request("read_code", ref="a.ipynb", show=["source"])["source"] == 'def fit():\n    return "a"'
    assert client.request("read_code", ref="b.pdf")["text"] == "b.pdf\npage 1 Start\npage 2 End"
    assert client.request("read_code", ref="b.pdf page 2")["source"] == "Second page."
    assert client.request("read_code", ref="größe")["source"] == "def größe():\n    return 1"


def test_credentials_are_masked(scene):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    files = {
        "app.yaml": "db:\n  password: hunter2\n",
        "a.py": f'def login(key="{token}"): ...\ndef run():\n    login("{token}")\n',
        "a.md": f"# Use {token}\n\nSend {token}.\n",
    }
    client = scene.local(files)
    for ref in ("app.yaml", "app.yaml:2", "db", "run", "login", "a.py", "a.md", "a.md:3"):
        answer = json.dumps(client.request("read_code", ref=ref))
        assert "hunter2" not in answer
        assert token not in answer, ref


def test_what_cannot_be_read_is_refused_with_the_reason(scene):
    scene.configure('[index]\nexclude = ["old/"]')
    files = {".gitignore": "out/\n", "out/a.py": "x = 1\n", "old/a.py": "x = 1\n", ".env": "A=1\n", "a.bin": b"\0\1\2"}
    client = scene.local({**files, "x/b.py": TARIFF, "y/b.py": ""}, index=False)
    reasons = {
        "out/a.py": "ignored by git",
        "out": "ignored by git",
        "old/a.py:1": "index.exclude",
        ".env": "secrets",
        ".env A": "secrets",
        ".git/config": "ignored by git",
        "a.bin": "not text",
        "gone.py": "no file or folder",
        "gone/a.py:3": "no file or folder",
        "b.py": "could be x/b.py, y/b.py",
        "x/b.py:99": "ends at 5",
        "x:3": "is a folder",
    }
    for ref, reason in reasons.items():
        with pytest.raises(NotFound, match=reason):
            client.request("read_code", ref=ref)
    scene.put({"outside.py": TARIFF}, scene.base)
    (scene.root / "link.py").symlink_to(scene.base / "outside.py")
    for ref in ("../outside.py", "../outside.py:1", "link.py", "link.py compute_tariff"):
        with pytest.raises(OutsideProject):
            client.request("read_code", ref=ref)
    with pytest.raises(BadParams, match="blank"):
        client.request("read_code", ref=" ")
    with pytest.raises(BadParams, match="two places"):
        client.request("read_code", ref="x/b.py:1-2 y/b.py:1")


def test_the_answer_follows_the_disk(scene):
    client = scene.local({"a.py": TARIFF})
    scene.put({"a.py": "\n\n" + TARIFF + "def added(): ...\n"})
    assert client.request("read_code", ref="added")["definition"]["line"] == 8
    scene.put({"a.py": None, "b.py": TARIFF})
    assert cited([client.request("read_code", ref="compute_tariff")["definition"]]) == ["b.py:1"]
    scene.put({"b.py": "\n" + TARIFF})
    assert client.request("read_code", ref="b.py")["outline"][0]["line"] == 2


def test_a_sidecar_indexes_the_project_for_a_name_unless_that_is_turned_off(scene):
    scene.configure("[index]\nlazy = false")
    answer = scene.local({"a.py": TARIFF}, index=False).request("read_code", ref="compute_tariff")
    assert (answer["found"], answer["partial"]) == ("nothing", True)
    assert "index_path" in answer["text"]
    scene.configure("")
    answer = scene.local().request("read_code", ref="compute_tariff")
    assert (answer["found"], answer["partial"]) == ("symbol", False)


def test_the_command_takes_paths_from_where_it_is_typed_and_names_its_own_flags(scene):
    scene.project({"shop/cart.py": CART, "cart.py": TARIFF})
    shown = scene.run("show", "cart.py", "--limit", "1", cwd=scene.root / "shop")
    assert shown.stdout == "shop/cart.py\n4-11 class Cart\n(4 more; ask with --show outline --offset 1.)\n"
    unknown = scene.run("show", "shop/cart.py", "totl", "--json")
    assert (unknown.returncode, cited(json.loads(unknown.stdout)["candidates"])) == (1, ["shop/cart.py:8"])


def test_the_command_shows_several_refs_and_goes_on_after_one_that_is_not_there(scene):
    scene.project({"cart.py": CART, "old rates.py": TARIFF})
    shown = scene.run("show", "Cart.empty", "gone/a.py", "old rates.py:2-3", "--show", "source")
    headlines = [line for line in shown.stdout.splitlines() if not line[0].isdigit()]
    assert headlines == ["cart.py:11 Cart.empty", "In old rates.py:1-5 compute_tariff"]
    assert (shown.returncode, "gone/a.py" in shown.stderr) == (1, True)
    named = scene.run("query", "checkout", "--file", "cart.py").stdout
    assert named.startswith(
        "cart.py:14-15 def checkout(cart)\n  14: def checkout(cart):\n  15:     return cart.total()"
    )
