"""What one document says of symbols and paths that are gone."""

from postil.memory.features.drift.mentions.exemptions import Document, is_checked
from postil.memory.features.drift.mentions.modules import stale_modules
from postil.memory.features.drift.mentions.paths import stale_paths
from postil.memory.features.drift.mentions.symbols import stale_symbols
from postil.memory.features.drift.repo_facts import Evidence
from postil.memory.request import Call
from postil.protocol.drift import Drift

MAX_DOCUMENT_CHARS = 1_000_000


def drift_in(call: Call, path: str, text: str) -> list[Drift]:
    """`text`, whose lines end in LF, stands for the file at `path` in the project. Empty where git knows nothing."""
    if not is_checked(path) or len(text) > MAX_DOCUMENT_CHARS or not (evidence := Evidence(call.project)).head:
        return []
    return list(evidence.about(path, text, lambda: stale_mentions(evidence, path, text)))


def stale_mentions(evidence: Evidence, path: str, text: str) -> list[Drift]:
    document = Document(path, text)
    found: list[Drift] = []
    # Fixes must not overlap, and a path says more than a name within it.
    for drift in sorted(
        [*stale_paths(evidence, document), *stale_modules(evidence, document), *stale_symbols(evidence, document)],
        key=lambda drift: (drift.line, drift.column),
    ):
        if not found or (drift.line, drift.column) >= (found[-1].line, found[-1].column + len(found[-1].mention)):
            found.append(drift)
    return found
