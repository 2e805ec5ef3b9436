"""Finds an anchored folder again: it is where most of its files appeared, under their old names, as they left it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable

from postil.memory.anchors.matching.steps import Diff, changes_along, plan_route, steps_through_merged_branch
from postil.memory.workspace.history import HistoryStep
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.stored.anchors import Baseline
from postil.ranking import anchor_thresholds as thresholds


def follow_folder(snapshot: Snapshot, folder: str, baseline: Baseline) -> str | None:
    """Return the path to which a folder has moved, or None. Its files may have gone there over several commits."""
    steps = plan_route(snapshot, baseline).steps
    while not snapshot.exists(folder):
        if not steps:
            return None
        steps = _spell_out_merges(snapshot, folder, steps)
        numbers = _find_deleting_steps(snapshot, folder, steps)
        if not steps[-1].new and files_under(folder, Diff(snapshot, steps[-1]).deleted):
            numbers.append(len(steps) - 1)
        members: set[str] = set()
        moved: set[tuple[str, str]] = set()
        for number in numbers:
            diff = Diff(snapshot, steps[number])
            deleted = files_under(folder, diff.deleted)
            # A file that was renamed within the folder has not left it.
            members.update(member for member in deleted if number == numbers[-1] or not files_under(folder, diff.added))
            moved.update(find_namesakes(deleted, diff.added))
        if len(winners := choose_folders(moved, len(members))) != 1:
            return None
        folder, steps = winners[0], steps[numbers[-1] + 1 :]
    return folder


def find_namesakes(members: Iterable[str], paths: Iterable[str]) -> set[tuple[str, str]]:
    """Return a (folder, member) pair for each path that ends with a member, such as `/sub/a.py`."""
    by_name = defaultdict(list)
    for path in paths:
        by_name[os.path.basename(path)].append(path)
    return {
        (path.removesuffix(member), member)
        for member in members
        for path in by_name[os.path.basename(member)]
        if path.endswith(member)
    }


def choose_folders(namesakes: set[tuple[str, str]], member_count: int) -> list[str]:
    """List the folders that have most of a folder's members."""
    votes = Counter(folder for folder, _ in namesakes)
    return sorted(folder for folder, count in votes.items() if count > thresholds.MOVED_FOLDER_SHARE * member_count)


def files_under(folder: str, paths: Iterable[str]) -> list[str]:
    """List the members of a folder among these paths, each with its leading slash."""
    return [path.removeprefix(folder) for path in paths if path.startswith(folder + "/")]


def _find_deleting_steps(snapshot: Snapshot, folder: str, steps: list[HistoryStep]) -> list[int]:
    return sorted({number for number, change in changes_along(snapshot, steps, folder) if not change.new_blob})


def _spell_out_merges(snapshot: Snapshot, folder: str, steps: list[HistoryStep]) -> list[HistoryStep]:
    """Replace each merge that deletes files of the folder with the commits of its branch, if those did it."""
    spelled = list(steps)
    for number in reversed(_find_deleting_steps(snapshot, folder, steps)):
        branch = steps_through_merged_branch(snapshot, steps[number])
        if _find_deleting_steps(snapshot, folder, branch[:-1]):
            spelled[number : number + 1] = branch
    return spelled
