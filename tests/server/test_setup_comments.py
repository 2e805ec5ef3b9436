"""Set-up in a JSON file that has comments."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postil.server.cli.setup.commented_json import splice_json
from postil.server.hosts.json_comments import blank_comments, find_comments

SETTINGS = """\
// My settings
{
    "ui": {"theme": "Dracula"}, /* dark */
    "mcpServers": {
        // "old": {"command": "old"},
        "docs": {"httpUrl": "https://example.com/*/mcp"} // Needs the VPN, café
    },
    "hooks": {
        "AfterTool": [
            {"hooks": [{"type": "command", "command": "lint // all"}]} // Slow
        ]
    }
}
"""


def run_with_settings(scene, data, *flags):
    file = scene.root / ".gemini/settings.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return scene.run("setup", "gemini", *flags), file.read_bytes()


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_comments_stay_and_removal_gives_the_file_back(scene, newline, encoding):
    original = SETTINGS.replace("\n", newline).encode(encoding)
    _, written = run_with_settings(scene, original)
    text = written.decode(encoding).replace(newline, "\n")
    assert find_comments(text) == find_comments(SETTINGS)
    config = json.loads(blank_comments(text))
    assert list(config["mcpServers"]) == ["docs", "postil"]
    assert config["hooks"]["AfterTool"][1]["hooks"][0]["timeout"] == 30_000
    assert run_with_settings(scene, written)[0].stdout == "Nothing to change.\n"
    assert run_with_settings(scene, written, "--remove")[1] == original


def test_a_trailing_comma_is_refused_as_gemini_refuses_it(scene):
    data = b'// Mine\n{"ui": {},\n}'
    done, written = run_with_settings(scene, data)
    assert "no trailing commas" in done.stderr
    assert written == data


KEYS = st.sampled_from(["a", "b", "//", '"/*'])
VALUES = st.recursive(KEYS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8)
CONFIGS = st.dictionaries(KEYS, VALUES)
GAPS = st.sampled_from(["", "", " ", "\n", ' // a "note",\n', "/* }, */"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(CONFIGS, CONFIGS, st.data())
def test_any_change_gives_the_new_config(old, new, data):
    text = "".join(data.draw(GAPS) + piece for piece in json.JSONEncoder().iterencode(old))
    spliced = splice_json(text, new, "  ")
    assert json.loads(blank_comments(spliced)) == new
    assert find_comments(splice_json(text, {}, "  ")) == find_comments(text)
