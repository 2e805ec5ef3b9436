"""The project's code as one version of the index has it."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from postil.extractors.references.rules import Rules, rules_for_path
from postil.memory.index.indexer import Indexer
from postil.memory.references.facts import Budget, FactCache
from postil.memory.references.values import Definition, SourceFile
from postil.ranking.words import stem, term_id, text_terms, tokens, words_of
from postil.store.index.reader import File, Reader


class Codebase:
    """Finds files and symbols, and loads facts as they are needed. It holds the index's reader only for one query."""

    budget: Budget
    """That of the request which is using it."""

    def __init__(self, files: list[File], indexer: Indexer, facts: FactCache) -> None:
        self.files = {file.path: file for file in files}
        self.facts = facts
        self.loaded_expressions = 0
        self._indexer = indexer
        self._by_id = {file.id: file for file in files}
        self._sources: dict[str, SourceFile | None] = {}
        self._places: dict[str, dict[str, list[File]]] = {}
        self._rules: dict[str, Rules | None] = {}

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The paths of the files in each folder."""
        folders: dict[str, list[str]] = {}
        for path in self.files:
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders

    def rules(self, path: str) -> Rules | None:
        """Return the rules of a file's language, if it has any."""
        if path not in self._rules:
            self._rules[path] = rules_for_path(path, lambda: self.budget.work_tree.first_bytes(path))
        return self._rules[path]

    def is_in_family(self, path: str, rules: Rules) -> bool:
        """Tell whether a file's symbols can be used from the language of these rules."""
        own = self.rules(path)
        return own is not None and own.family == rules.family

    def source(self, path: str) -> SourceFile | None:
        """Return a file with its facts, or None if it has none."""
        if path not in self._sources:
            file = self.files.get(path)
            rules = self.rules(path) if file else None
            facts = self.facts.load(file, self.budget) if file and rules else None
            self._sources[path] = SourceFile(file, rules, facts) if file and rules and facts else None
            self.loaded_expressions += len(facts.expressions) if facts else 0
        return self._sources[path]

    def places(self, name: str) -> dict[str, list[File]]:
        """Return the files that define a symbol of this name, by its qualified name."""
        if name not in self._places:
            places: dict[str, dict[File, None]] = {}
            for qualified_name, id in self._indexer.read(lambda reader: reader.places_of(name)):
                if file := self._by_id.get(id):
                    places.setdefault(qualified_name, {})[file] = None
            self._places[name] = {qualified_name: list(files) for qualified_name, files in places.items()}
        return self._places[name]

    def definitions(self, qualified_name: str, rules: Rules, folder: str | None = None) -> list[Definition]:
        """Find the symbols of this qualified name that other files can see, in one folder or in all."""
        found: list[Definition] = []
        for file in self.places(qualified_name.rpartition(".")[2]).get(qualified_name, ()):
            is_near = folder is None or file.path.rpartition("/")[0] == folder
            if is_near and self.is_in_family(file.path, rules) and (source := self.source(file.path)):
                found += (one for one in source.named(qualified_name) if not one.declaration.is_local)
        return found

    def files_with_word(self, word: str) -> list[File]:
        """Find the files that may hold a word. That is all of them for one that the index leaves out, such as `of`."""
        is_one_term = word.isascii() and len(tokens(word)) == 1 and len(words := words_of(word)) > 1
        terms = list({stem("".join(words))} & set(text_terms(word)) if is_one_term else set(text_terms(word)))
        if not terms:
            return list(self.files.values())

        def find(reader: Reader) -> list[int]:
            matches = reader.matches([term_id(term) for term in terms])
            ids, is_live = matches.traits["id"][matches.slots], matches.postings != 0
            holders = [set(ids[is_live & (matches.terms == number)].tolist()) for number in range(len(terms))]
            return sorted(set.intersection(*holders))

        return [self._by_id[id] for id in self._indexer.read(find) if id in self._by_id]


def nearest(paths: Iterable[str], origin: str) -> list[str]:
    """Keep the paths that share the most folders with `origin`."""
    shared = {path: _count_shared_folders(path, origin) for path in paths}
    most = max(shared.values(), default=0)
    return [path for path, count in shared.items() if count == most]


def _count_shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
