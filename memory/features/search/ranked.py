"""An entry or a line with its score, and those that stand for a whole file."""

from dataclasses import dataclass

from postil.memory.features.search.citations import Citations
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import Role
from postil.ranking import weights
from postil.ranking.index.ordering import Scored
from postil.store.index.reader import File, Reader


@dataclass(slots=True)
class Ranked:
    file: File
    scored: Scored
    entry: Symbol | Section | None
    """None for a line outside any symbol."""

    @property
    def key(self) -> tuple[int, int, int]:
        return self.file.id, self.scored.number if self.entry else -1, self.scored.line


def openings(reader: Reader, meant: list[File], line: int, citations: Citations, *, loose: bool) -> list[Ranked]:
    """A hit to stand for each file: what is at `line`, else its first section, its longest symbol or its first line."""
    ranked = []
    for file in meant:
        entries = dict(enumerate(reader.entries(file)))
        number = _entry_at(entries, line)
        is_code = loose and file.role < Role.DOC
        loose_line = line if number is None and line and is_code and citations.lines(file, line, line).strip() else 0
        if number is None and not loose_line:
            number = max(entries, key=lambda n: _length(entries[n]) * (file.role < Role.DOC), default=None)
        if number is not None or is_code:
            score = weights.FEATURES["path"]
            scored = Scored(0, 0, number or 0, (loose_line or 1) if number is None else 0, score, {"path": score})
            ranked.append(Ranked(file, scored, None if number is None else entries[number]))
    return ranked


def _entry_at(entries: dict[int, Symbol | Section], line: int) -> int | None:
    around = [number for number, entry in entries.items() if 0 <= entry.end_line - line <= _length(entry)]
    return min(around, key=lambda number: _length(entries[number]), default=None)


def _length(entry: Symbol | Section) -> int:
    return entry.end_line - (entry.start_line if isinstance(entry, Symbol) else entry.line)
