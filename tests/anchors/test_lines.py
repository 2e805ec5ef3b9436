"""Anchors on lines that no symbol takes."""

import pytest
from msgspec.structs import replace

from postil.memory.anchors.baseline import baseline_text

CARD = ".card {\n  color: red;\n  margin: 0;\n}\n"
BANNER = ".banner {\n  color: red;\n  background: url(images/banner-wide.png);\n}\n"
FOOTER = ".footer {\n  color: red;\n  margin: 0;\n}\n"
STYLES = CARD + BANNER + FOOTER
TOAST = ".toast {\n  color: red;\n  margin: 0;\n}\n"
MENU = "<ul>\n  <li>\n    <a>Home</a>\n  </li>\n  <li>\n    <a>Prices</a>\n  </li>\n</ul>\n"
GUIDE = "# Guide\n\n## Linux\n\nRun make.\n\n## macOS\n\nRun make.\n"


@pytest.mark.parametrize(
    ("before", "cited", "after", "expected"),
    [
        (STYLES, "6", TOAST + STYLES, "current 10"),
        (STYLES, "6", "@media print {\n" + STYLES.replace("  ", "\t\t").replace("\n.", "\n\t.") + "}\n", "current 7"),
        (STYLES, "6", STYLES.replace("\n", "\r\n\r\n"), "current 11"),
        (STYLES, "6", BANNER + FOOTER + CARD, "current 2"),
        (STYLES, "8", FOOTER + CARD + BANNER, "current 12"),
        (STYLES, "2", STYLES.replace("color: red;\n  margin: 0;", "margin: 0;\n  color: red;", 1), "current 3"),
        (STYLES, "6", STYLES.replace(".banner", ".hero"), "current 6"),
        (STYLES, "2", STYLES.replace("red", "blue", 1), "changed 2"),
        (STYLES, "2", CARD.replace("red", "blue") + TOAST + BANNER + FOOTER, "changed 2"),
        (STYLES, "2", STYLES.replace("  color: red;", "  top: 0;\n  color: darkred;\n  left: 0;", 1), "changed 3"),
        (STYLES, "2", STYLES.replace("  color: red;\n", "", 1), "missing"),
        (STYLES, "2", BANNER + FOOTER, "missing"),
        (STYLES, "4", BANNER + FOOTER, "missing"),
        (STYLES, "4", ".tile {\n  margin: 0;\n}\n.toast {\n  top: 0;\n}\n" + BANNER + FOOTER, "current 3"),
        (STYLES, "4", CARD.replace("0", "1px") + TOAST + BANNER + FOOTER, "current 4"),
        (STYLES, "10", CARD + BANNER, "missing"),
        (STYLES, "2", CARD.replace("  color: red;\n", "") + TOAST + BANNER + FOOTER, "missing"),
        (STYLES, "5-8", BANNER + CARD + FOOTER, "current 1-4"),
        (STYLES, "5-8", STYLES.replace("png);", "png);\n  top: 0;"), "changed 5-9"),
        (STYLES, "5-8", CARD + FOOTER, "missing"),
        (STYLES, "8", STYLES.replace("red;\n  back", "red;\n}\n.hero {\n  back"), "current 7"),
        (MENU, "2", MENU.replace("  <li>\n    <a>Home</a>\n  </li>\n", ""), "missing"),
        (MENU, "5", MENU.replace("<ul>\n", "<ul>\n  <li>\n    <a>Blog</a>\n  </li>\n"), "current 8"),
        (GUIDE, "9", GUIDE.replace("## Linux", "## BSD\n\nRun make.\n\n## Linux"), "current 13"),
        (GUIDE, "5", GUIDE.replace("Run make.\n\n## macOS", "## BSD\n\nRun make.\n\n## macOS"), "missing"),
    ],
)
def test_lines_are_followed_within_their_file(scene, code, before, cited, after, expected):
    path = "guide.md" if before is GUIDE else "page.css"
    scene.put({path: before})
    [anchor] = code.place(f"{path}:{cited}")
    scene.put({path: after})
    location = code.locate(anchor)
    lines = "-".join(str(line) for line in dict.fromkeys([location.line, location.end_line]) if line)
    assert f"{location.state} {lines}".strip() == expected


def test_a_change_is_quoted_until_it_is_confirmed_or_reverted(scene, code):
    scene.project({"page.css": STYLES})
    [anchor] = code.place("page.css:3")
    code.check(anchor, {"page.css": STYLES.replace("margin: 0", "margin: 4px")}, "changed page.css:3")
    assert code.locate(anchor).change == "was `margin: 0;`, is now `margin: 4px;`"
    assert code.resolver().compare(anchor) == ("  margin: 0;", "  margin: 4px;")
    assert code.where(code.resolver().confirm(anchor)) == "current page.css:3"
    code.check(anchor, {"page.css": BANNER}, "missing page.css")
    assert code.locate(anchor).change == "line 3 was `margin: 0;`"
    code.check(anchor, {"page.css": "\n" + STYLES}, "current page.css:4")


def test_lines_are_followed_through_commits_and_with_their_file(scene, code):
    scene.project({"page.css": STYLES})
    [anchor] = code.place("page.css:6")
    text = STYLES
    for old, new in [("red;\n  back", "var(--alert);\n  back"), ("color: var", "fill: var"), ("banner", "hero")]:
        text = text.replace(old, new)
        scene.put({"page.css": text})
        scene.commit()
    assert code.where(anchor) == "changed page.css:6"
    code.check(anchor, {"page.css": None, "web/site.css": "\n" + text}, "changed web/site.css:7")
    assert code.locate(anchor).change == "moved from page.css; was `color: red;`, is now `fill: var(--alert);`"


def test_a_line_that_went_to_another_file_is_only_offered(scene, code):
    scene.project({"page.css": STYLES})
    [anchor] = code.place("page.css:7")
    code.check(anchor, {"page.css": CARD + FOOTER, "banner.css": BANNER}, "missing page.css")
    assert code.locate(anchor).candidates == ("banner.css:3",)


def test_what_has_no_line_to_follow_is_anchored_as_a_file(scene, code):
    scene.project({".env": "TOKEN=abc\n", "logo.png": b"\x89PNG\0\0\n\0", "a.txt": "one\n\ntwo\n"})
    anchors = code.place(".env:1", "logo.png:1", "a.txt:2", "a.txt:9")
    assert list(map(code.where, anchors)) == ["current .env", "current logo.png", "current a.txt"]
    assert {baseline_text(anchor.baseline) for anchor in anchors} == {""}


def test_damaged_context_loses_the_line_and_nothing_else(scene, code):
    scene.put({"page.css": STYLES})
    [anchor] = code.place("page.css:2")
    damaged = replace(anchor, baseline=replace(anchor.baseline, neighbours=b"\1\2\3", text=b"?"))
    code.check(damaged, {"page.css": TOAST + STYLES}, "missing page.css")


def test_a_note_keeps_each_of_its_lines(scene):
    scene.project({"page.css": STYLES})
    client = scene.local()
    note = {"title": "Red is the brand's", "body": "Keep it.", "files": ["page.css:2", "page.css:10", "page.css:5-8"]}
    id = client.request("remember", **note)["id"]
    scene.put({"page.css": "\n" + STYLES.replace("wide", "tall")})
    assert client.request("remember", **{**note, "files": ["page.css:11"]})["id"] == id
    text = client.request("read_memory", ref=id)["text"]
    cited = [line.split()[1] for line in text.split("\n") if line.startswith("at ")]
    assert cited == ["page.css:3", "page.css:11", "page.css:6-9"]
    assert "+  background: url(images/banner-tall.png);" in text
    confirmed = client.request("revise_memory", id=id, action="confirm")["note"]["anchors"]
    assert [(anchor["state"], anchor["end_line"]) for anchor in confirmed] == [("current", n) for n in (3, 11, 9)]


def test_no_credential_is_stored_or_shown(scene, code):
    settings = "db:\n  password: tr0ub4dor\n  hosts:\n    - postgres://app:c0rrecth0rse@db.internal/app\n"
    scene.put({"app.yml": settings})
    anchors = code.place("app.yml:1", "app.yml:2", "app.yml:4")
    scene.put({"app.yml": settings.replace("tr0ub4dor", "hunter2x").replace("c0rrecth0rse", "batt3ryst4ple")})
    for anchor, other in zip(anchors, code.place("app.yml:1", "app.yml:2", "app.yml:4"), strict=True):
        assert replace(anchor.baseline, file_digest=0) == replace(other.baseline, file_digest=0)
        shown = repr([code.resolver().compare(anchor), code.locate(anchor)])
        assert not any(secret in shown for secret in ("tr0ub4dor", "c0rrecth0rse", "hunter2x", "batt3ryst4ple"))
