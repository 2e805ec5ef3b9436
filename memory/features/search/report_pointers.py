"""Finding what a bug report points at, apart from its words: frames, paths, modules, symbols and past commits."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from postil.memory.commits.view import Commit, CommitView
from postil.memory.features.search.citations import Citations
from postil.protocol.extracted.entries import Section
from postil.protocol.extracted.records import NAME_RANKS_PER_ROLE, Role
from postil.ranking import weights
from postil.ranking.commits import score_full_match
from postil.ranking.index.files import Matches
from postil.ranking.index.packing import Integers
from postil.ranking.query import normalise_phrase
from postil.ranking.reports import files, history
from postil.ranking.reports.places import Places
from postil.ranking.reports.report import Report
from postil.ranking.reports.tracebacks import Frame
from postil.store.index.reader import File, Reader

_MAX_NAMESAKES = 40
_MAX_SOURCES = 3
_SAMPLE_BYTES = 300
"""How much of the middle of a report, without spaces and punctuation, must be in a file to count as copied from it."""


class SimilarCommit(NamedTuple):
    """A commit whose message reads like a report."""

    commit: Commit
    score: float
    share: float
    """About how much of the report the message holds."""


class Pointers(NamedTuple):
    """The files and symbols that a report points at, each with a weight from 0 to 1."""

    by_feature: dict[str, dict[str, float]]
    """For each feature of files, the paths that have it."""
    frames: list[tuple[str, Frame, float]]
    """The frames that lie in the project, each with its file."""
    symbols: dict[tuple[str, int], float]
    """The symbols that are named, by path and number."""
    closest: SimilarCommit | None

    @property
    def named_paths(self) -> set[str]:
        """The files that the report itself names."""
        return {path for name in ("traceback", "named file", "named module") for path in self.by_feature[name]}

    @property
    def voted_paths(self) -> set[str]:
        """The files that a closely similar commit changed."""
        return {path for path, vote in self.by_feature["closest commit"].items() if vote >= weights.POINTING_VOTE}


def find_pointers(
    reader: Reader,
    report: Report,
    matches: Matches,
    terms_held: Integers,
    citations: Citations,
    view: CommitView | None,
) -> Pointers:
    """Look up what the report points at. `terms_held` says how many of its terms each file holds."""
    places = Places(file.path for file in reader.files(files.find_namesake_files(report, matches, terms_held > 0)))
    frames = _locate_frames(report.frames, places)
    symbols = _find_named_entries(reader, report)
    sources = reader.files(matches.traits["id"][files.find_possible_sources(report, terms_held, _MAX_SOURCES)].tolist())
    closest, votes = _consult_history(reader, report, view)
    by_feature = {
        "traceback": _keep_best([(path, weight) for path, _, weight in frames]),
        "named file": _share([*map(places.at_path, report.paths)]),
        "named module": _share([*map(places.in_module, report.modules)]),
        "named symbol": _keep_best([(path, weight) for (path, _), weight in symbols.items()]),
        "copied from": {file.path: 1.0 for file in sources if _is_copied_from(reader, report, file, citations)},
        "commit history": votes.total,
        "closest commit": votes.closest,
    }
    return Pointers(by_feature, frames, symbols, closest)


def _locate_frames(frames: list[Frame], places: Places) -> list[tuple[str, Frame, float]]:
    """Return the frames that lie in the project, each with its file and a weight that falls from the innermost."""
    depths: Counter[int] = Counter()
    located = []
    for frame in frames:
        if paths := places.at_path(frame.path):
            depths[frame.traceback] += 1
            located += [(path, frame, 1 / depths[frame.traceback] / len(paths)) for path in paths]
    return located


def _find_named_entries(reader: Reader, report: Report) -> dict[tuple[str, int], float]:
    """Weigh the symbols that a report names, by path and number. A name that many files define says less."""
    named = {}
    for name, (weight, owners) in report.names.items():
        namesakes = reader.symbols_named(name, _MAX_NAMESAKES)
        file_count = len({entry.file for entry in namesakes})
        for entry in namesakes:
            has_owner = entry.qualified_name.lower().rpartition(".")[0].rpartition(".")[2] in owners
            is_minor = entry.name_rank % NAME_RANKS_PER_ROLE >= weights.STEPS_DOWN["field"]
            share = 1 if has_owner else weights.BARE_NAME / file_count**weights.NAMESAKES_POWER
            named[entry.path, entry.number] = weight * share * (weights.NAMED_FIELD if is_minor else 1)
    return named


def _consult_history(
    reader: Reader, report: Report, view: CommitView | None
) -> tuple[SimilarCommit | None, history.Votes]:
    """Find the commit to the project's own code that is most like the report, and count the best ones' votes."""
    if view is None:
        return None, history.count_votes([])
    file_at = cache(reader.file_at)
    closest = None
    changes: list[history.PastChange] = []
    for commit, score in view.similar(report.terms, 2 * weights.VOTING_COMMITS):
        if commit.file_count > weights.MAX_COMMIT_FILES or len(changes) == weights.VOTING_COMMITS:
            continue
        changed = [file for path in commit.paths if (file := file_at(path))]
        if source_count := sum(file.role <= Role.HEADER for file in changed):
            closest = closest or SimilarCommit(commit, score, score / score_full_match(view.postings, report.terms))
            changes.append(history.PastChange(score, commit.age, [file.path for file in changed], source_count))
    return closest, history.count_votes(changes)


def _is_copied_from(reader: Reader, report: Report, file: File, citations: Citations) -> bool:
    """Tell whether the text is a piece of this file, and so no report at all."""
    phrase = normalise_phrase(report.text)
    start = max(len(phrase) - _SAMPLE_BYTES, 0) // 2
    sections = [entry.text for entry in reader.entries(file) if isinstance(entry, Section)] if file.is_document else []
    text = "\n".join(sections) or citations.text_of(file)
    return phrase[start : start + _SAMPLE_BYTES] in normalise_phrase(text)


def _keep_best(pairs: list[tuple[str, float]]) -> dict[str, float]:
    return dict(sorted(pairs, key=lambda pair: pair[1]))


def _share(groups: Sequence[list[str]]) -> dict[str, float]:
    """Share a weight of 1 among the paths of each group."""
    return _keep_best([(path, 1 / len(paths)) for paths in groups for path in paths])
