"""The worker that keeps an index fresh while a server runs.

File events are only hints: each leads to a disk check. A reconcile on a timer catches what raised no event, and
stands in for events altogether where they fail or the user has chosen polling.
"""

import logging
import math
import os
import sys
import time
from collections.abc import Iterator

from postil.memory.backoff import Backoff
from postil.memory.index.indexer import Indexer
from postil.memory.index.plan import Urgency
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.listing import PathSet, ancestors, list_folders
from postil.memory.workspace.roots import is_too_wide, relative_to
from postil.protocol.errors import Cancelled, PostilError

_log = logging.getLogger(__name__)

# inotify watches folder by folder, so we name them and leave ignored ones out. Elsewhere one watch covers the tree.
_PER_FOLDER = sys.platform == "linux"
_TICK_SECONDS = 0.25
_EVENT_DEBOUNCE_MILLISECONDS = 400
_FOLDERS_PER_STREAM = 2000
_MAX_STREAMS = 16
"""Each takes an inotify instance, of which a user often has only 128."""
_REWATCH_DEBOUNCE_SECONDS = 1.0
"""A project grows file by file while an agent reads it; new folders are taken up in batches."""
_RECONCILE_INTERVAL_FACTOR = 250
"""Wait this many times as long as a reconcile took, which keeps it under 0.5% of a core."""
_POLL_INTERVAL_FACTOR = 50
_LONGEST_INTERVAL_SECONDS = 300
_LONGEST_BACKOFF_SECONDS = 30
_RETRY_EVENTS_SECONDS = 60


def start_watching(indexer: Indexer) -> None:
    """Keep the index fresh until its project closes."""
    if not is_too_wide(indexer.root):
        indexer.scheduler.start_worker("watcher", _Watcher(indexer).run)


class _Watcher:
    """Keeps one project's index current, from file events and a periodic reconcile."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._stop = indexer.scheduler.lifetime.cancelled
        self._folders_changed_at: float | None = None
        self._reconciled_at = time.monotonic()
        self._reconcile_seconds = [0.0, 0.0]
        """The CPU time of the last two. The lesser counts, so that one checkout does not bring a long wait."""
        self._events_backoff = Backoff(_RETRY_EVENTS_SECONDS)
        indexer.on_folders_changed = self._note_folders_changed

    def run(self) -> None:
        """Watch until the project closes. An error is logged, and watching goes on after a back-off."""
        backoff = Backoff(2 * _TICK_SECONDS, _LONGEST_BACKOFF_SECONDS)
        while not self._stop.wait(backoff.remaining or _TICK_SECONDS):
            try:
                self._step()
                backoff.reset()
            except Cancelled:
                return
            except Exception as error:
                _log.warning("Watching %s: %s", self._indexer.root, error, exc_info=not isinstance(error, PostilError))
                backoff.record_failure()

    def _step(self) -> None:
        """Wait, poll once or listen for a while, as the settings and the state of the index allow."""
        settings = self._indexer.home.settings().watch
        if (
            not (settings.enabled and self._indexer.exists and self._indexer.work_tree().is_folder(""))
            or self._indexer.is_scanning
        ):
            self._stop.wait(_TICK_SECONDS)
        elif settings.polling or self._events_backoff.is_waiting:
            if self._is_due(settings.poll_seconds, _POLL_INTERVAL_FACTOR):
                self._reconcile()
        elif self._folders_changed_at is None or self._is_rewatch_due():
            self._listen()

    def _listen(self) -> None:
        """Follow events until the set of folders changes."""
        self._indexer.scheduler.low_priority_job().wait_until_idle()
        folders = self._folders_to_watch()
        settings = self._indexer.home.settings().watch
        events = self._events(sorted(folders) if _PER_FOLDER else [""])
        # What changed before the watches stood raised no event.
        is_first_tick = True
        while self._indexer.home.settings().watch == settings:
            try:
                paths = next(events)
            except StopIteration:
                return
            except FileNotFoundError:  # A folder went before its watch stood.
                self._reconcile()
                return
            except (OSError, RuntimeError, UnicodeError) as error:
                _log.warning("File events failed for %s (%s); polling instead.", self._indexer.root, error)
                self._events_backoff.record_failure()
                return
            changed = {path for path in paths if path is not None and path.rpartition("/")[0] in folders}
            if not changed.isdisjoint(folders if _PER_FOLDER else [""]):
                self._reconcile()
                return  # A watched folder was moved or removed, and its watch went with it.
            if (
                is_first_tick
                or self._needs_reconcile(changed, folders)
                or self._is_due(settings.reconcile_seconds, _RECONCILE_INTERVAL_FACTOR)
            ):
                self._reconcile()
                started = time.thread_time()
                if self._folders_to_watch() != folders:
                    return
                self._reconcile_seconds[-1] += time.thread_time() - started
            elif changed:
                self._update(changed)
            is_first_tick = False
            if self._is_rewatch_due() and self._folders_to_watch() != folders:
                return

    def _events(self, folders: list[str]) -> Iterator[set[str | None]]:
        """Yield the paths that have changed, once a tick or so.

        No Python runs while watchfiles sets a stream's watches, so many folders are shared among several streams.
        Under WSL, where Windows' drives raise no events, watchfiles polls by itself.
        """
        import watchfiles

        root = self._indexer.root
        count = min(math.ceil(len(folders) / _FOLDERS_PER_STREAM), _MAX_STREAMS)
        poll_seconds = self._interval(self._indexer.home.settings().watch.poll_seconds, _POLL_INTERVAL_FACTOR)
        streams = [
            watchfiles.watch(
                *(os.path.join(root, folder) for folder in folders[first::count]),
                watch_filter=None,
                debounce=_EVENT_DEBOUNCE_MILLISECONDS // count,
                stop_event=self._stop,
                rust_timeout=round(1000 * _TICK_SECONDS) // count,
                yield_on_timeout=True,
                poll_delay_ms=round(1000 * poll_seconds),
                recursive=not _PER_FOLDER,
                ignore_permission_denied=False,  # True would hide every error, that of the watch limit too.
            )
            for first in range(count)
        ]
        self._indexer.scheduler.low_priority_job().wait_until_idle()
        for batches in zip(*streams, strict=False):
            yield {relative_to(root, os.path.normpath(path)) for changes in batches for _, path in changes}

    def _folders_to_watch(self) -> set[str]:
        """List the folders that hold an indexed file or are followed, and those above them."""
        self._folders_changed_at = None
        root, paced = self._indexer.root, self._indexer.scheduler.low_priority_job().paced
        folders = self._indexer.use(lambda index: {path.rpartition("/")[0] for path, _ in paced(index.stored_files())})
        folders |= {above for folder in paced(folders) for above in ancestors(folder)}
        folders.update(paced(list_folders(root, self._indexer.followed_folders())))
        named = (folder for folder in paced(folders) if has_valid_name(folder))  # watchfiles refuses the rest.
        readable = (folder for folder in named if os.access(os.path.join(root, folder), os.R_OK))
        return {"", *filter(self._indexer.work_tree().is_folder, readable)}

    def _needs_reconcile(self, changed: set[str], folders: set[str]) -> bool:
        """Whether a folder or an ignore file has changed. The files that this brings in raise no events."""
        work_tree = self._indexer.work_tree()
        return any(
            path in folders or path.endswith(".gitignore") or work_tree.is_folder(path)
            for path in changed
            if path.rpartition("/")[2] != ".git"
        )

    def _update(self, changed: set[str]) -> None:
        covered = PathSet(self._indexer.followed_folders())
        known = self._indexer.use(lambda index: index.find_stored(list(changed)))
        self._indexer.update([path for path in changed if path in known or covered.covers(path)], Urgency.WATCHED)

    def _reconcile(self) -> None:
        started = time.thread_time()
        self._indexer.reconcile()
        self._reconciled_at = time.monotonic()
        self._reconcile_seconds = [self._reconcile_seconds[-1], time.thread_time() - started]

    def _is_due(self, least_seconds: float, cost_factor: int) -> bool:
        """Whether it is time for a reconcile."""
        interval = self._interval(least_seconds, cost_factor)
        return time.monotonic() - self._reconciled_at >= interval and not self._indexer.is_scanning

    def _interval(self, least_seconds: float, cost_factor: int) -> float:
        """Return the seconds between two looks at every file. A larger project gets more."""
        return max(least_seconds, min(min(self._reconcile_seconds) * cost_factor, _LONGEST_INTERVAL_SECONDS))

    def _note_folders_changed(self) -> None:
        self._folders_changed_at = self._folders_changed_at or time.monotonic()

    def _is_rewatch_due(self) -> bool:
        return (
            self._folders_changed_at is not None
            and time.monotonic() - self._folders_changed_at > _REWATCH_DEBOUNCE_SECONDS
        )
