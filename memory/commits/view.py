"""The ancestors of one commit, as searches read them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postil.memory.commits.packing import PackedCommits
from postil.memory.workspace.roots import is_under
from postil.ranking.commits import MessagePostings, Numbers, best_messages, score_messages
from postil.ranking.query import Term


class Commit(NamedTuple):
    """One commit of a history."""

    id: str
    subject: str
    date: datetime
    """When it was authored."""
    age: int
    """Its place in the history, which is 0 for the latest."""
    paths: list[str]
    """The files that it changed, by their latest names. Some may have been deleted since."""
    file_count: int
    """How many files it changed. A very large merge has this count, and no `paths`."""
    is_merge: bool


class CommitView:
    """A history that never changes, so any thread may read it. It reads neither git nor the store."""

    def __init__(self, packed: PackedCommits) -> None:
        self.tip = packed.tip
        self.total = packed.total
        """How many commits it will hold when it is complete."""
        self.postings = MessagePostings(
            len(packed.ids),
            _unpack(packed.terms),
            _unpack(packed.term_starts),
            _unpack(packed.term_ages),
            np.frombuffer(packed.impacts, np.float32),
        )
        self._packed = packed
        self._merges = frozenset(packed.merges)
        # A few items of a memoryview are read several times faster than those of an array.
        self._file_counts = memoryview(packed.file_counts).cast("I")
        self._file_starts = memoryview(packed.file_starts).cast("I")
        self._files = memoryview(packed.files).cast("I")

    def __len__(self) -> int:
        return len(self._packed.ids)

    @property
    def is_complete(self) -> bool:
        """Whether every commit up to the limit has been read."""
        return len(self) == self.total

    def commit(self, age: int) -> Commit:
        """Return the commit of this age."""
        packed = self._packed
        paths = [packed.paths[number] for number in self._files[self._file_starts[age] : self._file_starts[age + 1]]]
        date = datetime.fromtimestamp(packed.timestamps[age], UTC)
        is_merge = age in self._merges
        return Commit(packed.ids[age], packed.subjects[age], date, age, paths, self._file_counts[age], is_merge)

    def similar(self, terms: Sequence[Term], count: int) -> list[tuple[Commit, float]]:
        """Return the commits whose messages best match these terms, with their BM25 scores, best first."""
        scores = score_messages(self.postings, terms)
        return [(self.commit(age), float(scores[age])) for age in best_messages(scores, count)]

    def ages_under(self, places: Iterable[str], *, with_merges: bool = False) -> list[int]:
        """Return the ages of the commits that changed these files, or any in these folders, ascending."""
        is_wanted = np.zeros(len(self._packed.paths), np.bool_)
        for place in places:
            is_wanted |= np.array([is_under(path, place) for path in self._packed.paths], np.bool_)
        changes = np.flatnonzero(is_wanted[_unpack(self._packed.files)])
        ages = np.unique(_unpack(self._packed.file_starts).searchsorted(changes, "right") - 1).tolist()
        return [age for age in ages if with_merges or age not in self._merges]

    def ages_with_id(self, prefix: str) -> list[int]:
        """Return the ages of the commits whose ids start like this."""
        return [age for age, commit_id in enumerate(self._packed.ids) if commit_id.startswith(prefix)]

    def ids(self, ages: Iterable[int]) -> list[str]:
        """Return the ids of the commits of these ages."""
        return [self._packed.ids[age] for age in ages]

    def age_of(self, commit_id: str) -> int | None:
        """Return the age of the commit with this whole id, if it is here."""
        return self._ages_by_id.get(commit_id)

    def reverts(self, age: int) -> str | None:
        """Return the id of the commit that this one reverts, if that is here."""
        undone = self._packed.reverts.get(age)
        return None if undone is None else self._packed.ids[undone]

    def reverted_by(self, age: int) -> str | None:
        """Return the id of the latest commit that reverts this one."""
        reverts = [revert for revert, undone in self._packed.reverts.items() if undone == age]
        return self._packed.ids[min(reverts)] if reverts else None

    @cached_property
    def _ages_by_id(self) -> dict[str, int]:
        return {commit_id: age for age, commit_id in enumerate(self._packed.ids)}


def _unpack(numbers: bytes) -> Numbers:
    return np.frombuffer(numbers, np.uint32)
