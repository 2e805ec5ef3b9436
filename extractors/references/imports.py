"""Reading what a file imports and exports."""

import re

from postil.extractors.references.captures import Captures, QueryMatches, first
from postil.extractors.references.expressions import PATH_PART, ExpressionTable
from postil.extractors.references.import_paths import read_import_paths
from postil.extractors.references.rules import Rules
from postil.protocol.extracted.references import DEFAULT_EXPORT, Facts, Op

_MAJOR_VERSION = re.compile(r"[/.]v\d+$")


def read_imports(rules: Rules, matches: QueryMatches, table: ExpressionTable, facts: Facts) -> None:
    """Fill in a file's package, imports, exports and renames."""
    facts.package = ".".join(part for node in matches.nodes("package") for part in PATH_PART.findall(table.text(node)))
    read_import_paths(rules, matches, table, facts)
    seen = set()
    for captures in matches.having("import.module"):
        subject = first(captures, "import.name", "import.default", "import.module")
        if subject and subject.id not in seen:
            seen.add(subject.id)
            _read_import(rules, captures, table, facts)
    for captures in matches.having("export.value"):
        value, exported = captures["export.value"][0], first(captures, "export.name")
        name, own_name = table.text(exported) if exported else DEFAULT_EXPORT, table.text(value)
        if PATH_PART.fullmatch(own_name):
            facts.exports[name] = table.name(own_name, value.start_byte)[0]
            _add_rename(facts, own_name, name)
        else:
            facts.exports[name] = table.of(value)


def _read_import(rules: Rules, captures: Captures, table: ExpressionTable, facts: Facts) -> None:
    module = table.text(captures["import.module"][0]).strip("\"'`<>")
    alias = first(captures, "import.alias", "import.default")
    if "import.default" in captures or "import.name" in captures:
        name = table.text(captures["import.name"][0]) if "import.name" in captures else DEFAULT_EXPORT
        value = table.add(Op.MEMBER, table.add(Op.MODULE, name=module), name)
    else:
        if rules.binds_first_part and not alias and "import.all" not in captures:
            module = module.partition(rules.separator)[0]
        name = _MAJOR_VERSION.sub("", module).rpartition(rules.separator)[2]
        value = table.add(Op.MODULE, name=module)
        if rules.has_scripts:  # What `require` gives may be the one thing that the module exports.
            name = DEFAULT_EXPORT
    if "import.all" in captures:
        facts.wildcards.append(value)
        return
    bound = table.text(alias) if alias else name
    names = facts.exports if "export" in captures else facts.imports
    names[bound] = table.either([names.get(bound, value), value])
    _add_rename(facts, name, bound)


def _add_rename(facts: Facts, name: str, alias: str) -> None:
    if alias != name:
        facts.renames.setdefault(name, []).append(alias)
