"""A few words on what a folder is for, from its manifest, its package's docstring or its README."""

import re

from postil.memory.features.layout.heads import read_head
from postil.memory.features.layout.tree import Folder
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import redact
from postil.protocol.text import one_line

_HEAD_CHARS = 6000
_MIN_CHARS = 12
_MAX_LEAD_IN_CHARS = 60
"""A shorter sentence that ends in a colon only introduces a list or a command."""
_TOML_DESCRIPTION = r'(?m)^description\s*=\s*"(?:""\s*)?([^"]+)"'
_JSON_DESCRIPTION = r'(?m)^(?: {1,4}|\t)"description"\s*:\s*"((?:[^"\\]|\\.)+)"'
_DESCRIPTIONS = {
    "pyproject.toml": _TOML_DESCRIPTION,
    "Cargo.toml": _TOML_DESCRIPTION,
    "package.json": _JSON_DESCRIPTION,
    "composer.json": _JSON_DESCRIPTION,
    "pubspec.yaml": r"(?m)^description:[ >|-]*\s*(.+(?:\n +.+)*)",
    "__init__.py": r'\A(?:#.*\n|\n)*r?"""\s*([^"]+)',
    "doc.go": r"(?m)^(?:// ?|/\*\s*)?(Package \w+ .+(?:\n//.+)*)",
    "lib.rs": r"(?m)^(?://!|/\*!\s*)(.+(?:\n//!.+)*)",
    "mod.rs": r"(?m)^(?://!|/\*!\s*)(.+(?:\n//!.+)*)",
    "package-info.java": r"/\*\*\s+(?:\* )?(?!Copyright|\*)((?:[^*]|\*(?!/| @))+)",
}
"""By file name, a pattern whose group is the description."""
_COMMENT_MARK = lazy_pattern(r"\n\s*(?://!?|\*)")
_JAVADOC_TAG = lazy_pattern(r"\{@\w+\s+(?:\w+\.)*([^{}]*)\}")
_README = lazy_pattern(r"(?i)readme(\.(md|markdown|rst|txt|adoc|asciidoc))?")
_NOT_PROSE = lazy_pattern(r"(?s)\A---\n.*?\n---\n|<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|<h\d.*?</h\d>")
_HEADING = lazy_pattern(r"(?m)^(?:[#=]+ .*|.+\n[=~^*-]{3,})$")
_IMAGE_OR_TAG = lazy_pattern(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])?|</?[a-zA-Z][^<>]*>|&\w+;|\*\*|`")
_LINK = lazy_pattern(r"\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_SENTENCE_END = lazy_pattern(r"(?<!e\.g)(?<!i\.e)[.!](?= |$)|[。！]")


def summarise(snapshot: Snapshot, folder: Folder, limit: int) -> str:
    """Return the first sentence of what the folder says of itself, which is empty if it says nothing."""
    for name, pattern in _DESCRIPTIONS.items():
        if name in folder.file_names and (found := re.search(pattern, _read_head(snapshot, folder, name))):
            description = _JAVADOC_TAG.sub(r"\1", _COMMENT_MARK.sub(" ", found[1].partition("\n\n")[0]))
            if len(sentence := _first_sentence(description)) >= _MIN_CHARS:
                return one_line(redact(sentence), limit)
    readme = next(filter(_README.fullmatch, folder.file_names), None)
    return one_line(redact(_summarise_readme(_read_head(snapshot, folder, readme))), limit) if readme else ""


def _read_head(snapshot: Snapshot, folder: Folder, name: str) -> str:
    return read_head(snapshot, folder.path_of(name), _HEAD_CHARS) or ""


def _summarise_readme(text: str) -> str:
    """Return the first sentence of running text, past the headings, badges, lists of links and notices."""
    for marked_up in re.split(r"\n\s*\n", _HEADING.sub("", _NOT_PROSE.sub("", text))):
        paragraph = _IMAGE_OR_TAG.sub("", marked_up).strip().removeprefix("> ")
        if paragraph.startswith(("- ", "* ", "|", "..", ":", "[!", "1.", "http", "image:")) or "]: " in paragraph:
            continue
        unlinked_letters = sum(map(str.isalpha, _LINK.sub("", paragraph)))
        sentence = _first_sentence(paragraph)
        is_lead_in = sentence.endswith((":", "：")) and len(sentence) < _MAX_LEAD_IN_CHARS
        if min(unlinked_letters, len(sentence)) >= _MIN_CHARS and not is_lead_in:
            return sentence.rstrip(":：")
    return ""


def _first_sentence(text: str) -> str:
    text = one_line(_LINK.sub(r"\1", _IMAGE_OR_TAG.sub("", text)))
    end = _SENTENCE_END.search(text)
    return text[: end.start()] if end else text
