"""Documents, encodings, shell commands and credentials. `test_sections.py` holds the property of chunks."""

import shlex
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from postil.extractors.decoding import decode
from postil.extractors.documents.sections import split_into_sections
from postil.extractors.shell.effects import find_effects
from postil.memory.notebook.page_index import split_into_entries
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.effects import OPS
from postil.protocol.secrets import REMOVED, redact, secret_kind
from support.fuzzing import ODD_TEXTS, joined, seeded

ODD = [text for text in ODD_TEXTS if len(text) < 100]
MARKUP = [
    "\n", "\n", "\n\n", "    ", "# ", "===\n", "---\n", "+++\n", "title: ", "```", "~~~py\n", "``", "<h2>", "</h2>",
    "<pre>", "<!--", "-->", "<code>", "</code>", "&#0;", "&#10;", "[", "](", ")", "]: ", "> ", "- ", "1. ",
    "::: a.b", ".. ", "function:: ", "code::", "::", ":func:`", ">>> ", "_", "$", "->", "<", ">", "run_it",
    "Kiln.fire()", "!!! note\n", "\xa0", "\x0c",
]  # fmt: skip
SHELL = [
    " ", " ", "rm ", "cp ", "mv ", "sed -i ", "git ", "checkout ", "find ", "-exec ", "xargs ", "-I", "sh -c ", "cd ",
    "tee ", "dd of=", "curl -o", "sudo ", "ssh ", "eval ", "npm ", "docker ", "printf ", "echo ", "a", "-", "--", "{}",
    "{1..3}", "{a,b}", "{٣..5}", "$", "${", "$(", ")", "}", "A=", "$A", "|", "&&", ";", ">", ">&", "<", "<<", "<<<",
    "for A in ", "do ", "done", "~",
]  # fmt: skip
CREDENTIALS = [
    "password",
    "token",
    " is ",
    "=",
    ": ",
    "Bearer ",
    "://u:",
    "@h",
    "ghp_",
    "x7Kq2mVb9Lp4Zr8Tn3Wc",
    "ｐ",
    "＝",
]


@seeded(400)
@given(st.sampled_from(["markdown", "rst", "text"]), joined(MARKUP + ODD, 40))
def test_whatever_a_document_holds_its_sections_and_mentions_lie_in_it(format, source):
    with suppress(Unreadable):
        text = decode(source.encode())
        lines = text.split("\n")
        for section in split_into_sections(format, text, 200):
            assert 1 <= section.line <= section.end_line <= len(lines)
            assert section.text in "\n".join(lines[section.line - 1 : section.end_line])
            assert len(section.summary) <= 300
            assert "\n" not in section.title + section.summary
            assert all(section.line <= mention.line <= section.end_line for mention in section.mentions)


@seeded(150)
@given(joined(MARKUP + ODD, 40))
def test_the_entries_of_a_page_cite_their_own_lines(text):
    lines, last = text.split("\n"), 0
    entries = list(split_into_entries(text))
    for entry in entries:
        assert last < entry.line <= entry.end_line <= len(lines)
        assert entry.text in "\n".join(lines[entry.line - 1 : entry.end_line])
        last = entry.end_line
    searchable = "\n".join(f"{entry.heading}\n{entry.text}" for entry in entries)
    assert all(word in searchable for word in text.replace("#", " ").split())


@seeded(300)
@given(
    st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0"]), st.binary(), st.integers(1, 40)
)
def test_any_bytes_give_text_that_can_be_stored_or_are_called_binary(mark, data, times):
    with suppress(Unreadable):
        assert not set(decode(mark + data * times).encode()) & set(b"\0\r")


@seeded(150)
@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_unicode_comes_back_as_it_was_saved(line, encoding, end):
    assert decode(f"a{line}{end}{line}".encode(encoding)) == f"a{line}\n{line}"


@seeded(500)
@given(joined(SHELL + ODD))
def test_any_command_has_known_effects(command):
    effects = find_effects(command)
    assert set() < effects.ops <= OPS
    assert all(path and "\0" not in path for path in effects.writes + effects.deletes + effects.reads)


@seeded(150)
@given(joined([" ", "'", '"', "\\", "$A", "`", ";", "{a,b}", "*", "#", "é", "\n", "(", ">"], 6), st.integers(0, 2))
def test_a_quoted_path_comes_back_through_any_number_of_shells(name, shells):
    command = shlex.join(["rm", f"a{name}"])
    for _ in range(shells):
        command = shlex.join(["sh", "-c", command])
    assert find_effects(command).deletes == [f"a{name}"]


@seeded(300)
@given(joined(CREDENTIALS * 4 + ODD, 12))
def test_text_is_redacted_just_when_it_would_be_refused(text):
    assert REMOVED in redact(text) if secret_kind(text) else redact(text) == text
