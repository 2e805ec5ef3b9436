"""Turn a report into lines, undoing what forms, terminals and loggers have done to its text."""

from postil.protocol.patterns import lazy_pattern

_COLOUR = lazy_pattern(r"\x1b\[[\d;]*+[A-Za-z]")
_CODE_OR_COMMENT = lazy_pattern(
    r"(?ms)(?P<code>^[ \t>]*+(?P<fence>`{3,}+)[^`\n]*+$.*?(?:(?P=fence)|\Z)|`[^`\n]++`)|<!--.*?-->"
)
_ESCAPED_INDENT = lazy_pattern(r"(?:\\r)?\\n(?:\\t| {2,}+)(?=at |File |from |/)")
_FRAME_START = lazy_pattern(r" (?=File \"[^\"]{1,300}+\", line \d|at [\w.$<>/ ]{1,200}+\([^()\s]{1,300}:\d++\))")
_INDENTED_BREAK = "\n    "


def clean_lines(text: str) -> list[str]:
    """Return a report's lines, without a form's comments or a terminal's colours, and with one frame to a line."""
    lines = _drop_comments(_COLOUR.sub("", text)).splitlines()
    return [piece.rstrip() for line in lines for piece in _unfold_traceback(line).split("\n")]


def _drop_comments(text: str) -> str:
    """Remove the HTML comments. One that stands in code, or is never closed, is part of what is reported."""
    # Nothing after the last `-->` is searched, or each `<!--` there would be followed to the end of the text.
    before, end, after = text.rpartition("-->")
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", before + end) + after


def _unfold_traceback(line: str) -> str:
    """Put back the line breaks of a traceback that a JSON log has escaped, or a chat has turned into spaces."""
    if _ESCAPED_INDENT.search(line):
        return _ESCAPED_INDENT.sub(_INDENTED_BREAK, line).replace('\\"', '"')
    unfolded, frame_count = _FRAME_START.subn(_INDENTED_BREAK, line)
    return unfolded if frame_count > 1 else line
