"""The operation on pages, `edit_memory_page`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result

PageScope = Literal["project", "global"]


class EditPage(Params):
    """The parameters of `edit_memory_page`."""

    command: Literal["view", "create", "str_replace", "insert", "delete", "rename"]
    path: Annotated[str, Meta(description="Relative to the pages' folder. Leave it out to list that folder.")] = ""
    scope: Annotated[PageScope, Meta(description="Agents can only view global pages.")] = "project"
    view_range: Annotated[tuple[int, int] | None, Meta(description="view: first and last line; -1 is the end.")] = None
    file_text: Annotated[str | None, Meta(description="create: the page's text.")] = None
    old_str: Annotated[str | None, Meta(description="str_replace: text that occurs exactly once.")] = None
    new_str: Annotated[str, Meta(description="str_replace: what takes its place.")] = ""
    insert_line: Annotated[int | None, Meta(description="insert: the line to insert after; 0 is the top.")] = None
    insert_text: Annotated[str | None, Meta(description="insert: the text.")] = None
    old_path: Annotated[str | None, Meta(description="rename: the page or folder to move.")] = None
    new_path: Annotated[str | None, Meta(description="rename: where to.")] = None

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
    "View or edit this project's private Markdown pages, which people edit too. Top-level pages are shown in every "
    "session, MEMORY.md first, so keep that a short index and put details in subfolders.",
    saves_text=True,
    counts_as="write",
)
