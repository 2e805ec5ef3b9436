"""A ranked result, and the choice of one to represent a whole file."""

from dataclasses import dataclass

from postil.memory.features.search.citations import Citations
from postil.protocol.extracted.entries import Section, Symbol
from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.ordering import Scored
from postil.store.index.reader import File, Reader

_MAX_BLANK_LINES = 20


@dataclass(slots=True)
class RankedResult:
    """A symbol, a section or a line of code, with its file and its score."""

    file: File
    scored: Scored
    entry: Symbol | Section | None
    """None for a line outside any symbol."""

    @property
    def key(self) -> tuple[int, int, int]:
        """What identifies it when a deeper pass finds it again."""
        return self.file.id, self.scored.number if self.entry else -1, self.scored.line


def load_results(reader: Reader, shortlisted: list[File], scored: list[Scored]) -> list[RankedResult]:
    """Fetch the symbol or section that each score is for."""
    entries = iter(reader.entries_at([(shortlisted[item.file], item.number) for item in scored if not item.line]))
    return [RankedResult(shortlisted[item.file], item, None if item.line else next(entries)) for item in scored]


def represent_files(
    reader: Reader, files: list[File], line: int, citations: Citations, *, loose_lines: bool
) -> list[RankedResult]:
    """Choose one result for each of the files that a query matches by path.

    It is what is at `line`, if that is not 0. Failing that, it is a document's first section, or else the longest
    symbol, or else the first line. A line outside any symbol is a result only with `loose_lines`.
    """
    results = []
    for file in files:
        entries = reader.entries(file)
        allows_line = loose_lines and not file.is_document
        number = _find_innermost_entry(entries, line)
        if number is not None:
            scored = _score_by_path(number, 0)._replace(best_lines=[(line - 1) % packing.NAME_LINE])
            results.append(RankedResult(file, scored, entries[number]))
        elif allows_line and line and citations.read_lines(file, line, line).strip():
            results.append(RankedResult(file, _score_by_path(0, line), None))
        elif entries:
            lengths = [_length(entry) for entry in entries]
            number = 0 if file.is_document else lengths.index(max(lengths))
            results.append(RankedResult(file, _score_by_path(number, 0), entries[number]))
        elif allows_line:
            results.append(RankedResult(file, _score_by_path(0, 1), None))
    return results


def represent_by_first_line(file: File, citations: Citations) -> RankedResult:
    """Represent a file that is itself the definition, by its first line that is not blank."""
    lines = citations.read_lines(file, 1, _MAX_BLANK_LINES).split("\n")
    first = next((number for number, line in enumerate(lines, 1) if line.strip()), 1)
    return RankedResult(file, _score_by_path(0, first), None)


def _score_by_path(number: int, line: int) -> Scored:
    score = weights.FEATURES["path"]
    return Scored(0, 0, number, line, score, {"path": score})


def _find_innermost_entry(entries: list[Symbol | Section], line: int) -> int | None:
    """Return the position of the shortest entry that covers a line."""
    covering = [number for number, entry in enumerate(entries) if 0 <= entry.end_line - line <= _length(entry)]
    return min(covering, key=lambda number: _length(entries[number]), default=None)


def _length(entry: Symbol | Section) -> int:
    return entry.end_line - (entry.start_line if isinstance(entry, Symbol) else entry.line)
