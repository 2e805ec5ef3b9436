"""The last pass for a report: put the files in order, then the entries within each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from postil.ranking import weights
from postil.ranking.index import packing
from postil.ranking.index.ordering import Scored
from postil.ranking.index.packing import Floats
from postil.ranking.reports.entries import Candidates
from postil.ranking.reports.files import Features

_LEAST_ODDS = 0.001


class Order(NamedTuple):
    """The best entries, and how likely it is that the first one's file is the right one."""

    scored: list[Scored]
    probability: float


def add_entry_features(file_features: Features, candidates: Candidates) -> Features:
    """Add what each file's entries say of it: their odds together, and the best value of some of their measures."""
    odds = np.bincount(candidates.files, np.exp(_score_within_files(candidates)), len(file_features["role"]))
    features = {**file_features, "likely entries": np.log(odds / (odds.max() or 1) + _LEAST_ODDS)}
    for name, values in candidates.features.items():
        if name in weights.REPORT_FILES and name not in features:
            features[name] = np.zeros(len(file_features["role"]))
            np.maximum.at(features[name], candidates.files, values)
    return features


def order_entries(
    file_features: Features,
    candidates: Candidates,
    paths: Sequence[str],
    entry_counts: Sequence[int],
    count: int,
    *,
    loose_lines: bool,
) -> Order:
    """Return the best `count` entries. A file's best entry has the file's score, and its others follow by their gap."""
    file_parts = {name: weights.REPORT_FILES[name] * values for name, values in file_features.items()}
    file_scores = np.add.reduce(list(file_parts.values()))
    own_scores = _score_within_files(candidates)
    stretches = candidates.numbers - np.array(entry_counts)[candidates.files]
    rows = np.arange(len(stretches)) if loose_lines else (stretches < 0).nonzero()[0]
    if not len(rows):
        return Order([], 0.0)

    # The path breaks ties, so that the order never depends on when a file was indexed.
    path_ranks = np.argsort(np.argsort(paths))
    rows = rows[np.lexsort((candidates.numbers[rows], -own_scores[rows], path_ranks[candidates.files[rows]]))]
    files = candidates.files[rows]
    firsts = path_ranks[files].searchsorted(path_ranks[files])
    repeats = np.arange(len(rows)) - firsts
    gaps = weights.ENTRY_GAP * (own_scores[rows] - own_scores[rows[firsts]]) + weights.SAME_FILE_AGAIN * repeats
    scores = file_scores[files] + gaps

    scored = []
    for place in np.argsort(-scores, kind="stable")[:count].tolist():
        row, file = int(rows[place]), int(files[place])
        matched = candidates.matched
        lines = matched.best_lines([row])[0] if matched and row < len(matched.files) else []
        line = int(stretches[row]) * packing.STRETCH_LINES + lines[0] + 1 if stretches[row] >= 0 else 0
        parts = {name: float(values[file]) for name, values in file_parts.items()}
        parts["behind its file's best"] = float(gaps[place])
        scored.append(Scored(row, file, int(candidates.numbers[row]), line, float(scores[place]), parts, lines))
    rivals = file_scores[np.unique(files)]
    return Order(scored, float(1 / np.exp(rivals - rivals.max()).sum()))


def _score_within_files(candidates: Candidates) -> Floats:
    parts = [weights.REPORT_ENTRIES[name] * values for name, values in candidates.features.items()]
    scores: Floats = np.add.reduce(parts)
    return scores
