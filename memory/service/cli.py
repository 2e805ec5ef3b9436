"""The calls that only the command line makes. Each imports its feature when it runs, to keep other commands quick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from postil.memory.notebook.stranded import find_stranded_stores
from postil.memory.service.client import Client
from postil.memory.workspace.git import Git
from postil.protocol.errors import StoreDamaged
from postil.store.home import Home
from postil.store.notes import identity
from postil.store.notes.merging import merge_folder

if TYPE_CHECKING:
    from postil.memory.features.transfer import importing, undoing
    from postil.protocol import drift
    from postil.protocol.doctor import Finding
    from postil.protocol.impact import ImpactReport


class CommandClient(Client):
    """A request by the user at a shell."""

    def check(self, since: str | drift.PreCommitRun | None, *, fix: bool) -> drift.DriftReport:
        """Find the notes and documents that the code has left behind. With `fix`, write the certain new names."""
        from postil.memory.features.drift.checking import check

        return check(self._request, since, fixing=fix)

    def assess_impact(self, revision: str | None, limit: int) -> ImpactReport:
        """Find what the uncommitted changes, or those of a revision or range, put at risk."""
        from postil.memory.features.impact.report import assess_impact

        return assess_impact(self._request, revision, limit)

    def diagnose(self) -> list[Finding]:
        """Run the checks of `postil doctor`."""
        from postil.memory.features.status.health import run_health_checks

        return list(run_health_checks(self._request))

    def measure_phases(self, target: str, scratch: Path) -> dict[str, float]:
        """Build an index of `target` in `scratch`, and return the milliseconds of each phase."""
        from postil.memory.features.status.costs import time_index_phases

        return time_index_phases(self._request.project.indexer, target, scratch)

    def import_memory(
        self, path: Path | None, environment: Mapping[str, str], *, dry_run: bool, former_roots: Sequence[str]
    ) -> importing.ImportReport:
        """Import one source or, with no path, every plugin store that belongs to this project."""
        from postil.memory.features.transfer.importing import import_memory

        return import_memory(self._request, path, environment, dry_run=dry_run, former_roots=former_roots)

    def undo_import(self, path: Path | None, *, dry_run: bool) -> undoing.UndoReport:
        """Take back the latest import, or the latest one of this path."""
        from postil.memory.features.transfer.undoing import undo_import

        return undo_import(self._request, path=path, dry_run=dry_run)

    def export_memory(self, format: Literal["json", "markdown"], *, with_global: bool) -> str:
        """Return the project's memory as the text of an export."""
        from postil.memory.features.transfer.exporting import export_memory

        return export_memory(self._request, format, with_global=with_global)

    def may_export_to(self, file: Path) -> bool:
        """Whether an export may be written there: the file is absent, empty or an earlier export."""
        from postil.memory.features.transfer.exporting import may_replace

        return may_replace(file)


def find_store_id(home: Home, root: str) -> str | None:
    """Return the id of a project's stores, or None if it has never had any."""
    return identity.find_id(home, root, Git(root).common_folder())


def relink_project(home: Home, root: str, id: str | None) -> str:
    """Give a project the stores under `id`, or new and empty ones, and return their id.

    This makes no request, because the background work that one starts could create a store first.
    """
    git_folder = Git(root).common_folder()
    with suppress(StoreDamaged):
        if id and id == find_store_id(home, root):  # The user has chosen among the stores that `doctor` offers.
            for other in find_stranded_stores(home, root):
                identity.set_aside(identity.project_folder(home, other), identity.place_of(root, git_folder))
    return identity.relink(home, root, git_folder, id)


def merge_store(home: Home, root: str, id: str) -> str:
    """Copy what the store under `id` holds into a project's own, and return the id of that."""
    git_folder = Git(root).common_folder()
    own_id = identity.make_id(home, root, git_folder)
    if own_id != id:
        source = identity.project_folder(home, id)
        merge_folder(home, source, identity.project_folder(home, own_id))
        identity.set_aside(source, identity.place_of(root, git_folder))
    return own_id
