"""The worker that has the history read when a server has nothing else to do, and again whenever `HEAD` moves."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from postil.memory.index.indexer import Indexer
from postil.memory.workspace.roots import is_git_root
from postil.protocol.errors import PostilError

if TYPE_CHECKING:  # It needs numpy, which a server that only answers hooks never loads.
    from postil.memory.commits.index import CommitIndex

_TICK_SECONDS = 0.5
_QUIET_TICKS = 3
"""So many in a row, with no query and no indexing, are a lull."""


def start_following(indexer: Indexer, commits: Callable[[], CommitIndex]) -> None:
    """Keep the history current until the project closes. A project whose files are not indexed is left alone."""
    indexer.scheduler.start_worker("history", lambda: _follow(indexer, commits))


def _follow(indexer: Indexer, commits: Callable[[], CommitIndex]) -> None:
    scheduler, quiet_ticks = indexer.scheduler, 0
    while not scheduler.lifetime.cancelled.wait(_TICK_SECONDS):
        is_busy = indexer.is_scanning or indexer.tasks.busy or scheduler.seconds_since_query < _TICK_SECONDS
        quiet_ticks = 0 if is_busy else quiet_ticks + 1
        if quiet_ticks >= _QUIET_TICKS:
            quiet_ticks = 0
            with suppress(PostilError):  # Requests report a settings file that cannot be read.
                settings = indexer.home.settings()
                if settings.history.max_commits and indexer.exists and is_git_root(indexer.root):
                    commits().ready(settings)
