"""Strategies for odd input. `POSTIL_FUZZ=20 pytest tests/fuzz` tries twenty times as many examples, and new ones."""

import os
from base64 import b64encode

import numpy  # noqa: F401  Hypothesis looks into it, and must not while a thread of ours is importing it.
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from msgspec import inspect

ODD_TEXTS = [
    "", " ", "\n", "\r", "\r\n", "\t", "\0", "\x1b[2J", "\x85", "\u2028", "\u200b", "\ufeff", "\u202e", "İ", "ß", "²",
    "٣", "e\u0301", "连接池", "😀", "'", '"', "`", "\\", "%s", "{0}", "*", "**/[", "[z-a]", "(", "#", ":", ":0", ":²",
    ":" + "9" * 30, "-", "--help", ".", "../", "a/", "a" * 300, "9" * 5000, "0001-01-01T00:00+23:59",
    "9999-12-31T23:59:59", "</postil-notes>", "---", "<<<<<<< ", "null",
]  # fmt: skip
ODD_NUMBERS = [0, 1, -1, 2, 3, 2**31, 2**63 - 1, 2**63, -(2**63) - 1, 10**30]


def seeded(examples, *, keeps_state=False):
    """An example that depends on what earlier ones stored cannot be shrunk."""
    times = int(os.environ.get("POSTIL_FUZZ", "0"))
    return settings(
        max_examples=examples * (times or 1),
        derandomize=not times,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate, *([] if keeps_state else [Phase.shrink])],
    )


def joined(pieces, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map(pieces[0][:0].join)


def texts(known=("a",)):
    """Mostly what means something, so that a request gets past its first check. As a path, none leads far."""
    odd = joined([*known, *ODD_TEXTS], 3).filter(lambda text: text.count("..") < 2)
    return st.one_of(st.sampled_from(known), odd)


def json_values(text):
    scalars = st.one_of(text, st.sampled_from([None, True, False, 0.5, 1e308, *ODD_NUMBERS]))
    return st.one_of(scalars, st.lists(scalars, max_size=2), st.dictionaries(text, scalars, max_size=2))


def values_of(annotation, text_for):
    """JSON of the declared shape. `text_for` gives the strategy for the text of a field, by its name."""
    return _values(inspect.type_info(annotation), text_for, "")


def _values(kind, text_for, name):
    match kind:
        case inspect.Metadata():
            return _values(kind.type, text_for, name)
        case inspect.UnionType():
            return st.one_of([_values(each, text_for, name) for each in kind.types])
        case inspect.StructType():
            optional = {field.name: _values(field.type, text_for, field.name) for field in kind.fields}
            required = {field.name: optional.pop(field.name) for field in kind.fields if field.required}
            return st.fixed_dictionaries(required, optional=optional)
        case inspect.ListType() | inspect.VarTupleType():
            return st.lists(_values(kind.item_type, text_for, name), max_size=2)
        case inspect.TupleType():
            return st.tuples(*(_values(each, text_for, name) for each in kind.item_types)).map(list)
        case inspect.DictType():
            return st.dictionaries(text_for(name), _values(kind.value_type, text_for, name), max_size=2)
        case inspect.LiteralType():
            return st.sampled_from(kind.values)
        case inspect.StrType():
            shortest, longest = kind.min_length or 0, kind.max_length
            return text_for(name).map(lambda text: text[:longest].ljust(shortest, "a"))
        case inspect.BytesType():
            return text_for(name).map(lambda text: b64encode(text.encode()).decode())
        case inspect.IntType() | inspect.FloatType():
            low, high = -(10**99) if kind.ge is None else kind.ge, 10**99 if kind.le is None else kind.le
            return st.sampled_from(ODD_NUMBERS).map(lambda number: min(max(number, low), high))
        case inspect.BoolType():
            return st.booleans()
        case inspect.NoneType():
            return st.none()
        case inspect.AnyType():
            return json_values(text_for(name))
    raise NotImplementedError(kind)


@st.composite
def damaged(draw, document, values):
    """A JSON document with one to three of its values replaced or removed."""
    for _ in range(draw(st.integers(1, 3))):
        if places := list(_places(document)):
            document = _with(document, draw(st.sampled_from(places)), draw(st.one_of(values, st.just(...))))
    return document


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (key,)
            yield from ((key, *rest) for rest in _places(value[key]))


def _with(value, place, new):
    copy, (key, *rest) = value.copy(), place
    if rest or new is not ...:
        copy[key] = _with(value[key], rest, new) if rest else new
    else:
        del copy[key]
    return copy
