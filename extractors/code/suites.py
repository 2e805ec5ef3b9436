"""Finding the tests that have a title in place of a name, such as `it("rounds up", () => {` or `test "rounds" do`.

They are no symbols, so the index does not hold them. They are read from a test file's text when needed. A block
ends where its indentation says, which needs no parser process and is the same in every language.
"""

import re
from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern

_OPENER = lazy_pattern(
    r"""(?mx)^(?P<indent>[ \t]*+)(?:await\ )?
    (?:(?:t|s|b|RSpec|Deno|test)\.)?
    (?:[xf]?(?:describe|context|it|test|suite|specify|scenario|feature|group)|shared_examples|testWidgets
      |Run|Describe|Context|It)
    (?:\.(?!todo|skip\([^"'`])[a-zA-Z]++)*+
    (?:(?:(?<=each)|(?<=If))\((?s:.{0,2000}?)\)(?=\())?
    (?:\(\s*+|\ ++)
    (?:(?P<quote>["'`])(?P<title>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)|(?P<subject>[A-Z][\w:]*+)(?=.*\bdo$))"""
)
_CLOSER = lazy_pattern(r"[})\]]|end\b")
_CONTINUING = ("{", "(", "[", "=>", ",", " do")


class Block(NamedTuple):
    """A test with a title, or a group of them."""

    title: str
    line: int
    end_line: int
    depth: int
    """How many other blocks it lies in."""


def find_blocks(text: str) -> list[Block]:
    """List the blocks of a test file in line order, each before those inside it."""
    lines = text.split("\n")
    blocks: list[Block] = []
    around: list[Block] = []
    line, position = 1, 0
    for opener in _OPENER.finditer(text):
        line, position = line + text.count("\n", position, opener.start()), opener.start()
        while around and around[-1].end_line < line:
            around.pop()
        end_line = _find_end(lines, line + opener[0].count("\n"), len(opener["indent"]))
        blocks.append(Block(_title_of(opener), line, end_line, len(around)))
        around.append(blocks[-1])
    return blocks


def has_title(text: str, title: str) -> bool:
    """Tell whether some lines open a block of exactly this title, in any letter case."""
    return any(_title_of(opener).lower() == title.lower() for opener in _OPENER.finditer(text))


def _title_of(opener: re.Match[str]) -> str:
    return re.sub(r"\\(['\"`])", r"\1", opener["title"] or opener["subject"] or "")


def _find_end(lines: list[str], head: int, indent: int) -> int:
    """Find the last line of the block whose title is on line `head`. Text in backticks may be indented anyhow."""
    last, is_in_string = head, lines[head - 1].count("`") % 2 == 1
    for number in range(head + 1, len(lines) + 1):
        line = lines[number - 1]
        code = line.lstrip()
        if not code:
            continue
        own_indent = len(line) - len(code)
        if own_indent <= indent and _OPENER.match(line):
            break
        if own_indent <= indent and not is_in_string:
            if own_indent == indent and _CLOSER.match(code):
                if not code.rstrip().endswith(_CONTINUING):
                    return number
            elif own_indent == indent or _CLOSER.match(code):
                break
        if "`" in code and not code.startswith(("//", "#", "*")):
            is_in_string ^= code.count("`") % 2 == 1
        last = number
    return last
