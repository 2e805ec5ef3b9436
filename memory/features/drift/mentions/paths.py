"""Finding a document's links to, and mentions of, files and folders that were moved or deleted."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.mentions.exemptions import Document, is_document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.other_meanings import is_for_contributors, is_readers_path, was_written_later
from postil.memory.features.drift.renames import Successor, find_path_successor, find_removing_diff
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.protocol.drift import Drift
from postil.protocol.extracted.records import PRODUCTION_ROLES
from postil.ranking.index.roles import role_of

_TARGET = r"""(?:[^\s()<>#?"']|\([^\s()]*+\))++"""
_LINK = re.compile(
    rf"""\]\(\s*+<([^<>#?\n]++)|\]\(\s*+({_TARGET})|^\s*+\[(?!\^)[^\]]++\]:\s*+<?({_TARGET})"""
    r"""|\b(?:src|href)=["']([^"'#?]++)|^\s*+\.\. (?:image|figure|include|literalinclude):: ++(\S++)"""
)
_URL = re.compile(r"\b[a-z][a-z+]{1,9}://[!#-&*-;=?-_a-~]*+")
_SPAN = re.compile(r"`([^`\s]++)`")
_PATH_LIKE = re.compile(r"[\w.@~$%*{}<>/\\+-]++", re.ASCII)
_LINE_SUFFIX = re.compile(r"(?::|#L?)[\w:-]*$")
# Most projects have these, so in a manual they mean the reader's own files.
_GENERIC_NAME = re.compile(
    r"(?i)(\..*|(app|main|index|server|client|setup|config|settings|conf|utils?|tests?|conftest|manage|models|views|lib"
    r"|mod|types|routes?|package(-lock)?|tsconfig|pyproject|requirements|cargo|yarn|tox|pytest|mypy|manifest|readme"
    r"|license|pom|build|go|docker-compose|__init__|__main__|\w+\.config)\.\w+"
    r"|src|lib|app|tests?|docs?|dist|build|bin|static|public|templates|examples?|scripts|config|vendor|assets)"
)


class _PathMention(NamedTuple):
    """A link's target, or other text that looks like a path."""

    line: int
    column: int
    text: str
    is_link: bool


def find_stale_paths(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each link or written path whose target is gone."""
    old_path = next((each.old_paths[document.path] for each in facts.removals if document.path in each.old_paths), None)
    for mention in _find_path_mentions(document):
        if mention.is_link:
            drift = _check_link(facts, document, mention, old_path)
        else:
            drift = _check_written_path(facts, document, mention)
        if drift and not document.is_exempt(mention.line, mention.column):
            yield drift


def is_generic_path(path: str) -> bool:
    """Tell whether a path is made only of names that most projects have, as `src/index.ts` is."""
    return all(_GENERIC_NAME.fullmatch(part) for part in path.split("/"))


def _find_path_mentions(document: Document) -> Iterator[_PathMention]:
    """Yield the local links, and the words with a dot or a slash. Only a code span may hold a non-ASCII path."""
    for number, line in document.checked_lines():
        if not ("." in line or "/" in line or "](" in line):
            continue
        for link in _LINK.finditer(line):
            start, end = link.span(link.lastindex or 0)
            if ":" not in line[start:end] and not _is_in_span(line, link.start()):
                yield _PathMention(number, start, line[start:end], is_link=True)
        remaining = _URL.sub(_blank, _LINK.sub(_blank, line))
        for span in _SPAN.finditer(remaining):
            if not span[1].isascii():
                yield _PathMention(number, span.start(1), _LINE_SUFFIX.sub("", span[1]), is_link=False)
                remaining = remaining[: span.start()] + _blank(span) + remaining[span.end() :]
        for match in _PATH_LIKE.finditer(remaining):
            text = match[0].rstrip(".*").lstrip("*@")
            if "/" in text or "." in text:
                yield _PathMention(number, match.start() + match[0].index(text), text, is_link=False)


def _check_link(facts: RepoFacts, document: Document, mention: _PathMention, old_path: str | None) -> Drift | None:
    """Report a link whose target has gone, or that broke when the document itself was moved from `old_path`."""
    written = unquote(mention.text)
    base = "" if written.startswith("/") else posixpath.dirname(document.path)
    path = _join(base, written)
    if diff := find_removing_diff(facts, path):
        successor = find_path_successor(facts, path)
    elif old_path and not facts.snapshot.exists(path) and not written.startswith("/"):
        path = _join(posixpath.dirname(old_path), written)
        if facts.snapshot.exists(path):
            successor = Successor(path, is_certain=True)
        elif not (successor := find_path_successor(facts, path)):
            return None
        diff = next(removals.paths[old_path][0] for removals in facts.removals if old_path in removals.paths)
    else:
        return None
    if document.is_in_block(mention.line):
        return None
    if successor:
        name = _format_like(written, successor.name, base)
        is_bracketed = document.lines[mention.line][: mention.column].endswith("<")
        escaped = name if is_bracketed else re.sub(r"[ ()#?%]", lambda sign: quote(sign[0]), name)
        successor = successor._replace(name=escaped)
    return build_finding("path", document.path, mention.line, mention.column, mention.text, diff, successor)


def _check_written_path(facts: RepoFacts, document: Document, mention: _PathMention) -> Drift | None:
    """Report a path in text or code. It may start at the root, the document's folder or one that the reader knows."""
    written, folder = mention.text, posixpath.dirname(document.path)
    name = posixpath.basename(written.rstrip("/"))
    removed = [path for removals in facts.removals for path in removals.paths_by_name.get(name, ())]
    if not removed or written.startswith("/"):
        return None
    normalized = posixpath.normpath(written)
    if not _is_project_path(document, mention, normalized):
        return None
    # Each path that it could stand for, with the folder that it would be written from.
    candidates = {_join(base, written): base for base in ("", folder)}
    existing = facts.paths_by_name.get(name, ())
    if any(path in existing for path in candidates):
        return None
    if not any(path in removed for path in candidates):
        # It may be written from another folder, such as the package's, if only one removed path ends with it.
        longer = {path for path in removed if path.endswith(f"/{normalized}") and _may_be_shortened(path)}
        if len(longer) != 1:
            return None
        candidates = {path: path.removesuffix(f"/{normalized}") for path in longer}
    fits_existing_path = any(f"/{path}".endswith(f"/{normalized}") for path in existing)
    for path, base in reversed(candidates.items()):
        if not (diff := find_removing_diff(facts, path)):
            continue
        if is_readers_path(facts, document, written, mention.line, mention.column):
            return None
        if "/" not in normalized and was_written_later(facts, document, diff, written):
            return None
        successor = find_path_successor(facts, path)
        if fits_existing_path:
            # It can still be read as a shortened path. Only a full one is stale, and only if its file has moved.
            is_full_path = "/" in normalized and base in ("", folder)
            if not is_full_path or not successor or _leads_to(document, normalized, successor.name):
                return None
        if successor:
            keeps_base = (base == folder and written.startswith(".")) or successor.name.startswith(f"{base}/")
            successor = successor._replace(name=_format_like(written, successor.name, base if keeps_base else ""))
            if successor.name in _PATH_LIKE.findall(document.sentence_at(mention.line, mention.column)):
                return None  # With both names, the sentence is about the move.
        return build_finding("path", document.path, mention.line, mention.column, written, diff, successor)
    return None


def _is_project_path(document: Document, mention: _PathMention, normalized: str) -> bool:
    """Tell whether the text is a path in this project, and not one in the reader's, or words such as "and/or"."""
    looks_like_path = (
        "." in posixpath.basename(normalized)
        or mention.text.endswith("/")
        or _is_in_span(document.lines[mention.line], mention.column)
        or document.is_in_block(mention.line)
    )
    if not looks_like_path:
        return False
    return is_for_contributors(document) or not is_generic_path(normalized)


def _may_be_shortened(path: str) -> bool:
    """Tell whether people refer to this file by the end of its path, as they do to documents and production code."""
    return is_document(path) or (language_of(path) is not None and role_of(path, document=False) in PRODUCTION_ROLES)


def _leads_to(document: Document, written: str, path: str) -> bool:
    """Tell whether `written` leads to `path` from a folder that holds the document."""
    return path.endswith(f"/{written}") and document.path.startswith(path.removesuffix(written))


def _format_like(written: str, path: str, base: str) -> str:
    """Write `path` relative to `base`, with the leading `/` or `./` and the trailing slash that `written` has."""
    name = posixpath.relpath(f"/{path}", f"/{base}")
    if written.startswith("/"):
        name = f"/{name}"
    elif written.startswith("./") and not name.startswith("../"):
        name = f"./{name}"
    return f"{name}/" if written.endswith("/") else name


def _is_in_span(line: str, column: int) -> bool:
    return len(re.findall("`+", line[:column])) % 2 == 1


def _join(base: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(base, written.lstrip("/")))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
