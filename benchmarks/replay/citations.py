"""Checks each citation in an answer against the file on disk and an independent parser."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import PurePosixPath

from replay.declarations import cell_lines
from replay.parsers import PARTLY_PARSED

# Each Chinese or Japanese character counts as a word, since markup may stand between any two.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_CUT_WORD = re.compile(r"\w*…$")
_HEADING = re.compile(r" {0,3}(?:> ?|[-*] )*#{1,6}[ \t]|\s*<h[1-6].*</h[1-6]>")
_HEADING_OPENER = re.compile(r"\s*<h[1-6][^<>]*>\s*")
_UNDERLINE = re.compile(r"([^\w\s`])\1{2,}\s*")
_ADORNMENT = re.compile(r"([^\w\s])\1+\s*")
_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_ASCIIDOC_HEADING = re.compile(r"={1,6} \S")
_LEFT_OUT = re.compile('"?REDACTED"?|…')
"""What stands for a credential, embedded data or the end of a long line."""
_INLINE_MARKUP = re.compile(r"\]\([^()\s]*\)|[`*\[]")
_BINARY_DOCUMENTS = (".pdf", ".docx", ".docm", ".dotx", ".dotm")


class Checker:
    def __init__(self, root, parsers):
        self._root = root
        self._parsers = parsers
        self.counts = Counter()
        self.extensions = Counter()
        self.unparsed = 0
        """Citations that no parser here can judge. A symbol's line must still hold its name, and a PDF must exist."""
        self.distinct = set()
        """A place counts once for each version of its file."""
        self.wrong = []

    def check(self, hits, context):
        for hit in hits:
            for kind, cited, find_fault in self._citations(hit):
                self.counts[kind] += 1
                self.extensions[PurePosixPath(cited["path"]).suffix] += 1
                if fault := self._fault(cited, find_fault):
                    self.wrong.append(f"{context}: {kind} {cited['path']}:{cited['line']} {fault}")

    def _citations(self, hit):
        if hit["type"] == "symbol":
            yield "symbol", hit, self._symbol_fault
            for link in hit["docs"]:
                yield "linked_doc", {**link, "mentions": hit["name"]}, _section_fault
        elif hit["type"] == "doc":
            yield "doc", hit, _section_fault
            for link in hit["symbols"]:
                yield "linked_symbol", link, self._symbol_fault
        elif hit["type"] == "code":
            yield "code", hit, _line_fault
        else:
            for anchor in hit["anchors"]:
                if anchor["line"] and not anchor["symbol"]:
                    yield "line_anchor", anchor, _line_anchor_fault
                elif anchor["line"]:
                    yield "anchor", {**anchor, "name": anchor["symbol"].rpartition(".")[2]}, self._symbol_fault

    def _fault(self, cited, find_fault):
        path, line = cited["path"], cited["line"]
        if cited.get("citation", f"{path}:{line}") != f"{path}:{line}":
            return f"is cited as {cited['citation']}"
        if not (self._root / path).is_file():
            return "is in no file"
        if path.lower().endswith(_BINARY_DOCUMENTS):
            self.unparsed += 1
            return None
        text = (self._root / path).read_text(encoding="utf-8-sig", errors="replace")
        lines = text.removesuffix("\n").split("\n")
        self.distinct.add((path, line, hash(text)))
        if not 1 <= line <= cited.get("end_line", line) <= len(lines):
            return "reaches outside the file"
        if "cell" in cited and (line, cited["cell"]) not in (row[:2] for row in cell_lines(text)):
            return f"is not in cell {cited['cell']}"
        return find_fault(cited, text, lines)

    def _symbol_fault(self, cited, text, lines):
        name, line = cited["name"], cited["line"]
        definitions = self._parsers.definitions(cited["path"], text)
        found = next((found for found in definitions or () if (found.name, found.line) == (name, line)), None)
        if definitions is None or (not found and cited["path"].endswith(PARTLY_PARSED)):
            self.unparsed += 1
            return None if name in lines[line - 1] else f"does not hold {name}"
        if not found:
            return f"does not define {name}"
        end_line = cited.get("end_line", found.end_line)
        # Python's parser leaves out the comments with which a body ends.
        tail = lines[found.end_line : end_line]
        if cited["path"].endswith(".ipynb"):
            tail = [source for number, _, _, source in cell_lines(text) if found.end_line < number <= end_line]
        is_longer = any(source.strip()[:1] not in "#" for source in tail)
        if found.is_plain and (end_line < found.end_line or is_longer):
            return f"ends at {found.end_line}, not {end_line}"
        qualified_name = cited.get("qualified_name") or cited.get("symbol")
        has_sure_owner = found.is_plain or found.kind in ("field", "key")
        if has_sure_owner and qualified_name not in (None, found.qualified_name):
            return f"is {found.qualified_name}, not {qualified_name}"
        return None


def _line_fault(cited, text, lines):
    readings = [lines[cited["line"] - 1]]
    if cited["path"].endswith(".ipynb"):
        # A line outside the cells, such as the first, has no text to show.
        readings += [line for number, _, _, line in cell_lines(text) if number == cited["line"]] or [""]
    shown = re.compile(".*".join(map(re.escape, _LEFT_OUT.split(cited["title"]))))
    if any(shown.match(line.strip() or cited["path"]) for line in readings):
        return None
    return f"does not read {cited['title']!r}"


def _line_anchor_fault(cited, text, lines):
    """`text` is what the line read when the note was written. It is given only for a `current` anchor."""
    if "text" in cited and "".join(lines[cited["line"] - 1].split()) != "".join(cited["text"].split()):
        return f"is called current, but does not read {cited['text'].strip()!r}"
    return None


def _section_fault(cited, text, lines):
    start, title = cited["line"] - 1, cited["title"]
    headings = _headings(cited["path"], lines)
    above = max((number for number in headings if number <= start), default=None)
    end = min((number for number in headings if number > start), default=len(lines))
    if above is not None and not _holds(lines[above], _CUT_WORD.sub("", title)):
        return f"is not under the heading {title!r}"
    if above != start and (not lines[start].strip() or (above is not None and not "".join(lines[above + 1 : start]))):
        return "starts neither a section nor a later part of one"
    body = "\n".join(lines[start : cited.get("end_line", end)])
    if cited.get("mentions", "") not in body.replace("\\_", "_"):
        return f"does not mention {cited['mentions']}"
    # The last word of a summary may have been cut.
    if not _holds(body, " ".join(_WORD.findall(cited.get("summary", ""))[:-1])):
        return f"does not say {cited['summary']!r}"
    return None


def _headings(path, lines):
    if path.endswith((".adoc", ".asciidoc")):
        return [number for number, line in enumerate(lines) if _ASCIIDOC_HEADING.match(line)]
    return _underlined_titles(lines) if path.endswith((".rst", ".txt")) else _markdown_headings(lines)


def _underlined_titles(lines):
    return [
        number
        for number, (line, below) in enumerate(pairwise(lines))
        if _WORD.search(line) and _ADORNMENT.fullmatch(below) and len(below) >= min(len(line.strip()), 4)
    ]


def _markdown_headings(lines):
    found, is_fenced = [], False
    front_matter = _FRONT_MATTER.match("\n".join(lines))
    first = front_matter[0].count("\n") + 1 if front_matter else 0
    for number, (line, below) in enumerate(pairwise([*lines[first:], ""]), first):
        if line.lstrip().startswith("```") and line.count("```") == 1:
            is_fenced = not is_fenced
        elif not is_fenced and (_HEADING.match(line) or (_WORD.search(line) and _UNDERLINE.fullmatch(below))):
            found.append(number)
        elif not is_fenced and _HEADING_OPENER.fullmatch(line):
            found.append(number + 1)
    return found


def _holds(text, excerpt):
    """Whether the excerpt's words stand in the text in order, whatever markup lies between or inside them."""
    readings = (iter(_WORD.findall(reading)) for reading in (text, _INLINE_MARKUP.sub("", text)))
    return any(all(word in words for word in _WORD.findall(excerpt)) for words in readings)
