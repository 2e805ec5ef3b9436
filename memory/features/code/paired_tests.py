"""Pairing code with its test files by their names and folders, since many tests reach it by a URL or a command line."""

from collections import defaultdict

from postil.extractors.code.languages import language_of
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.patterns import lazy_pattern
from postil.ranking.index.roles import subject_of
from postil.ranking.words import words_of
from postil.store.index.reader import File, Reader

_MAX_FILES = 3
_MAX_NAME_WORDS = 8
_TESTS_FOLDER = lazy_pattern(r"(?:^|/)(?:tests?|__tests__|specs?)$")
_KEY = "paired tests"


class _Files:
    """The project's code, by the name that a test shares with its file, and its tests by the folder that they test."""

    def __init__(self, reader: Reader) -> None:
        self.by_subject: dict[str, list[File]] = defaultdict(list)
        self.tests_by_folder: dict[str, list[File]] = defaultdict(list)
        for file in reader.code_files():
            if language_of(file.path):
                self.by_subject[subject_of(file.path)].append(file)
                if file.role == Role.TEST:
                    self.tests_by_folder[tested_folder(file.path)].append(file)

    def named(self, subject: str, role: Role) -> list[File]:
        """List the files of this role that are named for a subject."""
        return [file for file in self.by_subject.get(subject, ()) if file.role == role]

    def has_own_source(self, test: File) -> bool:
        """Tell whether a test is named after a file in the folder that it tests."""
        sources = self.named(subject_of(test.path), Role.SOURCE)
        return any(tested_folder(source.path) == tested_folder(test.path) for source in sources)


def find_paired_files(reader: Reader, path: str, symbol: Symbol) -> list[File]:
    """Find the few test files that are named after a symbol or its file, or else those in its folder."""
    if _KEY not in reader.derived:
        reader.derived[_KEY] = _Files(reader)
    files: _Files = reader.derived[_KEY]
    nearby = files.tests_by_folder.get(tested_folder(path), [])
    paired = []
    for subject in dict.fromkeys([subject_of(path), *_list_phrases(symbol)]):
        tests = files.named(subject, Role.TEST)
        nearness = max((count_shared_folders(path, test.path) for test in tests), default=0)
        rivals = [file.path for file in files.named(subject, Role.SOURCE) if file.path != path]
        paired += [
            test
            for test in tests
            if count_shared_folders(path, test.path) == nearness
            and all(count_shared_folders(rival, test.path) <= nearness for rival in rivals)
        ]
    # One word of a name is too common to pair files that are far apart.
    names = {"".join(words_of(part)) for part in symbol.qualified_name.split(".")}
    paired += [test for test in nearby if subject_of(test.path) in names]
    if not paired and len(nearby) <= _MAX_FILES:
        paired = [test for test in nearby if not files.has_own_source(test)]
    return list(dict.fromkeys(paired))[:_MAX_FILES]


def _list_phrases(symbol: Symbol) -> list[str]:
    """List the runs of two or more words in a symbol's name, and its owners' whole names."""
    words = words_of(symbol.name)[:_MAX_NAME_WORDS]
    runs = [words[first:end] for first in range(len(words)) for end in range(len(words), first, -1)]
    owners = map(words_of, symbol.qualified_name.split(".")[:-1])
    return ["".join(run) for run in (*runs, *owners) if len(run) > 1]


def tested_folder(path: str) -> str:
    """Return a file's folder, or the one above if that is `tests` or the like."""
    return _TESTS_FOLDER.sub("", path.rpartition("/")[0])


def count_shared_folders(one: str, other: str) -> int:
    """Count the folders' names that two paths share, since tests are either beside their code or in a parallel tree."""
    return len(set(one.split("/")[:-1]) & set(other.split("/")[:-1]))
