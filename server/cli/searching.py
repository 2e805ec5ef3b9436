"""`postil query`."""

import os
import sys
from argparse import Namespace

import msgspec

from postil.memory.search.rendering import hit_lines
from postil.protocol.calls import checked
from postil.protocol.operations import INDEX_PATH, QUERY_MEMORY
from postil.protocol.search import DocHit, FileHit, Hit, SymbolHit
from postil.server.cli.shell import Shell
from postil.server.cli.terminal import linked, progress_bar, show, styled


def query(arguments: Namespace) -> None:
    params = {name: getattr(arguments, name) for name in ("type", "limit", "offset", "explain")}
    params["query"] = " ".join(arguments.text).encode(errors="replace").decode()
    checked(params, QUERY_MEMORY.params, "query")
    with Shell(arguments) as shell:
        with progress_bar() as job:
            shell.perform(INDEX_PATH, job, path=".")
        answer = shell.perform(QUERY_MEMORY, **params)
    if arguments.json or not answer.hits:
        show(answer, arguments.json)
        return
    for hit in answer.hits:
        local = _from_here(hit, shell)
        first, *details = hit_lines(local)
        if isinstance(hit, FileHit) and isinstance(local, FileHit):
            place = local.citation if first.startswith(local.citation) else local.path
            first = first.replace(place, linked(styled(place, "cyan"), os.path.join(shell.root, hit.path)), 1)
        print(first, *(styled(detail, "dim") for detail in details), sep="\n  ")
    if answer.partial:
        print("postil: The index is partial, so there may be more hits.", file=sys.stderr)


def _from_here(hit: Hit, shell: Shell) -> Hit:
    replace = msgspec.structs.replace
    if isinstance(hit, SymbolHit):
        hit = replace(hit, docs=[replace(link, path=shell.shown(link.path)) for link in hit.docs])
    if isinstance(hit, DocHit):
        hit = replace(hit, symbols=[replace(link, path=shell.shown(link.path)) for link in hit.symbols])
    if isinstance(hit, FileHit):
        hit = replace(hit, path=shell.shown(hit.path), citation=f"{shell.shown(hit.path)}:{hit.line}")
    return hit
