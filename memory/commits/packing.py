"""Packing the ancestors of one commit into arrays, which load without a step for each commit."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from postil.memory.commits.messages import reverted_subject, without_pull_request_number
from postil.memory.commits.renames import follow_renames
from postil.protocol.calls import Job
from postil.ranking.commits import invert
from postil.store.layers.commits import StoredCommit


class Tip(NamedTuple):
    """All that decides which commits a history holds."""

    head: str
    shallow_stamp: str
    """It changes when a shallow clone is deepened or cut."""
    max_commits: int


class PackedCommits(Struct, array_like=True):
    """A history, newest first. A commit's place in it is its *age*. Bytes are arrays of 32-bit numbers."""

    tip: Tip
    total: int
    """How many commits the history has. Fewer are here while it is being read."""
    ids: list[str]
    subjects: list[str]
    timestamps: list[int]
    file_counts: bytes
    merges: list[int]
    reverts: dict[int, int]
    """The age of the commit that each revert undoes."""
    paths: list[str]
    file_starts: bytes
    files: bytes
    """Each commit's files, as places in `paths`. Its run begins at its entry in `file_starts`."""
    terms: bytes
    term_starts: bytes
    term_ages: bytes
    impacts: bytes


def pack_commits(tip: Tip, total: int, commits: Sequence[StoredCommit], job: Job) -> PackedCommits:
    """Pack commits, which come newest first."""

    def paced() -> Iterable[StoredCommit]:
        for commit in commits:
            job.stop_if_cancelled()
            yield commit

    paths, files_by_age = follow_renames(paced())
    counts = np.array([len(files) for files in files_by_age], np.int64)
    files = np.fromiter(chain.from_iterable(files_by_age), np.uint32)
    job.stop_if_cancelled()
    postings = invert([commit.terms for commit in commits])
    job.stop_if_cancelled()
    return PackedCommits(
        tip=tip,
        total=total,
        ids=[commit.id for commit in commits],
        subjects=[commit.subject for commit in commits],
        timestamps=[commit.timestamp for commit in commits],
        file_counts=np.array([commit.file_count for commit in commits], np.uint32).tobytes(),
        merges=[age for age, commit in enumerate(commits) if commit.is_merge],
        reverts=_pair_reverts(commits),
        paths=paths,
        file_starts=_pack_starts(counts),
        files=files.tobytes(),
        terms=postings.terms.tobytes(),
        term_starts=postings.starts.tobytes(),
        term_ages=postings.messages.tobytes(),
        impacts=postings.impacts.tobytes(),
    )


def _pack_starts(counts: np.ndarray) -> bytes:
    """Pack where runs of these lengths begin, and at last where they end."""
    return np.append(0, np.cumsum(counts)).astype(np.uint32).tobytes()


def _pair_reverts(commits: Sequence[StoredCommit]) -> dict[int, int]:
    """Find the commit that each revert undoes: by its id or else, as after a rebase, by its subject."""
    reverts: dict[int, int] = {}
    by_short_id: dict[str, int] = {}
    by_subject: dict[str, int] = {}
    for age in reversed(range(len(commits))):
        commit = commits[age]
        named = by_short_id.get(commit.reverts[:7])
        if named is not None and commits[named].id.startswith(commit.reverts):
            reverts[age] = named
        elif (quoted := reverted_subject(commit.subject)) and quoted in by_subject:
            reverts[age] = by_subject[quoted]
        by_short_id[commit.id[:7]] = by_subject[commit.subject] = age
        if commit.subject.endswith(")"):
            by_subject[without_pull_request_number(commit.subject)] = age
    return reverts
