"""The handler of `query_memory`, which gives one answer from the code, the documents, the notes and the pages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from msgspec import structs

from postil.memory.features.indexing.backfill import backfill_after_miss, backfill_for_search
from postil.memory.features.search.intent import Search, plan_search
from postil.memory.features.search.listing import parse_listing
from postil.memory.features.search.session_records import point_to_session
from postil.memory.features.search.sources import RERANK_DEPTH, SOURCES
from postil.memory.features.search.variants import merge_variant_hits
from postil.memory.request import Request
from postil.protocol.display.hits import format_hits
from postil.protocol.errors import PostilError
from postil.protocol.methods.search import Answer, AnyHit, FileHit, Hit, QueryMemory, SymbolHit
from postil.protocol.text import format_count, one_line
from postil.ranking.query import parse_query
from postil.ranking.reports.report import MAX_REPORT_CHARS, is_report
from postil.ranking.words import split_identifier, stem

_MAX_NAMESAKES = 3
_MAX_LOOSE_HITS = 3


def query_memory(request: Request, params: QueryMemory) -> Answer:
    """Search or list what the query asks for, and return one page of hits, as data and as text."""
    if params.type in ("all", "symbol", "doc"):
        backfill_for_search(request)
    listing = None if params.type in ("symbol", "doc", "commit") else parse_listing(params.query)
    if listing and is_report(params.query):
        listing = None
    search = plan_search(request, params, listing)
    hits = _find_hits(search)
    if listing and not hits and not search.total and search.query.text != params.query.strip():
        # It was taken for a listing, but "All tasks run twice" is a search.
        search = plan_search(request, params, None)
        hits = _find_hits(search)
    if not hits and search.type in ("all", "symbol", "doc") and backfill_after_miss(request):
        search.remarks.clear()
        hits = _find_hits(search)
    is_partial = bool(search.remarks)
    # A note or a page that answers the query makes the remark needless.
    if search.unread and not params.offset and (not hits or isinstance(hits[0], FileHit)):
        search.remarks.append(search.unread)
    unknown_names = [name for name in search.unknown_names if not any(name in hit.title for hit in hits)]
    if unknown_names and not params.offset and hits and isinstance(hits[0], FileHit):
        names = one_line(" or ".join(unknown_names[:_MAX_NAMESAKES]), 200)
        search.remarks.append(f"No file that is searched has the name {names}. The hits only share words with it.")
        if search.unknown_names == (search.query.name,) and not params.limit:
            hits = hits[:_MAX_LOOSE_HITS]
    if missing := [path for path in search.query.within if not (hits or request.work_tree.exists(path))]:
        search.remarks.append(
            one_line(f"There is no file or folder {missing[0]}. `files` takes paths from the root.", 300)
        )
    if search.similar_fix and not params.offset:
        search.remarks.append(search.similar_fix)
    if search.report and hits and _lacks_history(request):
        search.remarks.append("Past commits can improve this answer; `postil index` reads them.")
    if search.report and len(params.query) > MAX_REPORT_CHARS:
        search.remarks.append(f"Only the first {MAX_REPORT_CHARS:,} characters of the query were read.")
    if search.total is None:
        hits = hits[params.offset : search.count]
    elif search.total > search.count:
        search.remarks.append(f"{search.total} in all; ask with offset={search.count} for more.")
    if search.type in ("all", "note", "rule"):
        search.remarks += _describe_skipped_notes(request)
    footer = _describe_tasks(request) if params.type == "all" and search.type != "task" and search.has_store else []
    if params.type == "all" and search.type == "all" and search.has_store and not params.offset:
        footer += point_to_session(search)
    namesakes = _find_namesakes(search) if listing and not params.offset else []
    footer += [one_line(f"Code with that name: {hit.citation} {hit.qualified_name}", 300) for hit in namesakes]
    text = format_hits(hits, [*search.remarks, *footer], params.offset, request.settings.search.max_text_chars)
    hits = [*hits, *namesakes][: max(search.limit, len(hits))]
    return Answer(
        hits=cast(list[AnyHit], hits), partial=is_partial, remarks=search.remarks, total=search.total, text=text
    )


def _find_hits(search: Search) -> Sequence[Hit]:
    """Run the search, and also the query's variants if the host has asked its model for them beforehand."""
    settings, source = search.request.settings, SOURCES[search.type]
    if not settings.host_model.expansion or search.is_listing or search.report:
        return source(search)
    variants = search.request.project.pending_prompts.variants.get(search.params.query)
    if not variants:
        return source(search)
    search = replace(search, limit=max(search.limit, RERANK_DEPTH - search.params.offset))
    hits = source(search)
    queries = [parse_query(variant, settings.search.synonyms) for variant in variants]
    queries = [structs.replace(query, within=search.query.within) for query in queries]
    variant_hits = [source(replace(search, query=query, remarks=[], is_variant=True)) for query in queries]
    return merge_variant_hits(hits, variant_hits) if any(variant_hits) else hits


def _lacks_history(request: Request) -> bool:
    """Tell whether there are commits that nothing has read, and that this process will not read in the background."""
    commits = request.project.commits
    return not (request.mode.long_lived or commits.exists) and commits.tip(request.settings) is not None


def _find_namesakes(listed: Search) -> list[SymbolHit]:
    """Find the symbols whose names hold every word of a query that was taken for a listing, as `list_notes` does."""
    search = plan_search(listed.request, listed.params, None)
    if search.type != "all" or listed.type == "all":
        return []
    words = set(map(stem, split_identifier("_".join(listed.params.query.split()))))
    with suppress(PostilError):
        hits = SOURCES["symbol"](replace(search, type="symbol"))
        symbols = (hit for hit in hits if isinstance(hit, SymbolHit))
        named = [
            hit
            for hit in symbols
            if words and words <= set(map(stem, split_identifier(hit.qualified_name.replace(".", "_"))))
        ]
        return named[:_MAX_NAMESAKES]
    return []


def _describe_skipped_notes(request: Request) -> list[str]:
    """Return a remark on the first shared note that could not be loaded, if there is one."""
    problems = request.notebook.files_left_out()
    if not problems:
        return []
    path, problem = next(iter(problems.items()))
    remark = f"The shared note {path} is left out: {problem}."
    if len(problems) > 1:
        remark += f" `postil doctor` names {len(problems) - 1} more."
    return [one_line(remark, 300)]


def _describe_tasks(request: Request) -> list[str]:
    """Return a line that counts the project's tasks, if it has any. A search of all types does not include them."""
    with suppress(PostilError):
        if count := sum(not task.archived for task in request.notebook.tasks().values()):
            return [f"This project has {format_count(count, 'task')}; manage_task lists them."]
    return []
