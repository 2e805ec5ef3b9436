"""`postil query`, and the printing of search hits."""

import os
import sys
from argparse import Namespace

from msgspec.structs import replace

from postil.extractors.decoding import decode
from postil.protocol.display.hits import abridge_later, hit_lines, keep_named
from postil.protocol.errors import BadParams, Unreadable
from postil.protocol.methods.search import (
    QUERY_MEMORY,
    Answer,
    CommitHit,
    DocHit,
    FileHit,
    Hit,
    NoteHit,
    PageHit,
    SymbolHit,
)
from postil.server.cli.bounded import read_bounded
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import apply_style, link_to_file, print_result, progress_bar
from postil.server.cli.wording import reword_advice

_MAX_PIPED_BYTES = 1 << 20


def query(arguments: Namespace) -> None:
    """Search the project, and print the hits."""
    params = {name: getattr(arguments, name) for name in ("type", "limit", "offset", "explain")}
    with CliContext(arguments) as context, progress_bar() as job:
        params["query"] = _read_piped_query(context) if arguments.text == ["-"] else " ".join(arguments.text)
        answer = context.perform(QUERY_MEMORY, job, files=list(map(context.absolute_path, arguments.file)), **params)
    print_answer(context, answer, arguments.json, arguments.offset)


def print_answer(context: CliContext, answer: Answer, as_json: bool, offset: int = 0) -> None:
    """Print each hit with a citation that the terminal can open. Remarks go to standard error."""
    if as_json or not answer.hits:
        print_result(answer, as_json, has_advice=True)
        return
    kept, count_line = keep_named(answer.hits, offset)
    for hit in abridge_later(kept):
        display_hit = _with_display_paths(hit, context)
        headline, *details = hit_lines(display_hit, shows_source=True)
        if isinstance(hit, FileHit) and isinstance(display_hit, FileHit):
            labels = (f"{display_hit.citation}-{hit.end_line}", display_hit.citation)
            label = next((label for label in labels if label in headline), display_hit.path)
            file = hit.file if isinstance(hit, PageHit) else os.path.join(context.root, hit.path)
            headline = headline.replace(label, link_to_file(apply_style(label, "cyan"), file), 1)
        print(headline, *(apply_style(detail, "dim") for detail in details), sep="\n  ")
    if count_line:
        print(reword_advice(count_line))
    for remark in answer.remarks:
        print(f"postil: {reword_advice(remark)}", file=sys.stderr)


def _read_piped_query(context: CliContext) -> str:
    data = read_bounded(
        sys.stdin.buffer, _MAX_PIPED_BYTES, "A query can be at most 1 MB. Give the report without its logs."
    )
    try:
        return decode(data, context.settings.index.encodings)
    except Unreadable as error:
        raise BadParams(f"The query is not text: {error}.") from None


def _with_display_paths(hit: Hit, context: CliContext) -> Hit:
    """Return a copy of a hit whose paths lead to their files from where the command was typed."""
    display_path = context.display_path
    if isinstance(hit, SymbolHit):
        hit = replace(hit, docs=[replace(link, path=display_path(link.path)) for link in hit.docs])
    if isinstance(hit, DocHit):
        hit = replace(hit, symbols=[replace(link, path=display_path(link.path)) for link in hit.symbols])
    if isinstance(hit, CommitHit):
        hit = replace(hit, files=list(map(display_path, hit.files)))
    if isinstance(hit, NoteHit):
        anchors = [replace(anchor, path=display_path(anchor.path)) if anchor.path else anchor for anchor in hit.anchors]
        hit = replace(hit, anchors=anchors)
    if isinstance(hit, FileHit):
        path = hit.file if isinstance(hit, PageHit) else display_path(hit.path)
        hit = replace(hit, path=path, citation=f"{path}:{hit.line}")
    return hit
