"""Finding the lines that name a file, or a symbol that has gone. There is no definition, so text is searched."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from postil.extractors.code.languages import Language, language_of
from postil.memory.features.code.names import read_symbols
from postil.memory.features.references import Use, find_references
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.request import Request
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.impact import TouchedDoc
from postil.ranking.mentions import has_several_words
from postil.ranking.words import term_id, text_terms
from postil.store.index.reader import File, Reader

_MAX_NAMESAKES = 4
_MAX_FILES = 300
_IMPORT = r"\b(?:from|import|include|require|use|mod)\b.{0,200}"
_DOCUMENT_CODE = r"`[^`\n]{{0,80}}{name}[^`\n]{{0,80}}`"


class Mentions(NamedTuple):
    """The lines of code and of documents that hold a name."""

    uses: list[Use]
    docs: list[TouchedDoc]
    is_complete: bool = True


class _Search(NamedTuple):
    word: str
    """What a file must hold, for the index to find it."""
    pattern: str
    doc_pattern: str
    context: str = ""
    """A pattern that a file must match too, unless it is in `own_folder`."""
    own_folder: str | None = None
    doc_context: str = ""
    is_code_only: bool = False
    """Whether comments and strings are passed over, as is any file that is not code."""
    sure_pattern: str | None = None
    """What makes a line sure, in code of `language`."""
    language: Language | None = None


def find_symbol_mentions(request: Request, path: str, symbol: Symbol) -> Mentions:
    """Find what still names a symbol that was in the file at `path`."""
    namesakes = _find_namesakes(request, symbol.name)
    search = _plan_search(path, symbol, has_namesakes=bool(namesakes))
    found = _search(request, search, symbol.qualified_name)
    if not found.uses or len(namesakes) > _MAX_NAMESAKES:
        return found
    taken = {
        (use.path, use.line)
        for file, namesake in namesakes
        for use in find_references(request, file.path, namesake).uses
        if use.sure
    }
    return found._replace(uses=[use for use in found.uses if (use.path, use.line) not in taken])


def find_file_mentions(request: Request, path: str) -> Mentions:
    """Find what names a file: by the end of its path or, for code, in what looks like an import."""
    file = PurePosixPath(path)
    has_namesake = any(other != path and other.rpartition("/")[2] == file.name for other in request.snapshot.files)
    ending = "/".join(file.parts[-2:]) if has_namesake else file.name
    doc_pattern = pattern = rf"(?<![\w.-]){re.escape(ending)}(?![\w-])"
    if language_of(path):
        module = re.escape(file.stem)
        if has_namesake:
            module = rf"{re.escape(file.parent.name)}(?:[./]|::){module}"
        pattern += rf"|{_IMPORT}(?<![\w-]){module}(?![\w-])"
    return _search(request, _Search(file.stem, pattern, doc_pattern), path)


def _plan_search(path: str, symbol: Symbol, *, has_namesakes: bool) -> _Search:
    """Choose the patterns by which a symbol's name is searched for.

    A plain word, or a name that others have too, counts only in files that can see its owner or its module.
    """
    word = symbol.qualified_name if symbol.kind == "key" else symbol.name
    name, module = re.escape(word), re.escape(_module_name(path))
    owner = re.escape(symbol.qualified_name.removesuffix(word).rstrip(".").rpartition(".")[2])
    pattern = rf"(?<![\w$]){name}(?![\w$])"
    in_backticks = _DOCUMENT_CODE.format(name=pattern)
    if symbol.kind == "table":
        return _Search(word, f"(?i){pattern}", in_backticks)
    language, qualified = language_of(path), rf"\b{module}(?:\.|::){name}\b"
    if not has_namesakes and (has_several_words(word) or "." in word):
        # After another module's name, it is likely to be a library's function that has taken its place.
        sure_pattern = pattern if owner else rf"(?<![.:]){pattern}|{qualified}"
        return _Search(word, pattern, pattern, sure_pattern=sure_pattern, language=language)
    scope = rf"\b{owner or module}\b"
    context = scope if owner or not language else rf"{qualified}|{_IMPORT}{scope}"
    return _Search(word, pattern, in_backticks, context, path.rpartition("/")[0], scope, language is not None)


def _module_name(path: str) -> str:
    """Return the word by which other files reach a file's symbols: its name or, in a package, its folder's."""
    file = PurePosixPath(path)
    is_package = file.stem in ("__init__", "index", "mod") or file.suffix == ".go"
    return file.parent.name if is_package and file.parent.name else file.stem


def _find_namesakes(request: Request, name: str) -> list[tuple[File, Symbol]]:
    def read(reader: Reader, citations: Citations) -> list[tuple[File, Symbol]]:
        return [row for row in reader.definitions(name, _MAX_NAMESAKES + 1) if citations.is_current(row[0])]

    return read_fresh(request, read, lambda rows: [file.path for file, _ in rows])[0] or []


def _search(request: Request, search: _Search, subject: str) -> Mentions:
    def read(reader: Reader, citations: Citations) -> Mentions:
        files = sorted(_find_files(reader, search.word), key=lambda file: (file.role, file.path))
        found = Mentions([], [], len(files) <= _MAX_FILES)
        for file in files[:_MAX_FILES]:
            if file.role == Role.DOC and citations.is_current(file):
                found.docs.extend(_search_document(reader, file, search, subject))
            elif file.role < Role.DOC:
                found.uses.extend(_search_code(reader, citations, file, search))
        found.uses.sort(key=lambda use: not use.sure)
        return found

    found, _ = read_fresh(request, read, lambda found: [use.path for use in found.uses])
    return found or Mentions([], [], is_complete=False)


def _find_files(reader: Reader, word: str) -> list[File]:
    """Find the files that have every term of a word. The index has none for a word such as `of`."""
    terms = [term_id(term) for term in set(text_terms(word))]
    if not terms:
        return []
    matches = reader.matches(terms)
    term_counts = Counter(matches.traits["id"][matches.slots][matches.postings != 0].tolist())
    return reader.files([id for id, count in term_counts.items() if count >= len(terms)])


def _search_document(reader: Reader, file: File, search: _Search, subject: str) -> Iterator[TouchedDoc]:
    patterns = search.doc_pattern, search.doc_context
    for section in reader.entries(file):
        if isinstance(section, Section) and all(re.search(each, section.text) for each in patterns):
            yield TouchedDoc(file.path, section.line, section.title, section.page, [subject])


def _search_code(reader: Reader, citations: Citations, file: File, search: _Search) -> Iterator[Use]:
    text = citations.read_lines(file, 1, sys.maxsize)
    is_in_scope = file.path.rpartition("/")[0] == search.own_folder or re.search(search.context, text)
    if not (is_in_scope and re.search(search.pattern, text)):
        return
    symbols = read_symbols(reader, file)
    defining = {symbol.line for symbol in symbols if search.word in (symbol.name, symbol.qualified_name)}
    language = language_of(file.path)
    code = _remove_literals(language, text) if language else ""
    sure: set[int] = set()
    if search.sure_pattern and language is search.language:
        sure = {number for number, line in enumerate(code.split("\n"), 1) if re.search(search.sure_pattern, line)}
    for number, line in enumerate((code if search.is_code_only else text).split("\n"), 1):
        if number not in defining and (match := re.search(search.pattern, line)):
            enclosing = next((each for each in reversed(symbols) if each.start_line <= number <= each.end_line), None)
            is_call = line[match.end() :].startswith("(")
            yield Use(file.path, number, enclosing, number in sure, is_call, Role(file.role))


def _remove_literals(language: Language, text: str) -> str:
    """Take out the comments and strings, and leave the rest on its lines."""
    return language.syntax.literals.sub(lambda found: b" " + b"\n" * found[0].count(b"\n"), text.encode()).decode()
