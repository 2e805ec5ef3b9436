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
"""Baselines store samples of this size, so it must not change."""
_MAX_PREFILTER_SCORES = 160
_HAS_WORD = lazy_pattern(rb"[\w\x80-\xff]")


class Source:
    """The content of a file, from the disk, an editor's overlay or a commit."""

    def __init__(self, path: str, data: bytes, encodings: tuple[str, ...]) -> None:
        self.path = path
        self.data = data
        self.encodings = encodings
        self.digest = content_hash(data.replace(b"\r\n", b"\n"))
        """A hash of the content. It ignores line endings, since git may hold the same file with others."""
        self.prefilter_scores: Cache[int, float] = Cache(_MAX_PREFILTER_SCORES)
        """The cache of `prefilter_score`. A missing symbol is looked for again after every change."""

    @cached_property
    def text(self) -> str:
        """The decoded content, which is empty for a binary file."""
        try:
            return decode(self.data, self.encodings)
        except Unreadable:
            return ""

    @cached_property
    def shown_text(self) -> str:
        """The text with the credentials of a settings file masked, on the same lines."""
        from postil.extractors.text.credentials import mask_credentials  # On first use, since most hooks show no file.

        return mask_credentials(self.path, self.text)

    @cached_property
    def line_sample(self) -> list[int]:
        """The lowest hashes of its lines, a MinHash sketch. Two files share these about as they share their lines."""
        line_hashes = {crc32(line.strip()) for line in self.data.splitlines() if _HAS_WORD.search(line)}
        return nsmallest(_SAMPLED_LINES, line_hashes)

    def words(self) -> set[str]:
        """Return every identifier-like word in the text, including those in comments and strings.

        A hook asks this of each file that is read, and has no time to detect an encoding. The words only rule anchors
        out, and ASCII names survive in any encoding once the zero bytes of UTF-16 are dropped.
        """
        return set(WORD.findall(self.data.replace(b"\0", b"").decode(errors="replace")))

    def text_of(self, symbol: Symbol) -> str:
        """Return the whole lines that a symbol spans, as they may be shown."""
        return "\n".join(self._lines[symbol.start_line - 1 : symbol.end_line])

    def line_similarity(self, sample: list[int]) -> float:
        """Estimate, from 0 to 1, the share of lines that it has in common with the file that `sample` came from."""
        ours, theirs = set(self.line_sample), set(sample)
        lowest = nsmallest(_SAMPLED_LINES, ours | theirs)
        shared = len((ours & theirs).intersection(lowest))
        return 2 * shared / (len(lowest) + shared or 1)

    @cached_property
    def _lines(self) -> list[str]:
        return self.shown_text.split("\n")
