"""The parser of the whole command line."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

import postil
from postil.server.cli.parsing.commands import Subparsers, add_command, add_group, add_subcommands
from postil.server.cli.parsing.mistakes import SuggestingParser
from postil.server.cli.parsing.note_arguments import add_note_commands
from postil.server.cli.parsing.overview import format_overview
from postil.server.hosts import all_hosts, hook_hosts

_COMPLETION_HELP = """\
To turn it on, add one line to your shell's start-up file:
  ~/.bashrc                    eval "$(postil completion bash)"
  ~/.zshrc, after compinit     eval "$(postil completion zsh)"
  ~/.config/fish/config.fish   postil completion fish | source
"""


class _Parser(SuggestingParser):
    def format_help(self) -> str:
        # The parsers of the commands are of this class too.
        return format_overview(self) if self.prog == "postil" else super().format_help()


def build_parser() -> ArgumentParser:
    """Declare every command. `overview.py` gives their order in the help and the reference."""
    parser = _Parser("postil", description="Project memory for coding agents and the people beside them.")
    parser.add_argument("--version", action="version", version=f"postil {postil.__version__}")
    parser.add_argument("-C", dest="folder", default=".", metavar="FOLDER", help="work as if started in this folder")
    commands = add_subcommands(parser)
    _add_index_commands(commands)
    add_note_commands(commands)
    _add_learned_commands(commands)
    _add_upkeep_commands(commands)
    _add_setup_commands(commands)
    _add_help_commands(commands)
    _add_host_commands(commands)
    return parser


def _add_index_commands(commands: Subparsers) -> None:
    query = add_command(commands, "query", "searching:query", "Search the project's code, docs, notes and commits.")
    query.add_argument(
        "text",
        nargs="*",
        metavar="TEXT",
        help="a name, some words or an error; - reads a bug report from standard input",
    )
    query.add_argument("--type", default="all", help="all, symbol, doc, note, rule, page, task, session or commit")
    query.add_argument("--file", action="append", default=[], metavar="PATH", help="only in this file or folder")
    query.add_argument("--limit", type=int, metavar="N", help="the most hits to show (8)")
    query.add_argument("--offset", type=int, default=0, metavar="N", help="skip the first N hits")
    query.add_argument("--explain", action="store_true", help="show how each hit was scored")

    show = add_command(commands, "show", "showing:show", "Show a symbol with its callers, or outline a file or folder.")
    show.add_argument(
        "ref", nargs="+", metavar="REF", help="a symbol's name, path:line, path:10-40, a file or a folder"
    )
    show.add_argument(
        "--show",
        action="append",
        default=[],
        metavar="PARTS",
        help="what to show, separated by commas: source, callers, callees, tests, outline, history",
    )
    show.add_argument("--limit", type=int, metavar="N", help="the most items in each list")
    show.add_argument("--offset", type=int, metavar="N", help="skip the first N items of each list")

    impact = add_command(
        commands, "impact", "impact:impact", "Show the callers, tests, notes and docs that a change affects."
    )
    impact.add_argument(
        "revision",
        nargs="?",
        metavar="REV",
        help="the uncommitted changes by default. As in git diff, REV is all changes since that commit, REV^! is that "
        "commit alone, A..B is from A to B, and main... is this branch's commits",
    )
    impact.add_argument("--limit", type=int, default=20, metavar="N", help="the most items in each list (20)")

    index = add_command(commands, "index", "indexing:index", "Index a file or folder.")
    index.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    index.add_argument("--force", action="store_true", help="parse files again even if they have not changed")

    watch = add_command(
        commands, "watch", "indexing:watch", "Keep a folder's index up to date whenever Postil is running."
    )
    watch.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    watch.add_argument("--stop", action="store_true", help="stop watching it")

    status = add_command(commands, "status", "indexing:status", "Show what is indexed and what was skipped.")
    status.add_argument(
        "--limit", type=int, default=10, metavar="N", help="how many recent and skipped files to list (10)"
    )

    embed = add_command(commands, "embed", "indexing:embed", "Compute the embeddings that search by meaning needs.")
    embed.add_argument("--rebuild", action="store_true", help="compute all of them again, not only the missing ones")

    bench = add_command(
        commands, "bench", "bench.measuring:bench", "Time indexing and searching, using a temporary index."
    )
    bench.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    bench.add_argument(
        "--queries", metavar="FILE", help="a JSON file of queries and their right answers, to score the search"
    )

    check = add_command(commands, "check", "check:check", "Find notes and docs that no longer match the code.")
    check.add_argument("--since", metavar="REV", help="check only what has changed since this commit")
    check.add_argument("--pre-commit", action="store_true", help="check only the changes that pre-commit is running on")
    check.add_argument(
        "--fix", action="store_true", help="update renamed names and paths, where the new one is certain"
    )
    check.add_argument(
        "--format", choices=("text", "json", "github"), default="text", help="text (the default), json or github"
    )


def _add_learned_commands(commands: Subparsers) -> None:
    id_help = "the id of a pitfall or a session record"
    learned = add_group(commands, "learned", "See or remove the pitfalls and sessions that Postil recorded.")
    add_command(learned, "list", "learned:show", "List the pitfalls.").set_defaults(id=None)
    show = add_command(learned, "show", "learned:show", "Show a pitfall or a session record in full.")
    show.add_argument("id", metavar="ID", help=id_help)
    removals = {
        "keep": "Turn a pitfall or a session record into a note of yours.",
        "dismiss": "Delete a pitfall or a session record, and never learn it again.",
        "delete": "Delete a pitfall or a session record. It may be learned again.",
    }
    for action, description in removals.items():
        parser = add_command(learned, action, "learned:remove", description)
        parser.set_defaults(action=action, all=False)
        parser.add_argument("id", nargs="?" if action == "delete" else None, metavar="ID", help=id_help)
        if action == "delete":
            parser.add_argument("--all", action="store_true", help="every pitfall and session record of this project")
            parser.add_argument("--yes", action="store_true", help="with --all, do not ask first")

    tasks = add_command(commands, "tasks", "tasks:tasks", "List the tasks, or show one with its steps and files.")
    tasks.add_argument("id", nargs="?", metavar="ID", help="the task to show")
    tasks.add_argument(
        "--status",
        choices=("active", "archived", "all"),
        default="active",
        metavar="STATUS",
        help="active (the default), archived or all",
    )

    sessions = add_command(commands, "sessions", "learned:sessions", "List agents' sessions, and what each one did.")
    sessions.add_argument("--limit", type=int, default=20, metavar="N", help="the most to show (20)")
    sessions.add_argument("--offset", type=int, metavar="N", help="skip the first N")


def _add_upkeep_commands(commands: Subparsers) -> None:
    panel = add_command(
        commands, "panel", "serving:panel", "See and edit notes, rules and pages in a browser.", json=False
    )
    panel.add_argument(
        "--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1; any free one by default"
    )
    panel.add_argument("--no-open", action="store_true", help="only print the address")

    import_ = add_command(
        commands, "import", "transfer:import_", "Import an export, an AGENTS.md or another plugin's notes."
    )
    import_.add_argument(
        "path", nargs="?", metavar="PATH", help="by default, all that other memory plugins saved for this project"
    )
    import_.add_argument("--dry-run", action="store_true", help="report what would be imported, and write nothing")
    import_.add_argument("--undo", action="store_true", help="undo the last import, or the last import of PATH")
    import_.add_argument("--was", action="append", default=[], metavar="FOLDER", help="where the project used to be")

    export = add_command(
        commands, "export", "transfer:export", "Export this project's memory as JSON or Markdown.", json=False
    )
    export.add_argument("file", nargs="?", metavar="FILE", help="standard output by default")
    export.add_argument(
        "--format", choices=("json", "markdown"), help="json or markdown; by default json, unless FILE ends in .md"
    )
    export.add_argument("--with-global", action="store_true", help="add your global notes and pages")

    add_command(commands, "doctor", "doctor:doctor", "Check the installation, the saved data and each agent's setup.")


def _add_setup_commands(commands: Subparsers) -> None:
    setup = add_group(commands, "setup", "Connect a coding agent to Postil.")
    for host in all_hosts():
        parser = add_command(setup, host.name, "setup.command:set_up", host.setup_help, json=False)
        parser.set_defaults(host=host.name)
        host.add_setup_flags(parser)
        parser.add_argument("--remove", action="store_true", help="uninstall it; notes are kept")
        parser.add_argument("--dry-run", action="store_true", help="print the steps and change nothing")


def _add_help_commands(commands: Subparsers) -> None:
    completion = add_command(
        commands,
        "completion",
        "completion:print_script",
        "Print a script that makes Tab complete commands.",
        json=False,
    )
    completion.add_argument("shell", choices=("bash", "zsh", "fish"), metavar="SHELL", help="bash, zsh or fish")
    completion.epilog = _COMPLETION_HELP
    completion.formatter_class = RawDescriptionHelpFormatter

    help_ = add_command(commands, "help", "help:show_help", "Show the help of a command.", json=False)
    help_.add_argument("names", nargs="*", metavar="COMMAND", help="such as query, or note add; all of them by default")


def _add_host_commands(commands: Subparsers) -> None:
    """Add the commands that a host or an editor runs."""
    add_command(commands, "mcp", "serving:mcp", "Run the MCP server on standard input and output.", json=False)
    # Declared for the help only: `main` runs it without this parser.
    hook = add_command(commands, "hook", "", "Answer an agent's hook event, read from standard input.", json=False)
    *names, last_name = (host.name for host in hook_hosts())
    hook.add_argument("host", metavar="AGENT", help=f"{', '.join(names)} or {last_name}")

    serve = add_command(
        commands, "serve", "serving:serve", "Run the language server (LSP) on standard input and output.", json=False
    )
    serve.add_argument("--stdio", action="store_true", help="has no effect; accepted because LSP clients pass it")
