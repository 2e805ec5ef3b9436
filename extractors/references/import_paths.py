"""Reading imports that are written as paths, which may be grouped as in `use a::{b, c::{d, e}}`."""

from tree_sitter import Node

from postil.extractors.code.spans import TYPE_KINDS
from postil.extractors.references.captures import QueryMatches, first
from postil.extractors.references.expressions import PATH_PART, ExpressionTable
from postil.extractors.references.rules import Rules
from postil.protocol.extracted.references import Facts, Op


def read_import_paths(rules: Rules, matches: QueryMatches, table: ExpressionTable, facts: Facts) -> None:
    """Add what each `@import.path` binds to a file's imports."""
    prefixes = {node.id for node in matches.nodes("import.prefix")}
    defined = {declaration.name for declaration in facts.declarations if declaration.kind in TYPE_KINDS}
    seen = set()
    for captures in sorted(matches.having("import.path"), key=lambda found: found["import.path"][0].start_byte):
        node = captures["import.path"][0]
        if node.id in seen:
            continue
        seen.add(node.id)
        parts = [part for piece in _pieces(node, prefixes) for part in PATH_PART.findall(table.text(piece))]
        if parts[1:] and parts[-1] in ("self", "_", "given"):  # Each stands for the path before it.
            parts.pop()
        if not parts:
            continue
        is_known = parts[0] in facts.imports or parts[0] in defined
        is_relative = rules.relative_imports == "always" or (rules.relative_imports == "known" and is_known)
        value = table.name(parts[0], node.start_byte)[0] if is_relative else table.add(Op.MODULE)
        for part in parts[1:] if is_relative else parts:
            value = table.add(Op.MEMBER, value, part)
        if "import.all" in captures:
            facts.wildcards.append(value)
            continue
        alias = first(captures, "import.alias")
        bound = table.text(alias) if alias else parts[-1]
        facts.imports[bound] = table.either([facts.imports.get(bound, value), value])
        if bound != parts[-1]:
            facts.renames.setdefault(parts[-1], []).append(bound)


def _pieces(path: Node, prefixes: set[int]) -> list[Node]:
    """List the prefixes that stand before a path or before a group around it, and then the path."""
    pieces = [path]
    node: Node | None = path
    while node and node.parent and node.parent.parent:
        sibling = node.prev_sibling
        while sibling and sibling.type != "," and (not sibling.is_named or sibling.id in prefixes):
            if sibling.is_named:
                pieces.append(sibling)
            sibling = sibling.prev_sibling
        node = node.parent
    return pieces[::-1]
