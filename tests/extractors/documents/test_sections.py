import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postil.extractors.documents.sections import split_into_sections


def trails(format, text):
    return [(section.line, section.trail) for section in split_into_sections(format, text, 3000)]


def chunks(text, limit):
    return [(section.line, section.opens, section.text) for section in split_into_sections("markdown", text, limit)]


def test_every_heading_starts_a_section():
    text = "Intro\n\n# A\n## B ##\n\nC\n---\ntext\n\n<h3 id='d'>\nD\n</h3>\n\nE\n===\n"
    assert trails("markdown", text) == [(1, ""), (3, "A"), (4, "A > B"), (6, "A > C"), (11, "A > C > D"), (14, "E")]


@pytest.mark.parametrize(
    "block",
    [
        "```sh\n# no\n```",
        "~~~\n```\n# no\n~~~",
        "````md\n```\n# no\n```\n````",
        "- item\n\n  ```\n  # no\n  ```",
        "<Tabs>\n```sh\n\n# no\n```\n</Tabs>",
        "<!--\n\n# no\n-->",
        "    # no",
    ],
)
def test_code_and_comments_hold_no_headings(block):
    assert [trail for _, trail in trails("markdown", f"# A\n\n{block}\n\n# B\n")] == ["A", "B"]


def test_an_unclosed_fence_runs_to_the_end():
    assert trails("markdown", "# A\n```\n# no\n") == [(1, "A")]


@pytest.mark.parametrize("front", ["---\ntitle: 'Guide'\n# note\n---", '+++\ntitle = "Guide"\n# note\n+++'])
def test_front_matter_names_the_opening_text(front):
    opening, first = split_into_sections("markdown", f"{front}\nHello.\n\n## Use\n", 3000)
    assert (opening.title, opening.text, opening.summary) == ("Guide", f"{front}\nHello.", "Hello.")
    assert first.trail == "Use"


def test_an_opening_rule_is_not_front_matter():
    assert trails("markdown", "---\n# A\n\nSome text.\n\n---\n") == [(1, ""), (2, "A")]


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("The **`send`** _method_ {#send}", "The send method"),
        ("[1.2](https://example.com/a_(b)) [![CI](ci.svg)](ci)", "1.2"),
        ('<a id="x"></a>Q &amp; A <!-- omit -->', "Q & A"),
        ("snake_case_name and __init__ in Vec<T>", "snake_case_name and __init__ in Vec<T>"),
        ("1. C# and `*args*`", "1. C# and *args*"),
    ],
)
def test_a_title_is_plain_text(source, title):
    assert trails("markdown", f"# {source}\n") == [(1, title)]


def test_rst_levels_follow_the_order_of_styles():
    text = (
        "=====\n Top\n=====\n\n:func:`~a.b` ``c``\n==================\n\n::\n\n  No\n  ==\n\nSub\n~~~\n\nNext\n====\n"
    )
    assert trails("rst", text) == [(2, "Top"), (5, "Top > a.b c"), (13, "Top > a.b c > Sub"), (16, "Top > Next")]


def test_plain_text_has_underlined_headings_only():
    assert trails("text", "# no\n\nUse\n---\none\ntwo words\n--------------------\n") == [(1, ""), (3, "Use")]


def test_chunks_break_between_paragraphs():
    text = "# A\n\none\n\ntwo two\nthree three\n\nfour\n"
    assert chunks(text, 20) == [(1, True, "# A\n\none"), (5, False, "two two\nthree three"), (8, False, "four")]


def test_a_long_line_is_cut_between_words():
    assert chunks("# A\n\none two three four", 12) == [(1, True, "# A\n\none two"), (3, False, "three four")]


def test_chinese_is_cut_after_punctuation():
    assert [text for _, _, text in chunks("重启服务，清空连接池。", 8)] == ["重启服务，", "清空连接池。"]


@pytest.mark.parametrize(
    ("format", "text", "summary"),
    [
        ("markdown", "# A\n[![CI](a.svg)](b)\n<!-- x -->\n<p>Does <b>it</b>\n[well](c).</p>", "Does it well."),
        ("markdown", "# A\n```\nrun()\n```\n> - Call `run`.\n", "Call run."),
        ("markdown", "# A\n```py\nrun(\n  1)\n```\n", "run( 1)"),
        ("markdown", "# A\n!!! note\n\n    Mind this.\n", "Mind this."),
        ("markdown", "# A\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[ref]: https://example.com\n", "a b 1 2"),
        ("markdown", "# A\n", ""),
        ("rst", "Use\n===\n\n.. image:: a.png\n   :alt: b\n\nSee `the guide <g.html>`_::\n\n  run()", "See the guide:"),
        ("text", "word " * 30 + "ends. " + "more " * 50, "word " * 30 + "ends."),
        ("text", "word " * 100, "word " * 59 + "word…"),
    ],
)
def test_a_summary_is_the_opening_prose(format, text, summary):
    assert [section.summary for section in split_into_sections(format, text, 3000)] == [summary]


PIECES = [
    *("word", "a_b", "连接", " ", "\n", "\n", "\n\n", "\n    ", "\f", "\u2028", "\n# ", "\n```", "\n---\n", "\n===\n"),
    *("\n- ", "\n> ", "`", "``", "<!--", "-->", "<h2>", "</h2>", "::", "\n.. code:: ", "\n.. data:: ", "[", "](", ")"),
    *("title: ", ".", "_", "$", "\n>>> "),
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.sampled_from(["markdown", "rst", "text"]),
    st.lists(st.sampled_from(PIECES), min_size=5, max_size=80).map("".join),
    st.integers(8, 80),
)
def test_chunks_respect_the_limit_keep_every_word_and_cite_their_lines(format, text, limit):
    sections = split_into_sections(format, text, limit)
    lines = text.split("\n")
    for section in sections:
        cited = lines[section.line - 1 : section.end_line]
        assert len(section.text) <= limit
        assert cited[0].strip()
        assert section.text in "\n".join(cited)
        assert section.text == "\n".join(cited) or max(map(len, cited)) > limit
        assert all(mention.name in lines[mention.line - 1] for mention in section.mentions)
    kept = " ".join(section.text for section in sections)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))
    if all(len(word) < limit for word in text.split()):
        assert words(kept) == words(text)


def words(text):
    return [word for word in text.split() if any(map(str.isalnum, word))]
