"""The map that `read_code` gives of a folder."""

import json

import pytest

from support.scene import TARIFF

USER = """from shop.rates import Parcel, compute_tariff


def pay_{0}(box: Parcel):
    # A label.
    compute_tariff(box.label)
"""
SHOP = {
    "README.md": "# Shop\n\n[![CI](a.svg)](b)\n\nPrices **parcels** for [carriers](c). It is quick.\n",
    "pyproject.toml": '[project]\nname = "shop"\n\n[project.scripts]\nshop = "shop.cli:run"\n',
    "Makefile": "FLAGS := -q\n.PHONY: test\ndocs:\n\ttrue\ntest: docs\n\ttrue\n",
    "docs/guide.md": "# Guide\n",
    "shop/__init__.py": '"""Tariffs and payment."""\n',
    "shop/rates.py": TARIFF + "\n\nclass Parcel: ...\n\n\ndef label(): ...\n",
    **{f"shop/pay/by_{way}.py": USER.format(way) for way in ("card", "cash", "gift")},
    "server/src/main/java/com/shop/Launcher.java": "class Launcher {\n  static void main(String[] a) {}\n}\n",
    "web/package.json": json.dumps({"description": "The shop's pages", "scripts": {"x": "", "dev": ""}}, indent=2),
    ".env": "KEY=1\n",
}


def read_map(client, folder="."):
    return client.request("read_code", ref=folder)["text"]


def test_a_map_in_full(scene):
    assert read_map(scene.local(SHOP)).split("\n") == [
        "./ (11 files, Python) Prices parcels for carriers",
        "- shop/ (5 files, Python) Tariffs and payment. Holds pay/, rates.py",
        "- server/src/main/java/com/shop/ (1 file, Java) Holds Launcher.java",
        "- web/ (1 file, JSON) The shop's pages.",
        "- docs/ (1 file, documents)",
        "Files: Makefile, pyproject.toml",
        "Most used:",
        "- Parcel shop/rates.py:8",
        "- compute_tariff shop/rates.py:1",
        "Entry points: Makefile (make test, docs), pyproject.toml:5 (shop = shop.cli:run), "
        "web/package.json (scripts: dev, x), server/src/main/java/com/shop/Launcher.java:2",
        "Documents: README.md, docs/guide.md",
    ]


def test_its_citations_follow_the_disk(scene):
    client = scene.local(SHOP)
    assert "compute_tariff shop/rates.py:1" in read_map(client, "shop")
    scene.put({"shop/rates.py": "\n\n" + TARIFF, "docs/guide.md": None, "Makefile": None, "shop/pay/by_gift.py": None})
    text = read_map(client)
    assert "compute_tariff shop/rates.py:3" in text
    assert not [gone for gone in ("Parcel", "guide.md", "Makefile", "by_gift") if gone in text]


@pytest.mark.parametrize("budget", [1000, 2500])
def test_it_keeps_to_its_budget_and_opens_the_largest_part(scene, budget):
    scene.configure(f"[search]\nmax_text_chars = {budget}\n")
    files = {f"app/{part}/file{number}.py": "" for part in ("orders", "stock") for number in range(40)}
    text = read_map(scene.local({**files, **{f"tool{number}/a.py": "" for number in range(60)}}, index=False))
    assert len(text) <= budget
    assert "\n  - orders/ (40 files, Python)" in text
    assert "Other folders: " in text


def test_damaged_manifests_are_passed_over_and_other_encodings_are_read(scene):
    files = {
        "package.json": '{"scripts": [',
        "a/package.json": '{"scripts": 7}',
        "a/README.md": "Le péage est déjà réglé à la frontière.".encode("cp1252"),
        "b/Makefile": b"\xef\xbb\xbfbuild:\r\n\ttrue\r\n",
        "b/main.py": b"\r\n\r\nif __name__ == '__main__':\r\n    pass\r\n",
    }
    text = read_map(scene.local(files))
    assert "Entry points: b/main.py:3, b/Makefile (make build)\n" in text + "\n"
    assert "Le péage est déjà réglé à la frontière." in text
