import pytest

from postil.protocol.errors import BadParams
from postil.server.cli.bench.labelled_queries import read_queries


@pytest.mark.parametrize(
    "row",
    [
        r'{"query": "a", "gold": "a\u0000"}',
        r'{"query": "\ud83d", "gold": "a.py"}',
        '{"query": "", "gold": "a.py"}',
        '{"query": "a", "gold": []}',
    ],
)
def test_a_row_that_cannot_be_scored_is_refused(scene, row):
    scene.put({"a.py": "", "rows.json": row})
    with pytest.raises(BadParams, match=r"rows\.json"):
        read_queries(scene.root / "rows.json", str(scene.root))
