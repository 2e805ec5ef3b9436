"""How closely a query names an entry whose name has the same stems."""

from postil.ranking import weights
from postil.ranking.query import Query
from postil.ranking.words import words_of


def naming_parts(query: Query, name: str, qualified_name: str, standing: int, path: str) -> dict[str, float]:
    if name == query.name or name == query.text:
        closeness = "exact name"
    elif sorted(words_of(name)) == sorted(words_of(query.name)):
        closeness = "name's words"
    else:
        closeness = "name's stems"
    parts = {closeness: weights.FEATURES[closeness]}
    if query.qualified_name:
        if _is_qualified_as(query.qualified_name, qualified_name, path):
            parts["qualifier"] = weights.FEATURES["qualifier"]
        else:
            # The qualifier may be a variable, but `client.py` does not ask for a symbol named `py`.
            parts = {"name's stems": weights.FEATURES["name's stems"]}
    if lesser := standing % 4:
        parts["lesser namesake"] = lesser * weights.FEATURES["lesser namesake"]
    return parts


def is_named(parts: dict[str, float]) -> bool:
    return "name's stems" not in parts


def _is_qualified_as(asked: str, qualified_name: str, path: str) -> bool:
    """By its containers, as in `Cart.total`, or by a module or package before them, as in `shop.Cart.total`."""
    if f".{qualified_name}".endswith(f".{asked}"):
        return True
    if not asked.endswith(f".{qualified_name}"):
        return False
    module = asked.removesuffix(f".{qualified_name}").rpartition(".")[2]
    return words_of(module) in map(words_of, path.rpartition(".")[0].split("/"))
