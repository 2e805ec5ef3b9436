"""Rewriting the syntax of PowerShell and cmd as Bash's, so that one walker follows all three.

Only what tells a script's effects is kept: its commands, pipes, redirections and plain variables. Every block is taken
to run. The commands keep their names, which `windows_commands` knows.
"""

import re
import shlex
from collections.abc import Iterator

from postil.extractors.shell.state import UNKNOWN
from postil.protocol.extracted.effects import Dialect

_POWERSHELL_PART = r"""
    (?P<raw>'(?:[^']|'')*'?) | (?P<quoted>"(?:[^"`]|`.|"")*"?) | `(?P<escaped>[^\n])
    | \$(?:env:)?(?P<name>\w+) | \$\{(?:env:)?(?P<braced>\w+)\} | (?P<bare>[^\s'"`$|&;,(){}<>]++|\$(?!\())
"""
_POWERSHELL_TOKEN = rf"""
    (?P<comment><\#.*?(?:\#>|\Z)|\#[^\n]*) | (?P<blank>`\n|[^\S\n]+)
    | (?P<text>@'[^\S\n]*\n.*?(?:\n'@|\Z)|@"[^\S\n]*\n.*?(?:\n"@|\Z)|<<\s*['"]?(?P<end>\w+).*?(?:\n(?P=end)$|\Z))
    | (?P<redirect>[\d*]?>>?(?:&\d)?|<) | (?P<pipe>&&|\|\|?) | (?P<stop>[;\n{{}}]|@\{{) | (?P<call>&) | (?P<comma>,)
    | (?P<open>[$@]?\() | (?P<close>\)) | \$(?:env:)?(?P<assigned>\w+)[^\S\n]*=
    | (?P<word>(?:{_POWERSHELL_PART})+)
"""
_CMD_PART = r"""(?P<quoted>"[^"\n]*+"?) | \^(?P<escaped>[^\n]) | %(?P<name>\w+)% | (?P<bare>[^\s"^%|&()<>]++|%)"""
_CMD_TOKEN = rf"""
    (?P<comment>(?:^|(?<=&))[^\S\n]*+@?(?:rem\b|:)[^\n]*) | (?P<blank>\^\n|[^\S\n]+|@)
    | (?P<redirect>\d?>>?(?:&\d)?|<) | (?P<pipe>&&|\|\|?) | (?P<stop>[&\n()])
    | (?P<word>(?:{_CMD_PART})+)
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE
_TOKENS = {"powershell": _POWERSHELL_TOKEN, "cmd": _CMD_TOKEN}
_PARTS = {"powershell": _POWERSHELL_PART, "cmd": _CMD_PART}
_QUOTED_PARTS = {
    "powershell": r"""(?:`|"(?="))(?P<escaped>.) | \$(?:env:)?(?P<name>\w+) | \$\{(?:env:)?(?P<braced>\w+)\}
        | \$\((?P<script>[^()]*)\)? | (?P<bare>[^`"$]+|\$)""",
    "cmd": r'%(?P<name>\w+)% | (?P<bare>[^%"]+|%)',
}
_KEYWORDS = frozenset({
    "if", "elseif", "else", "for", "foreach", "while", "do", "until", "try", "catch", "finally", "switch", "return",
    "in", "then", "fi", "done", "case", "select", "function",
})  # fmt: skip
"""The words that are dropped from the start of a statement. Bash's are among them, since its grammar would trip."""
_VARIABLES = {"null": "/dev/null", "userprofile": "~", "home": "~", "pwd": ".", "cd": "."}
_PLAIN = re.compile(r"[\w@%+=:./*?~-]+")


def rewrite_as_bash(script: str, dialect: Dialect) -> str:
    """Return a Bash script that runs the same commands with the same words."""
    if dialect == "bash":
        return script.replace(UNKNOWN, "${_}")
    writer = _BashWriter(dialect)
    for token in re.finditer(_TOKENS[dialect], script, _FLAGS):
        writer.add(token)
    return "".join(writer.pieces) + ")" * writer.open_groups


class _BashWriter:
    """Writes the Bash for one token after another."""

    def __init__(self, dialect: Dialect) -> None:
        self.pieces: list[str] = []
        self.open_groups = 0
        self._dialect = dialect
        self._is_at_start = True
        """The statement has no word yet."""
        self._is_called = False
        """PowerShell's `&` has made the next word a command, even if it is quoted."""
        self._assigned = ""
        """The variable that the statement sets."""

    def add(self, token: re.Match[str]) -> None:
        """Add a token of `_TOKENS`."""
        kind, text = token.lastgroup, token[0]
        if kind in ("word", "text"):
            self._add_word(text if kind == "word" else "''")
        elif kind == "assigned" and self._is_at_start:
            self._assigned = token["assigned"].lower()
            self.pieces.append(f"{self._assigned}=$_\n")
        elif kind == "redirect":
            self.pieces.append(f" {text.lstrip('*')}")
        elif kind == "call" and self._is_at_start:
            self._is_called = True
        elif kind == "comma" and not self._is_at_start:
            self.pieces.append(" ,")
        elif kind == "open":
            self.open_groups += 1
            self._start_statement(" echo $(:\n" if self._is_at_start else " $(:\n")
        elif kind == "close" and self.open_groups:
            self.open_groups -= 1
            self.pieces.append("\n)")
            self._is_at_start = False
        elif kind == "pipe" and not self._is_at_start:
            self._start_statement(f" {text}")
        elif kind in ("stop", "call"):
            self._start_statement("\n")

    def _start_statement(self, separator: str) -> None:
        self.pieces.append(separator)
        self._is_at_start, self._is_called, self._assigned = True, False, ""

    def _add_word(self, text: str) -> None:
        word = "".join(_rewrite_parts(text, _PARTS[self._dialect], self._dialect)) or "''"
        if self._is_at_start and text.lower() in _KEYWORDS and self._dialect == "powershell":
            return
        if self._is_at_start and text[0] in "'\"$" and self._dialect == "powershell" and not self._is_called:
            word = f"{self._assigned}={word}; :" if self._assigned else f"echo {word}"
        elif self._is_at_start and text.lower() in _KEYWORDS:
            word = f"'{word}'"
        self.pieces.append(f" {word}")
        self._is_at_start = False


def _rewrite_parts(text: str, pattern: str, dialect: Dialect) -> Iterator[str]:
    """Yield the Bash for each part of a word, or of a quoted part of one."""
    for part in re.finditer(pattern, text, _FLAGS):
        kind = part.lastgroup or ""
        value = part[kind]
        if kind == "quoted":
            yield from _rewrite_parts(value[1:].removesuffix('"'), _QUOTED_PARTS[dialect], dialect)
        elif kind in ("name", "braced"):
            yield _VARIABLES.get(value.lower(), f"${{{value.lower()}}}")
        elif kind == "script":
            yield f"$(:\n{rewrite_as_bash(value, dialect)}\n)"
        else:
            literal = value[1:].removesuffix("'").replace("''", "'") if kind == "raw" else value
            yield "${_}".join(one if _PLAIN.fullmatch(one) else shlex.quote(one) for one in literal.split(UNKNOWN))
