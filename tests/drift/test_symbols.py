import pytest

from support.scene import TARIFF

RENAMED = TARIFF.replace("compute_tariff", "price_parcel")
CART = """\
class Cart:
    def add_item(self, item):
        self.items.append(item)

    def flush(self):
        self.items = []
"""
README = "# Shop\n\nCall `compute_tariff` first.\n"
FOUND = [("README.md", 3, "compute_tariff", "price_parcel")]


def commit_each(scene, *versions):
    for files in versions:
        scene.put(files)
        scene.commit()


def test_a_rename_is_found_before_and_after_its_commit(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": README})
    assert checker.findings() == []
    scene.put({"shop.py": RENAMED})
    assert checker.findings() == checker.findings("HEAD") == FOUND
    scene.commit()
    assert checker.findings() == checker.findings("HEAD~1") == FOUND
    assert checker.findings("HEAD") == []
    scene.put({"shop.py": TARIFF})
    assert checker.findings() == []


def test_a_symbol_is_followed_through_several_renames_and_files(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": README})
    commit_each(
        scene, {"shop.py": TARIFF.replace("compute_tariff", "find_rate")}, {"shop.py": None, "a/rates.py": RENAMED}
    )
    assert checker.findings() == checker.findings("HEAD~2") == FOUND


def test_a_rename_on_a_merged_branch_is_found(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": README})
    scene.git("switch", "-qc", "side")
    commit_each(scene, {"shop.py": RENAMED})
    scene.git("switch", "-q", "main")
    scene.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    assert checker.findings() == FOUND
    assert checker.findings("side") == []


def test_a_name_that_still_occurs_or_was_never_defined_here_is_no_finding(scene, checker):
    text = "`compute_tariff`, `heavy_surcharge`, `make_parcel` and `never_ours`.\n"
    scene.project({"shop.py": TARIFF, "tests/test_shop.py": "def make_parcel(): ...\n", "README.md": text})
    commit_each(scene, {"shop.py": "from rates import compute_tariff\n", "tests/test_shop.py": None})
    assert checker.findings() == []


def test_mentions_are_told_from_other_uses_of_a_word(scene, checker):
    scene.project({"cart.py": CART + TARIFF})
    commit_each(scene, {"cart.py": "class Cart: ...\n"})
    stale = [
        "Use `Cart.flush()`.",
        "A `Cart` has `flush`.",
        "`add_item` adds.",
        "先调用compute_tariff函数。",
        "```python\ncart.add_item(1)\n```",
        "```python\nfrom cart import compute_tariff\n```",
        "It was removed. Now call `compute_tariff`.",
        "- `other` was removed\n- `compute_tariff` prices",
        "Write `<!-- postil: ignore -->` beside `compute_tariff`.",
    ]
    valid = [
        "We flush the `Cart`.",
        "Use `flush`.",
        "Use `sys.stdout.flush()` or `Menu.add_item`.",
        "```python\nmenu.add_item(1)\n```",
        "See https://example.com/compute_tariff and [this](#compute_tariff).",
        "```python\ndef compute_tariff(): ...\n```\nCall your `compute_tariff`.",
        "`compute_tariff`, which priced parcels,\nwas removed.",
        "```python\nfrom postage import compute_tariff\n```",
        "`compute_tariff` 已废弃。",
        "This is deprecated:\n\n```python\ncompute_tariff()\n```",
        "# Changelog\n\n## Spring\n\n`compute_tariff` rounds.",
        "`compute_tariff` <!-- postil: ignore -->",
        "<!-- postil: ignore -->\n```python\nfirst()\n\ncompute_tariff()\n```",
        "`compute_tariff`\n\n<!-- postil: ignore-file -->",
    ]
    assert [text for text in stale + valid if checker.check_text(text)] == stale


def test_history_is_left_alone_and_instruction_files_are_not(scene, checker):
    history = ["CHANGELOG.md", "docs/adr/0001-rates.md", "docs/Migration-Guide-V4.md", "docs/release-notes/a.md"]
    checked = ["AGENTS.md", "a/b/CLAUDE.md", "docs/guide.rst"]
    scene.project({"shop.py": TARIFF, **dict.fromkeys(history + checked, "Call ``compute_tariff``.\n")})
    scene.put({"shop.py": ""})
    assert checker.findings() == [(path, 1, "compute_tariff", None) for path in checked]


def test_unsaved_text_is_checked_in_place_of_the_file(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": README})
    commit_each(scene, {"shop.py": RENAMED})
    assert checker.check_text("Use `price_parcel`, not `compute_tariff`.") == []
    assert checker.check_text("\n😀 `shop.compute_tariff()`, `compute_tariff`", "new.md") == [
        (2, 8, "compute_tariff", "price_parcel"),
        (2, 28, "compute_tariff", "price_parcel"),
    ]


@pytest.mark.parametrize("git", ["none", "empty", "damaged"])
def test_the_state_of_git_is_a_remark_and_no_error(scene, checker, git):
    scene.put({"README.md": README, **({".git/HEAD": "nonsense"} if git == "damaged" else {})})
    if git == "empty":
        scene.git("init", "-q")
    report = checker.report()
    assert (checker.check_text(README), report.findings, report.complete) == ([], [], git != "damaged")
    assert ("git says" if git == "damaged" else "only notes were checked") in report.remarks[0]
