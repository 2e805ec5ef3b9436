"""Follows a script's commands in the order that they run."""

import re
from functools import cache

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from postil.extractors.shell.arguments import Command
from postil.extractors.shell.operations import is_rehearsal, operations_of
from postil.extractors.shell.paths import Touched, printed_by, touched_by
from postil.extractors.shell.scope import UNKNOWN, Scope
from postil.extractors.shell.words import text_of, words_of
from postil.extractors.shell.wrappers import unwrap
from postil.protocol.extracted.effects import Effects

_MAX_NESTING = 12
"""Wrappers within wrappers. The syntax tree itself is walked without recursion."""
_MAX_PATHS = 1000
_WINDOWS_PROGRAMS = {"powershell.exe", "pwsh.exe", "cmd.exe"}
_WINDOWS_DRIVE = re.compile(r"(?:^|[=:])/mnt/[a-zA-Z](?:/|$)")
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution", "function_definition"}
_INERT = {"word", "number", "raw_string", "comment", "string_content", "heredoc_content", "simple_expansion"}

_Step = tuple[Node, Scope, list[Node]]
"""A node, the shell that it runs in, and the redirections that it inherits."""


def effects_of(command: str) -> Effects:
    reader = _Reader()
    reader.read(command, Scope(), 0)
    effects = reader.effects
    effects.ops = effects.ops or {"shell-run"}
    for paths in (effects.writes, effects.deletes, effects.reads):
        paths[:] = list(dict.fromkeys(paths))[:_MAX_PATHS]
    return effects


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _Reader:
    def __init__(self) -> None:
        self.effects = Effects()

    def read(self, script: str, scope: Scope, depth: int) -> None:
        tree = _parser().parse(script.replace("\r\n", "\n").encode(errors="replace") + b"\n")
        steps: list[_Step] = [(tree.root_node, scope, [])]
        while steps:
            steps += reversed(self._visit(*steps.pop(), depth))

    def _visit(self, node: Node, scope: Scope, redirects: list[Node], depth: int) -> list[_Step]:
        kind = node.type
        children = node.named_children
        if kind == "redirected_statement":
            body = node.child_by_field_name("body")
            redirects = [child for child in children if child != body] + redirects
            if body:
                return [(body, scope, redirects)]
            children = []
        # The grammar hangs a redirection on the whole chain, but it belongs to the last command.
        if kind in ("list", "pipeline", "negated_command") and children:
            scopes = scope.pipeline(len(children)) if kind == "pipeline" else [scope] * len(children)
            return [
                (child, own, redirects if child is children[-1] else [])
                for child, own in zip(children, scopes, strict=True)
            ]
        if kind == "command":
            return self._command(children, scope, redirects, depth)
        later = self._redirect(redirects, scope)[2]
        if kind in _SUBSHELLS:
            scope = scope.fork()
        elif kind in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name" if kind == "variable_assignment" else "variable")
            values = [word for value in node.children_by_field_name("value") for word in words_of(value, scope)]
            if name:
                appends = any(child.type == "+=" for child in node.children)
                scope.assign(text_of(name), [] if appends else values)
        elif kind == "ERROR":
            children = _before_open_quote(node)
        return [(child, scope, []) for child in children if child.type not in _INERT] + later

    def _command(self, children: list[Node], scope: Scope, redirects: list[Node], depth: int) -> list[_Step]:
        own = [child for child in children if child.type.endswith("_redirect")]
        rest = [child for child in children if not child.type.endswith("_redirect")]
        arguments, stdin, later = self._redirect(own + redirects, scope)
        nodes = [child for child in rest if child.type not in ("variable_assignment", "comment")] + arguments
        words = [word for child in nodes for word in words_of(child, scope)]
        inside = [child for child in rest if child.type not in _INERT]
        steps: list[_Step] = []
        if inside:
            before = scope.fork()
            steps = [(child, before, []) for child in inside]
        if words:
            self._run(words, scope, stdin, depth)
        return steps + later

    def _redirect(self, redirects: list[Node], scope: Scope) -> tuple[list[Node], str | None, list[_Step]]:
        """Record the files. Return the arguments and commands that the grammar put here, and the text fed in."""
        arguments: list[Node] = []
        stdin = scope.source.printed if scope.source else None
        later: list[_Step] = []
        redirects = list(redirects)
        for redirect in redirects:
            children = redirect.named_children
            if redirect.type == "heredoc_redirect":
                redirects += redirect.children_by_field_name("redirect")
                arguments += redirect.children_by_field_name("argument")
                stdin = next((text_of(child) for child in children if child.type == "heredoc_body"), "")
                children = [child for child in children if not child.type.endswith("_redirect")]
            elif redirect.type == "herestring_redirect":
                stdin = " ".join(word for child in children[-1:] for word in words_of(child, scope))
            elif targets := redirect.children_by_field_name("destination"):
                arguments += targets[1:]
                operator = next((child.type for child in redirect.children if not child.is_named), "")
                paths = words_of(targets[0], scope)
                if operator == "<":
                    self._record(Touched(reads=paths), scope)
                elif ">" in operator and not (operator == ">&" and (text_of(targets[0]) + " ")[0] in "0123456789-$"):
                    self._record(Touched(writes=[] if targets[0].type == "process_substitution" else paths), scope)
            for child in children:
                if child.type not in _INERT:
                    later.append((child, scope.fork(source=scope) if child.type == "pipeline" else scope, []))
        return arguments, stdin, later

    def _run(self, words: list[str], scope: Scope, stdin: str | None, depth: int) -> None:
        command = Command.of(words, stdin)
        if command.program in _WINDOWS_PROGRAMS or (
            command.program not in ("echo", "printf") and any(map(_WINDOWS_DRIVE.search, words))
        ):
            self.effects.hosts.add("wsl")
        if command.program in ("cd", "pushd", "popd"):
            scope.move(command.program, next(iter(command.operands), None))
            return
        if command.program == "read":
            for name in command.operands:
                scope.assign(name, [])
        if (inners := unwrap(command)) is not None and depth < _MAX_NESTING:
            for inner in inners:
                own = scope if command.program in ("eval", "builtin", "command") else scope.fork()
                own.is_remote |= inner.is_remote
                if inner.folder is not None:
                    own.move("cd", inner.folder)
                if isinstance(inner.code, str):
                    self.read(inner.code.replace(UNKNOWN, "${_}"), own, depth + 1)
                elif inner.code:
                    self._run(inner.code, own, stdin, depth + 1)
                scope.printed = own.printed
            if command.program != "find":
                return
        if not is_rehearsal(command):
            self.effects.ops |= operations_of(command)
            self._record(touched_by(command), scope)
        scope.printed = printed_by(command)

    def _record(self, touched: Touched, scope: Scope) -> None:
        effects = self.effects
        if touched.folder is not None:
            scope = scope.fork()
            scope.move("cd", touched.folder)
        if writes := _files(touched.writes):
            effects.ops.add("file-write")
        if touched.deletes:
            effects.ops.add("file-delete")
        deletes = [*touched.deletes, *touched.moves]
        for found, paths in ((effects.writes, writes), (effects.deletes, deletes), (effects.reads, touched.reads)):
            for path in filter(None, map(scope.locate, _files(paths))):
                found.append(path)
                if _WINDOWS_DRIVE.match(path):
                    effects.hosts.add("wsl")


def _files(paths: list[str]) -> list[str]:
    return [path for path in paths if path not in ("", "-") and not path.startswith("/dev/")]


def _before_open_quote(error: Node) -> list[Node]:
    """What follows a quote that never closes is text, however much it looks like commands."""
    children = []
    for child in error.children:
        if child.type in ('"', "'", "heredoc_start"):
            break
        if child.is_named:
            children.append(child)
    return children
