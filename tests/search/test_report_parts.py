"""Which of a report's lines are kept, and as what."""

import pytest

from postil.ranking.reports.cleaning import clean_lines
from postil.ranking.reports.parts import split_parts


def split(text):
    return split_parts(clean_lines(text))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("## Labels are refused\n\nText", "## Labels are refused"),
        ("### Describe the bug\n\nLabels are refused", "Labels are refused"),
        ("Fix this:\nLabels are refused", "Labels are refused"),
        ('Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1', "KeyError: 1"),
        ("```\nstarting\npanic: no zone\n```", "panic: no zone"),
        ("numpy 2.0 breaks the labels\nText", "numpy 2.0 breaks the labels"),
        ("Crash in 2.3\nText", "Crash in 2.3"),
        ("Hi team,\n[BUG]\nPlease fix this\n---\nLabels are refused", "Labels are refused"),
        ("### What version of Shop are you using?\n4.1.0\n### Steps to reproduce\nPrint it", "Print it"),
        ("### Prerequisites\n- [x] Read the rules\n### Shop version\n4.1.0\n### Description\nPrint it", "Print it"),
        ("### 问题描述\n打印时报错", "打印时报错"),
    ],
)
def test_the_title(text, title):
    assert split(text).title == title


@pytest.mark.parametrize(
    "title",
    [
        "## Version parsing crashes",
        "## Problem with cookies",
        "**Expected value missing**",
        "# Why is printing slow?",
        "DEBUG mode leaks cookies",
        "INFORMATION_SCHEMA is slow",
        "2024-02-29 is refused",
        "This crashes in check_width:",
        "The parser stops at `<!--` in a script",
        "The parser stops at <!-- in a script",
    ],
)
def test_a_title_that_looks_like_boilerplate_is_kept(title):
    assert split(f"{title}\n\nSee the tray") == (title, [title, "See the tray"], [])


@pytest.mark.parametrize(
    ("body", "prose", "pasted"),
    [
        (
            "Version:\n2.3\nOS: Plan 9\n\nThe tray is empty.\n```\nfeed(tray)\n```",
            ["The tray is empty."],
            ["feed(tray)"],
        ),
        ("### Environment\nmacOS\n# Paper trays\nBoth empty", ["# Paper trays", "Both empty"], []),
        ("### 版本\n2.3\n打印机没有反应，每次都这样", ["打印机没有反应，每次都这样"], []),
        ("## Environment variables are lost\nNo proxy", ["## Environment variables are lost", "No proxy"], []),
        ("#### Custom assets metadata\n### `feed` hangs", ["### `feed` hangs"], []),
        ("When the version is missing:\nno label", ["When the version is missing:", "no label"], []),
        ("- [ ] I have searched\n- [ ] widen the sticker", ["- [ ] widen the sticker"], []),
        ("```\ntimeout = 2.5\nproxy=None\nnumpy==2.5\n```", [], ["timeout = 2.5", "proxy=None"]),
        ("<!-- Like so:\n```\nsample\n```\n-->\n```\n<!-- ignore -->\n```", [], ["<!-- ignore -->"]),
        ("`<!--` opens it\nand `-->` ends it", ["`<!--` opens it", "and `-->` ends it"], []),
        ("````md\n```\ntray\n```\n````\nafter", ["after"], ["```", "tray", "```"]),
        ("Run ```python\nfeed()```\nafter", ["Run", "after"], ["feed()"]),
        ("~~~\nfeed(tray)\n~~~~^^^^^^\nOSError\n~~~\nafter", ["after"], ["feed(tray)", "~~~~^^^^^^", "OSError"]),
        ("at shop.Tray.feed(Tray.java:3)", [], ["at shop.Tray.feed(Tray.java:3)"]),
        ("    feed(tray)\n    ~~~~^^^^^^\nafter", ["after"], ["feed(tray)", "~~~~^^^^^^"]),
    ],
)
def test_what_the_reporter_wrote_is_kept(body, prose, pasted):
    assert split(f"Labels\n{body}") == ("Labels", ["Labels", *prose], pasted)


def test_a_log_with_nothing_else_is_searched():
    lines = [f"INFO label {number} printed" for number in range(5)]
    assert split("\n".join(lines)).pasted == lines
    assert split("\n".join(["Labels", *lines])).pasted == []
