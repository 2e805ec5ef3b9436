"""What a program wrote in bulk is left out, and what a person typed is not."""

import json

import pytest

from postil.extractors.file_types import reason_never_read
from postil.extractors.recording import build_record
from postil.extractors.text.bulk import drop_sql_rows
from postil.protocol.extracted import unread
from postil.protocol.settings import IndexSettings

DATA = {
    "app.log.1": "served a request\n" * 100,
    "mesh.obj": "v 0.125 0.375\n" * 100,
    "cities.json": json.dumps([{"name": "Brest"}] * 100, indent=1),
    "fixes.sql": "UPDATE t SET a = 0.12345678 WHERE id = 12345678;\n" * 100,
}
WRITTEN_BY_HAND = {
    "welcome.html": f'<h1>Welcome</h1>\n<img src="data:image/png;base64,{"QUJD" * 1000}">\n',
    "door.lock.html": "<p>The latch</p>\n",
    "flow.dot": "digraph { warehouse -> depot }\n",
    "page.pt": "<p tal:content='title'/>\n",
    "site.css": ".crate { margin: 10px; color: #a0b1c2; }\n" * 100,
}


def reason_left_out(path, text):
    return reason_never_read(path) or build_record(path, text.encode(), IndexSettings(max_data_kb=1)).problem


@pytest.mark.parametrize("path", DATA)
def test_data_is_left_out(path):
    assert reason_left_out(path, DATA[path]) == unread.DATA


@pytest.mark.parametrize("path", WRITTEN_BY_HAND)
def test_what_is_written_by_hand_is_searched(path):
    assert reason_left_out(path, WRITTEN_BY_HAND[path]) is None


@pytest.mark.parametrize(
    "row",
    [
        "INSERT [dbo].[t] ([a]) VALUES (N'brest')\nGO\n",
        "INSERT INTO t VALUES ('brest')\n",
        "INSERT INTO t VALUES ('brest', 'C:\\');\n",
        "INSERT INTO t VALUES\n(1, 'it\\'s'),\n(2, 'brest');\n",
    ],
)
def test_a_dumps_rows_go_and_the_table_after_them_stays(row):
    dump = row * 401 + "CREATE TABLE shifts (a int);\n"
    kept = drop_sql_rows(dump)
    assert kept.count("brest") == 3
    assert kept.split("\n")[dump.count("\n") - 1] == "CREATE TABLE shifts (a int);"
