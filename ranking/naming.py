"""How closely a query names an entry whose name has the same stems."""

from postil.ranking import weights
from postil.ranking.query import Query
from postil.ranking.words import words_of


def naming_parts(query: Query, name: str, qualified_name: str, standing: int) -> dict[str, float]:
    if name == query.name or name == query.text:
        closeness = "exact name"
    elif sorted(words_of(name)) == sorted(words_of(query.name)):
        closeness = "name's words"
    else:
        closeness = "name's stems"
    parts = {closeness: weights.FEATURES[closeness]}
    if query.qualified_name:
        if f".{qualified_name}".endswith(f".{query.qualified_name}"):
            parts["qualifier"] = weights.FEATURES["qualifier"]
        else:
            # The qualifier may be a module, but `client.py` does not ask for a symbol named `py`.
            parts = {"name's stems": weights.FEATURES["name's stems"]}
    if lesser := standing % 4:
        parts["lesser namesake"] = lesser * weights.FEATURES["lesser namesake"]
    return parts


def is_named(parts: dict[str, float]) -> bool:
    return "name's stems" not in parts
