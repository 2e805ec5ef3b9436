"""One version of a file, and what is derived from it on demand."""

from functools import cached_property
from heapq import nsmallest
from zlib import crc32

from postil.extractors.decoding import decode
from postil.memory.cache import Cache
from postil.memory.workspace.symbols import WORD, content_hash
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import Symbol
from postil.protocol.patterns import lazy_pattern

_SAMPLED_LINES = 48
_MAX_PREFILTER_SCORES = 160
_HAS_WORD = lazy_pattern(rb"[\w\x80-\xff]")


class Source:
    def __init__(self, path: str, data: bytes, encodings: tuple[str, ...]) -> None:
        self.path = path
        self.data = data
        self.encodings = encodings
        # git may hold the same file with other line ends.
        self.digest = content_hash(data.replace(b"\r\n", b"\n"))
        self.prefilter_scores: Cache[int, float] = Cache(_MAX_PREFILTER_SCORES)
        """Kept by `prefilter_score`, since a missing symbol is looked for again after every change."""

    @cached_property
    def text(self) -> str:
        """Empty for a binary file."""
        try:
            return decode(self.data, self.encodings)
        except Unreadable:
            return ""

    @cached_property
    def line_sample(self) -> list[int]:
        """The lowest hashes of its lines. Two files share about as many of these as they share lines."""
        lines = {crc32(line.strip()) for line in self.data.splitlines() if _HAS_WORD.search(line)}
        return nsmallest(_SAMPLED_LINES, lines)

    def words(self) -> set[str]:
        return set(WORD.findall(self.text))

    def text_of(self, symbol: Symbol) -> str:
        return "\n".join(self._lines[symbol.start_line - 1 : symbol.end_line])

    def likeness(self, sample: list[int]) -> float:
        """An estimate, from 0 to 1, of the lines that it shares with the file that `sample` came from."""
        ours, theirs = set(self.line_sample), set(sample)
        lowest = nsmallest(_SAMPLED_LINES, ours | theirs)
        shared = len((ours & theirs).intersection(lowest))
        return 2 * shared / (len(lowest) + shared or 1)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")
