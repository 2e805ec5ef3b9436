"""Links to, and mentions of, files and folders that the project has lost."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from postil.extractors.code.languages import language_of
from postil.extractors.documents.outline import Role
from postil.memory.features.drift.mentions.exemptions import Document, is_document
from postil.memory.features.drift.mentions.wording import finding
from postil.memory.features.drift.renames import Successor, path_heir, step_that_took
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.protocol.drift import Drift
from postil.protocol.extracted.records import Role as FileRole
from postil.ranking.index.roles import role_of

_TARGET = r"""(?:[^\s()<>#?"']|\([^\s()]*+\))++"""
_LINK = re.compile(
    rf"""\]\(\s*+<([^<>#?\n]++)|\]\(\s*+({_TARGET})|^\s*+\[(?!\^)[^\]]++\]:\s*+<?({_TARGET})"""
    r"""|\b(?:src|href)=["']([^"'#?]++)|^\s*+\.\. (?:image|figure|include|literalinclude):: ++(\S++)"""
)
_URL = re.compile(r"\b[a-z][a-z+]{1,9}://[!#-&*-;=?-_a-~]*+")
_SPAN = re.compile(r"`([^`\s]++)`")
_RUN = re.compile(r"[\w.@~$%*{}<>/\\+-]++", re.ASCII)
_LINE_SUFFIX = re.compile(r"(?::|#L?)[\w:-]*$")
# Most projects have these, so in a manual they are the reader's.
_EVERYONES = re.compile(
    r"(?i)(\..*|(app|main|index|server|client|setup|config|settings|conf|utils?|tests?|conftest|manage|models|views|lib"
    r"|mod|types|routes?|package(-lock)?|tsconfig|pyproject|requirements|cargo|yarn|tox|pytest|mypy|manifest|readme"
    r"|license|pom|build|go|docker-compose|__init__|__main__|\w+\.config)\.\w+"
    r"|src|lib|app|tests?|docs?|dist|build|bin|static|public|templates|examples?|scripts|config|vendor|assets)"
)
_FOR_CONTRIBUTORS = re.compile(r"(?i)(^|/)(agents|claude|gemini|contributing|hacking|develop\w*|architecture)[^/]*$")


class _Mention(NamedTuple):
    line: int
    column: int
    text: str
    is_link: bool


def stale_paths(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    origin = next((lost.origins[document.path] for lost in facts.removals if document.path in lost.origins), None)
    for mention in _mentions(document):
        drift = _stale_link(facts, document, mention, origin) if mention.is_link else _stale(facts, document, mention)
        if drift and not document.is_exempt(mention.line, mention.column):
            yield drift


def _mentions(document: Document) -> Iterator[_Mention]:
    for number, line in document.checked_lines():
        if not ("." in line or "/" in line or "](" in line):
            continue
        for link in _LINK.finditer(line):
            start, end = link.span(link.lastindex or 0)
            if ":" not in line[start:end] and len(re.findall("`+", line[: link.start()])) % 2 == 0:
                yield _Mention(number, start, line[start:end], is_link=True)
        rest = _URL.sub(_blank, _LINK.sub(_blank, line))
        for span in _SPAN.finditer(rest):
            if not span[1].isascii():
                yield _Mention(number, span.start(1), _LINE_SUFFIX.sub("", span[1]), is_link=False)
                rest = rest[: span.start()] + _blank(span) + rest[span.end() :]
        for run in _RUN.finditer(rest):
            text = run[0].rstrip(".*").lstrip("*@")
            if "/" in text or "." in text:
                yield _Mention(number, run.start() + run[0].index(text), text, is_link=False)


def _stale_link(facts: RepoFacts, document: Document, mention: _Mention, origin: str | None) -> Drift | None:
    written = unquote(mention.text)
    base = "" if written.startswith("/") else posixpath.dirname(document.path)
    path = _joined(base, written)
    if step := step_that_took(facts, path):
        heir = path_heir(facts, path)
    elif origin and not facts.snapshot.exists(path) and not written.startswith("/"):
        # The document has moved, and its links have not.
        path = _joined(posixpath.dirname(origin), written)
        heir = Successor(path, is_certain=True) if facts.snapshot.exists(path) else path_heir(facts, path)
        step = next(lost.paths[origin][0] for lost in facts.removals if origin in lost.paths) if heir else None
    else:
        return None
    if not step or document.role(mention.line) in (Role.CODE, Role.DATA):
        return None
    if heir:
        name = _as_written(heir.name, base, written)
        is_bracketed = document.lines[mention.line][: mention.column].endswith("<")
        escaped = name if is_bracketed else re.sub(r"[ ()#?%]", lambda sign: quote(sign[0]), name)
        heir = heir._replace(name=escaped)
    return finding("path", document.path, mention.line, mention.column, mention.text, step, heir)


def _stale(facts: RepoFacts, document: Document, mention: _Mention) -> Drift | None:
    written, folder = mention.text, posixpath.dirname(document.path)
    name = posixpath.basename(written.rstrip("/"))
    lost = [path for removals in facts.removals for path in removals.paths_by_name.get(name, ())]
    if not lost or written.startswith("/"):
        return None
    plain = posixpath.normpath(written)
    is_bare = "/" not in plain
    if not _is_ours(facts, document, mention, plain):
        return None
    readings = {_joined(base, written): base for base in ("", folder)}
    namesakes = [path for path in facts.paths_by_name.get(name, ()) if f"/{path}".endswith(f"/{plain}")]
    if any(path in namesakes or path in facts.paths_by_name.get(name, ()) for path in readings):
        return None
    if not any(path in lost for path in readings):
        # It may be written from some folder that the reader knows, such as the package's.
        ends = {path for path in lost if path.endswith(f"/{plain}") and _is_known_by_its_end(path)}
        readings = {path: path.removesuffix(f"/{plain}") for path in ends if len(ends) == 1}
    for path, base in reversed(readings.items()):
        if step := step_that_took(facts, path):
            heir = path_heir(facts, path)
            was_in_full = not is_bare and base in ("", folder)
            if namesakes and not (was_in_full and heir and not _reads_from(document, heir.name, plain)):
                return None
            if heir:
                is_under = (base == folder and written.startswith(".")) or heir.name.startswith(f"{base}/")
                heir = heir._replace(name=_as_written(heir.name, base if is_under else "", written))
            return finding("path", document.path, mention.line, mention.column, written, step, heir)
    return None


def _is_ours(facts: RepoFacts, document: Document, mention: _Mention, plain: str) -> bool:
    """Whether the text can be taken for a path of this project, and not for one of the reader's, or for words."""
    line, has_extension = document.lines[mention.line], "." in posixpath.basename(plain)
    is_code = document.role(mention.line) in (Role.CODE, Role.DATA)
    in_span = len(re.findall("`+", line[: mention.column])) % 2 == 1
    if not (has_extension or is_code or in_span or mention.text.endswith("/")):
        return False
    if _FOR_CONTRIBUTORS.search(document.path):
        return True
    return not is_everyones(plain)


def is_everyones(path: str) -> bool:
    return all(_EVERYONES.fullmatch(part) for part in path.split("/"))


def _is_known_by_its_end(path: str) -> bool:
    return is_document(path) or (language_of(path) is not None and role_of(path, document=False) <= FileRole.HEADER)


def _reads_from(document: Document, path: str, written: str) -> bool:
    """Whether the document stands in the folder from which `written` leads to `path`."""
    return path.endswith(f"/{written}") and document.path.startswith(path.removesuffix(written))


def _as_written(path: str, base: str, written: str) -> str:
    name = posixpath.relpath(f"/{path}", f"/{base}")
    lead = "/" if written.startswith("/") else "./" if written.startswith("./") and not name.startswith("../") else ""
    return lead + name + "/" * written.endswith("/")


def _joined(base: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(base, written.lstrip("/")))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
