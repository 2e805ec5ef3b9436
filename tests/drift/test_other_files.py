import json

from support.nested import add_submodule
from support.scene import TARIFF

FLIP = "function flipCard(card) {\n  card.faceUp = !card.faceUp\n  playSound(card.suit)\n}\n"


def notebook(source, output=""):
    cell = {"cell_type": "code", "metadata": {}, "source": source.splitlines(keepends=True)}
    cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": [output]}]
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


def check_before_and_after_commit(scene, checker, expected):
    assert [finding[2:] for finding in checker.findings()] == expected
    scene.commit()
    assert [finding[2:] for finding in checker.findings()] == expected


def test_functions_of_components_and_notebooks(scene, checker):
    def files(vue, svelte, astro, cell):
        return {
            "Card.vue": f'<template><p @click="{vue}(a, b)">It\'s</p></template>\n<script>\n{FLIP}</script>\n'.replace(
                "flipCard", vue
            ),
            "Deck.svelte": f"<script>\nfunction {svelte}(deck) {{\n  return deck.splice(0, handSize)\n}}\n</script>\n",
            "Hand.astro": f"---\nfunction {astro}(hand) {{\n  return hand.toSorted(byRank)\n}}\n---\n<p>Hand</p>\n",
            "study.ipynb": notebook(TARIFF.replace("compute_tariff", cell), output="compute_tariff"),
        }

    old, new = ("flipCard", "dealHand", "sortHand", "compute_tariff"), ("turnOver", "draw", "arrange", "price_parcel")
    scene.project({**files(*old), "AGENTS.md": " ".join(f"`{name}`" for name in old)})
    scene.put(files(*new))
    check_before_and_after_commit(scene, checker, list(zip(old, new, strict=True)))


def test_a_function_that_moved_into_a_notebook_is_still_there(scene, checker):
    scene.project({"shop.py": TARIFF, "README.md": "Call `compute_tariff`.\n"})
    scene.put({"shop.py": None, "study.ipynb": notebook(TARIFF)})
    check_before_and_after_commit(scene, checker, [])


def test_a_field_is_stale_only_with_its_owner(scene, checker):
    probe = "class Probe:\n    name: str\n    grace_period: int = 60\n    timeout: int\n"
    scene.project({"probe.py": probe})
    scene.put({"probe.py": "class Probe:\n    name: str\n"})
    scene.commit()
    stale = ["`Probe.grace_period`", "A Probe has a `grace_period`.", "`Probe.timeout`"]
    valid = ["Send `grace_period` to the vendor.", "A Probe has a `timeout`.", "`vendor.grace_period`"]
    assert [text for text in stale + valid if checker.check_text(text)] == stale


def test_keys_and_tables(scene, checker):
    settings = "token:\n  header: Auth\n  expireTime: 30\n  issuer: shop\npool:\n  leak-threshold: 2000\n  size: 4\n"
    schema = "CREATE TABLE depot_shifts (\n  id bigint PRIMARY KEY,\n  starts timestamp NOT NULL\n);\n"
    scene.project({
        "application.yml": settings + "spring:\n  jpa:\n    show-sql: true\n",
        "Pool.java": 'class Pool {\n  @Value("${pool.leak-threshold}")\n  int limit;\n}\n',
        "schema.sql": schema,
        "README.md": "`token.expireTime` `pool.leak-threshold` `depot_shifts` `spring.jpa.show-sql` `expireTime`\n",
    })  # fmt: skip
    scene.put({
        "application.yml": settings.replace("expireTime", "expireMinutes").replace("  leak-threshold: 2000\n", ""),
        "Pool.java": "class Pool {\n  int limit;\n}\n",
        "schema.sql": schema.replace("depot_shifts", "depot_rotas"),
    })  # fmt: skip
    expected = [
        ("token.expireTime", "token.expireMinutes"),
        ("pool.leak-threshold", None),
        ("depot_shifts", "depot_rotas"),
    ]
    check_before_and_after_commit(scene, checker, expected)


def test_a_submodule_has_names_but_its_documents_are_its_own(scene, checker):
    scene.project({"shop.py": TARIFF + "def weigh_crate(): ...\n", "README.md": "`compute_tariff`, `weigh_crate`\n"})
    add_submodule(scene, "rates", {"rates.py": TARIFF, "README.md": "`weigh_crate`\n"})
    scene.put({"shop.py": ""})
    assert checker.findings() == [("README.md", 1, "weigh_crate", None)]
    assert checker.check_text("`weigh_crate`", "rates/README.md") == []


def test_what_was_built_from_the_old_code_does_not_keep_its_name_alive(scene, checker):
    scene.project({
        "card.js": FLIP,
        "static/app.js": "a.flipCard(b);" * 500,
        "static/app.js.map": '{"names": ["flipCard"]}',
        "guide.md": "Call `flipCard`.\n",
        "guide.html": "<p>Call <code>flipCard</code>.</p>\n",
    })  # fmt: skip
    scene.put({"card.js": ""})
    check_before_and_after_commit(scene, checker, [("flipCard", None)])
