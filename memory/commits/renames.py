"""Following renames, so that every commit's files go by the names that they have now."""

from collections.abc import Iterable

from postil.store.layers.commits import StoredCommit


def follow_renames(commits: Iterable[StoredCommit]) -> tuple[list[str], list[list[int]]]:
    """Return the latest name of each file, and for each commit its files as places in that list.

    The commits come newest first. They are taken as one line, though branches interleave: a branch may still change a
    file under its old name after another has renamed it. So a later use of an old name counts for the renamed file,
    unless a commit has made a new file of that name. A merge only repeats the renames of its branch.
    """
    numbers: dict[str, int] = {}
    """The number of each name's file, at the point that the walk back has reached."""
    names: dict[str, int] = {}
    created: set[str] = set()
    same_as: dict[int, int] = {}

    def settle(number: int) -> int:
        while number in same_as:
            number = same_as[number]
        return number

    files = []
    for commit in commits:
        for path in commit.paths:
            if path not in numbers:
                numbers[path] = names[path] = len(names)
        files.append([numbers[path] for path in commit.paths])
        if commit.is_merge:
            continue
        created.update(commit.added, (new for _, new in commit.renamed))
        for old, number in [(old, settle(numbers[new])) for old, new in commit.renamed]:
            if old in numbers and old not in created and names.get(old) == numbers[old] != number:
                same_as[numbers[old]] = number
            numbers[old] = number
    if same_as:
        files = [each if same_as.keys().isdisjoint(each) else list(dict.fromkeys(map(settle, each))) for each in files]
    return list(names), files
