"""What one document says of symbols and paths that are gone."""

from postil.memory.features.drift.mentions.exemptions import Document, is_checked
from postil.memory.features.drift.mentions.modules import stale_modules
from postil.memory.features.drift.mentions.paths import stale_paths
from postil.memory.features.drift.mentions.symbols import stale_symbols
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.request import Request
from postil.protocol.drift import Drift

MAX_DOCUMENT_CHARS = 1_000_000


def drift_in(request: Request, path: str, text: str) -> list[Drift]:
    """`text`, whose lines end in LF, stands for the file at `path` in the project. Empty where git knows nothing."""
    if not is_checked(path) or len(text) > MAX_DOCUMENT_CHARS or not (facts := RepoFacts(request)).head:
        return []
    return list(facts.about(path, text, lambda: stale_mentions(facts, path, text)))


def stale_mentions(facts: RepoFacts, path: str, text: str) -> list[Drift]:
    document = Document(path, text)
    found: list[Drift] = []
    # Fixes must not overlap, and a path says more than a name within it.
    for drift in sorted(
        [*stale_paths(facts, document), *stale_modules(facts, document), *stale_symbols(facts, document)],
        key=lambda drift: (drift.line, drift.column),
    ):
        if not found or (drift.line, drift.column) >= (found[-1].line, found[-1].column + len(found[-1].mention)):
            found.append(drift)
    return found
