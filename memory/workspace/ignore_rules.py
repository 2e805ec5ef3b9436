"""Reading `.gitignore` files as git does, for folders that git cannot list.

Patterns are bytes. rignore reads them as text, and gives up at a line that is not UTF-8. It also takes `{a,b}` for a
choice, and knows no `[[:digit:]]`.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

_MAX_FILE_BYTES = 1 << 20
_TRAILING_SPACES = re.compile(rb"(?s)((?:\\.|[^ ]| ++(?!\Z))*+) *")
_TOKEN = re.compile(rb"(?s)\\.|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]])*+\]|\*+|.")
_SET_ITEM = re.compile(rb"(?s)\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?")
_CLASSES = {
    b"alnum": rb"a-zA-Z0-9", b"alpha": rb"a-zA-Z", b"blank": rb" \t", b"cntrl": rb"\x00-\x1f\x7f", b"digit": rb"0-9",
    b"graph": rb"!-~", b"lower": rb"a-z", b"print": rb" -~", b"punct": rb"!-/:-@\[-`{-~", b"space": rb" \t\n\r",
    b"upper": rb"A-Z", b"xdigit": rb"0-9a-fA-F",
}  # fmt: skip
_NEVER = b"(?!)"


class _Rule(NamedTuple):
    """One line of an ignore file."""

    pattern: re.Pattern[bytes]
    is_negated: bool
    only_folders: bool


class IgnoreRules:
    """The `.gitignore` files under a root, each read when it is first needed."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._by_folder: dict[str, list[_Rule]] = {}

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """Whether a path is ignored, given that no folder above it is. The nearest file's last match decides."""
        folder = path
        while folder:
            folder = folder.rpartition("/")[0]
            relative = os.fsencode(path[len(folder) :].lstrip("/"))
            for rule in reversed(self._rules_in(folder)):
                if (is_folder or not rule.only_folders) and rule.pattern.fullmatch(relative):
                    return not rule.is_negated
        return False

    def _rules_in(self, folder: str) -> list[_Rule]:
        if folder not in self._by_folder:
            file, data = os.path.join(self._root, folder, ".gitignore"), b""
            if os.path.isfile(file):
                with suppress(OSError), open(file, "rb") as stream:
                    data = stream.read(_MAX_FILE_BYTES)
            lines = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").split(b"\n")
            self._by_folder[folder] = [_parse_rule(line) for line in lines if line and not line.startswith(b"#")]
        return self._by_folder[folder]


def matches_patterns(path: str, patterns: tuple[str, ...]) -> bool:
    """Whether these lines of a `.gitignore` at the root would ignore a file, or a folder above it."""
    rules, names = _parse_patterns(patterns), os.fsencode(path).split(b"/")
    for depth in range(1, len(names) + 1):
        prefix, is_folder = b"/".join(names[:depth]), depth < len(names)
        matching = [rule for rule in rules if (is_folder or not rule.only_folders) and rule.pattern.fullmatch(prefix)]
        if matching and not matching[-1].is_negated:
            return True
    return False


@lru_cache(maxsize=4)
def _parse_patterns(patterns: tuple[str, ...]) -> list[_Rule]:
    return [_parse_rule(os.fsencode(pattern.removeprefix("./"))) for pattern in patterns if pattern]


def _parse_rule(line: bytes) -> _Rule:
    line = _TRAILING_SPACES.sub(rb"\1", line, count=1)
    glob = line.removeprefix(b"!").removesuffix(b"/")
    *folders, name = (glob.removeprefix(b"/") if b"/" in glob else b"**/" + glob).split(b"/")
    pattern = b""
    for folder in folders:
        if not _is_any_depth(folder):
            pattern += _translate_name(folder) + b"/"
        elif not pattern.endswith(b"/)*"):
            pattern += b"(?:[^/]++/)*"
    pattern += b".+" if _is_any_depth(name) else _translate_name(name)
    return _Rule(re.compile(pattern, re.DOTALL), line.startswith(b"!"), line.endswith(b"/"))


def _is_any_depth(name: bytes) -> bool:
    return len(name) > 1 and not name.strip(b"*")


def _translate_name(glob: bytes) -> bytes:
    """Turn the glob for one name into a regular expression. Only its last `*` backtracks, so none is slow."""
    runs = [b""]
    for token in _TOKEN.findall(glob):
        if token.startswith(b"*"):
            runs.append(b"")
        elif token in (b"[", b"\\"):
            return _NEVER
        elif token.startswith(b"["):
            runs[-1] += _translate_set(token[1:-1])
        else:
            runs[-1] += b"[^/]" if token == b"?" else re.escape(token[-1:])
    middle = b"".join(b"(?>[^/]*?%b)" % run for run in runs[1:-1])
    return runs[0] + middle + (b"[^/]*" + runs[-1] if len(runs) > 1 else b"")


def _translate_set(body: bytes) -> bytes:
    is_negated, items = body.startswith((b"!", b"^")), b""
    for name, first, last in _SET_ITEM.findall(body[1:] if is_negated else body):
        if name and name not in _CLASSES:
            return _NEVER
        items += _CLASSES[name] if name else b"\\x%02x-\\x%02x" % (first[0], max(first, last)[0])
    return b"(?!/)[%b%b]" % (b"^" if is_negated else b"", items)
