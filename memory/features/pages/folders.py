"""Finding the folders of a project's pages and of the global pages, and reading a page and its history."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

from postil.memory.notebook.decoder import Decoder
from postil.memory.request import Request
from postil.protocol.errors import BadPagePath, BadSettings, Unreadable
from postil.protocol.methods.pages import Page, PageScope
from postil.protocol.stored.notes import Event
from postil.protocol.text import clip
from postil.store.pages import PageFile, PageFolder

SCOPES: tuple[PageScope, ...] = ("project", "global")
"""The scopes of pages, in the order in which a path is looked up."""
_MAX_SHOWN_CHARS = 40_000


def find_page_folder(request: Request, scope: PageScope) -> PageFolder | None:
    """Return the folder of this scope's pages, or None for a project that has never stored anything."""
    encodings = request.settings.index.encodings
    if scope == "global":
        return _build_folder(request.home.path, request.settings.pages.global_folder or "global/pages", encodings)
    store_folder = request.notebook.folder()
    return _build_folder(store_folder, "pages", encodings) if store_folder else None


@lru_cache(maxsize=64)  # Every query asks, and a `Path` is slow to build.
def _build_folder(base: Path, path: str, encodings: tuple[str, ...]) -> PageFolder:
    try:
        return PageFolder(base / Path(path).expanduser(), encodings)
    except RuntimeError:
        raise BadSettings(
            f"`pages.global_folder` is {path!r}, but no such home folder is known. Write `~/` for yours."
        ) from None


def list_prompt_pages(request: Request) -> list[PageFile]:
    """List the project's pages that every session is shown: the top-level ones, with MEMORY.md first."""
    folder = find_page_folder(request, "project") if request.settings.prompt.pages else None
    if not folder:
        return []
    files = [file for file in folder.listing() if "/" not in file.path and file.path.lower().endswith(".md")]
    return sorted(files, key=lambda file: (file.path.lower() != "memory.md", file.path))


def find_page(request: Request, path: str, scope: PageScope | None) -> Page | None:
    """Return the page at this path, or None. With no scope, a project's page comes before a global one."""
    scopes = (scope,) if scope else SCOPES
    for page_scope in scopes:
        folder = find_page_folder(request, page_scope)
        try:
            if folder and folder.exists(path) and not folder.is_folder(path):
                return read_page(folder, path, page_scope, request.project.decoder)
        except BadPagePath:
            if scope or "/" in path or path.lower().endswith(".md"):  # Anything else was meant as a note's title.
                raise
    return None


def read_page(folder: PageFolder, path: str, scope: PageScope, decoder: Decoder | None = None) -> Page:
    """Read and decode a page. Raise `BadPagePath` if it is not text."""
    try:
        text = (decoder or Decoder()).decode(folder.read(path), folder.encodings)
        return Page(path, scope, str(folder.file(path)), text)
    except Unreadable as error:
        raise BadPagePath(f"{path!r} is not text ({error}). Name a text file.") from None


def format_page(page: Page, first: int = 1, last: int | None = None) -> str:
    """Return the lines from `first` to `last`, numbered, under the page's scope and path."""
    lines = page.text.removesuffix("\n").split("\n")[first - 1 : last]
    numbered = "\n".join(f"{number:>4}\t{line}" for number, line in enumerate(lines, first))
    cut_notice = "\n(Cut here. edit_memory_page with view and view_range shows the rest.)"
    return f"[{page.scope} page] {page.path}\n{clip(numbered, _MAX_SHOWN_CHARS, cut_notice)}"


def page_subject(path: str) -> str:
    """Return the subject of a page's history events. It is the same for every spelling of the path."""
    return f"page:{PurePosixPath(path)}"


def page_history(request: Request, path: str, scope: PageScope | None) -> list[Event]:
    """Return a page's events, the oldest first. They remain after the page is deleted."""
    stores = {"project": request.notebook.project_store(), "global": request.notebook.global_store}
    scopes = (scope,) if scope else SCOPES
    for page_scope in scopes:
        store = stores[page_scope]
        if store and (events := store.events(page_subject(path), None, None, -1)):
            return events[::-1]
    return []
