"""Tell a file's role from its path, by naming habits that hold across projects and languages."""

import re

from postil.protocol.extracted.records import Role
from postil.ranking.words import words_of

_TEST = re.compile(
    r"(?i:(^|[/._-])(tests?|testdata|testutils?|e2e|benches)([/._-]|$)|(^|/)conftest\.py$"
    # These words also name features: `testing.py`, `mock.py` and `pod_spec.go` are what their projects ship.
    r"|(^|[/._-])(testing|specs?|fixtures?|mocks?|bench|benchmarks?)([._-][^/]*)?/"
    r"|[._-](testing|fixtures?|mocks?|bench|benchmarks?)[._-]|(^|/)(mock|bench|benchmark)[_-]"
    r"|\.spec\.|[_-]spec\.(rb|lua|[jt]sx?|sh)$)"
    r"|[a-z](Tests?[./]|Spec(/|\.(scala|kt|swift|php|[jt]sx?)$))"
)
_FOREIGN = re.compile(
    r"(?i)(^|/)(vendor(ed)?|_vendor|third[_-]?party|3rdparty|bundled|external|deps|node_modules|dist|generated)/"
    r"|[._](pb|pb2|gen|generated|designer|min)\.\w+$|[.-][0-9a-f]{8,20}\.(js|css)$"
)
_EXAMPLE = re.compile(r"(?i)(^|/)(examples?|samples?|demos?|tutorials?)/")
_DOCS = re.compile(r"(?i)(^|/)docs?/")
_PACKAGE_PATH = re.compile(r"(?i)/(com|org|net|io)/(examples?|samples?|demo)/")
_SOURCES = re.compile(r"(?i)(^|/)(src|lib|app|pkg|internal)/")
_HEADER = re.compile(r"(?i)\.(h|hh|hpp|hxx|d\.ts|pyi)$")
_RESOURCE = re.compile(
    r"(?i)\.(ya?ml|json[5cl]?|toml|properties|ini|cfg|cnf|conf|config|xml|xsd|iml|plist|\w*proj|props|sln|resx|mod"
    r"|[xs]?html?(-\w+)?|css|s[ac]ss|less|styl|[cpt]sv|txt|log|pot?|patch|diff|example|sample|dist|in|out|[1-9])$"
    r"|(^|/)\.[^/.]+$"
)
_HISTORY = re.compile(
    r"(?i)(^|/)((changelog|release[_-]?notes)([./_-]|$)|(changes|history|news|releases)([./]|[_-]v?\d|$))"
)


def role_of(path: str, *, document: bool) -> Role:
    """Classify a file as source, header, resource, example, foreign code, test, document or changelog."""
    if document:
        return Role.HISTORY if _HISTORY.search(path) else Role.DOC
    if _TEST.search(path):
        return Role.TEST
    if _FOREIGN.search(path):
        return Role.FOREIGN
    if _EXAMPLE.search(_PACKAGE_PATH.sub("/", path)) or _is_in_docs(path):
        return Role.EXAMPLE
    if _RESOURCE.search(path):
        return Role.RESOURCE
    return Role.HEADER if _HEADER.search(path) else Role.SOURCE


def _is_in_docs(path: str) -> bool:
    """Tell whether code is in a `docs` folder. One among the sources does not count: it makes the documents."""
    docs = _DOCS.search(path)
    return docs is not None and not _SOURCES.search(path[: docs.start() + 1])


def subject_of(path: str) -> str:
    """Return the name that a test shares with its file: `cart` for `cart.py`, `test_cart.py` and `CartTest.java`."""
    folder, _, name = path.rpartition("/")
    words = [word for word in words_of(name.partition(".")[0]) if word not in ("test", "tests", "spec")]
    return "".join(words_of(folder.rpartition("/")[2]) if words in ([], ["index"], ["mod"]) else words)
