"""Reading a tool's arguments as models send them.

Models, and the hosts between them and us, put JSON inside strings, quote numbers, fill unused fields with null or "",
and give one value for a list. The declared type says what each of those means. Text is never parsed where text is
wanted, so arguments that already have their types are read as they are.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from postil.protocol.calls import MAY_BE_EMPTY, Operation, P, R, convert_params
from postil.protocol.errors import BadParams
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import redact
from postil.protocol.text import decode_json, one_line

_MAX_PROBLEMS = 40
_MAX_NAME_CHARS = 60
_SCALARS: dict[type[inspect.Type], type] = {inspect.BoolType: bool, inspect.IntType: int, inspect.FloatType: float}
_LIST_OPENING = lazy_pattern(r"""\s*\[\s*["'{]""")
"""How a list that was meant as JSON begins, unlike `[id].tsx` or `[ERROR] No route`."""

_type_info = cache(inspect.type_info)


def read_arguments(operation: Operation[P, R], arguments: Mapping[str, object]) -> P:
    """Convert a model's arguments to the tool's parameters, or raise one `BadParams` that names every wrong field."""
    if "" not in arguments.values():  # An empty text has the right type, but may stand for an absent one.
        with suppress(msgspec.ValidationError):
            return msgspec.convert(arguments, operation.params)
    return convert_params(_read_or_refuse(operation, arguments), operation.params, operation.name)


def read_exact_params(operation: Operation[P, R], params: Mapping[str, object]) -> P:
    """Convert parameters that must have their declared types. A refusal is in plain words, as people see it too."""
    try:
        return convert_params(params, operation.params, operation.name)
    except BadParams:
        _read_or_refuse(operation, params)
        raise  # A model would be forgiven this mistake, and only a program can make it.


def _read_or_refuse(operation: Operation[P, R], arguments: Mapping[str, object]) -> object:
    """Return the arguments in the form that their types want, or raise `BadParams` with all that is wrong."""
    problems: list[str] = []
    values = _read_value(dict(arguments), _type_info(operation.params), "", problems)
    if not problems:
        return values
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [f"There are {len(problems) - _MAX_PROBLEMS:,} more mistakes."]
    raise BadParams(f"{operation.name}: {' '.join(problems)} Correct that and try again.")


def _read_value(value: object, declared: inspect.Type, path: str, problems: list[str]) -> object:
    """Return the value in the form that its type wants, and add to `problems` whatever is wrong with it.

    No problem quotes a value, since it may be a credential.
    """
    kind = _unwrap(declared)
    result: object = None
    match kind:
        case inspect.StructType():
            if isinstance(fields := _decode(value), dict):
                result = _read_fields(fields, kind, path, problems)
        case inspect.ListType():
            result = _read_list(value, kind, path, problems)
        case inspect.TupleType():
            if isinstance(items := _decode(value), list | tuple) and len(items) == len(kind.item_types):
                result = [
                    _read_value(item, kind.item_types[index], f"{path}[{index}]", problems)
                    for index, item in enumerate(items)
                ]
        case inspect.LiteralType():
            if isinstance(word := _decode(value), str) and word.strip().lower() in kind.values:
                result = word.strip().lower()
        case inspect.StrType():
            result = _read_text(value, kind)
        case inspect.BoolType() | inspect.IntType() | inspect.FloatType():
            result = _read_scalar(value, kind)
        case _:
            return value  # msgspec checks it afterwards.
    if result is None:
        problems.append(f"`{path}` must be {_describe(kind)}.")
    return result


def _read_fields(given: dict[str, Any], kind: inspect.StructType, path: str, problems: list[str]) -> dict[str, object]:
    """Read an object's fields, without the optional ones that are blank."""
    prefix = f"{path}." if path else ""
    values = {}
    for field in kind.fields:
        name = field.encode_name
        value = given.get(name)
        if field.required and value is None:
            problems.append(f"`{prefix}{name}` is missing: give {_describe(_unwrap(field.type))}.")
        elif field.required or not _is_blank(value, field.type):
            values[name] = _read_value(value, field.type, prefix + name, problems)
    known = {field.encode_name for field in kind.fields}
    if unknown := [name for name in given if name not in known]:
        names = ", ".join(f"`{prefix}{one_line(redact(name), _MAX_NAME_CHARS)}`" for name in unknown[:_MAX_PROBLEMS])
        owner = f"`{path}`" if path else "the tool"
        problems.append(f"Unknown: {names}; {owner} takes {_list_fields(kind)}.")
    return values


def _read_list(value: object, kind: inspect.ListType, path: str, problems: list[str]) -> list[object] | None:
    """Read a list, or one value as a list of it. Return None if it is neither."""
    items = _decode(value)
    if not isinstance(items, list | tuple):
        if isinstance(value, str) and _LIST_OPENING.match(value):
            return None  # It is broken JSON, which must not be saved as one item.
        return [_read_value(value, kind.item_type, path, problems)]
    if kind.max_length is not None and len(items) > kind.max_length:
        return None
    return [_read_value(item, kind.item_type, f"{path}[{index}]", problems) for index, item in enumerate(items)]


def _read_text(value: object, kind: inspect.StrType) -> str | None:
    """Read text, or return None. A whole number counts, since some hosts turn "404" into one."""
    text = str(value) if type(value) is int else value
    if not isinstance(text, str) or len(text) < (kind.min_length or 0):
        return None
    if kind.max_length is not None and len(text) > kind.max_length:
        return None
    if kind.pattern and not re.search(kind.pattern, text):
        return None
    return text


def _read_scalar(value: object, kind: inspect.BoolType | inspect.IntType | inspect.FloatType) -> object:
    """Read a boolean or a number within its bounds, or return None."""
    try:
        scalar: Any = msgspec.convert(_decode(value), _SCALARS[type(kind)], strict=False)
    except msgspec.ValidationError:
        return None
    if isinstance(kind, inspect.BoolType):
        return scalar
    is_within = (kind.ge is None or scalar >= kind.ge) and (kind.le is None or scalar <= kind.le)
    return scalar if is_within else None


def _is_blank(value: object, declared: inspect.Type) -> bool:
    """Tell whether the value of an optional field only fills its place.

    An empty list or object is a value where one is wanted: `files: []` removes a note's anchors. An object
    that holds nothing but blanks is itself blank.
    """
    kind = _unwrap(declared)
    if not isinstance(kind, inspect.StrType):
        value = _decode(value)
        if isinstance(value, str):
            value = value.strip()
    if isinstance(declared, inspect.Metadata) and declared.extra == MAY_BE_EMPTY.extra:
        return value is None  # Its default may delete text, so `[]` must be refused and not taken for absent.
    if value == "":
        return True
    if value == []:
        return not isinstance(kind, inspect.ListType)
    if value == {}:
        return not isinstance(kind, inspect.StructType)
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        types = {field.encode_name: field.type for field in kind.fields}
        return all(name in types and _is_blank(member, types[name]) for name, member in value.items())
    return value is None


def _decode(value: object) -> object:
    """Return the JSON inside a string, however often it was encoded, or else the value itself."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        while isinstance(value, str):
            value = decode_json(value)
    return value


def _unwrap(kind: inspect.Type) -> inspect.Type:
    """Return a type without its metadata or the None of an optional field. A union of literals becomes one."""
    if isinstance(kind, inspect.Metadata):
        return _unwrap(kind.type)
    if isinstance(kind, inspect.UnionType):
        members = [member for member in kind.types if not isinstance(member, inspect.NoneType)]
        if len(members) == 1:
            return _unwrap(members[0])
        literals = [member for member in members if isinstance(member, inspect.LiteralType)]
        if literals == members:
            values: Any = tuple(value for literal in literals for value in literal.values)
            return inspect.LiteralType(values)
    return kind


def _describe(kind: inspect.Type) -> str:
    """Say which values a type takes."""
    match kind:
        case inspect.StructType():
            return f"an object with {_list_fields(kind)}"
        case inspect.ListType():
            limit = f" of at most {kind.max_length:,} items" if kind.max_length else ""
            return f"a JSON list{limit}, each {_describe(_unwrap(kind.item_type))}"
        case inspect.TupleType():
            return f"[{', '.join(_describe(_unwrap(item)) for item in kind.item_types)}]"
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, kind.values))}"
        case inspect.StrType():
            text = "non-empty text" if kind.min_length else "text"
            if kind.max_length:
                text += f" of at most {kind.max_length:,} characters"
            return f"{text} that matches {kind.pattern}" if kind.pattern else text
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType() | inspect.FloatType():
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            bounds = [f"{word} {end:,}" for word, end in (("from", kind.ge), ("up to", kind.le)) if end is not None]
            return " ".join([noun, *bounds])
    return "a value"


def _list_fields(kind: inspect.StructType) -> str:
    """Name an object's fields, but not the deprecated ones."""
    names = []
    for field in kind.fields:
        schema = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
        if not (schema and schema.get("deprecated")):
            names.append(field.encode_name)
    return ", ".join(names)
