"""Which files and symbols the texts of notes name. Whether the project has them is for the caller to find out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Guard, Note
from postil.ranking import recall_thresholds as thresholds

_URL = lazy_pattern(r"\b[a-z]+://\S+")
_PATH = lazy_pattern(
    r"(?<![\w@./\\*-])(?:[\w@.-]+[/\\])*(?:[\w@.-]*\.[A-Za-z]\w*|[A-Z][a-z]+file)(?![\w/\\-]|\.\w)", re.ASCII
)
_SYMBOL = lazy_pattern(
    r"\b(?:_*[A-Za-z\d]+_[A-Za-z\d]\w*|\w*[a-z\d][A-Z]\w*|[A-Z]{2,}[a-z]{2}\w*|\w+(?=\(\)))", re.ASCII
)
"""An identifier of several words, or one word that is written as a call. Any other may be plain English."""


class NamedCode:
    """Some notes, by the code that their titles, bodies and steps name."""

    def __init__(self, notes: Iterable[Note]) -> None:
        self.by_file_name: dict[str, list[tuple[str, Note]]] = defaultdict(list)
        """By a file's name without its folders, each with the path as it is written."""
        self.by_symbol: dict[str, list[Note]] = defaultdict(list)
        for note in notes:
            if note.scope == "global":  # It is about no one project's code.
                continue
            if note.trigger and (note.trigger.when.writes or note.trigger.guard != Guard()):
                continue  # Its author has said where it applies, and its text may name the exceptions.
            paths, symbols = _find_names(note.title, note.body, *note.steps)
            for path in paths:
                self.by_file_name[path.rpartition("/")[2]].append((path, note))
            for symbol in symbols:
                self.by_symbol[symbol].append(note)


@lru_cache(maxsize=8192)
def _find_names(*parts: str) -> tuple[set[str], set[str]]:
    """Return the paths and the symbols that a text may name."""
    text = _URL.sub(" ", "\n".join(parts)[: thresholds.MAX_SEARCHED_NOTE_CHARS])
    paths = {path.replace("\\", "/").removeprefix("./") for path in _PATH.findall(text)}
    return paths, set(_SYMBOL.findall(text))
