"""Finding where brackets and indented blocks end in masked source, which may be half typed."""

import re
from bisect import bisect_right

_BRACKET = re.compile(rb"[(){}\[\]]|\n[ \t]*+")
_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}
_LINE = re.compile(
    rb"^([ \t]*+)(?=\S)"
    rb"(?:(?P<continues>[)\]{}>|&]|(?:rescue|ensure|where)\b)|(?P<closes>end(?:[ \t]*+$| if | unless )))?.*",
    re.MULTILINE,
)


class Blocks:
    """The extent of every bracket pair and indented block in one file."""

    def __init__(self, masked: bytes) -> None:
        self.closers = _pair_brackets(masked)
        """For each opening bracket that is closed, the offset just after its partner."""
        self._line_starts, self._block_ends = _measure_indentation(masked)

    def indented_end(self, offset: int) -> int:
        """Return the end of the line at `offset` and of all that is indented under it."""
        line = bisect_right(self._line_starts, offset) - 1
        return max(self._block_ends[line], offset + 1)

    def end(self, opener: int) -> int:
        """Return the end of the block that the bracket at `opener` starts, going by indentation if it is unclosed."""
        return self.closers.get(opener) or self.indented_end(opener)


def _pair_brackets(masked: bytes) -> dict[int, int]:
    unbalanced = masked.count(b"{") != masked.count(b"}")
    closers = {}
    stack: list[tuple[bytes, int, int]] = []
    indent = text_start = 0
    for found in _BRACKET.finditer(masked):
        bracket, offset = found[0], found.start()
        if bracket.startswith(b"\n"):
            indent, text_start = len(bracket) - 1, found.end()
        elif bracket not in _OPENER_OF:
            stack.append((bracket, offset, indent))
        else:
            if bracket == b"}":
                # With a brace missing, indentation tells which block this one closes.
                by_indent = unbalanced and offset == text_start
                while stack and (stack[-1][0] != b"{" or (by_indent and stack[-1][2] > indent)):
                    stack.pop()
                if by_indent and stack and stack[-1][2] < indent:
                    continue
            if stack and stack[-1][0] == _OPENER_OF[bracket]:
                _, opener, indent = stack.pop()
                closers[opener] = offset + 1
    return closers


def _measure_indentation(masked: bytes) -> tuple[list[int], list[int]]:
    """Return the start of each line that is not blank, and the end of the block that it opens."""
    starts: list[int] = [0]
    ends: list[int] = [0]
    open_lines: list[tuple[int, int]] = []
    previous_end = 0
    for line in _LINE.finditer(masked):
        indent = len(line[1])
        end = line.start() + len(line[0].rstrip())
        # A line such as `) {` or `rescue` continues the block that was opened at its own indentation.
        closed_indent = indent + 1 if line["continues"] else indent
        while open_lines and open_lines[-1][0] >= closed_indent:
            opened_at, index = open_lines.pop()
            ends[index] = end if line["closes"] and opened_at == indent else previous_end
        open_lines.append((indent, len(starts)))
        starts.append(line.start())
        ends.append(end)
        previous_end = end
    for _, index in open_lines:
        ends[index] = previous_end
    return starts, ends
