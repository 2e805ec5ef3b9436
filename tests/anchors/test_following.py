"""Following symbols through history, among overloads and copies, and where git cannot help."""

import pytest

from support.scene import TARIFF

RENAMED = TARIFF.replace("compute_tariff", "price_for")
CART = """\
class Cart:
    def size(self):
        return self.count

    def total(self):
        return sum(row.price * row.count for row in self.rows) + self.shipping
"""


def java(*members):
    return "class K {\n" + "".join(f"  {member}\n" for member in members) + "}\n"


def test_a_change_is_described_until_it_is_confirmed(scene, code):
    scene.project({"a.py": TARIFF})
    [anchor] = code.place("a.py:2")
    edited = RENAMED.replace("20", "30")
    code.check(anchor, {"a.py": None, "b.py": edited}, "changed b.py:1 price_for")
    assert code.locate(anchor).change == "renamed from compute_tariff; moved from a.py; 2 lines added, 2 removed"
    assert code.resolver().compare(anchor) == (TARIFF.strip(), edited.strip())
    confirmed = code.resolver().confirm(anchor)
    assert (code.where(confirmed), code.locate(confirmed).change) == ("current b.py:1 price_for", None)
    code.check(confirmed, {"b.py": edited.replace(": float", "")}, "changed b.py:1 price_for")
    assert code.locate(confirmed).change == (
        "signature was `def price_for(zone: str, weight: float) -> int`,"
        " is now `def price_for(zone: str, weight) -> int`"
    )
    code.check(confirmed, {"b.py": None, "c.py": edited}, "current c.py:1 price_for")


def test_a_rewritten_symbol_is_followed_by_name_only_into_its_renamed_file(scene, code):
    rewritten = "def levy(order, *, region):\n    for row in order.rows:\n        yield TABLE[region][row.kind]\n"
    scene.project({"a.py": TARIFF + CART + "def levy():\n    return 0\n"})
    [anchor] = code.place("a.py", symbols=["levy"])
    scene.git("mv", "a.py", "b.py")
    scene.commit()
    code.check(anchor, {"b.py": TARIFF + CART, "c.py": rewritten}, "missing a.py levy")
    code.check(anchor, {"b.py": rewritten + TARIFF + CART}, "changed b.py:1 levy")


def test_an_anchor_is_missing_on_another_branch_until_it_is_merged(scene, code):
    scene.project({"old.py": RENAMED})
    scene.git("checkout", "-qb", "feature")
    scene.put({"a.py": TARIFF})
    scene.commit()
    [anchor] = code.place("a.py:1")
    scene.git("checkout", "-q", "main")
    assert code.where(anchor) == "missing a.py compute_tariff"
    assert code.resolver().confirm(anchor) == anchor
    scene.git("merge", "-q", "feature")
    assert code.where(anchor) == "current a.py:1 compute_tariff"


def test_an_anchor_follows_several_commits_and_a_revert(scene, code):
    scene.project({"a.py": TARIFF})
    [anchor] = code.place("a.py:1")
    for edits, expected in (
        ({"a.py": "", "b.py": TARIFF}, "current b.py:1 compute_tariff"),
        ({"b.py": None, "c.py": RENAMED}, "current c.py:1 price_for"),
        ({"c.py": ""}, "missing a.py compute_tariff"),
    ):
        scene.put(edits)
        scene.commit()
        assert code.where(anchor) == expected
    scene.git("revert", "--no-edit", "HEAD")
    assert code.where(anchor) == "current c.py:1 price_for"


@pytest.mark.parametrize("history", ["none", "no commits", "untracked", "edited", "committed"])
def test_what_was_already_there_is_never_taken(scene, code, history):
    if history == "no commits":
        scene.git("init", "-q")
    elif history != "none":
        scene.project({"a.py": "", "copy.py": ""} if history == "edited" else {})
    scene.put({"a.py": TARIFF + RENAMED, "copy.py": TARIFF})
    if history == "committed":
        scene.commit()
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": RENAMED}, "missing a.py compute_tariff")
    code.check(anchor, {"copy.py": None, "lib/copy.py": "\n" + TARIFF, "a.py": RENAMED}, "missing a.py compute_tariff")
    code.check(anchor, {"lib/copy.py": None, "copy.py": TARIFF, "b.py": TARIFF}, "current b.py:1 compute_tariff")


def test_the_committed_version_of_a_moved_symbol_is_no_rival(scene, code):
    scene.project({"a.py": TARIFF})
    scene.put({"a.py": "", "b.py": TARIFF})
    [anchor] = code.place("b.py:1")
    code.check(anchor, {"b.py": None, "c.py": TARIFF}, "current c.py:1 compute_tariff")


def test_a_lost_commit_is_replaced_by_one_that_holds_the_symbol(scene, code):
    scene.project({"old.py": TARIFF})
    scene.put({"a.py": TARIFF})
    scene.commit()
    [anchor] = code.place("a.py:1")
    scene.git("commit", "--amend", "-qm", "reworded")
    scene.git("reflog", "expire", "--expire=now", "--all")
    scene.git("gc", "-q", "--prune=now")
    code.check(anchor, {"a.py": RENAMED}, "current a.py:1 price_for")
    code.check(anchor, {"a.py": "", "b.py": RENAMED}, "current b.py:1 price_for")
    code.check(anchor, {"b.py": None}, "missing a.py compute_tariff")


def test_two_equal_copies_leave_it_missing(scene, code):
    scene.project({"a.py": TARIFF})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"b.py": TARIFF, "c.py": TARIFF}, "current a.py:1 compute_tariff")
    code.check(anchor, {"a.py": ""}, "missing a.py compute_tariff")


def test_overloads_are_told_apart(scene, code):
    one, two = "void add(Row row) { rows.put(row.id, row); }", "void add(int id) { add(store.find(id)); }"
    scene.project({"K.java": java(one, two)})
    [anchor] = code.place("K.java:2")
    code.check(anchor, {"K.java": java(two, one)}, "current K.java:3 K.add")
    wider = [member.replace(") {", ", int n) {") for member in (two, one)]
    code.check(anchor, {"K.java": java(*wider)}, "changed K.java:3 K.add")
    code.check(anchor, {"K.java": java(two)}, "missing K.java K.add")
    code.check(anchor, {"K.java": java(wider[0])}, "missing K.java K.add")


def test_equal_signatures_are_told_apart_by_their_code(scene, code):
    shown, debug = (
        f'impl {trait} for K {{\n fn fmt(&self, f: F) {{ write!(f, "{text}") }}\n}}\n'
        for trait, text in (("Display", "a cart"), ("Debug", "K"))
    )
    scene.project({"a.rs": shown + debug})
    [anchor] = code.place("a.rs:2")
    code.check(anchor, {"a.rs": debug + shown}, "current a.rs:5 K.fmt")
    code.check(anchor, {"a.rs": debug + shown.replace("a cart", "cart")}, "changed a.rs:5 K.fmt")
    code.check(anchor, {"a.rs": debug}, "missing a.rs K.fmt")


def test_a_prototype_is_not_the_function(scene, code):
    body = "int half(int n) {\n  return n / 2;\n}\n"
    scene.project({"a.c": "int half(int n);\n" + body})
    [anchor] = code.place(symbols=["half"])
    code.check(anchor, {"a.c": "int half(int n);\n"}, "missing a.c half")
    code.check(anchor, {"b.h": "int half(int n);\n", "b.c": body}, "current b.c:1 half")


def test_a_class_changes_with_its_members_names_and_takes_them_along(scene, code):
    scene.project({"a.py": CART})
    cart, size = code.place("a.py:1", "a.py:2")
    code.check(cart, {"a.py": CART.replace("self.shipping", "1")}, "current a.py:1 Cart")
    code.check(cart, {"a.py": CART + "    def clear(self): ...\n"}, "changed a.py:1 Cart")
    code.check(cart, {"a.py": CART.replace("Cart", "Basket")}, "current a.py:1 Basket")
    code.check(size, {"a.py": None, "b.py": CART.replace("Cart", "Basket")}, "current b.py:2 Basket.size")


def test_a_tiny_body_needs_its_name_or_its_position(scene, code):
    scene.project({"a.py": CART})
    [size] = code.place("a.py:2")
    code.check(size, {"a.py": CART.replace("size", "length")}, "current a.py:2 Cart.length")
    without = CART.replace("    def size(self):\n        return self.count\n", "")
    other = "class Queue:\n    def depth(self):\n        return self.count\n"
    code.check(size, {"a.py": without + other}, "missing a.py Cart.size")


def test_a_parallel_class_is_no_successor_while_the_old_one_remains(scene, code):
    scene.project({"a.py": CART})
    [total] = code.place("a.py:5")
    parallel = CART.replace("Cart", "Quote").replace("self.shipping", "fee(self.zone) - rebate(self.client)")
    code.check(total, {"a.py": CART[: CART.index("    def total")], "b.py": parallel}, "missing a.py Cart.total")
    code.check(total, {"a.py": None}, "changed b.py:5 Quote.total")


def test_renaming_a_recursive_function_changes_nothing(scene, code):
    walk = "def walk(node):\n    for child in node.children:\n        yield from walk(child)\n"
    scene.project({"a.py": walk})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": walk.replace("walk", "visit")}, "current a.py:1 visit")


def test_an_unreadable_file_is_unknown(scene, code):
    scene.project({"a.py": TARIFF})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": b"\0\1\2" * 100}, "unknown a.py compute_tariff")
    assert code.locate(anchor).change == "a.py: binary content"
    code.check(anchor, {"a.py": "\n" + TARIFF}, "current a.py:2 compute_tariff")


def test_a_deleted_symbol_does_not_take_the_match_that_its_copy_leaves_over(scene, code):
    scene.project({"a.py": TARIFF, "copy.py": TARIFF})
    [anchor] = code.place("a.py:1")
    unrelated = TARIFF.replace("compute_tariff", "quote").replace("20", "25")
    edited_copy = TARIFF.replace("weight: float", "weight: int")
    code.check(
        anchor,
        {"a.py": "", "copy.py": "", "lib/copy.py": edited_copy, "b.py": unrelated},
        "missing a.py compute_tariff",
    )


def test_a_small_member_goes_with_its_siblings_into_a_new_base_class(scene, code):
    def members(*names, hint=""):
        return "".join(f"    def {name}(self, hook{hint}):\n        self.{name}_hooks.append(hook)\n" for name in names)

    scene.project({"app.py": "class App:\n" + members("start", "before", "after", "failed")})
    [anchor] = code.place("app.py:4")
    base = "class Base:\n" + members("before", "after", "failed", hint=": Hook")
    parallel = {"app.py": "class App:\n" + members("start", "after", "failed"), "base.py": base}
    code.check(anchor, parallel, "missing app.py App.before")
    code.check(anchor, {"app.py": "class App(Base):\n" + members("start")}, "changed base.py:2 Base.before")
