"""Turning a caller's paths and names into anchors, and listing the anchors in a file."""

from datetime import UTC, datetime

import pytest

from postil.protocol.errors import OutsideProject
from postil.protocol.stored.notes import Note
from support.scene import TARIFF

SHOP = """\
import os
LIMIT = 3

class Cart:
    @cached
    def total(self):
        return 1

class Order:
    def total(self):
        return 2
"""


def notes_on(**anchors):
    now = datetime.now(UTC)
    return {
        key: Note(id=key, title=key, body="", author="user", created_at=now, updated_at=now, anchors=placed)
        for key, placed in anchors.items()
    }


@pytest.mark.parametrize(
    ("files", "symbols", "expected"),
    [
        (["shop.py", "./shop.py", "shop.py:3", "shop.py:99"], [], ["current shop.py"]),
        (["shop.py:1", "shop.py:7-10"], [], ["current shop.py:1", "current shop.py:7"]),
        (["shop.py:2"], [], ["current shop.py:2 LIMIT"]),
        (["shop.py:5", "shop.py:7:9", "shop.py#L6", "shop.py:6-8"], [], ["current shop.py:6 Cart.total"]),
        (["shop.py#L4-L7"], [], ["current shop.py:4 Cart"]),
        (["shop.py"], ["Cart::total", "Cart.total()", "shop.Cart#total"], ["current shop.py:6 Cart.total"]),
        ([], ["shop.py::Cart::total", "shop.py:Cart.total", "`shop.py#Cart.total`"], ["current shop.py:6 Cart.total"]),
        (
            ["shop.py::Order.total"],
            ["a.py::compute_tariff"],
            ["current shop.py:10 Order.total", "current lib/a.py:1 compute_tariff"],
        ),
        ([], ["shop.py::absent"], ["missing shop.py absent"]),
        (["shop.py:11"], ["total"], ["current shop.py:10 Order.total"]),
        (["shop.py"], ["compute_tariff"], ["current shop.py", "current lib/a.py:1 compute_tariff"]),
        ([], ["total"], ["unknown total"]),
        (["lib", ".", "gone.py:3"], ["nothing"], ["current lib", "current .", "missing gone.py", "missing nothing"]),
    ],
)
def test_placing(scene, code, files, symbols, expected):
    scene.project({"shop.py": SHOP, "lib/a.py": TARIFF})
    assert [code.where(anchor) for anchor in code.place(*files, symbols=symbols)] == expected


def test_absolute_paths_must_be_inside(scene, code):
    scene.project({"a.py": TARIFF})
    assert code.place(f"{scene.root}/a.py:2") == code.place("a.py:1")
    with pytest.raises(OutsideProject):
        code.place("../a.py:2")


def test_what_was_not_found_is_found_once_it_exists(scene, code):
    scene.project()
    file, symbol = code.place("a.py", symbols=["compute_tariff"])
    assert (code.where(file), code.where(symbol)) == ("missing a.py", "missing a.py compute_tariff")
    code.check(symbol, {"b.py": TARIFF}, "current b.py:1 compute_tariff")
    code.check(symbol, {"b.py": None, "c.py": TARIFF, "d.py": TARIFF}, "unknown a.py compute_tariff")
    assert code.locate(symbol).change == "compute_tariff is ambiguous: c.py:1, d.py:1; cite one as path:line"
    code.check(symbol, {"a_test.py": TARIFF, "b_test.py": TARIFF}, "unknown a.py compute_tariff")
    assert "ambiguous: c.py:1, d.py:1, a_test.py:1 and more;" in code.locate(symbol).change
    code.check(file, {"a.py": ""}, "current a.py")


def test_a_file_knows_the_anchors_that_have_come_and_gone(scene, code):
    scene.project({"lib/a.py": TARIFF, "shop.py": SHOP})
    notes = notes_on(tariff=code.place("lib/a.py:1"), lib=code.place("lib"), shop=code.place("shop.py"))

    def states_in(path):
        return {note.id: location.state for note, location in code.resolver().anchored_in(path, notes)}

    assert states_in("lib/a.py") == {"tariff": "current", "lib": "current"}
    scene.put({"b.py": TARIFF.replace("compute_tariff", "price_for")})
    assert states_in("b.py") == {}
    scene.put({"lib/a.py": "", "shop.py": None, "store.py": SHOP})
    assert states_in("b.py") == {"tariff": "current"}
    assert states_in("store.py") == {"shop": "current"}
    assert states_in("lib/a.py") == {"lib": "current"}
    scene.put({"b.py": None})
    assert states_in("lib/a.py") == {"tariff": "missing", "lib": "current"}
    notes = {"lib": notes["lib"]}
    assert states_in("lib/a.py") == {"lib": "current"}


def test_the_symbols_that_were_read_can_be_followed(scene, code):
    scene.project({"shop.py": SHOP})
    read = code.resolver().light_anchors_in("shop.py", 1, 7)
    scene.put({"shop.py": "\n" + SHOP.replace("return 1", "return 3")})
    assert list(map(code.where, read)) == ["current shop.py:5 Cart", "changed shop.py:7 Cart.total"]
    assert [anchor.baseline.text for anchor in read] == [b"", b""]


def test_a_name_anchors_eight_overloads(scene, code):
    scene.project({"K.java": "class K {\n" + "".join(f"  void f(T{n} a) {{}}\n" for n in range(40)) + "}\n"})
    assert [code.locate(anchor).line for anchor in code.place(symbols=["f"])] == list(range(2, 10))


def test_an_edit_past_the_text_that_is_kept_still_counts(scene, code):
    long = "def f():\n" + "".join(f"    step_{n}()\n" for n in range(3000))
    scene.project({"a.py": long})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": long.replace("step_2999", "other")}, "changed a.py:1 f")
    assert len(code.resolver().compare(anchor)[0]) == 20_000


def test_a_qualifier_is_not_taken_for_the_folder_of_that_name(scene):
    code = "namespace Shop {\nclass Cart { int Total() { return 1; } }\nclass Line { int Total() { return 2; } }\n}\n"
    client = scene.local({"Shop.Cart/Cart.cs": code})
    saved = client.request("remember", title="Cents", body="Never floats.", symbols=["Shop.Cart#Total"])
    assert saved["text"].splitlines()[1:] == ["at Shop.Cart/Cart.cs:2 Shop.Cart.Total"]


def test_a_name_in_a_file_outside_the_project_does_not_stop_the_save(scene):
    client = scene.local({"a.py": TARIFF})
    saved = client.request("remember", title="Cents", body="Never floats.", symbols=["../lib/money.py::Money"])
    assert saved["action"] == "created"
