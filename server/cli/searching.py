"""`postil query`."""

import os
import sys
from argparse import Namespace

import msgspec

from postil.protocol.display.hits import hit_lines
from postil.protocol.methods.search import QUERY_MEMORY, Answer, DocHit, FileHit, Hit, NoteHit, PageHit, SymbolHit
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import linked, progress_bar, show, styled


def query(arguments: Namespace) -> None:
    params = {name: getattr(arguments, name) for name in ("type", "limit", "offset", "explain")}
    params["query"] = " ".join(arguments.text)
    with CliContext(arguments) as context, progress_bar() as job:
        answer = context.perform(QUERY_MEMORY, job, **params)
    show_answer(context, answer, arguments.json)


def show_answer(context: CliContext, answer: Answer, as_json: bool) -> None:
    if as_json or not answer.hits:
        show(answer, as_json)
        return
    for hit in answer.hits:
        local = _from_here(hit, context)
        first, *details = hit_lines(local)
        if isinstance(hit, FileHit) and isinstance(local, FileHit):
            place = local.citation if local.citation in first else local.path
            file = hit.file if isinstance(hit, PageHit) else os.path.join(context.root, hit.path)
            first = first.replace(place, linked(styled(place, "cyan"), file), 1)
        print(first, *(styled(detail, "dim") for detail in details), sep="\n  ")
    for remark in answer.remarks:
        print(f"postil: {remark}", file=sys.stderr)


def _from_here(hit: Hit, context: CliContext) -> Hit:
    replace = msgspec.structs.replace
    if isinstance(hit, SymbolHit):
        hit = replace(hit, docs=[replace(link, path=context.shown(link.path)) for link in hit.docs])
    if isinstance(hit, DocHit):
        hit = replace(hit, symbols=[replace(link, path=context.shown(link.path)) for link in hit.symbols])
    if isinstance(hit, NoteHit):
        hit = replace(hit, anchors=[replace(a, path=a.path and context.shown(a.path)) for a in hit.anchors])
    if isinstance(hit, PageHit):
        return replace(hit, path=hit.file, citation=f"{hit.file}:{hit.line}")
    if isinstance(hit, FileHit):
        hit = replace(hit, path=context.shown(hit.path), citation=f"{context.shown(hit.path)}:{hit.line}")
    return hit
