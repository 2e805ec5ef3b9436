"""What a file defines, according to its language's own parser. Nothing here comes from Postil or tree-sitter."""

import ast
import json
import os
import subprocess
import warnings
from pathlib import Path
from typing import NamedTuple

_HERE = Path(__file__).parent
_SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
PARSED = (".py", ".pyi", ".go", *_SCRIPTS)


class Definition(NamedTuple):
    path: str
    name: str
    owner: str
    line: int
    end_line: int
    is_plain: bool
    """A top-level function or type, or a method of one: what every tool would call a symbol."""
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
                Definition(path, name, owner, line, end_line, is_plain, "\n".join(lines[line - 1 : end_line]))
                for name, owner, line, end_line, is_plain in rows
            ]
        return self._known[path, text]

    def close(self):
        for process in self._processes.values():
            process.communicate()

    def _rows(self, path, text):
        if path.endswith((".py", ".pyi")):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    return list(_python_rows(ast.parse(text), "", is_plain=True))
            except SyntaxError:
                return None
        if not path.endswith(PARSED):
            return None
        process = self._process("go" if path.endswith(".go") else "node")
        print(json.dumps({"path": path, "text": text}), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    def _process(self, program):
        if program not in self._processes:
            if program == "go":
                command = [self._scratch / "definitions"]
                build = ["go", "build", "-o", *command, _HERE / "definitions.go"]
                subprocess.run(build, check=True, env={**os.environ, "CGO_ENABLED": "0"})
            elif not self._typescript.is_dir():
                raise SystemExit(f"Scripts need the typescript package, and there is none at {self._typescript}.")
            else:
                command = ["node", _HERE / "definitions.cjs", self._typescript]
            self._processes[program] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
            )
        return self._processes[program]


def _python_rows(parent, owner, *, is_plain):
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, owner, node.lineno, node.end_lineno, is_plain
            inner = f"{owner}.{node.name}".lstrip(".")
            yield from _python_rows(node, inner, is_plain=is_plain and isinstance(node, ast.ClassDef))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for name in ast.walk(node):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    yield name.id, owner, name.lineno, node.end_lineno, False
        elif not isinstance(node, ast.expr):
            yield from _python_rows(node, owner, is_plain=is_plain)
