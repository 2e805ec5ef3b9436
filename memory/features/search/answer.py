"""`query_memory`: one answer from the code, the documents, the notes and the pages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.features.search import variants
from postil.memory.features.search.intent import Search, understood
from postil.memory.features.search.listing import as_listing
from postil.memory.features.search.sources import BLENDED_HITS, SOURCES
from postil.memory.request import Request
from postil.protocol.display.hits import render
from postil.protocol.errors import PostilError
from postil.protocol.methods.search import Answer, AnyHit, Hit, QueryMemory
from postil.protocol.text import counted, one_line
from postil.ranking.query import parse_query


def query_memory(request: Request, params: QueryMemory) -> Answer:
    if params.type in ("all", "symbol", "doc"):
        backfill_for_search(request)
    search = understood(request, params, as_listing(params.query) if params.type not in ("symbol", "doc") else None)
    hits = _found(search)
    if not hits and not search.total and search.query.text != params.query.strip():
        # "All tasks run twice" was a search after all.
        search = understood(request, params, None)
        hits = _found(search)
    hits = hits if search.total is not None else hits[params.offset : search.count]
    is_partial = bool(search.remarks)
    if search.total is not None and search.total > search.count:
        search.remarks.append(f"{search.total} in all; ask with offset={search.count} for more.")
    if search.type in ("all", "note", "rule") and (problems := request.notebook.files_left_out()):
        path, problem = next(iter(problems.items()))
        more = f" `postil doctor` names {len(problems) - 1} more." * (len(problems) > 1)
        search.remarks.append(one_line(f"The shared note {path} is left out: {problem}.{more}", 300))
    ending = _task_count(request) if params.type == "all" and search.type != "task" and search.has_store else []
    text = render(hits, [*search.remarks, *ending], params.offset, request.settings.search.max_text_chars)
    return Answer(
        hits=cast(list[AnyHit], hits), partial=is_partial, remarks=search.remarks, total=search.total, text=text
    )


def _found(search: Search) -> Sequence[Hit]:
    """With the query's variants, if the host has asked its model for them beforehand."""
    settings, source = search.request.settings, SOURCES[search.type]
    is_expanded = settings.host_model.expansion and not search.is_listing
    if not (texts := is_expanded and search.request.project.pending_prompts.variants.get(search.params.query)):
        return source(search)
    search = replace(search, limit=max(search.limit, BLENDED_HITS - search.params.offset))
    hits, queries = source(search), [parse_query(text, settings.search.synonyms) for text in texts]
    others = [source(replace(search, query=query, remarks=[], is_variant=True)) for query in queries]
    return variants.merged(hits, others) if any(others) else hits


def _task_count(request: Request) -> list[str]:
    with suppress(PostilError):
        if count := sum(not task.archived for task in request.notebook.tasks().values()):
            return [f"This project has {counted(count, 'task')}; manage_task lists them."]
    return []
