import pytest

from postil.extractors.documents.sections import split_into_sections


def read(text):
    return split_into_sections("asciidoc", text, 3000)


def test_headings_of_each_style_start_sections():
    text = "= Guide\n:toc:\n\n[[use]]\n== Use `run` ==\n\nText.\n\n### Flags\n\nLimits\n------\nFew.\n"
    assert [(section.line, section.end_line, section.trail) for section in read(text)] == [
        (1, 2, "Guide"),
        (5, 7, "Guide > Use run"),
        (9, 9, "Guide > Use run > Flags"),
        (11, 13, "Guide > Limits"),
    ]


@pytest.mark.parametrize(
    "block",
    [
        "----\n\n== no\n----",
        "------\n----\n\n== no\n------",
        "....\n\n== no\n....",
        "////\n\n== no\n////",
        "++++\n\n== no\n++++",
        "```sh\n\n# no\n```",
        "[source,sh]\n# no",
        ".Run\n----\n# no\n----",
        "====\nNote\n====",
        "Some text\n== no",
    ],
)
def test_blocks_hide_what_looks_like_a_heading(block):
    assert [section.title for section in read(f"== A\n\n{block}\n\n== B\n")] == ["A", "B"]


def test_code_is_linked_and_data_comments_and_references_are_not():
    text = (
        'Call `send` or `+Client.close()+`, not "`open`". See <<_retry_policy>>.\n// old_name\n\n'
        "[source,java]\n.Example\n----\nfetchAll();\n----\n\n[,yaml]\n----\nmax_size: 1\n----\n"
    )
    assert [(mention.name, mention.form, mention.line) for mention in read(text)[0].mentions] == [
        ("send", "span", 1),
        ("Client", "span", 1),
        ("close", "span", 1),
        ("fetchAll", "block", 7),
    ]


def test_a_summary_has_no_markup():
    text = (
        ":icons: font\ninclude::other.adoc[]\n\n.Setup\nRead *the* https://example.org[manual](((manual))) and\n"
        "<<faq,the answers>>.footnote:[Later.]\n\n|===\n|Key |Value\n|===\n"
    )
    assert read(text)[0].summary == "Setup Read the manual and the answers. Key Value"
