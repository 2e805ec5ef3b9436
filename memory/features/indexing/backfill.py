"""Decides when a whole project is indexed although `index_path` has not asked for it.

A sidecar indexes lazily: its client reports each file that is read. The command line and the MCP server hear of no
files, so they index everything before they search.
"""

from postil.memory.request import Request


def backfill_for_search(request: Request) -> None:
    """Index the whole project if nobody reports its files. A command does it now, and a server in the background."""
    if not (request.mode.reports_files or request.mode.long_lived):
        request.project.indexer.scan("", request.job)
    else:
        start_backfill(request)


def start_backfill(request: Request) -> None:
    """In a server that hears of no files, start indexing them all. The next search waits a few seconds for that."""
    if request.mode.long_lived and not request.mode.reports_files:
        request.project.indexer.follow_all()


def backfill_for_navigation(request: Request) -> None:
    """Start indexing the whole project, once, since a definition may be in a file that the editor never opened."""
    request.project.indexer.backfill()
