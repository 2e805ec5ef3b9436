"""`query_memory`."""

from typing import cast

from postil.memory.call import Call
from postil.memory.search.files import search_files
from postil.memory.search.rendering import render
from postil.protocol.search import Answer, AnyHit, QueryMemory
from postil.ranking.query import parse_query


def query_memory(call: Call, params: QueryMemory) -> Answer:
    indexer = call.project.indexer
    query = parse_query(params.query, call.settings.search.synonyms)
    hits, current = search_files(indexer, query, params.type, params.offset + params.limit, params.explain)
    hits = hits[params.offset :]
    remarks = []
    if not current:
        remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    elif not indexer.is_complete():
        remarks.append('The index is partial: it holds the files seen so far. index_path with path "." adds the rest.')
    if indexer.background.failure:
        remarks.append(f"Indexing failed: {indexer.background.failure}"[:300])
    text = render(hits, remarks, params.offset, call.settings.search.max_text_chars)
    return Answer(hits=cast(list[AnyHit], hits), partial=bool(remarks), text=text)
