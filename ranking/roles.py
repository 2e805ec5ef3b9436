"""A file's role, from naming habits that hold across projects and languages."""

import re

from postil.protocol.records import Role
from postil.ranking.words import words_of

_TEST = re.compile(
    r"(?i:(^|[/._-])(tests?|testing|testdata|testutils?|specs?|fixtures?|mocks?|e2e|bench|benches|benchmarks?)"
    r"([/._-]|$)|(^|/)conftest\.py$)|[a-z](Tests?|Spec)[./]"
)
_FOREIGN = re.compile(
    r"(?i)(^|/)(vendor(ed)?|_vendor|third[_-]?party|3rdparty|bundled|external|deps|node_modules|dist|generated)/"
    r"|[._](pb|pb2|gen|generated|designer)\.\w+$"
)
_EXAMPLE = re.compile(r"(?i)(^|/)(examples?|samples?|demos?|docs?|tutorials?)/")
_PACKAGE_PATH = re.compile(r"(?i)/(com|org|net|io)/(examples?|samples?|demo)/")
_HEADER = re.compile(r"(?i)\.(h|hh|hpp|hxx|d\.ts|pyi)$")
_HISTORY = re.compile(r"(?i)(^|/)(change(log|s)|history|news|release[_-]?notes|releases)([./_-]|$)")


def role_of(path: str, *, document: bool) -> Role:
    if document:
        return Role.HISTORY if _HISTORY.search(path) else Role.DOC
    if _TEST.search(path):
        return Role.TEST
    if _FOREIGN.search(path):
        return Role.FOREIGN
    if _EXAMPLE.search(_PACKAGE_PATH.sub("/", path)):
        return Role.EXAMPLE
    return Role.HEADER if _HEADER.search(path) else Role.SOURCE


def subject_of(path: str) -> str:
    """What a test shares with the file that it tests: `cart` for `cart.py`, `test_cart.py` and `CartTest.java`."""
    folder, _, name = path.rpartition("/")
    words = [word for word in words_of(name.partition(".")[0]) if word not in ("test", "tests", "spec")]
    return "".join(words_of(folder.rpartition("/")[2]) if words in ([], ["index"], ["mod"]) else words)
