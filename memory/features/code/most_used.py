"""Estimating which of a folder's symbols the project uses most, from the words in the index.

The index knows which files hold a word, but folds case and inflection, and takes comments in. So the files that hold
each name are counted first. For the best names, a few of those files are then read, to see how many hold it as code.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from postil.memory.features.code.names import Site
from postil.memory.features.search.citations import Citations
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.ranking.index import packing
from postil.ranking.words import split_identifier, stem, term_id
from postil.store.index.reader import File, Reader

_MAX_SYMBOLS = 30_000
_TERMS_AT_ONCE = 500
_FINALISTS = 150
_SAMPLED_FILES = 8
_MAX_PER_FILE = 3
_MIN_NAME_CHARS = 3
_MAX_NAMESAKES = 50
_MAX_MAINS = 10
_OWN_ROLES = frozenset({Role.SOURCE, Role.HEADER})
_OTHER_ROLES = frozenset({Role.EXAMPLE, Role.FOREIGN, Role.TEST})
_TYPE_KINDS = frozenset({"class", "struct", "interface", "trait", "enum", "type", "table"})
_KIND_WEIGHTS = {**dict.fromkeys(_TYPE_KINDS, 1.0), "function": 0.7, "macro": 0.4, "constant": 0.4, "method": 0.25}
_TEST_WEIGHT = 0.25
_MAX_OCCURRENCES = 20
_CONTEXT_CHARS = 120
_COMMENT = re.compile(r"^\s*(?:\*|#(?!\s*(?:define|if|\[))|--)|//|/\*")
_QUALIFIER = re.compile(r"(\w*)(?:\.|::|->)$")
_ASSIGNMENT = re.compile(r"(?:, \w+)* :?= ")
_OWN_IMPORT = re.compile(r"""[\s'"][.@~]|\b(?:crate|super|self)::""")
_IMPORT = re.compile(r"\s*(?:from|import|use|using|require)\b")


class FolderSymbols(NamedTuple):
    """A folder's most used symbols, the best first, and its `main` functions."""

    most_used: list[Site]
    mains: list[Site]


class _Candidate(NamedTuple):
    score: float
    file_id: int
    symbol: Symbol
    definition_count: int
    """How many of the folder's files define its name."""
    holders: list[int]
    """The ids of some of the other files that hold its name."""


def find_folder_symbols(reader: Reader, citations: Citations, folder: str) -> FolderSymbols:
    """Rank a folder's symbols. The result is kept until the index changes, so check its files before citing them."""
    key = ("folder symbols", folder)
    if key not in reader.derived:
        symbols = reader.definitions_under(folder, _OWN_ROLES, _MAX_SYMBOLS)
        symbols = symbols or reader.definitions_under(folder, _OTHER_ROLES, _MAX_SYMBOLS)
        mains = [
            Site(reader.files([id])[0], symbol)
            for id, symbol in symbols
            if symbol.name in ("main", "Main") and symbol.kind in ("function", "method") and not symbol.declared_only
        ]
        reader.derived[key] = FolderSymbols(
            _rank(reader, citations, symbols, is_partial=bool(folder)),
            [main for main in mains if "/." not in f"/{main.file.path}"][:_MAX_MAINS],
        )
    found: FolderSymbols = reader.derived[key]
    return found


def _rank(reader: Reader, citations: Citations, symbols: list[tuple[int, Symbol]], *, is_partial: bool) -> list[Site]:
    """Put the best symbols in order, with a few from each file. `is_partial` says that namesakes may lie elsewhere."""
    scored = []
    for candidate in _find_finalists(reader, symbols):
        (file,) = reader.files([candidate.file_id])
        score = candidate.score
        if is_partial:
            score *= candidate.definition_count / _count_defining_files(reader, candidate)
        if share := _share_of_uses(citations, reader.files(candidate.holders), file, candidate.symbol):
            scored.append((score * share, Site(file, candidate.symbol)))
    scored.sort(key=lambda pair: (-pair[0], pair[1].file.path, pair[1].symbol.line))
    ranked, per_file = [], defaultdict[int, int](int)
    for _, site in scored:
        per_file[site.file.id] += 1
        if per_file[site.file.id] <= _MAX_PER_FILE:
            ranked.append(site)
    return ranked


def _find_finalists(reader: Reader, symbols: list[tuple[int, Symbol]]) -> list[_Candidate]:
    """Score each name by the other files that hold it. Namesakes share a score, and one of them stands for all."""
    namesakes: dict[str, list[tuple[int, Symbol]]] = defaultdict(list)
    for id, symbol in symbols:
        if _is_candidate(symbol):
            namesakes[symbol.name].append((id, symbol))
    names, candidates = list(namesakes), []
    for start in range(0, len(names), _TERMS_AT_ONCE):
        batch = names[start : start + _TERMS_AT_ONCE]
        matches = reader.matches([term_id(stem("".join(split_identifier(name)))) for name in batch])
        roles = matches.traits["role"][matches.slots]
        weights = np.where(roles == int(Role.TEST), _TEST_WEIGHT, roles <= int(Role.HEADER))
        weights *= (matches.postings & packing.IMPACT_MASK) != 0
        totals = np.bincount(matches.terms, weights, len(batch))
        bounds = matches.terms.searchsorted(np.arange(len(batch) + 1))
        for number in (totals > 1).nonzero()[0].tolist():
            defined = namesakes[batch[number]]
            id, symbol = max(defined, key=lambda each: (not each[1].declared_only, _KIND_WEIGHTS[each[1].kind]))
            defining = {id for id, symbol in defined if not symbol.declared_only} or {id}
            # Types of one name are often variants of one, where functions of one name are unrelated.
            rivals = len(defining) ** 0.5 if symbol.kind in _TYPE_KINDS else len(defining)
            score = (totals[number] - len(defining)) * _KIND_WEIGHTS[symbol.kind] / rivals
            own = slice(bounds[number], bounds[number + 1])
            holders = matches.traits[matches.slots[own][weights[own] > 0]]
            # Sampling by the path's hash makes the result independent of the order of indexing.
            sample = holders["id"][holders["path_hash"].argsort()[: _SAMPLED_FILES + 1]].tolist()
            if score > 0:
                others = [each for each in sample if each not in defining]
                candidates.append(_Candidate(score, id, symbol, len(defining), others))
    candidates.sort(key=lambda candidate: (-candidate.score, candidate.symbol.name))
    return candidates[:_FINALISTS]


def _count_defining_files(reader: Reader, candidate: _Candidate) -> int:
    """Count the files of the whole project that define a candidate's name."""
    definitions = reader.definitions(candidate.symbol.name, _MAX_NAMESAKES)
    files = {file.id for file, symbol in definitions if symbol.kind in _KIND_WEIGHTS and not symbol.declared_only}
    return max(len(files), candidate.definition_count)


def _is_candidate(symbol: Symbol) -> bool:
    """Tell whether a name can be counted. A method of one word, such as `get`, is mostly some other type's."""
    if symbol.kind not in _KIND_WEIGHTS or len(symbol.name) < _MIN_NAME_CHARS or not symbol.name.isidentifier():
        return False
    if symbol.name.startswith("_") or symbol.name == "main":
        return False
    is_member = symbol.kind == "method" or (symbol.qualified_name != symbol.name and symbol.kind not in _TYPE_KINDS)
    return not is_member or len(split_identifier(symbol.name)) > 1


def _share_of_uses(citations: Citations, holders: list[File], defining_file: File, symbol: Symbol) -> float:
    """Return the share of these files that seem to use the symbol."""
    uses = sum(_seems_to_use(citations.text_of(file), file.path, defining_file.path, symbol) for file in holders)
    return uses / max(len(holders), 1)


def _seems_to_use(text: str, path: str, defining_path: str, symbol: Symbol) -> bool:
    """Judge whether a file means this symbol by its name. The plainer the name, the more evidence it takes."""
    folder, _, file_name = defining_path.rpartition("/")
    owner = symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]
    origins = {owner} if symbol.kind == "method" else {owner, file_name.partition(".")[0], folder.rpartition("/")[2]}
    origins.discard("")
    is_distinctive = len(split_identifier(symbol.name)) > 1
    is_type = symbol.kind in _TYPE_KINDS
    for before, after in _find_in_code(text, symbol.name):
        is_called = after.startswith(("(", "!", "<")) or before.endswith("@")
        qualifier = _QUALIFIER.search(before)
        if _IMPORT.match(before):
            line = before + after
            return bool(_OWN_IMPORT.search(line)) or any(name in line for name in (*origins, *defining_path.split("/")))
        if qualifier and qualifier[1] in origins:
            return True
        if not before.strip() and _ASSIGNMENT.match(after):
            return False
        if symbol.kind == "method":
            if is_called and owner in text:
                return True
        elif is_distinctive and (is_called or symbol.kind != "function"):
            return True
        elif is_type and not qualifier:
            return path.rpartition("/")[0] == folder or (
                symbol.name[0].isupper() and any(origin in text for origin in origins)
            )
    return False


def _find_in_code(text: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield what is before and after a name on its line, for its first occurrences outside comments and strings."""
    start = -1
    for _ in range(_MAX_OCCURRENCES):
        if (start := text.find(name, start + 1)) < 0:
            return
        end = start + len(name)
        before = text[max(start - _CONTEXT_CHARS, 0) : start].rpartition("\n")[2]
        after = text[end : end + _CONTEXT_CHARS].partition("\n")[0]
        is_whole_word = not (f"a{before[-1:] or ' '}".isidentifier() or f"a{after[:1] or ' '}".isidentifier())
        is_quoted = before.count('"') % 2 or before.count("'") % 2
        if is_whole_word and not is_quoted and not _COMMENT.search(before):
            yield before, after
