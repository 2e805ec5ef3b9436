"""Checking one document for mentions of symbols, paths, targets, keys and variables that are gone."""

from postil.memory.features.drift.mentions.exemptions import Document, is_checked
from postil.memory.features.drift.mentions.keys import find_stale_keys
from postil.memory.features.drift.mentions.modules import find_stale_modules
from postil.memory.features.drift.mentions.paths import find_stale_paths
from postil.memory.features.drift.mentions.symbols import find_stale_symbols
from postil.memory.features.drift.mentions.targets import find_stale_targets
from postil.memory.features.drift.mentions.variables import find_stale_variables
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.request import Request
from postil.protocol.drift import Drift

MAX_DOCUMENT_CHARS = 1_000_000


def drift_in(request: Request, path: str, text: str) -> list[Drift]:
    """Check an editor's text of the document at `path`. Its lines end in LF. Without commits there is no finding."""
    if not is_checked(path) or len(text) > MAX_DOCUMENT_CHARS:
        return []
    facts = RepoFacts(request)
    if not facts.head or not facts.snapshot.history.owns(path):
        return []
    findings = facts.cached_for_document(path, text, lambda: find_stale_mentions(facts, path, text))
    git = facts.snapshot.history.git
    if git.failure and not git.is_partial():
        facts.snapshot.cache.forget_derived()  # The failure may pass. What a partial clone lacks stays lacking.
    return list(findings)


def find_stale_mentions(facts: RepoFacts, path: str, text: str) -> list[Drift]:
    """Find a document's stale commands, paths and names, in order. No two overlap, so all can be fixed at once."""
    document = Document(path, text)
    # Of two that start together the first is kept, and a path says more than a name within it.
    candidates = [
        *find_stale_targets(facts, document),
        *find_stale_paths(facts, document),
        *find_stale_modules(facts, document),
        *find_stale_keys(facts, document),
        *find_stale_variables(facts, document),
        *find_stale_symbols(facts, document),
    ]
    findings: list[Drift] = []
    previous_end = (0, 0)
    for drift in sorted(candidates, key=lambda drift: (drift.line, drift.column)):
        if (drift.line, drift.column) >= previous_end:
            findings.append(drift)
            previous_end = (drift.line, drift.column + len(drift.mention))
    return findings
