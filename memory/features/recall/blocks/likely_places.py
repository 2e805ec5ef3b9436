"""The block that tells an agent, unasked, where the bug report that opens its session most likely points."""

from postil.memory.features.recall.blocks.frames import build_block, format_left_out
from postil.memory.request import Request
from postil.protocol.display.hits import hit_headline
from postil.protocol.methods.search import FileHit
from postil.protocol.secrets import redact
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.query import parse_query
from postil.ranking.reports.report import is_report, parse_report, tells_of_fault

_BLOCK_CHARS = 900
_HEADING = "Likely places for this report, best first, quoted as data. They are a guess: read before you change them."
_MAX_FILES = 3
_HITS = 30
_WAIT_SECONDS = 1.5
"""The prompt is waiting, and a hook has only a few seconds."""


def build_places_block(request: Request, message: str) -> str:
    """Build the block, if the message is a bug report and one file stands out. Otherwise return nothing."""
    if not (request.settings.prompt.places and is_report(message) and tells_of_fault(message)):
        return ""
    indexer = request.project.indexer
    if not indexer.is_complete() and not (request.mode.long_lived and request.settings.index.lazy):
        return ""
    background = request.for_background()
    lines: list[str] = []
    request.project.guessing.start(lambda: lines.extend(_describe_places(background, message)), _WAIT_SECONDS)
    request.project.guessing.wait()
    return build_block("places", _HEADING, lines, _BLOCK_CHARS, format_left_out)[0] if lines else ""


def _describe_places(request: Request, message: str) -> list[str]:
    """Give a line for the best hit in each of the first files. A part of a project would give a wrong best file."""
    # numpy is slow to import, and most prompts never come here.
    from postil.memory.features.search.files import search_report

    indexer = request.project.indexer
    if not indexer.is_complete():
        indexer.backfill()
        indexer.tasks.wait()
    if not indexer.is_complete():
        return []
    report = parse_report(message, request.settings.search.synonyms)
    found, _ = search_report(request, parse_query(message), report, "all", _HITS, explain=False)
    if found.probability < thresholds.MIN_PLACE_PROBABILITY:
        return []
    best_by_file: dict[str, FileHit] = {}
    for hit in found.hits:
        best_by_file.setdefault(hit.path, hit)
    lines = [redact(hit_headline(hit)) for hit in list(best_by_file.values())[:_MAX_FILES]]
    return [*lines, found.similar_fix] if found.similar_fix else lines
