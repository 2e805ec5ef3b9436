"""Where a project's pages and the global pages are, and reading one."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

from postil.extractors.decoding import decode
from postil.memory.request import Request
from postil.protocol.errors import BadPagePath, BadSettings, Unreadable
from postil.protocol.methods.pages import Page, PageScope
from postil.protocol.stored.notes import Event
from postil.protocol.text import clip
from postil.store.pages import PageFolder

SCOPES: tuple[PageScope, ...] = ("project", "global")
_MAX_SHOWN_CHARS = 40_000


def folder_of(request: Request, scope: PageScope) -> PageFolder | None:
    """None for a project that has never stored anything."""
    notebook = request.notebook
    if scope == "global":
        return _folder(request.home.path, request.settings.pages.global_folder or "global/pages")
    folder = notebook.folder()
    return _folder(folder, "pages") if folder else None


@lru_cache(maxsize=64)
def _folder(base: Path, path: str) -> PageFolder:
    """Every query asks, and paths are slow to build."""
    try:
        return PageFolder(base / Path(path).expanduser())
    except RuntimeError:
        raise BadSettings(
            f"`pages.global_folder` is {path!r}, which is no user's home. Write `~/` for yours."
        ) from None


def find_page(request: Request, path: str, scope: PageScope | None) -> Page | None:
    for each in (scope,) if scope else SCOPES:
        folder = folder_of(request, each)
        try:
            if folder and folder.exists(path) and not folder.is_folder(path):
                return read_page(folder, path, each)
        except BadPagePath:
            if scope or "/" in path or path.lower().endswith(".md"):  # Anything else was meant as a title.
                raise
    return None


def read_page(folder: PageFolder, path: str, scope: PageScope) -> Page:
    try:
        return Page(path, scope, str(folder.file(path)), decode(folder.read(path)))
    except Unreadable as error:
        raise BadPagePath(f"{path!r} is not text ({error}). Name a text file.") from None


def shown(page: Page, first: int = 1, last: int | None = None) -> str:
    lines = page.text.removesuffix("\n").split("\n")[first - 1 : last]
    numbered = "\n".join(f"{number:>4}\t{line}" for number, line in enumerate(lines, first))
    mark = "\n(Cut here. edit_memory_page with view and view_range shows the rest.)"
    return f"[{page.scope} page] {page.path}\n{clip(numbered, _MAX_SHOWN_CHARS, mark)}"


def subject_of(path: str) -> str:
    """One for all the spellings of a path."""
    return f"page:{PurePosixPath(path)}"


def history(request: Request, path: str, scope: PageScope | None) -> list[Event]:
    """The oldest first. It outlasts the page."""
    notebook = request.notebook
    stores_by_scope = {
        "project": notebook.project_store(),
        "global": notebook.global_store,
    }
    for each in (scope,) if scope else SCOPES:
        if (store := stores_by_scope[each]) and (events := store.events(subject_of(path), None, None, -1)):
            return events[::-1]
    return []
