"""Names that are stale although the project still holds the word."""

from support.scene import TARIFF

RENAMED = TARIFF.replace("compute_tariff", "price_parcel")
TOTAL = """\
    def total(self):
        total = sum(item.price * item.count for item in self.items)
        return total - self.discount
"""
ADD = "    def add(self, item):\n        self.items.append(item)\n"


def test_comments_and_messages_keep_no_name_alive_but_code_does(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": "Call `compute_tariff`.\n"})
    stale = {
        "a.py": "# see compute_tariff\n",
        "b.py": '"""Like compute_tariff."""\nlog("compute_tariff failed")\n',
        "c.go": "// compute_tariff prices.\n",
        "d.yml": "# compute_tariff\n",
        "CHANGES.adoc": "compute_tariff\n",
        "wide_comment.py": "# see compute_tariff\n".encode("utf-16"),
        "built.bin": b"\x7fELF\0\0\0\0compute_tariff\0",
    }
    valid = {
        "e.py": "from shop import price_parcel as compute_tariff\n",
        "f.py": 'ALIASES = {"compute_tariff": price_parcel}\n',
        "g.py": 'NAMES = "compute_tariff other".split()\n',
        "h.php": "<?php\n/** @method int compute_tariff() */\n",
    }
    reported = []
    for path, text in (stale | valid).items():
        scene.put({"shop.py": RENAMED, path: text})
        reported += [path] * len(checker.findings())
        scene.put({path: None})
    assert reported == list(stale)


def test_code_in_utf_16_keeps_a_name_alive(scene, checker):
    alias = "compute_tariff = price_parcel\n".encode("utf-16")
    scene.project({"shop.py": TARIFF, "README.md": "Call `compute_tariff`.\n"})
    scene.put({"shop.py": RENAMED, "aliases.py": alias})
    scene.commit()
    assert checker.findings() == []


def test_a_comment_added_with_a_rename_does_not_hide_it(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": "Call `compute_tariff`.\n"})
    scene.put({"shop.py": f"# Once compute_tariff.\n{RENAMED}"})
    scene.commit()
    assert checker.findings() == [("README.md", 1, "compute_tariff", "price_parcel")]


def test_a_plain_word_that_messages_hold_must_be_written_as_a_call(scene, checker):
    scene.project({"shop.py": TARIFF.replace("compute_tariff", "checkout"), "a.py": 'say("run checkout first")\n'})
    scene.put({"shop.py": RENAMED})
    assert checker.check_text("`checkout`\n\n`checkout()`") == [(3, 1, "checkout", "price_parcel")]


def test_callers_that_a_rename_passed_over_do_not_hide_it(scene, checker):
    caller = "from shop import compute_tariff\n"
    scene.project({"shop.py": TARIFF, "tests/test_shop.py": caller, "README.md": "Call `compute_tariff`.\n"})
    scene.put({"shop.py": RENAMED})
    scene.commit()
    assert checker.findings("HEAD~1") == [("README.md", 1, "compute_tariff", "price_parcel")]


def test_a_member_is_lost_only_if_nothing_else_gives_it_to_its_class(scene, checker):
    others = f"class Invoice:\n{TOTAL}\nclass Plain:\n    pass\n"
    text = "`Cart.total`, `Invoice.total` and `total`.\n"
    scene.project({"cart.py": f"class Cart:\n{ADD}{TOTAL}", "others.py": others, "README.md": text})
    stale = [f"class Cart:\n{ADD}", f"class Cart(Plain):\n{ADD}", f"class Cart:\n{ADD}        total = 1\n"]
    valid = [
        f"class Cart(Invoice):\n{ADD}",
        f"class Cart(orm.Model):\n{ADD}",
        f"class Cart:\n{ADD}        self.total = 1\n",
        f"class Cart:\n    total = Sum()\n{ADD}",
        f"class Cart:\n{ADD}\nCart.total = len\n",
        f"class Cart:\n{ADD}    def __getattr__(self, name): ...\n",
    ]
    reported = []
    for code in stale + valid:
        scene.put({"cart.py": code})
        reported += [code] * len(checker.findings())
    assert reported == stale
    scene.put({"cart.py": f"class Cart:\n{ADD}{TOTAL.replace('def total', 'def amount_due')}"})
    scene.commit()
    assert checker.findings() == checker.findings("HEAD~1") == [("README.md", 1, "total", "amount_due")]


def test_members_are_judged_in_other_languages(scene, checker):
    files = {
        "a.ts": "export class Cart {\n  add() {}\n  total() { return 1; }\n}\n",
        "a.go": "package a\n\ntype Box struct{}\n\nfunc (b Box) total() int { return 1 }\n",
        "a.rs": "struct Bag;\nimpl Bag {\n    fn total(&self) -> u8 { 1 }\n}\n",
        "b.rs": "struct Tin;\nimpl Sum for Tin {\n    fn total(&self) -> u8 { 1 }\n}\n",
    }
    trait = "trait Sum {\n    fn total(&self) -> u8 { 0 }\n}\n"
    scene.project({**files, "sum.rs": trait, "README.md": "`Cart.total`\n`Box.total`\n`Bag::total`\n`Tin::total`\n"})
    for path, code in files.items():
        scene.put({path: "".join(line for line in code.splitlines(keepends=True) if "total" not in line)})
    assert [line for _, line, _, _ in checker.findings()] == [1, 2, 3]


def test_dotted_names_follow_their_modules(scene, checker):
    scene.project({"src/shop/rates.py": TARIFF, "src/shop/cart.py": f"class Cart:\n{ADD}", "src/shop/__init__.py": ""})
    scene.put({"src/shop/rates.py": None, "src/shop/prices.py": TARIFF})
    scene.put({"src/shop/cart.py": "LIMIT = 1\n", "src/shop/basket.py": f"class Cart:\n{ADD}"})
    text = (
        "`shop.rates.compute_tariff`\n```python\nfrom shop.cart import LIMIT, Cart\n```\n`shop.Cart`, `my.shop.rates`"
    )
    assert checker.check_text(text) == [(1, 1, "shop.rates", "shop.prices"), (3, 29, "Cart", None)]
    scene.put(
        {"src/shop/__init__.py": "from . import prices as rates\n", "src/shop/cart.py": "from .basket import *\n"}
    )
    assert checker.check_text(text) == []


def test_a_module_that_moved_under_src_or_became_a_package_keeps_its_name(scene, checker):
    scene.project({"shop/rates.py": TARIFF, "README.md": "`shop.rates`\n"})
    scene.put({"shop/rates.py": None, "src/shop/rates/__init__.py": TARIFF})
    assert checker.findings() == []


def test_a_condition_is_not_history_and_cursors_rules_are_instructions(scene, checker):
    scene.project({"shop.py": TARIFF, ".cursorrules": "`compute_tariff` fails if the zone was removed.\n"})
    scene.put({"shop.py": RENAMED})
    assert checker.findings() == [(".cursorrules", 1, "compute_tariff", "price_parcel")]
