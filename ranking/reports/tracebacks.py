"""Find the frames of tracebacks, and the places that compilers and test runners print.

Languages differ in the punctuation, but nearly all give a file with a line, and a function's name beside it or on the
line above. So one pattern finds the place, and the names near it are kept for the index to choose from.
"""

from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.ranking.reports.places import is_file_name

_MAX_FRAMES = 60
_MAX_GAP_LINES = 12
"""IPython and pytest print about this much source between two frames of one traceback."""

_PLACE = lazy_pattern(
    r"(?<![\w./\\@~+-])(?P<path>[\w./\\@~+-]++)(?<=[A-Za-z])(?:\?[\w=&.-]*+)?"
    r"(?:(?:\", line |:line | on line |:|#L|\((?=[\d,]++\):))(?P<line>\d{1,7}+)(?!\.\d|/)|(?= in [\w<]++[(>]))"
)
_JVM_FRAME = lazy_pattern(r"\bat (?:[\w.@-]*+/)*+(?P<package>(?:[a-z_]\w*+\.)++)")
_OUTERMOST_FIRST = (".py", ".pyx")
_FUNCTION_ABOVE = (".go", ".rs")
_MARKED_LINE = lazy_pattern(r"-> ?(\d{1,7}+) ")
"""An older IPython gives a frame's line only by an arrow in the source below it."""
_NAME = lazy_pattern(r"[A-Za-z_$][\w$]*+[?!]?")
_NOT_NAMES = frozenset({"File", "at", "in", "from", "line", "on"})


class Frame(NamedTuple):
    """A place in a traceback."""

    path: str
    """As it was on the reporter's machine."""
    line: int
    """0 if none is given."""
    names: frozenset[str]
    """The identifiers beside it, one of which may be its function's name."""
    traceback: int = 0
    """Which of the report's tracebacks it belongs to."""
    row: int = 0
    """Which of the report's lines it stands on."""


def find_frames(lines: list[str]) -> list[Frame]:
    """Return the frames in these lines. Those of one traceback stand together, with the innermost first."""
    tracebacks: list[list[Frame]] = []
    last_seen = -_MAX_GAP_LINES - 1
    is_reversed = False
    for number, line in enumerate(lines):
        if frame := _read_frame(line, lines[number - 1] if number > max(last_seen + 1, 0) else ""):
            if number - last_seen > _MAX_GAP_LINES:
                tracebacks.append([])
                is_reversed = frame.path.endswith(_OUTERMOST_FIRST)
            frames, last_seen = tracebacks[-1], number
            frames.insert(0 if is_reversed else len(frames), frame._replace(traceback=len(tracebacks), row=number))
        elif "Traceback (" in line:
            last_seen = -_MAX_GAP_LINES - 1
        elif tracebacks and not tracebacks[-1][0].line and (marked := _MARKED_LINE.search(line)):
            tracebacks[-1][0] = tracebacks[-1][0]._replace(line=int(marked[1]))
    most_of_each = max(_MAX_FRAMES // max(len(tracebacks), 1), 2)
    return [frame for frames in tracebacks for frame in _drop_recursion(frames)[:most_of_each]][:_MAX_FRAMES]


def _drop_recursion(frames: list[Frame]) -> list[Frame]:
    return list({(frame.path, frame.line): frame for frame in frames}.values())


def _read_frame(line: str, above: str) -> Frame | None:
    if "." not in line:
        return None
    place = next((place for place in _PLACE.finditer(line) if is_file_name(place["path"])), None)
    if not place:
        return None
    path = place["path"].replace("\\", "/")
    if "/" not in path and (jvm_frame := _JVM_FRAME.search(line)):
        path = jvm_frame["package"].replace(".", "/") + path
    beside = f"{line[: place.start()]} {line[place.end() :]} {above if path.endswith(_FUNCTION_ABOVE) else ''}"
    return Frame(path, int(place["line"] or 0), frozenset(_NAME.findall(beside)) - _NOT_NAMES)
