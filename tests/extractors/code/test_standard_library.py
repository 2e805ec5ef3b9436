import ast
import sysconfig
import tokenize
from pathlib import Path

from postil.extractors.code.languages import language_of
from postil.extractors.code.symbols import extract_symbols

NOT_THE_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test"}


def definitions(tree):
    """The qualified name and line of each function and class that stands in no function."""
    pending = [(tree, "")]
    while pending:
        node, qualifier = pending.pop()
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield qualifier + child.name, child.lineno
                if isinstance(child, ast.ClassDef):
                    pending.append((child, f"{qualifier}{child.name}."))
            elif not isinstance(child, ast.expr):
                pending.append((child, qualifier))


def test_definitions_stand_on_the_lines_that_ast_gives():
    root = Path(sysconfig.get_path("stdlib"))
    total, missed = 0, []
    for path in root.rglob("*.py"):
        if NOT_THE_LIBRARY.isdisjoint(path.relative_to(root).parts):
            with tokenize.open(path) as file:
                text = file.read()
            expected = set(definitions(ast.parse(text)))
            symbols = extract_symbols(language_of(path.name), text.encode())
            total += len(expected)
            missed += [(path.name, *key) for key in expected - {(s.qualified_name, s.line) for s in symbols}]
    print(f"{total - len(missed)} of {total} definitions")
    assert total > 5000
    assert len(missed) <= total * 0.005, missed[:20]
