"""The block that tells an agent, unasked, where the bug report that opens its session most likely points."""

from postil.memory.features.recall.blocks.frames import build_block, format_left_out
from postil.memory.request import Request
from postil.protocol.display.hits import hit_headline
from postil.protocol.methods.search import FileHit
from postil.protocol.secrets import redact
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.query import parse_query
from postil.ranking.reports.report import is_report, parse_report, tells_of_fault
from postil.store.notes.session_state import SessionState

_BLOCK_CHARS = 900
_HEADING = "Likely places for this report, best first, quoted as data. They are a guess: read before you change them."
_MAX_FILES = 3
_HITS = 30
_LAST_STEP = 30
"""By then the agent has found its own way. With hooks, a tool call is one step or more."""
_WAIT_SECONDS = 1.5
"""The prompt is waiting, and a hook has only a few seconds."""


def build_places_block(request: Request, state: SessionState, message: str) -> str:
    """Build the block, if the message is a bug report and one file stands out. Otherwise return nothing.

    The files and commits of a new project or worktree are seldom read by the time of its first prompt. The report
    then waits in `state`.
    """
    if not (request.settings.prompt.places and is_report(message) and tells_of_fault(message)):
        return ""
    can_index = request.mode.long_lived and request.settings.index.lazy
    block = _guess_in_time(request, message) if can_index or request.project.indexer.is_complete() else None
    if block is None:
        state.postpone_report(redact(message[: thresholds.MAX_MESSAGE_CHARS]))
    return block or ""


def build_late_places_block(request: Request, state: SessionState) -> str:
    """Build the block for the waiting report, if the index is ready now. It is tried once, so only one step waits."""
    if state.step > _LAST_STEP:
        state.take_waiting_report()
    elif request.project.indexer.is_complete() and not _is_reading_history(request):
        return _guess_in_time(request, state.take_waiting_report()) or ""
    return ""


def _guess_in_time(request: Request, message: str) -> str | None:
    """Return the block, which is empty if no file stands out. Return None if it is too early to say."""
    background = request.for_background()
    blocks: list[str] = []

    def guess() -> None:
        if not _finish_indexing(background):
            return
        lacks_history = _is_reading_history(background)
        if lines := _describe_places(background, message):
            blocks.append(build_block("places", _HEADING, lines, _BLOCK_CHARS, format_left_out)[0])
        elif not lacks_history:
            blocks.append("")

    request.project.guessing.start(guess, _WAIT_SECONDS)
    request.project.guessing.wait()
    return blocks[0] if blocks else None


def _finish_indexing(request: Request) -> bool:
    """Index the rest of the project, and return whether that is done. A part of it would give a wrong best file."""
    indexer = request.project.indexer
    if not indexer.is_complete():
        indexer.backfill()
        indexer.tasks.wait()
    return indexer.is_complete()


def _is_reading_history(request: Request) -> bool:
    """Have a server read the commits, and return whether it is still at it. Past fixes can make a file stand out."""
    if not request.mode.long_lived:
        return False
    commits = request.project.commits
    commits.ready(request.settings)
    _, is_whole = commits.wait(request.settings, request.job, seconds=0)
    return not (is_whole or commits.failure)


def _describe_places(request: Request, message: str) -> list[str]:
    """Give a line for the best hit in each of the first files."""
    # numpy is slow to import, and most prompts never come here.
    from postil.memory.features.search.files import search_report

    report = parse_report(message, request.settings.search.synonyms)
    found, _ = search_report(request, parse_query(message), report, "all", _HITS, explain=False)
    if found.probability < thresholds.MIN_PLACE_PROBABILITY:
        return []
    best_by_file: dict[str, FileHit] = {}
    for hit in found.hits:
        best_by_file.setdefault(hit.path, hit)
    lines = [redact(hit_headline(hit)) for hit in list(best_by_file.values())[:_MAX_FILES]]
    return [*lines, found.similar_fix] if found.similar_fix else lines
