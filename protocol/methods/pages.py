"""The operation on pages, `edit_memory_page`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import MAY_BE_EMPTY, Operation, Params, Result

PageScope = Literal["project", "global"]


class EditPage(Params):
    """The parameters of `edit_memory_page`."""

    command: Literal["view", "create", "str_replace", "insert", "delete", "rename"]
    path: Annotated[str, Meta(description="In the pages' folder. Leave it out to list.")] = ""
    scope: Annotated[PageScope, Meta(description="Agents can only view global pages.")] = "project"
    view_range: Annotated[tuple[int, int] | None, Meta(description="view: first and last line; -1 is the end.")] = None
    file_text: Annotated[str | None, MAY_BE_EMPTY] = None
    old_str: Annotated[str | None, Meta(description="Text that occurs exactly once.")] = None
    new_str: Annotated[str, MAY_BE_EMPTY] = ""
    insert_line: Annotated[int | None, Meta(description="Insert after this line; 0 is the top.")] = None
    insert_text: Annotated[str | None, MAY_BE_EMPTY] = None
    old_path: Annotated[str | None, Meta(description="rename: the page or folder to move, if not `path`.")] = None
    new_path: str | None = None

    def only_reads(self) -> bool:
        """Whether the command only views a page or a folder."""
        return self.command == "view"


class Page(Struct):
    """A page with its text."""

    path: str
    scope: PageScope
    file: str
    """Where it is on disk, for people to edit."""
    text: str


class PageResult(Result):
    """The result of `edit_memory_page` and of `panel/save_page`."""

    page: Page | None = None
    paths: list[str] = []
    """The pages in a folder that was viewed."""


EDIT_MEMORY_PAGE = Operation(
    "edit_memory_page",
    EditPage,
    PageResult,
    "agent",
    "View or edit this project's private Markdown pages. Every session is shown the top-level ones, so keep MEMORY.md "
    "a short index and put details in subfolders.",
    core_params=("command", "path", "file_text", "old_str", "new_str", "insert_line", "insert_text", "new_path"),
    destructive=True,
    saves_text=True,
    counts_as="write",
)
