"""Score how closely a query names an entry whose name has the same stems."""

from postil.protocol.extracted.records import NAME_RANKS_PER_ROLE
from postil.ranking import weights
from postil.ranking.query import Query
from postil.ranking.words import words_of


def score_name(query: Query, name: str, qualified_name: str, name_rank: int, path: str) -> dict[str, float]:
    """Return the parts of the score that an entry earns by its name, keyed by feature."""
    if name == query.name or name == query.text:
        feature = "exact name"
    elif sorted(words_of(name)) == sorted(words_of(query.name)):
        feature = "name's words"
    else:
        feature = "name's stems"
    parts = {feature: weights.FEATURES[feature]}
    if query.qualified_name:
        if _is_qualified_as(query.qualified_name, qualified_name, path):
            parts["qualifier"] = weights.FEATURES["qualifier"]
        else:
            # The qualifier may be a variable, but `client.py` does not ask for a symbol named `py`.
            parts = {"name's stems": weights.FEATURES["name's stems"]}
    if steps_down := name_rank % NAME_RANKS_PER_ROLE:  # The rest is the file's role, which is scored with the file.
        parts["lesser namesake"] = steps_down * weights.FEATURES["lesser namesake"]
    return parts


def is_named(parts: dict[str, float]) -> bool:
    """Tell whether the query is the entry's name, and does not merely share its stems."""
    return "name's stems" not in parts


def _is_qualified_as(asked: str, qualified_name: str, path: str) -> bool:
    """Match a qualifier against containers, as in `Cart.total`, or a module too, as in `shop.Cart.total`."""
    if f".{qualified_name}".endswith(f".{asked}"):
        return True
    if not asked.endswith(f".{qualified_name}"):
        return False
    module = asked.removesuffix(f".{qualified_name}").rpartition(".")[2]
    return words_of(module) in map(words_of, path.rpartition(".")[0].split("/"))
