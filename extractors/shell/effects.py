"""Finding a script's effects by following its commands in the order that they run."""

import re
import sys
from functools import cache

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from postil.extractors.shell.arguments import Command
from postil.extractors.shell.dialects import rewrite_as_bash
from postil.extractors.shell.operations import find_operations, is_dry_run
from postil.extractors.shell.paths import FileEffects, find_file_effects, predict_output
from postil.extractors.shell.state import ShellState
from postil.extractors.shell.windows_commands import is_windows_command, restate
from postil.extractors.shell.words import MAX_WORDS, expand_words, text_of
from postil.extractors.shell.wrappers import MAX_ITEMS, unwrap
from postil.protocol.extracted.effects import Dialect, Effects, Invocation

_MAX_NESTING = 12
"""How deep wrappers within wrappers are followed. The syntax tree itself is walked without recursion."""
_MAX_PATHS = 1000
_MAX_INVOCATIONS = 500
_MAX_INVOCATION_WORDS = 40
_MAX_TYPED_CHARS = 1000
_WINDOWS_PROGRAMS = {"powershell.exe", "pwsh.exe", "cmd.exe"}
_WINDOWS_DRIVE = re.compile(r"(?:^|[=:])/mnt/[a-zA-Z](?:/|$)")
_BACKSLASHED_PATH = re.compile(r"[\w.:*~-]+(?:\\[\w.*-]+)+")
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution", "function_definition"}
_SEQUENCES = {"program", "subshell", "compound_statement", "pipeline"}
"""The nodes whose exit status is that of their last part."""
_STATUS_HIDERS = {"negated_command", "command_substitution", "process_substitution", "if_statement", "while_statement"}
_INERT = {"word", "number", "raw_string", "comment", "string_content", "heredoc_content", "simple_expansion"}

_Step = tuple[Node, ShellState, list[Node]]
"""A node, the shell that it runs in, and the redirections that it inherits."""


def find_effects(command: str, dialect: Dialect = "bash") -> Effects:
    """Tell what a shell command would do, without running it. One with no known effect is a `shell-run`."""
    walker = _ScriptWalker()
    walker.walk(command, ShellState(dialect=dialect), 0)
    effects = walker.effects
    effects.ops = effects.ops or {"shell-run"}
    is_cut = walker.has_cut_words or max(len(set(effects.writes)), len(set(effects.deletes))) > _MAX_PATHS
    effects.has_more_paths = is_cut and bool(effects.writes or effects.deletes)
    for paths in (effects.writes, effects.deletes, effects.reads):
        paths[:] = list(dict.fromkeys(paths))[:_MAX_PATHS]
    effects.invocations = list(walker.invocations)[:_MAX_INVOCATIONS]
    return effects


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _ScriptWalker:
    """Walks the syntax trees of a script and of the scripts inside it, and collects their effects."""

    def __init__(self) -> None:
        self.effects = Effects()
        self.has_cut_words = False
        """An expansion has reached its limit, so some of its words may be missing."""
        self.invocations: dict[Invocation, None] = {}
        """In order, without repeats."""
        self._status_hidden_until = 0
        """The commands that start before this offset in the outermost script do not decide its exit status."""

    def walk(self, script: str, shell: ShellState, depth: int) -> None:
        """Add the effects of `script`. `depth` counts the wrappers around it."""
        script = rewrite_as_bash(script.replace("\r\n", "\n"), shell.dialect)
        tree = _parser().parse(script.encode(errors="replace") + b"\n")
        steps: list[_Step] = [(tree.root_node, shell, [])]
        while steps:
            steps += reversed(self._visit(*steps.pop(), depth))

    def _visit(self, node: Node, shell: ShellState, redirects: list[Node], depth: int) -> list[_Step]:
        """Handle one node, and return the steps that follow from it, in order."""
        kind = node.type
        children = node.named_children
        if not depth:
            self._status_hidden_until = max(self._status_hidden_until, _find_end_of_hidden_status(node, children))
        if kind == "redirected_statement":
            body = node.child_by_field_name("body")
            redirects = [child for child in children if child != body] + redirects
            if body:
                return [(body, shell, redirects)]
            children = []
        # The grammar hangs a redirection on the whole chain, but it belongs to the last command.
        if kind in ("list", "pipeline", "negated_command") and children:
            shells = shell.pipeline(len(children)) if kind == "pipeline" else [shell] * len(children)
            return [
                (child, own, redirects if child is children[-1] else [])
                for child, own in zip(children, shells, strict=True)
            ]
        if kind == "command":
            return self._visit_command(node, shell, redirects, depth)
        later = self._apply_redirects(redirects, shell)[2]
        if kind in _SUBSHELLS:
            shell = shell.fork()
        elif kind in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name" if kind == "variable_assignment" else "variable")
            values = [word for value in node.children_by_field_name("value") for word in self._expand(value, shell)]
            if name:
                appends = any(child.type == "+=" for child in node.children)
                shell.assign(text_of(name), [] if appends else values)
        elif kind == "declaration_command" and not depth and node.children[0].type == "export":
            self._record_typed(node, ["export"], shell)
        elif kind == "ERROR":
            children = _before_open_quote(node)
        return [(child, shell, []) for child in children if child.type not in _INERT] + later

    def _visit_command(self, node: Node, shell: ShellState, redirects: list[Node], depth: int) -> list[_Step]:
        children = node.named_children
        own = [child for child in children if child.type.endswith("_redirect")]
        rest = [child for child in children if not child.type.endswith("_redirect")]
        arguments, stdin, later = self._apply_redirects(own + redirects, shell)
        nodes = [child for child in rest if child.type not in ("variable_assignment", "comment")] + arguments
        words = [word for child in nodes for word in self._expand(child, shell)]
        if words and shell.dialect == "bash" and _is_meant_for_windows(nodes[0], words[0]):
            # Its backslashes are meant to part folders. A host does not always say which shell it has.
            words = [word for child in nodes for word in self._expand_keeping_backslashes(child, shell)]
        inside = [child for child in rest if child.type not in _INERT]
        steps: list[_Step] = []
        if inside:
            before = shell.fork()
            steps = [(child, before, []) for child in inside]
        if words:
            if not depth:
                self._record_typed(node, words, shell)
            self._run_command(words, shell, stdin, depth)
        return steps + later

    def _record_typed(self, node: Node, words: list[str], shell: ShellState) -> None:
        """Record a program that the outermost script runs itself."""
        variables = tuple(text_of(child) for child in node.named_children if child.type == "variable_assignment")
        text, is_hidden = text_of(node)[:_MAX_TYPED_CHARS], node.start_byte < self._status_hidden_until
        invocation = Invocation(tuple(words[:_MAX_INVOCATION_WORDS]), text, variables, shell.folder, is_hidden)
        self.invocations[invocation] = None

    def _expand(self, node: Node, shell: ShellState) -> list[str]:
        words = expand_words(node, shell)
        self.has_cut_words |= len(words) >= MAX_WORDS
        return words

    def _expand_keeping_backslashes(self, node: Node, shell: ShellState) -> list[str]:
        text = text_of(node)
        return [text] if _BACKSLASHED_PATH.fullmatch(text) else self._expand(node, shell)

    def _apply_redirects(self, redirects: list[Node], shell: ShellState) -> tuple[list[Node], str | None, list[_Step]]:
        """Record the files that these redirections read and write.

        Return the arguments that the grammar put under them, the text that they feed in, and the steps for the commands
        inside them.
        """
        arguments: list[Node] = []
        stdin = shell.upstream.stdout if shell.upstream else None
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
                stdin = " ".join(word for child in children[-1:] for word in expand_words(child, shell))
            elif targets := redirect.children_by_field_name("destination"):
                arguments += targets[1:]
                operator = next((child.type for child in redirect.children if not child.is_named), "")
                paths = self._expand(targets[0], shell)
                if operator == "<":
                    self._record(FileEffects(reads=paths), shell)
                elif ">" in operator and not _duplicates_descriptor(operator, text_of(targets[0])):
                    self._record(FileEffects(writes=[] if targets[0].type == "process_substitution" else paths), shell)
            for child in children:
                if child.type not in _INERT:
                    later.append((child, shell.fork(upstream=shell) if child.type == "pipeline" else shell, []))
        return arguments, stdin, later

    def _run_command(self, words: list[str], shell: ShellState, stdin: str | None, depth: int) -> None:
        """Add the effects of one command, or of the commands that it wraps."""
        command = Command.parse(words, stdin)
        if depth:
            self.invocations[Invocation(tuple(words[:_MAX_INVOCATION_WORDS]), folder=shell.folder)] = None
        if _reaches_into_windows(command):
            self.effects.hosts.add("wsl")
        if (restated := restate(command, shell)) is not None:
            if depth >= _MAX_NESTING:
                self.effects.is_unread = True
            elif restated:
                self._run_command(restated, shell, stdin, depth + 1)
            return
        if command.program in ("cd", "pushd", "popd"):
            shell.change_folder(command.program, next(iter(command.operands), None))
            return
        if command.program == "read":
            for name in command.operands:
                shell.assign(name, [])
        wrapped_commands = unwrap(command)
        if wrapped_commands and depth >= _MAX_NESTING:
            self.effects.is_unread = True
        elif wrapped_commands is not None:
            if command.program in ("xargs", "find"):
                self.has_cut_words |= max(len(words), len((stdin or "").split())) > MAX_ITEMS
            for wrapped in wrapped_commands:
                own = shell if command.program in ("eval", "builtin", "command") else shell.fork()
                own.is_remote |= wrapped.is_remote
                if own is not shell:
                    own.dialect = wrapped.dialect
                if wrapped.folder is not None:
                    own.change_folder("cd", wrapped.folder)
                if isinstance(wrapped.code, str):
                    self.walk(wrapped.code, own, depth + 1)
                elif wrapped.code:
                    self._run_command(wrapped.code, own, stdin, depth + 1)
                shell.stdout = own.stdout
            if command.program != "find":
                return
        if not is_dry_run(command):
            self.effects.ops |= find_operations(command)
            self._record(find_file_effects(command), shell)
        shell.stdout = predict_output(command)

    def _record(self, files: FileEffects, shell: ShellState) -> None:
        effects = self.effects
        if files.folder is not None:
            shell = shell.fork()
            shell.change_folder("cd", files.folder)
        if writes := _real_files(files.writes):
            effects.ops.add("file-write")
        if files.deletes:
            effects.ops.add("file-delete")
        deletes = [*files.deletes, *files.moves]
        for found, paths in ((effects.writes, writes), (effects.deletes, deletes), (effects.reads, files.reads)):
            for path in filter(None, map(shell.resolve_path, _real_files(paths))):
                found.append(path)
                if _WINDOWS_DRIVE.match(path):
                    effects.hosts.add("wsl")


def _is_meant_for_windows(name: Node, program: str) -> bool:
    """Tell whether a command's name is a path with backslashes, or belongs to PowerShell or cmd."""
    return bool(_BACKSLASHED_PATH.fullmatch(text_of(name))) or is_windows_command(Command.parse([program]).program)


def _reaches_into_windows(command: Command) -> bool:
    """Tell whether a command starts a shell of Windows, or names one of its drives, as it would from WSL."""
    if command.path.rpartition("/")[2].lower() in _WINDOWS_PROGRAMS and sys.platform != "win32":
        return True
    return command.program not in ("echo", "printf") and any(map(_WINDOWS_DRIVE.search, [command.path, *command.words]))


def _find_end_of_hidden_status(node: Node, children: list[Node]) -> int:
    """Return the offset up to which the commands in a node may fail without making it fail, or 0 if none may."""
    if node.type in _STATUS_HIDERS or (node.type == "list" and any(child.type == "||" for child in node.children)):
        return node.end_byte
    parts = [child for child in children if child.type != "comment"] if node.type in _SEQUENCES else []
    if parts and node.children[-1].type == "&":
        return node.end_byte
    return parts[-2].end_byte if len(parts) > 1 else 0


def _duplicates_descriptor(operator: str, target: str) -> bool:
    """Tell whether a redirection is like `2>&1`, which names no file."""
    return operator == ">&" and target.startswith(tuple("0123456789-$"))


def _real_files(paths: list[str]) -> list[str]:
    """Leave out devices, and the `-` that means a standard stream."""
    return [path for path in paths if path not in ("", "-", "nul", "NUL") and not path.startswith("/dev/")]


def _before_open_quote(error: Node) -> list[Node]:
    """Return an error node's children up to an unclosed quote. What follows that is text, not commands."""
    children = []
    for child in error.children:
        if child.type in ('"', "'", "heredoc_start"):
            break
        if child.is_named:
            children.append(child)
    return children
