import json

import pytest

from support.scene import TARIFF

FILES = {"a.py": TARIFF, "b.py": "def ship_parcel(): ...\n", "guide.md": "# Shipping\n\nParcels go by sea.\n"}
ROWS = [{"query": "compute_tariff", "gold": ["a.py"]}, {"query": "ship_parcel", "gold": [{"path": "a.py"}]}]


@pytest.mark.parametrize(
    "queries", [json.dumps(ROWS, indent=1).encode("utf-16"), "\r\n\r\n".join(map(json.dumps, ROWS)).encode("utf-8-sig")]
)
def test_bench_scores_labelled_queries_and_leaves_the_store_alone(scene, queries):
    scene.project(FILES)
    scene.put({"queries.json": queries}, scene.base)
    figures = json.loads(scene.run("bench", "--queries", "../queries.json", "--json").stdout)
    assert figures["quality"] == {"hit@1": 0.5, "hit@5": 0.5, "hit@10": 0.5, "mrr@10": 0.5}
    assert (figures["totals"]["files"], list(figures["phases_ms"])) == (
        3,
        ["list", "read", "parse", "store", "compact"],
    )
    assert (scene.home.exists(), scene.git("status", "--porcelain", "--ignored")) == (False, "")


def test_bench_makes_up_queries_when_given_none(scene):
    scene.project(FILES)
    labels = [line[:12].strip() for line in scene.run("bench", str(scene.root), cwd=scene.base).stdout.splitlines()]
    assert labels == ["Project", "Cold index", "by phase", "Load", "Query", "One file", "On disk"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('{"query": "a", "gold": "a.py"}\n{oops', "line 2"),
        ('[{"query": "a"}]', "`gold`"),
        ('{"query": "a", "gold": "z.py"}', "z.py"),
    ],
)
def test_a_bad_queries_file_is_named(scene, content, named):
    scene.project({**FILES, "q.json": content})
    refused = scene.run("bench", "--queries", "q.json")
    assert (refused.returncode, named in refused.stderr) == (2, True)
