"""Owning up: telling when the answer to a query may lie in a file that is not searched.

A remark on every answer would soon be ignored, so each needs a sign. From the strongest down: the query is such a
file's path; a lock file or a dump holds more of it than any file that is searched; it has the words of such a file's
name; or no file holds it, and there are files whose words are not known.
"""

from collections import Counter
from functools import lru_cache

from postil.memory.features.search.ranker import Ranking
from postil.memory.workspace.listing import PathSet
from postil.protocol.extracted import unread
from postil.protocol.text import format_count, one_line
from postil.ranking.query import Query, literal_terms
from postil.store.index.reader import Reader

_MAX_NAMED = 3
_MAX_REMARK_CHARS = 500
_NEVER_AN_ANSWER = (unread.BINARY, unread.EXCLUDED, unread.GENERATED, unread.MINIFIED)
_WORDS_ARE_KNOWN = (unread.LOCK_FILE, unread.DATA)
_MIN_NAME_SHARE = 0.5
"""How much of a query a file's name must hold, unless the query holds all of a name of several words."""


def remark_on_unread(reader: Reader, query: Query, ranking: Ranking) -> str | None:
    """Return a sentence on the files that are not searched and may hold the answer, if there is a sign of any."""
    if ranking.is_named:
        return None
    if query.path and (at_path := reader.unread_files_at(query.path, _MAX_NAMED)):
        return _name_files(at_path)
    if "unread" not in reader.derived:
        reader.derived["unread"] = reader.unread_files(but_for=_NEVER_AN_ANSWER)
    reasons: dict[str, str] = reader.derived["unread"]
    if query.within:
        wanted = PathSet(query.within)
        reasons = {path: reason for path, reason in reasons.items() if wanted.covers(path)}
    if not reasons:
        return None
    words = {term.text for term in query.terms if term.is_literal and not term.is_identifier}
    likely = [file.path for file in reader.files(ranking.unread_ids)]
    opaque = [path for path, reason in reasons.items() if reason not in _WORDS_ARE_KNOWN]
    likely += [path for path in opaque if _is_named_by(words, path)]
    if likely:
        return _name_files({path: reasons.get(path, unread.GENERATED) for path in likely})
    if ranking.results and not ranking.has_unknown_words:
        return None
    # A file of secrets holds only names such as API_KEY, and a dump's rows are seldom what is sought.
    if not query.text.isupper():
        unlikely = (unread.SECRET, unread.DATA_ROWS) if ranking.results else (unread.SECRET,)
        opaque = [path for path in opaque if reasons[path] not in unlikely]
    if len(opaque) <= _MAX_NAMED:
        return _name_files({path: reasons[path] for path in opaque}) if opaque else None
    types = Counter(map(unread.file_type, opaque)).most_common(_MAX_NAMED)
    listed = ", ".join(f"{count:,} {file_type}" for file_type, count in types)
    return one_line(
        f"The answer may be in one of {format_count(len(opaque), 'file')} that are not searched ({listed}). "
        "`postil status` says why.",
        _MAX_REMARK_CHARS,
    )


def _name_files(reasons: dict[str, str]) -> str:
    named = "; ".join(f"{path} ({reason})" for path, reason in list(reasons.items())[:_MAX_NAMED])
    more = f"; and {len(reasons) - _MAX_NAMED:,} more" if len(reasons) > _MAX_NAMED else ""
    return one_line(f"The answer may be in what is not searched: {named}{more}.", _MAX_REMARK_CHARS)


def _is_named_by(words: set[str], path: str) -> bool:
    name_words = _name_words(path)
    shared = len(words & name_words)
    return shared > 0 and (shared >= _MIN_NAME_SHARE * len(words) or shared == len(name_words) > 1)


@lru_cache(maxsize=20_000)
def _name_words(path: str) -> frozenset[str]:
    name = path.rpartition("/")[2]
    return frozenset(term.text for term in literal_terms(name.rpartition(".")[0] or name) if not term.is_identifier)
