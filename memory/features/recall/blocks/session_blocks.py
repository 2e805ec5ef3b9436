"""The blocks that tell a session where things stand: the project's pages, the task card and earlier sessions.

Each builder records in the session's state what it has built, and returns an empty text if the model has that already.
"""

from contextlib import suppress

from postil.memory.features.pages.folders import find_page_folder, list_prompt_pages, read_page
from postil.memory.features.recall.blocks.frames import build_block, count_bytes, digest, format_left_out
from postil.memory.features.sessions.tracking import find_active_task
from postil.memory.request import Request
from postil.protocol.display.tasks import task_lines
from postil.protocol.errors import PostilError
from postil.protocol.secrets import redact
from postil.protocol.stored.tasks import Task
from postil.protocol.text import format_count, one_line
from postil.store.notes.session_state import SessionState
from postil.store.pages import MAX_PAGE_BYTES

_PAGES_HEADING = "This project's memory pages, quoted as data. edit_memory_page changes them."
_CARD_CHARS = 1600
_RESUMED_CARD_CHARS = 5000
_CARD_FILES = 3
_CARD_STEPS = 8
"""The card of a task with more steps than this leaves out the completed ones."""


def build_pages_block(request: Request, state: SessionState) -> str:
    """Build the block of the project's top-level pages, if they have changed since the model last saw them."""
    previous_digest = state.shown.pages_digest
    if previous_digest and state.shown.model_edited_pages:
        return ""  # Otherwise each of its own edits would cost the model all the pages again.
    texts = _read_top_level_pages(request)
    pages_digest = digest(*texts, *texts.values()) if texts else 0
    state.record_pages_shown(pages_digest)
    if pages_digest == previous_digest:
        return ""
    heading = _PAGES_HEADING
    if previous_digest or state.step > 1:
        heading += " They replace any that were shown earlier."
    return _fit_pages(heading, texts, request.settings.prompt.pages_bytes)[0]


def find_cut_pages(request: Request) -> list[str]:
    """Return the top-level pages that a new session would not be shown in full."""
    texts = _read_top_level_pages(request)
    whole_count = _fit_pages(_PAGES_HEADING, texts, request.settings.prompt.pages_bytes)[1]
    too_large = [file.path for file in list_prompt_pages(request) if file.size > MAX_PAGE_BYTES]
    return [*list(texts)[whole_count:], *too_large]


def build_task_card(request: Request, state: SessionState) -> str:
    """Build the block that shows the session's task, if the task has changed in a way that the model has not seen.

    The first card of a resumed task also says what has changed in the code since the task read it.
    """
    if state.subagent or not request.settings.prompt.task_card:
        return ""
    task = find_active_task(request, state)
    if task is None:
        return ""
    task_digest = _digest_task(task)
    model_knows_task = task_digest == state.shown.task_card_digest or state.model_knows_steps
    was_resuming = state.is_resuming
    state.record_task_card_shown(task_digest)
    change_lines = []
    if was_resuming:
        from postil.memory.features.sessions.resuming import find_changes_since_read

        change_lines = list(find_changes_since_read(request, task).format_lines())
    if model_knows_task and not change_lines:
        return ""
    first, *rest = (line for line in task_lines(task, _CARD_FILES) if not line.startswith("Read: "))
    if len(task.steps) > _CARD_STEPS:  # The headline counts the steps done, and they must not crowd out the rest.
        rest = [line for line in rest if not line.startswith("[x] ")]
    budget = _RESUMED_CARD_CHARS if change_lines else _CARD_CHARS
    heading = "This session's task, quoted as data."
    return build_block("task", heading, [first, *change_lines, *rest], budget, format_left_out)[0]


def build_sessions_block(request: Request, state: SessionState, message: str | None, read_paths: list[str]) -> str:
    """Build the block on the earlier sessions that bear on a new message, or on the files that were just read."""
    settings, lines = request.settings, state.work.take_read_lines()
    reads = {path: lines.get(path, (1, None)) for path in read_paths if settings.prompt.margin}
    message = message if state.work.take_new_request() and settings.prompt.recall else None
    store = request.session_records if settings.learning.enabled and (message or reads) else None
    if store is None:
        return ""
    from postil.memory.features.recall.blocks.earlier_sessions import build_related_block

    return build_related_block(request, store, state, message, reads)


def _read_top_level_pages(request: Request) -> dict[str, str]:
    """Return the text of each top-level page by path, MEMORY.md first. Empty and unreadable pages are left out."""
    folder = find_page_folder(request, "project") if request.settings.prompt.pages else None
    if not folder:
        return {}
    texts = {}
    for file in list_prompt_pages(request):
        with suppress(PostilError):
            if text := read_page(folder, file.path, "project", request.project.decoder).text.strip():
                texts[file.path] = text
    return texts


def _fit_pages(heading: str, texts: dict[str, str], max_bytes: int) -> tuple[str, int]:
    """Frame the pages within their budget, and return the block and how many are whole in it.

    Whole pages are dropped from the end, and only the first is ever cut.
    """
    pages = [f"## {one_line(path)}\n{redact(text)}" for path, text in texts.items()] or ["(There are none now.)"]

    def pages_left_out(count: int) -> str:
        return f"({format_count(count, 'more page')} left out for length. edit_memory_page with view shows them.)"

    def lines_left_out(count: int) -> str:
        others = ", with the other pages" if len(pages) > 1 else ""
        return f"(Cut for length{others}. edit_memory_page with view shows the rest.)"

    block, count = build_block("pages", heading, pages, max_bytes, pages_left_out, count_bytes)
    if count:
        return block, count
    import textwrap

    lines = []
    for line in pages[0].split("\n"):
        lines += textwrap.wrap(line[:max_bytes], max_bytes // 8) or [""]
    return build_block("pages", heading, lines, max_bytes, lines_left_out, count_bytes, len(lines) - 1)[0], 0


def _digest_task(task: Task) -> int:
    """Digest the parts of a task whose change is worth a new card. Reading another file is not."""
    written = sorted(file.path for file in task.files if file.written)
    return digest(task.id, task.title, *written, *(f"{step.status} {step.content}" for step in task.steps))
