"""Read and rewrite the YAML front matter of a file that people and other tools also edit.

Scalars are read as text and never converted, so `no`, `010` and `1.10` mean what they say, in any version of YAML.
Hooks read front matter, so reading uses ruamel.yaml's C parser where it is installed. Only rewriting a file that has
comments needs the round-trip parser, which is about ten times slower.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from io import StringIO
from typing import Any, TypeVar

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.resolver import VersionedResolver

from postil.protocol.errors import Unreadable
from postil.protocol.text import one_line

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_OTHER_BULLET = re.compile(r"^( *)[*+•] ", re.MULTILINE)
_COMMENT = re.compile("#[^\r\n\x85\u2028\u2029]*")
_MAX_DEPTH = 10
_NO_WRAPPING = 1 << 30

T = TypeVar("T")


def read(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter's keys, in lower case, and the text after it.

    Raise `Unreadable` with what a person should correct.
    """
    source, rest = _split(text)
    return _parse(source), rest


def write(keys: dict[str, Any], earlier: str, own_keys: Collection[str]) -> str:
    """Build front matter that holds `keys`, to replace that of the readable text `earlier`.

    Its comments are carried over, and so are its keys that are not in `own_keys`.
    """
    source = _split(earlier)[0] if earlier else ""
    representer = _Representer(default_flow_style=False)
    representer.sort_base_mapping_type_on_output = False
    mapping = representer.represent_data(keys)
    # Nodes know how each value was quoted, so another tool's `true` is not written back as text.
    if earlier_mapping := _with_parser(lambda yaml: yaml.compose(source)):
        mapping.value += [(key, value) for key, value in earlier_mapping.value if key.value.lower() not in own_keys]
    written = _serialize(mapping, "safe")
    if "#" in source:
        written = _keep_comments(source, written)
    return f"---\n{written}---"


class _Yaml11Resolver(VersionedResolver):
    """Types plain scalars as YAML 1.1 does, so that the text `no` is written in quotes for tools that read 1.1.

    Setting `YAML.version` would also write a `%YAML` line, and refuse `[why?]`.
    """

    versioned_resolver = VersionedResolver(version=(1, 1)).versioned_resolver


class _Representer(SafeRepresenter):
    """Keeps each value on one line, so that none can be taken for a bullet or for the end of the front matter."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _new_yaml(typ: str, *, pure: bool = False) -> YAML:
    """Make a parser and emitter for one use. They hold state, so threads cannot share one."""
    yaml = YAML(typ=typ, pure=pure)
    yaml.Resolver = _Yaml11Resolver
    yaml.width = _NO_WRAPPING
    return yaml


def _with_parser(step: Callable[[YAML], T]) -> T:
    """Run `step` with the C parser or, if that refuses, with the Python one. Only the latter reads `[a.py:12]`."""
    try:
        return step(_new_yaml("safe"))
    except YAMLError:
        return step(_new_yaml("safe", pure=True))


def _split(text: str) -> tuple[str, str]:
    """Return the YAML between the `---` lines, with Markdown's other bullets read as dashes, and the rest."""
    if not (match := _FRONT_MATTER.match(text)):
        raise Unreadable("it does not start with front matter between two `---` lines")
    return _OTHER_BULLET.sub(r"\1- ", match[1]).lstrip("\ufeff"), text[match.end() :]


def _parse(source: str) -> dict[str, Any]:
    """Parse YAML into dictionaries, lists and text."""
    try:
        documents = _with_parser(lambda yaml: list(_parse_documents(yaml.parse(source))))
    except (YAMLError, ValueError, OverflowError) as error:  # The last two are for an escape that is no character.
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 2})" if mark else ""
        raise Unreadable(f"its front matter is not YAML{where}") from None
    match documents:
        case []:
            return {}
        case [dict(keys)]:
            return keys
    raise Unreadable("its front matter is not a list of `key: value` lines")


def _parse_documents(stream: Iterator[events.Event]) -> Iterator[Any]:
    for event in stream:
        if isinstance(event, events.DocumentStartEvent):
            yield _parse_value(next(stream), stream, 0)


def _parse_value(start: events.Event, stream: Iterator[events.Event], depth: int) -> Any:
    """Build the value that the event `start` opens, taking the rest of its events from `stream`."""
    if isinstance(start, events.ScalarEvent):
        start.value.encode()  # This raises on a lone surrogate, which could not be stored.
        return start.value
    if isinstance(start, events.AliasEvent) or depth >= _MAX_DEPTH:
        raise Unreadable("its front matter uses YAML aliases or deep nesting")
    items = []
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        items.append(_parse_value(event, stream, depth + 1))
    if isinstance(start, events.SequenceStartEvent):
        return items
    mapping = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str):
            raise Unreadable("its front matter has a key that is not plain text")
        if key.lower() in mapping:  # A git merge can leave this, and one of the two would be lost.
            raise Unreadable(f"its front matter has the key `{one_line(key, 40)}` twice")
        mapping[key.lower()] = value
    return mapping


def _serialize(node: Node, typ: str) -> str:
    output = StringIO()
    _new_yaml(typ, pure=True).serialize(node, output)
    return output.getvalue()


def _keep_comments(source: str, updated: str) -> str:
    """Return YAML with the values of `updated` and every comment of `source`.

    The round trip leaves comments where they stand. It drops some, as inside `[a, b]`, and it cannot read all that the
    C parser can, such as a tab after a colon. So its result is checked, and the comments that it lacks go to the end.
    """
    with suppress(YAMLError, NotImplementedError, Unreadable):
        merged = _round_trip(source, updated)
        if read(f"---\n{merged}---") == (_parse(updated), ""):
            updated = merged
    lost = Counter(_find_comments(source)) - Counter(_find_comments(updated))
    return updated + "".join(f"{comment}\n" for comment in lost.elements())


def _round_trip(source: str, updated: str) -> str:
    """Rewrite `source` to hold the keys of `updated`. Unchanged keys keep their layout, and new ones go last."""
    if not (mapping := _new_yaml("rt").compose(source)):
        return updated
    old_values, new_values = _parse(source), _parse(updated)
    new_pairs = {key.value.lower(): (key, value) for key, value in _new_yaml("rt").compose(updated).value}
    pairs = []
    for key, old in mapping.value:
        if (name := key.value.lower()) not in new_pairs:
            continue
        _, new = new_pairs.pop(name)
        if old_values.get(name) == new_values.get(name):
            pairs.append((key, old))
        else:
            _move_trailing_comment(old, new)
            pairs.append((key, new))
    mapping.value = [*pairs, *new_pairs.values()]
    return _serialize(mapping, "rt")


def _move_trailing_comment(old: Node, new: Node) -> None:
    """Keep what follows a replaced value. ruamel.yaml hangs the comment above a key on the value before that key."""
    last = _last_node(old)
    if last.comment and (comment := last.comment[0]):
        if last is not old:  # A comment on the same line is about that item, which may no longer be the last.
            comment.value = "\n" + comment.value.partition("\n")[2]
        _last_node(new).comment = [comment, None]


def _last_node(node: Node) -> Node:
    """Find the scalar or the `[...]` that a value ends with."""
    while not isinstance(node, ScalarNode) and node.value and not getattr(node, "flow_style", False):
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return node


def _find_comments(source: str) -> Iterator[str]:
    """Yield the comments, which lie between the scanner's tokens or on the first line of a block of text."""
    position = 0
    for token in _with_parser(lambda yaml: list(yaml.scan(source))):
        start = token.start_mark.index
        is_block = getattr(token, "style", None) in ("|", ">")
        for comment in _COMMENT.findall(source, position, source.find("\n", start) if is_block else start):
            yield comment.rstrip()
        position = max(position, token.end_mark.index)
