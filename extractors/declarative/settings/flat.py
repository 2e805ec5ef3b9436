"""Reading the settings formats that have one key to a line: Java properties, INI and environment files."""

import re

from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.outline import DeclarativeOutline
from postil.extractors.declarative.settings.keys import outline_settings
from postil.extractors.declarative.settings.tree import Setting

_NO_STRING = rb"(?!)"
_PROPERTIES = Syntax((b"#", b"!"), rb"^[#!].*", _NO_STRING, block_comments=False)
_INI = Syntax((b"#", b";"), rb"[#;](?<!\S.).*", _NO_STRING, block_comments=False)

_PROPERTY = re.compile(
    rb"^[ \t]*+(?![#!])(?P<name>(?:[^\s=:\\]|\\.)++)[ \t]*+[=:]?[ \t]*+(?P<value>(?:[^\\\n]|\\(?s:.))*+)", re.MULTILINE
)
_VARIABLE = re.compile(
    rb"""^[ \t]*+(?:export[ \t]++)?(?P<name>[A-Za-z_][\w.-]*+)[ \t]*+=[ \t]*+"""
    rb"""(?P<value>"(?:[^"\\]|\\(?s:.))*+"(?!\S)|'[^']*+'(?!\S)|(?:[^#\n]|#(?<!\s#))*+)""",
    re.MULTILINE,
)
_INI_LINE = re.compile(
    rb"^(?P<indent>[ \t]*+)(?=[^\s#;])(?:\[(?P<section>.+)\][ \t]*+(?:[#;].*)?$"
    rb"|(?:(?P<name>\w[^\s=:]*+(?: [^\s=:]++){0,3}+)[ \t]*+[=:][ \t]*+)?(?P<value>(?:[^#;\n]|[#;](?<!\s.))*+))",
    re.MULTILINE,
)


def read_properties(path: str, source: bytes) -> DeclarativeOutline:
    """Read Java properties."""
    settings = [setting for found in _PROPERTY.finditer(source) for setting in _read_pair(found)]
    return outline_settings(source, settings, _PROPERTIES)


def read_env(path: str, source: bytes) -> DeclarativeOutline:
    """Read a sample of an environment file."""
    settings = [setting for found in _VARIABLE.finditer(source) for setting in _read_pair(found)]
    return outline_settings(source, settings, _PROPERTIES)


def read_ini(path: str, source: bytes) -> DeclarativeOutline:
    """Read INI. A line that is indented more deeply than the key above it continues that key's value."""
    settings = []
    section: Setting | None = None
    key: Setting | None = None
    key_indent = 0
    for line in _INI_LINE.finditer(source):
        start, end = line.end("indent"), line.start() + len(line[0].rstrip())
        if key and len(line["indent"]) > key_indent:
            settings.append(Setting("scalar", start, end))
            key.end = end
        elif line["section"]:
            section, key = Setting("key", start, end, line["section"].decode().strip(), line.end("section")), None
            settings.append(section)
        elif line["name"]:
            pair = _read_pair(line)
            key, key_indent = pair[0], len(line["indent"])
            settings += pair
        else:
            settings.append(Setting("scalar", start, end))
            key = None
        if section:
            section.end = end
    return outline_settings(source, settings, _INI)


def _read_pair(found: re.Match[bytes]) -> list[Setting]:
    """Return the key that a pattern matched, and then its value if it has one."""
    start = found.start("value")
    end = start + len(found["value"].rstrip())
    key = Setting("key", found.end() - len(found[0].lstrip()), end, found["name"].decode(), found.end("name"))
    return [key, Setting("scalar", start, end)] if start < end else [key]
