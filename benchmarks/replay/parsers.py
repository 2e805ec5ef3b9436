"""What a file defines, according to its language's own parser. Nothing here comes from Postil or tree-sitter."""

import ast
import base64
import json
import os
import re
import subprocess
import warnings
from pathlib import Path
from typing import NamedTuple

from replay import declarations

_HERE = Path(__file__).parent
_SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_COMPONENTS = (".vue", ".svelte")
_DECLARATION_READERS = {
    ".yml": declarations.key_rows,
    ".yaml": declarations.key_rows,
    ".json": declarations.key_rows,
    ".properties": declarations.property_rows,
    ".sql": declarations.table_rows,
    ".xml": declarations.statement_rows,
}
PARSED = (".py", ".pyi", ".go", ".java", ".ipynb", *_SCRIPTS, *_COMPONENTS, *_DECLARATION_READERS)
PARTLY_PARSED = (".properties", ".sql", ".xml", ".ipynb")
"""These may define more than is found here, such as a table's columns."""
_SCRIPT_ELEMENT = re.compile(r"(?ms)^\s*<script[^>]*>(.*?)</script>")


class Definition(NamedTuple):
    path: str
    name: str
    owner: str
    line: int
    end_line: int
    is_plain: bool
    """A top-level function or type, or a method of one: what every tool would call a symbol."""
    kind: str
    """What it is, if it is not plain but still something that people name: a field, member, key, table or query."""
    text: str

    @property
    def qualified_name(self):
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def key(self):
        return self.path, self.qualified_name


class Parsers:
    def __init__(self, scratch, typescript):
        self._scratch = scratch
        self._typescript = typescript
        self._processes = {}
        self._known = {}

    def definitions(self, path, text):
        """None for a file in another language, or with a syntax error."""
        if (path, text) not in self._known:
            rows, lines = self._rows(path, text), text.split("\n")
            self._known[path, text] = rows and [
                Definition(path, name, owner, line, end_line, is_plain, kind, "\n".join(lines[line - 1 : end_line]))
                for name, owner, line, end_line, is_plain, kind in rows
            ]
        return self._known[path, text]

    def close(self):
        for process in self._processes.values():
            process.communicate()

    def _rows(self, path, text):
        if not path.endswith(PARSED):
            return None
        if path.endswith((".py", ".pyi")):
            return _parse_python(text)
        if path.endswith(".ipynb"):
            return _notebook_rows(text)
        if read := _DECLARATION_READERS.get(Path(path).suffix):
            rows = read(text)
            return None if rows is None else list(rows)
        if path.endswith(".java"):
            return self._ask("java", base64.b64encode(text.encode()).decode())
        if path.endswith(_COMPONENTS):
            path, text = f"{path}.ts", _scripts_of(text)
        return self._ask("go" if path.endswith(".go") else "node", json.dumps({"path": path, "text": text}))

    def _ask(self, program, request):
        process = self._process(program)
        print(request, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    def _process(self, program):
        if program not in self._processes:
            if program == "go":
                command = [self._scratch / "definitions"]
                build = ["go", "build", "-o", *command, _HERE / "definitions.go"]
                subprocess.run(build, check=True, env={**os.environ, "CGO_ENABLED": "0"})
            elif program == "java":
                command = ["java", "-Dfile.encoding=UTF-8", _HERE / "Definitions.java"]
            elif not self._typescript.is_dir():
                raise SystemExit(f"Scripts need the typescript package, and there is none at {self._typescript}.")
            else:
                command = ["node", _HERE / "definitions.cjs", self._typescript]
            self._processes[program] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
            )
        return self._processes[program]


def _scripts_of(component):
    """The component's scripts, each on the lines where it stands."""
    code = ""
    for script in _SCRIPT_ELEMENT.finditer(component):
        code += "\n" * (component.count("\n", 0, script.start(1)) - code.count("\n")) + script[1]
    return code


def _notebook_rows(text):
    """The Python definitions of each code cell that parses, at their lines in the file."""
    rows, cells = [], {}
    for file_line, cell, is_code, line in declarations.cell_lines(text):
        if is_code:
            cells.setdefault(cell, []).append((file_line, line))
    for cell in cells.values():
        file_lines, lines = zip(*cell, strict=True)
        for name, owner, line, end_line, *rest in _parse_python("\n".join(lines)) or ():
            rows.append((name, owner, file_lines[line - 1], file_lines[end_line - 1], *rest))
    return rows


def _parse_python(text):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return list(_python_rows(ast.parse(text), "", is_plain=True))
    except SyntaxError:
        return None


def _python_rows(parent, owner, *, is_plain):
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, owner, node.lineno, node.end_lineno, is_plain, ""
            inner = f"{owner}.{node.name}".lstrip(".")
            yield from _python_rows(node, inner, is_plain=is_plain and isinstance(node, ast.ClassDef))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            kind = "field" if is_plain and isinstance(parent, ast.ClassDef) else ""
            for name in ast.walk(node):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    yield name.id, owner, name.lineno, node.end_lineno, False, kind
                elif isinstance(name, ast.Attribute) and isinstance(name.ctx, ast.Store):
                    yield name.attr, owner, name.end_lineno, node.end_lineno, False, ""
        elif not isinstance(node, ast.expr):
            yield from _python_rows(node, owner, is_plain=is_plain)
