"""The steps that lead from a baseline to the work tree, and the files on the two sides of one."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from postil.extractors.file_types import may_have_symbols
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.git import BlobChange
from postil.memory.workspace.history import HistoryStep
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.stored.anchors import Baseline

LACKS_CONTENT = "this clone lacks the older versions of files"
_LACKS_COMMITS = "this clone is too shallow to show where it went"
_LACKS_GIT = "git cannot read the history that would show where it went"


class HistoryLacking(Exception):
    """The part of history that would decide is not to be had here. The message is the reason that users see."""


class Route(NamedTuple):
    """The steps along which an anchor is followed. The last leads to the work tree."""

    steps: list[HistoryStep]
    is_from_baseline: bool
    """False if git cannot connect the baseline's commit with `HEAD`. The steps are then just the latest ones."""

    @property
    def first_step(self) -> HistoryStep | None:
        """The step that committed whatever was uncommitted at the baseline, as far as can be told."""
        return self.steps[0] if self.is_from_baseline and not self.steps[0].is_backward else None


def plan_route(snapshot: Snapshot, baseline: Baseline) -> Route:
    """Return the route from a baseline. It is empty if there is no commit to compare the work tree with."""
    history = snapshot.history
    if not (head := history.status and history.status.head):
        return Route([], is_from_baseline=False)
    if baseline.commit and (steps := history.route(baseline.commit, head)) is not None:
        return Route([*steps, HistoryStep(head)], is_from_baseline=True)
    return Route([*history.recent_route(head), HistoryStep(head)], is_from_baseline=False)


def changes_along(snapshot: Snapshot, steps: list[HistoryStep], path: str) -> list[tuple[int, BlobChange]]:
    """List the committed changes to a file, or to the files in a folder, each with the number of its step."""
    if (changes := snapshot.history.changes_in(steps, path)) is None:
        raise HistoryLacking(_LACKS_GIT)
    numbers = {step.new: number for number, step in enumerate(steps)}
    return [(numbers[change.commit], change) for change in changes]


def steps_through_merged_branch(snapshot: Snapshot, step: HistoryStep) -> list[HistoryStep]:
    """Spell a merge out as the commits of the branch that it brought in. Any other step gives none."""
    if not (step.old and step.merged and (steps := snapshot.history.route(step.old, step.merged))):
        return []
    return [*(each for each in steps if not each.is_backward), HistoryStep(step.merged, step.new)]


def whole_span(snapshot: Snapshot, baseline: Baseline) -> HistoryStep:
    """Return all that has happened since a baseline as one step, for code that no commit of the route holds."""
    return HistoryStep(snapshot.history.nearest_commit(baseline.commit, baseline.committed_at))


def require_history(snapshot: Snapshot, baseline: Baseline, route: Route) -> None:
    """Raise `HistoryLacking` if the commits since the baseline exist elsewhere, but cannot be read here."""
    if not baseline.commit or route.is_from_baseline:
        return
    if not snapshot.history.status:
        raise HistoryLacking(_LACKS_GIT)
    if snapshot.history.is_shallow:
        raise HistoryLacking(_LACKS_COMMITS)


class Diff:
    """The files that one step changes, as they were before it and after it."""

    def __init__(self, snapshot: Snapshot, step: HistoryStep, only: str | None = None) -> None:
        """`only` limits a step to the work tree to one file."""
        self.snapshot = snapshot
        self.step = step
        self._only = only
        self.lacks_content = False
        """Whether a file was asked for that the clone does not have, as a blobless one may not."""

    @cached_property
    def paths(self) -> list[str]:
        """The files that may differ."""
        if self._only:
            return [self._only]
        if self.step.new:
            return list(self.blobs)
        paths = self.snapshot.differing_from(self.step.old)
        # With no commit every file seems new, but those of another repository may be old look-alikes.
        return paths if self.step.old else list(filter(self.snapshot.history.owns, paths))

    @cached_property
    def blobs(self) -> dict[str, BlobChange]:
        """The ids of each changed file's contents. A step to the work tree has none."""
        if (changes := self.snapshot.history.changes_in([self.step])) is None:
            raise HistoryLacking(_LACKS_GIT)
        return {change.path: change for change in changes if has_valid_name(change.path)}

    @cached_property
    def added(self) -> list[str]:
        """The files that are new."""
        if self.step.new:
            return [path for path, change in self.blobs.items() if not change.old_blob]
        return [path for path in self.paths if path not in self._committed and self.snapshot.exists(path)]

    @cached_property
    def deleted(self) -> list[str]:
        """The files that are gone."""
        if self.step.new:
            return [path for path, change in self.blobs.items() if not change.new_blob]
        return [path for path in self.paths if path in self._committed and not self.snapshot.exists(path)]

    def old_sources(
        self, paths: Iterable[str], keep: Callable[[Source], bool] = lambda source: True
    ) -> dict[str, Source]:
        """Read those of these changed files that were there before the step, and return the ones that `keep` wants."""
        if not self.step.new:
            return self.snapshot.history.sources_at(self.step.old, paths, keep) if self.step.old else {}
        blobs = ((path, self.blobs[path].old_blob) for path in paths if path in self.blobs)
        return {source.path: source for source in self._read(blobs) if keep(source)}

    def new_sources(self, paths: Iterable[str]) -> Iterator[Source]:
        """Yield those of these changed files that are there after the step."""
        if not self.step.new:
            return self.snapshot.scan(paths)
        return self._read((path, self.blobs[path].new_blob) for path in paths if path in self.blobs)

    def new_code(self, paths: Iterable[str]) -> Iterator[Source]:
        """Yield only the new sources that can have symbols."""
        return self.new_sources(filter(may_have_symbols, paths)) if self.step.new else self.snapshot.scan_code(paths)

    @cached_property
    def _committed(self) -> set[str]:
        return set(self.snapshot.history.files_at(self.step.old)) if self.step.old else set()

    def _read(self, blobs: Iterable[tuple[str, str]]) -> Iterator[Source]:
        for source in self.snapshot.history.read_blobs((path, blob) for path, blob in blobs if blob):
            if source:
                yield source
            else:
                self.lacks_content = True
