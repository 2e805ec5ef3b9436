"""An import-linter contract for rules about single functions, which whole-module imports cannot express."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

ROOT = Path(__file__).resolve().parents[2]


class ReservedNames(Contract):
    """Within `folder`, only the files and folders in `owners` may use the `names`.

    A name is dotted as its import would spell it, such as `threading.Thread`, and `*.read_bytes` stands for that
    attribute of anything.
    """

    folder = fields.StringField()
    owners = fields.ListField(subfield=fields.StringField())
    names = fields.ListField(subfield=fields.StringField())

    def check(self, graph, verbose):
        uses = []
        for file in sorted((ROOT / self.folder).rglob("*.py")):
            path = file.relative_to(ROOT).as_posix()
            if not path.startswith(tuple(self.owners)):
                uses += [
                    f"{path}:{line} uses {name}"
                    for line, name in names_used(file.read_text(encoding="utf-8"))
                    if any(fnmatchcase(name, reserved) for reserved in self.names)
                ]
        return ContractCheck(kept=not uses, metadata={"uses": uses})

    def render_broken_contract(self, check):
        for use in check.metadata["uses"]:
            output.print_error(use)


def names_used(source: str) -> Iterator[tuple[int, str]]:
    """Yield each attribute, imported name and called function in the source, with its line."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            yield node.lineno, ast.unparse(node)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.lineno, f"{node.module}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            yield node.lineno, node.func.id
