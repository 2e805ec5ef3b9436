"""The handlers of `edit_memory_page` and `panel/save_page`.

Each command first plans a change, and touches nothing. `_commit_change` then records the earlier text and applies it.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from postil.memory.features.pages.folders import (
    find_page_folder,
    format_page,
    list_prompt_pages,
    page_subject,
    read_page,
)
from postil.memory.notebook.page_index import is_searched
from postil.memory.request import Request
from postil.memory.secret_check import refuse_secrets
from postil.protocol.errors import BadPagePath, BadParams, Conflict, Forbidden, NotFound
from postil.protocol.methods.pages import EditPage, PageResult, PageScope
from postil.protocol.methods.panel import SavePage
from postil.protocol.secrets import redact, secret_kind
from postil.protocol.text import fit_lines, one_line
from postil.store.locks import file_lock
from postil.store.pages import PageFolder, check_size

T = TypeVar("T")


class _PageChange(NamedTuple):
    """A change to pages that is planned but not yet made."""

    message: str
    old_texts: dict[str, str | None]
    """For each path that it touches, the text that it replaces or deletes, if any."""
    apply: Callable[[], None]
    """Makes the change. One that loses text runs after its history is committed, so its plan must check everything."""


def edit_memory_page(request: Request, params: EditPage) -> PageResult:
    """View, create, edit, delete or rename a page or a folder of pages."""
    if params.command == "view":
        return _view(request, params)
    plan = _PLANNERS[params.command]
    return _commit_change(request, params.scope, params.command, lambda folder: plan(folder, params))


def save_page(request: Request, params: SavePage) -> PageResult:
    """Replace a page's whole text or delete the page, unless the page has changed since the panel showed it."""

    def plan(folder: PageFolder) -> _PageChange:
        if read_page(folder, params.path, params.scope).text != params.was:
            raise Conflict(f"{params.path!r} has changed since you opened it. Look at it again first.")
        if params.text is None:
            return _plan_delete(folder, EditPage("delete", params.path, params.scope))
        return _plan_rewrite(folder, params.path, params.was, params.text)

    return _commit_change(request, params.scope, "delete" if params.text is None else "edit", plan)


def _commit_change(
    request: Request, scope: PageScope, action: str, plan: Callable[[PageFolder], _PageChange]
) -> PageResult:
    """Plan a change under the pages' lock, record it in the history, and make it.

    A change that loses text is made only once the history has committed that text. Any other is made within the
    transaction, so that a failure leaves no event.
    """
    if scope == "global" and request.author != "user":
        raise Forbidden("Global pages are the user's to edit. Write a project page, or tell the user.")
    notebook = request.notebook
    store = notebook.global_store if scope == "global" else notebook.open_or_create().notes
    folder = find_page_folder(request, scope)
    assert folder
    with file_lock(request.home, "pages"):
        with store.writing() as writer:
            change = plan(folder)
            writer.record(
                request.event(action, page_subject(path), change.message, text and redact(text))
                for path, text in change.old_texts.items()
            )
            loses_text = any(change.old_texts.values())
            if not loses_text:
                change.apply()
        if loses_text:
            change.apply()
    return PageResult(text=change.message + (_remark_on_budget(request, change) if scope == "project" else ""))


def _remark_on_budget(request: Request, change: _PageChange) -> str:
    """Warn if the change was to a page that every session is shown, and those pages no longer fit."""
    sizes = {file.path: file.size for file in list_prompt_pages(request)}
    total, budget = sum(sizes.values()), request.settings.prompt.pages_bytes
    if total <= budget or sizes.keys().isdisjoint(change.old_texts):
        return ""
    return (
        f" The top-level pages now hold {total:,} bytes, and a prompt is cut at {budget:,} (prompt.pages_bytes). "
        "Move some text to a page in a folder."
    )


def _view(request: Request, params: EditPage) -> PageResult:
    """Show a page, or list a folder."""
    folder = find_page_folder(request, params.scope)
    path = "" if params.path in ("/", ".") else params.path
    if path and not folder:
        raise NotFound("This project has no pages yet. Make one with `create`.")
    if path and folder and not folder.is_folder(path):
        return _view_page(folder, path, params)
    files = folder.listing(path) if folder else []
    lines = [f"{one_line(file.path)} ({file.size:,} bytes)" for file in files]
    text = fit_lines(lines, request.settings.search.max_text_chars, lambda count: f"({count} more pages.)")[0]
    return PageResult(paths=[file.path for file in files], text=text or "There are no pages here yet.")


def _view_page(folder: PageFolder, path: str, params: EditPage) -> PageResult:
    page = read_page(folder, path, params.scope)
    first, last = params.view_range or (1, -1)
    if first < 1 or (last != -1 and last < first):
        raise BadParams("`view_range` is [first, last], with 1 <= first <= last. A last of -1 means the end.")
    line_count = page.text.removesuffix("\n").count("\n") + 1
    if first > line_count:
        raise BadParams(f"{path!r} ends at line {line_count}. Start `view_range` there or before.")
    return PageResult(page=page, text=format_page(page, first, None if last == -1 else last))


def _plan_create(folder: PageFolder, params: EditPage) -> _PageChange:
    path = _require(params.path or None, "path")
    text = _require(params.file_text, "file_text")
    if folder.exists(path):
        raise Conflict(f"{path!r} exists already. Change it with str_replace or insert, or delete it first.")
    remark = "" if is_searched(path, params.scope) else " Search leaves it out; give it a name such as topic.md."
    return _PageChange(f"Created {path}.{remark}", {path: None}, lambda: folder.write(path, _encode(text)))


def _plan_replace(folder: PageFolder, params: EditPage) -> _PageChange:
    old = _require(params.old_str or None, "old_str").replace("\r\n", "\n")
    text = read_page(folder, params.path, params.scope).text
    first = text.find(old)
    if first < 0 or text.find(old, first + 1) >= 0:
        problem = "does not occur" if first < 0 else "occurs more than once"
        raise Conflict(f"`old_str` {problem} in {params.path!r}. View the page, and give text that occurs just once.")
    return _plan_rewrite(folder, params.path, text, text.replace(old, params.new_str))


def _plan_insert(folder: PageFolder, params: EditPage) -> _PageChange:
    after_line = _require(params.insert_line, "insert_line")
    inserted = _require(params.insert_text, "insert_text")
    text = read_page(folder, params.path, params.scope).text
    lines = text.removesuffix("\n").split("\n") if text else []
    if not 0 <= after_line <= len(lines):
        raise BadParams(f"`insert_line` runs from 0 to {len(lines)} in {params.path!r}. Correct it.")
    lines.insert(after_line, inserted.removesuffix("\n"))
    return _plan_rewrite(folder, params.path, text, "\n".join(lines) + "\n")


def _plan_rewrite(folder: PageFolder, path: str, old: str, new: str) -> _PageChange:
    """Plan the replacement of a page's text. It is written in UTF-8, and keeps its line ends."""
    new = new.replace("\r\n", "\n")
    uses_crlf = b"\r\n" in folder.read(path).replace(b"\0", b"")  # UTF-16 has a NUL between the two.
    data = _encode(new.replace("\n", "\r\n") if uses_crlf else new)
    check_size(path, data)
    # The whole page is checked, since an edit can complete a credential. If a person has already put one there, only
    # new lines are, or the page could never be edited.
    exempt_lines = set(old.split("\n")) if secret_kind(old) else set()
    refuse_secrets("\n".join(line for line in new.split("\n") if line not in exempt_lines))
    return _PageChange(f"Edited {path}.", {path: old}, lambda: folder.write(path, data))


def _plan_delete(folder: PageFolder, params: EditPage) -> _PageChange:
    path = _require(params.path or None, "path")
    folder.check_removable(path, "deleted")
    pages = [file.path for file in folder.listing(path, whole=True)] if folder.is_folder(path) else [path]
    old_texts: dict[str, str | None] = {}
    for page in pages:
        try:
            old_texts[page] = read_page(folder, page, params.scope).text
        except BadPagePath:
            is_hidden = page.rpartition("/")[2].startswith(".")  # Such as the files that a file manager leaves.
            if not is_hidden:
                raise Conflict(f"{page!r} is not text, so the history could not keep it. Delete it by hand.") from None
    return _PageChange(f"Deleted {path}.", old_texts, lambda: folder.delete(path))


def _plan_rename(folder: PageFolder, params: EditPage) -> _PageChange:
    old = _require(params.old_path or params.path or None, "old_path")
    new = _require(params.new_path, "new_path")
    return _PageChange(f"Renamed {old} to {new}.", {old: None, new: None}, lambda: folder.rename(old, new))


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise BadParams("The text contains a NUL character, so the page could not be read back. Remove it.")
    return text.encode()


def _require(value: T | None, name: str) -> T:
    if value is None:
        raise BadParams(f"This command needs `{name}`.")
    return value


_PLANNERS = {
    "create": _plan_create,
    "str_replace": _plan_replace,
    "insert": _plan_insert,
    "delete": _plan_delete,
    "rename": _plan_rename,
}
