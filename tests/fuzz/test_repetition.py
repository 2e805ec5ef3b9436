"""Input that repeats one unit. Each takes a moment in linear time, and in quadratic time longer than a test waits."""

import json

import pytest

from support.hooks import Host

TIMES = 1_000_000


def test_blank_lines_between_frames(scene):
    sidecar = scene.sidecar(scene.project())
    sidecar.write(b"\n" * 10 * TIMES)
    assert sidecar.request("memory_status")["totals"]["files"] == 0


def test_spaces_in_a_patch(scene):
    scene.project()
    spaces = " " * TIMES
    assert Host(scene, "codex").after("apply_patch", input=f"*** Add File: a{spaces}b\n*** Move to: c{spaces}d")


def test_a_long_heading_over_many_entries_of_a_page(scene):
    heading = " ".join(f"w{number}" for number in range(30_000))
    scene.put({"global/pages/a.md": f"# {heading}\n" + "- a\n" * 5000 + "- canary"}, scene.home)
    assert [hit["line"] for hit in scene.sidecar(scene.project()).hits("canary", type="page")] == [5002]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("AGENTS.md", "<div>" + "<!--" * 400_000),
        *((".dsh/memory/pending/a.md", "- a" + unit * (250_000 // len(unit)) + "b") for unit in (" ", "[source: ")),
    ],
    ids=["comments", "spaces", "sources"],
)
def test_an_import(scene, name, text):
    scene.project({name: text})
    (skipped,) = json.loads(scene.run("import", name.partition("/pending")[0], "--json").stdout)["skipped"]
    assert "`body` is longer than 100,000" in skipped["reason"]
