"""Checking the uses of a symbol against marks in a fixture's comments."""

import re

from postil.memory.features.references import find_callees, find_references
from postil.protocol.calls import Caller

_MARK = re.compile(r"(?:#|//|<!--|--) (sure|possible): ([\w., ]+?)(?: -->)?$")


def ask(client, question, path, name, nth=0):
    """Call `find_references` or `find_callees` for the `nth` symbol of this qualified name."""
    with client.memory.request(Caller(root=str(client.root))) as request:
        symbols = request.project.indexer.read(lambda reader: reader.entries(reader.file_at(path)))
        return question(request, path, [symbol for symbol in symbols if symbol.qualified_name == name][nth])


def uses_of(client, path, name, nth=0):
    """Map each use's `path:line` to `sure` or `possible`."""
    uses = ask(client, find_references, path, name, nth).uses
    return {f"{use.path}:{use.line}": "sure" if use.sure else "possible" for use in uses}


def callees_of(client, path, name):
    return [(one.path, one.symbol.qualified_name, one.line, one.sure) for one in ask(client, find_callees, path, name)]


def check_uses(scene, files, **symbols):
    """Check that each symbol is used on exactly the lines that are marked `sure: LABEL` or `possible: LABEL`."""
    client = scene.local(files)
    expected = {label: {} for label in symbols}
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            if mark := _MARK.search(line):
                for label in mark[2].split(", "):
                    expected[label][f"{path}:{number}"] = mark[1]
    assert {label: uses_of(client, *symbol) for label, symbol in symbols.items()} == expected
