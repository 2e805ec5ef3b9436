"""Pairs the lines that two versions of a file share. When in doubt, it leaves a line unpaired.

A diff is content with any of several equal lines, and knows no moves. Here, as in Heckel's method, the lines that are
unique in both versions are paired first, wherever they are. Every other line is paired only through one that already
is: as its neighbour, or as a line inside it. So a `}` or a `color: red;` is told by its block, and is never taken for
the same text in another.
"""

from collections import defaultdict
from collections.abc import Iterable

from postil.memory.anchors.lines.excerpt import Line
from postil.ranking import anchor_thresholds as thresholds

_MAX_ROUNDS = 10


class Alignment:
    """The pairs between old and new lines, each of which is known by its position in its list."""

    def __init__(self, old: list[Line], new: list[Line]) -> None:
        self.old, self.new = old, new
        self.new_of: dict[int, int] = {}
        self.old_of: dict[int, int] = {}
        self.old_parents, self.new_parents = _find_parents(old), _find_parents(new)
        self._old_closers, self._new_closers = _find_closers(old), _find_closers(new)
        self._pair_unique_lines()
        self._pair_openers()
        for _ in range(_MAX_ROUNDS):
            count = len(self.new_of)
            self._pair_closers()
            self._extend_pairs(1)
            self._pair_children()
            self._pair_in_gaps()
            # A line belongs with what is above it more often than with what is below, so going up is the last resort.
            if len(self.new_of) == count:
                self._extend_pairs(-1)
            if len(self.new_of) == count:
                break

    def pair(self, old_at: int, new_at: int) -> None:
        """Record that an old line has become a new one."""
        self.new_of[old_at], self.old_of[new_at] = new_at, old_at

    def gap_around(self, old_at: int) -> tuple[range, range, range]:
        """Return the run of unpaired old lines around one, and the runs of unpaired new lines in its place.

        One of those follows the pair above the old run, and the other precedes the pair below it. They are the same
        run unless lines have moved.
        """
        above, below = old_at - 1, old_at + 1
        while above >= 0 and above not in self.new_of:
            above -= 1
        while below < len(self.old) and below not in self.new_of:
            below += 1
        return range(above + 1, below), self._unpaired_beside(above, 1), self._unpaired_beside(below, -1)

    def is_in_same_block(self, old_at: int, new_at: int) -> bool:
        """Whether a new line is inside what the old one was inside, as far as the pairs so far can tell."""
        old_parent = self.old_parents[old_at]
        if old_parent in self.new_of:
            return self.new_of[old_parent] in _ancestors(self.new_parents, new_at)
        # The line that opened its block was edited or removed. The new line may not be inside some other old line.
        outer = next((at for at in _ancestors(self.new_parents, new_at) if at in self.old_of), None)
        return outer is None or self.old_of[outer] in _ancestors(self.old_parents, old_at)

    def _pair_unique_lines(self) -> None:
        """Pair the lines that are unique in both versions, if they say enough or have kept a neighbour that does."""
        unique = {line.hash: at for at, line in enumerate(self.new) if not line.is_repeated}
        for old_at, line in enumerate(self.old):
            if line.is_repeated or (new_at := unique.get(line.hash)) is None or new_at in self.old_of:
                continue
            text = self.new[new_at].text
            if not text or is_distinctive(text) or self._has_kept_neighbour(old_at, new_at):
                self.pair(old_at, new_at)

    def _has_kept_neighbour(self, old_at: int, new_at: int) -> bool:
        return any(
            self._can_pair(old_at + step, new_at + step, even_if_paired=True)
            and has_words(self.new[new_at + step].text)
            for step in (-1, 1)
        )

    def _pair_openers(self) -> None:
        """Pair a line such as `<li>` through the line that it opens, since what precedes it says nothing of it."""
        for start in list(self.new_of.items()):
            old_at, new_at = start
            while self._can_pair(old_at - 1, new_at - 1) and self.old_parents[old_at] == old_at - 1:
                old_at, new_at = old_at - 1, new_at - 1
                self.pair(old_at, new_at)

    def _extend_pairs(self, step: int) -> None:
        """Pair the equal lines that run on from each pair, downwards for a `step` of 1 and upwards for -1."""
        for start in sorted(self.new_of.items()):
            old_at, new_at = start
            while self._can_pair(old_at + step, new_at + step):
                old_at, new_at = old_at + step, new_at + step
                if not (self.is_in_same_block(old_at, new_at) or self._is_between_pairs(old_at, new_at)):
                    break
                if step == -1 and self._is_doubtful_closer(old_at, new_at):
                    break
                self.pair(old_at, new_at)

    def _pair_closers(self) -> None:
        """Pair a line such as `}` through the line that opened its block, whatever has happened in between."""
        for opener, old_at in self._old_closers.items():
            new_at = self._new_closers.get(self.new_of.get(opener, -1))
            if new_at is not None and self._can_pair(old_at, new_at):
                self.pair(old_at, new_at)

    def _is_doubtful_closer(self, old_at: int, new_at: int) -> bool:
        """Whether a line ends a block, and so many came or went there that what follows cannot say which it is."""
        if old_at == 0 or self.old[old_at - 1].depth <= self.old[old_at].depth:
            return False
        old_run, _, new_run = self.gap_around(old_at)
        line_hash = self.new[new_at].hash
        old_count = sum(self.old[at].hash == line_hash for at in old_run)
        return old_count != sum(self.new[at].hash == line_hash for at in new_run)

    def _is_between_pairs(self, old_at: int, new_at: int) -> bool:
        return all(self.new_of.get(old_at + step) == new_at + step for step in (-1, 1))

    def _pair_children(self) -> None:
        """Pair the lines that are unique among the unpaired ones directly inside a pair, in whatever order."""
        old_children, new_children = defaultdict(list), defaultdict(list)
        for at, parent in enumerate(self.old_parents):
            old_children[parent].append(at)
        for at, parent in enumerate(self.new_parents):
            new_children[parent].append(at)
        for old_parent, children in old_children.items():
            if old_parent in self.new_of:
                for old_at, new_at in self._find_unique_pairs(children, new_children[self.new_of[old_parent]]):
                    # A long flat list is no block: a repeated line in it is told only by its neighbours.
                    is_repeated = self.old[old_at].is_repeated or self.new[new_at].is_repeated
                    if not is_repeated or (old_parent and len(children) <= thresholds.SMALL_BLOCK_LINES):
                        self.pair(old_at, new_at)

    def _pair_in_gaps(self) -> None:
        """Pair the lines that are unique between two pairs that have stayed next to each other."""
        for above in sorted(self.new_of):
            if above + 1 == len(self.old) or above + 1 in self.new_of:
                continue
            old_run, after_above, before_below = self.gap_around(above + 1)
            if after_above == before_below:
                for old_at, new_at in self._find_unique_pairs(old_run, after_above):
                    if has_words(self.new[new_at].text) and self.is_in_same_block(old_at, new_at):
                        self.pair(old_at, new_at)

    def _find_unique_pairs(self, olds: Iterable[int], news: Iterable[int]) -> list[tuple[int, int]]:
        """Find the texts that just one unpaired line has on each side."""
        by_hash: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for at in olds:
            if at not in self.new_of:
                by_hash[self.old[at].hash][0].append(at)
        for at in news:
            if at not in self.old_of:
                by_hash[self.new[at].hash][1].append(at)
        return [(old[0], new[0]) for old, new in by_hash.values() if len(old) == len(new) == 1]

    def _can_pair(self, old_at: int, new_at: int, *, even_if_paired: bool = False) -> bool:
        if not (0 <= old_at < len(self.old) and 0 <= new_at < len(self.new)):
            return False
        is_free = old_at not in self.new_of and new_at not in self.old_of
        return (is_free or even_if_paired) and self.old[old_at].hash == self.new[new_at].hash

    def _unpaired_beside(self, old_at: int, step: int) -> range:
        """Return the run of unpaired new lines on one side of what an old line has become."""
        if old_at not in self.new_of:
            return range(0)
        start = end = self.new_of[old_at]
        while 0 <= end + step < len(self.new) and end + step not in self.old_of:
            end += step
        return range(start + 1, end + 1) if step == 1 else range(end, start)


def is_distinctive(text: str) -> bool:
    """Whether a line says so much that the same text elsewhere is the line itself, moved."""
    return sum(map(str.isalnum, text)) >= thresholds.DISTINCTIVE_LINE_CHARS


def has_words(text: str) -> bool:
    """Whether a line is more than punctuation."""
    return any(map(str.isalnum, text))


def _find_parents(lines: list[Line]) -> list[int]:
    """For each line, the position of the nearest line above it with less depth, or -1."""
    parents: list[int] = []
    for at, line in enumerate(lines):
        parent = at - 1
        while parent >= 0 and lines[parent].depth >= line.depth:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _find_closers(lines: list[Line]) -> dict[int, int]:
    """For each line that opens a block, the next line at its depth, if that opens none itself."""
    closers: dict[int, int] = {}
    open_lines: list[int] = []
    for at, line in enumerate(lines[:-1]):
        opens_block = lines[at + 1].depth > line.depth
        while open_lines and lines[open_lines[-1]].depth >= line.depth:
            opener = open_lines.pop()
            if lines[opener].depth == line.depth and not opens_block:
                closers[opener] = at
        if opens_block:
            open_lines.append(at)
    return closers


def _ancestors(parents: list[int], at: int) -> list[int]:
    """List the lines that a line is inside, from the innermost."""
    found = []
    while (at := parents[at]) >= 0:
        found.append(at)
    return found
