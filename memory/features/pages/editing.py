"""`edit_memory_page` and `panel/save_page`."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from postil.memory.features.pages.folders import folder_of, read_page, shown, subject_of
from postil.memory.notebook.page_index import is_searched
from postil.memory.request import Request
from postil.memory.secret_check import refuse_secrets
from postil.protocol.errors import BadPagePath, BadParams, Conflict, Forbidden, NotFound
from postil.protocol.methods.pages import EditPage, PageResult, PageScope
from postil.protocol.methods.panel import SavePage
from postil.protocol.secrets import redact, secret_kind
from postil.protocol.text import one_line, pack
from postil.store.locks import file_lock
from postil.store.pages import PageFolder, check_size

T = TypeVar("T")


class _Change(NamedTuple):
    report: str
    earlier: dict[str, str | None]
    """The text of each page that it touches."""
    apply: Callable[[], None]
    """If it loses text it runs after its history is saved, so whatever can be refused must have been by then."""


def edit_memory_page(request: Request, params: EditPage) -> PageResult:
    if params.command == "view":
        return _view(request, params)
    return _make(request, params.scope, params.command, lambda folder: _COMMANDS[params.command](folder, params))


def save_page(request: Request, params: SavePage) -> PageResult:
    def whole(folder: PageFolder) -> _Change:
        if read_page(folder, params.path, params.scope).text != params.was:
            raise Conflict(f"{params.path!r} has changed since you opened it. Look at it again first.")
        return _rewrite(folder, params.path, params.was, params.text)

    return _make(request, params.scope, "edit", whole)


def _make(request: Request, scope: PageScope, action: str, plan: Callable[[PageFolder], _Change]) -> PageResult:
    if scope == "global" and request.author != "user":
        raise Forbidden("Global pages are the user's to edit. Write a project page, or tell the user.")
    notebook = request.notebook
    store = notebook.global_store if scope == "global" else notebook.open_or_create().notes
    folder = folder_of(request, scope)
    assert folder
    with file_lock(request.home, "pages"):
        with store.writing() as writer:
            change = plan(folder)
            writer.record(
                request.event(action, subject_of(path), change.report, text and redact(text))
                for path, text in change.earlier.items()
            )
            if not (loses_text := any(change.earlier.values())):
                change.apply()
        # Only once the history holds the earlier text for good.
        if loses_text:
            change.apply()
    return PageResult(text=change.report)


def _view(request: Request, params: EditPage) -> PageResult:
    folder = folder_of(request, params.scope)
    path = "" if params.path in ("/", ".") else params.path
    if folder and path and not folder.is_folder(path):
        page = read_page(folder, path, params.scope)
        first, last = params.view_range or (1, -1)
        if first < 1 or (last != -1 and last < first):
            raise BadParams("`view_range` is a first line from 1, and a last line from there on or -1.")
        if first > (length := page.text.removesuffix("\n").count("\n") + 1):
            raise BadParams(f"{path!r} ends at line {length}. Start `view_range` there or before.")
        return PageResult(page=page, text=shown(page, first, None if last == -1 else last))
    if path and not folder:
        raise NotFound("This project has no pages yet. Make one with `create`.")
    files = folder.listing(path) if folder else []
    lines = [f"{one_line(file.path)} ({file.size:,} bytes)" for file in files]
    text = pack(lines, request.settings.search.max_text_chars, lambda count: f"({count} more pages.)")[0]
    return PageResult(paths=[file.path for file in files], text=text or "There are no pages here yet.")


def _create(folder: PageFolder, params: EditPage) -> _Change:
    path, text = _needed(params.path or None, "path"), _needed(params.file_text, "file_text")
    if folder.exists(path):
        raise Conflict(f"{path!r} exists already. Change it with str_replace or insert, or delete it first.")
    remark = "" if is_searched(path, params.scope) else " Search leaves it out; give it a name such as topic.md."
    return _Change(f"Created {path}.{remark}", {path: None}, lambda: folder.write(path, _encoded(text)))


def _replace(folder: PageFolder, params: EditPage) -> _Change:
    old = _needed(params.old_str or None, "old_str").replace("\r\n", "\n")
    text = read_page(folder, params.path, params.scope).text
    first = text.find(old)
    if first < 0 or text.find(old, first + 1) >= 0:
        problem = "does not occur" if first < 0 else "occurs more than once"
        raise Conflict(f"`old_str` {problem} in {params.path!r}. View the page, and give text that occurs just once.")
    return _rewrite(folder, params.path, text, text.replace(old, params.new_str))


def _insert(folder: PageFolder, params: EditPage) -> _Change:
    after, new = _needed(params.insert_line, "insert_line"), _needed(params.insert_text, "insert_text")
    text = read_page(folder, params.path, params.scope).text
    lines = text.removesuffix("\n").split("\n") if text else []
    if not 0 <= after <= len(lines):
        raise BadParams(f"`insert_line` runs from 0 to {len(lines)} in {params.path!r}. Correct it.")
    lines.insert(after, new.removesuffix("\n"))
    return _rewrite(folder, params.path, text, "\n".join(lines) + "\n")


def _rewrite(folder: PageFolder, path: str, old: str, new: str) -> _Change:
    new = new.replace("\r\n", "\n")
    data = _encoded(new.replace("\n", "\r\n") if b"\r\n" in folder.read(path).replace(b"\0", b"") else new)
    check_size(path, data)
    # An edit can complete a credential that neither half is. One that a person put there blocks only its own line.
    excused = set(old.split("\n")) if secret_kind(old) else set()
    refuse_secrets("\n".join(line for line in new.split("\n") if line not in excused))
    return _Change(f"Edited {path}.", {path: old}, lambda: folder.write(path, data))


def _delete(folder: PageFolder, params: EditPage) -> _Change:
    path = _needed(params.path or None, "path")
    folder.check_removable(path, "deleted")
    earlier: dict[str, str | None] = {}
    for page in [file.path for file in folder.listing(path, whole=True)] if folder.is_folder(path) else [path]:
        try:
            earlier[page] = read_page(folder, page, params.scope).text
        except BadPagePath:
            if not page.rpartition("/")[2].startswith("."):  # Such as the files that a file manager leaves.
                raise Conflict(f"{page!r} is not text, so the history could not keep it. Delete it by hand.") from None
    return _Change(f"Deleted {path}.", earlier, lambda: folder.delete(path))


def _rename(folder: PageFolder, params: EditPage) -> _Change:
    old, new = _needed(params.old_path or params.path or None, "old_path"), _needed(params.new_path, "new_path")
    return _Change(f"Renamed {old} to {new}.", {old: None, new: None}, lambda: folder.rename(old, new))


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise BadParams("The text holds a NUL character, so the page could not be read back. Remove it.")
    return text.encode()


def _needed(value: T | None, name: str) -> T:
    if value is None:
        raise BadParams(f"This command needs `{name}`.")
    return value


_COMMANDS = {"create": _create, "str_replace": _replace, "insert": _insert, "delete": _delete, "rename": _rename}
