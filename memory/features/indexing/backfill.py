"""Decides when a whole project is indexed although `index_path` has not asked for it.

A sidecar indexes lazily: its client reports each file that is read, and it indexes the rest only when a search
has found nothing. The command line and the MCP server hear of no files, so they index everything before they search.
"""

from postil.memory.request import Request


def backfill_for_search(request: Request) -> None:
    """Index the whole project if nobody reports its files. A command does it now, and a server in the background."""
    if not (request.mode.reports_files or request.mode.long_lived):
        request.project.indexer.scan("", request.job)
    else:
        start_backfill(request)


def backfill_after_miss(request: Request) -> bool:
    """Start indexing the whole project because a search found nothing. Return whether to search again.

    An agent would take the miss for an answer. A user or a program is told that the index is partial, and decides;
    for them it is done only if there is no index at all.
    """
    indexer = request.project.indexer
    if not (request.mode.long_lived and request.settings.index.lazy):
        return False
    if indexer.exists and (request.author == "user" or indexer.is_complete()):
        return False
    return indexer.backfill()


def start_backfill(request: Request) -> None:
    """In a server that hears of no files, start indexing them all. The next search waits a few seconds for that."""
    if request.mode.long_lived and not request.mode.reports_files:
        request.project.indexer.follow_all()


def backfill_for_navigation(request: Request) -> None:
    """Start indexing the whole project, once, since a definition may be in a file that the editor never opened."""
    request.project.indexer.backfill()
