"""YAML front matter that people and other tools also write in: reading it as text, and rewriting it around them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from io import StringIO
from typing import Any

import yaml

from postil.protocol.errors import Unreadable
from postil.protocol.text import one_line

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_OTHER_BULLET = re.compile(r"^( *)[*+•] ", re.MULTILINE)
_COMMENT = re.compile("#[^\r\n\x85\u2028\u2029]*")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NO_WRAPPING = 1 << 30


class _Dumper(yaml.SafeDumper):
    """Each value stays on one line, so that none can be taken for a bullet or for the end of the front matter."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


def read(text: str) -> tuple[dict[str, Any], str]:
    """The keys, and the text after them. Raises `Unreadable`, with what a person should mend."""
    source, rest = _split(text)
    return _as_text(node) if (node := _composed(source)) else {}, rest


def write(keys: dict[str, Any], earlier: str, ours: Collection[str]) -> str:
    """Of the readable text `earlier`, the comments and the keys that are not `ours` are carried over."""
    source = _split(earlier)[0] if earlier else ""
    node = _Dumper(StringIO(), sort_keys=False).represent_data(keys)
    if theirs := _composed(source):
        node.value += [(key, value) for key, value in theirs.value if key.value.lower() not in ours]
    written = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=_NO_WRAPPING)
    return f"---\n{_with_comments(written, source) if '#' in source else written}---"


def _split(text: str) -> tuple[str, str]:
    if not (found := _FRONT_MATTER.match(text)):
        raise Unreadable("it does not start with front matter between two `---` lines")
    return _OTHER_BULLET.sub(r"\1- ", found[1]).lstrip("\ufeff"), text[found.end() :]


def _composed(source: str) -> yaml.MappingNode | None:
    """Nodes know how each value was quoted, so that another tool's `true` is not written back as text."""
    try:
        depth = 0
        for event in yaml.parse(source, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > 10:
                raise Unreadable("its front matter uses YAML aliases or deep nesting")
        keys = yaml.compose(source, _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise Unreadable("its front matter is not YAML" + (f" (line {mark.line + 2})" if mark else "")) from None
    if keys is None or isinstance(keys, yaml.MappingNode):
        return keys
    raise Unreadable("its front matter is not a list of `key: value` lines")


def _as_text(node: yaml.Node) -> Any:
    """Every scalar stays text, so that `no` and `1.10` mean what they say. Keys may have capitals."""
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_as_text(item) for item in node.value]
    keys = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise Unreadable("its front matter has a key that is not plain text")
        if key.value.lower() in keys:  # A merge can leave this, and one of the two would be lost.
            raise Unreadable(f"its front matter has the key `{one_line(key.value, 40)}` twice")
        keys[key.value.lower()] = _as_text(value)
    return keys


def _with_comments(written: str, source: str) -> str:
    """Each comment of `source` goes above the top-level key that it stood in or above, or else to the end."""
    starts, names = _key_lines(source)
    comments = defaultdict(list)
    for comment in _comments(source):
        following = bisect_right(starts, comment.start())
        is_within = following > 0 and source[comment.start() - 1] != "\n"
        comments[[*names, None][following - is_within]].append(comment[0] + "\n")
    for start, name in reversed(list(zip(*_key_lines(written), strict=True))):
        written = written[:start] + "".join(comments.pop(name, ())) + written[start:]
    return written + "".join(line for lines in comments.values() for line in lines)


def _key_lines(source: str) -> tuple[list[int], list[str]]:
    """Where the line of each top-level key starts, and the keys' names."""
    keys = [key for key, _ in node.value] if (node := _composed(source)) else []
    return [key.start_mark.index - key.start_mark.column for key in keys], [key.value.lower() for key in keys]


def _comments(source: str) -> Iterator[re.Match[str]]:
    """The scanner drops them, so they are what lies between its tokens, or on the first line of a block of text."""
    position = 0
    for token in yaml.scan(source, _LOADER):
        start, end = token.start_mark.index, token.end_mark.index
        is_block = getattr(token, "style", None) in ("|", ">")
        yield from _COMMENT.finditer(source, position, source.find("\n", start) if is_block else start)
        position = max(position, end)
