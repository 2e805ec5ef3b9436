"""The parser of the whole command line."""

from argparse import ArgumentParser

import postil
from postil.server.cli.parsing.commands import Subparsers, add_command, add_group
from postil.server.cli.parsing.note_arguments import add_note_commands
from postil.server.hosts import all_hosts, hook_hosts


def build_parser() -> ArgumentParser:
    """Declare every command. The help and the reference list them in this order."""
    parser = ArgumentParser("postil", description="Project memory for coding agents and the people beside them.")
    parser.add_argument("--version", action="version", version=f"postil {postil.__version__}")
    parser.add_argument("-C", dest="folder", default=".", help="work as if started in this folder")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_index_commands(commands)
    add_note_commands(commands)
    _add_learned_commands(commands)
    _add_upkeep_commands(commands)
    _add_setup_commands(commands)
    _add_host_commands(commands)
    return parser


def _add_index_commands(commands: Subparsers) -> None:
    query = add_command(
        commands, "query", "searching:query", "Search the project, after bringing its index up to date."
    )
    query.add_argument(
        "text", nargs="*", metavar="TEXT", help="plain text, or - to read a bug report from standard input"
    )
    query.add_argument("--type", default="all", help="all, symbol, doc, note, rule, page, task, session or commit")
    query.add_argument("--file", action="append", default=[], metavar="PATH", help="only in this file or folder")
    query.add_argument("--limit", type=int, metavar="N", help="the most hits to show (8)")
    query.add_argument("--offset", type=int, default=0, metavar="N", help="hits to pass over")
    query.add_argument("--explain", action="store_true", help="show the parts of each score")

    show = add_command(commands, "show", "showing:show", "Show a symbol and its callers, an outline or a folder's map.")
    show.add_argument("ref", nargs="+", metavar="REF", help="names, path:line, path:10-40, files or folders")
    show.add_argument(
        "--show",
        action="append",
        default=[],
        metavar="PARTS",
        help="any of source,callers,callees,tests,outline,history",
    )
    show.add_argument("--limit", type=int, metavar="N", help="the most items in each list")
    show.add_argument("--offset", type=int, metavar="N", help="items of each list to pass over")

    impact = add_command(
        commands, "impact", "impact:impact", "Show a change's symbols, with their callers, tests, notes and docs."
    )
    impact.add_argument(
        "revision",
        nargs="?",
        metavar="REV",
        help="as in git diff: REV is everything since it, uncommitted changes too; REV^! is that one commit; A..B is "
        "from A to B; main... is the commits since this branch left main. By default, the uncommitted changes",
    )
    impact.add_argument("--limit", type=int, default=20, metavar="N", help="the most items in each list (20)")

    index = add_command(commands, "index", "indexing:index", "Index a file or folder.")
    index.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    index.add_argument("--force", action="store_true", help="parse files again even if they have not changed")

    watch = add_command(
        commands, "watch", "indexing:watch", "Keep a folder indexed, now and whenever a sidecar serves it."
    )
    watch.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    watch.add_argument("--stop", action="store_true", help="stop watching it")

    status = add_command(commands, "status", "indexing:status", "Show what is indexed and what was skipped.")
    status.add_argument("--limit", type=int, default=10, metavar="N", help="recent and skipped files to list (10)")

    embed = add_command(
        commands, "embed", "indexing:embed", "Give a vector to each note, page and document that lacks one."
    )
    embed.add_argument("--rebuild", action="store_true", help="drop this project's vectors first")

    bench = add_command(
        commands, "bench", "bench.measuring:bench", "Time indexing and queries on a project, in a scratch store."
    )
    bench.add_argument("path", nargs="?", metavar="PATH", help="the whole project by default")
    bench.add_argument("--queries", metavar="FILE", help="queries with their answers, for hit@k and MRR")

    check = add_command(commands, "check", "check:check", "Find notes and docs that the code has left behind.")
    check.add_argument("--since", metavar="REV", help="only for what changed between this commit and the work tree")
    check.add_argument("--pre-commit", action="store_true", help="only for the commit or range that pre-commit runs on")
    check.add_argument("--fix", action="store_true", help="write the new name wherever it is certain")
    check.add_argument(
        "--format", choices=("text", "json", "github"), default="text", help="text (the default), json or github"
    )


def _add_learned_commands(commands: Subparsers) -> None:
    id_help = "the id of a pitfall or a session record"
    learned = add_group(commands, "learned", "See and remove what was learned unasked: pitfalls and session records.")
    add_command(learned, "list", "learned:show", "List the pitfalls.").set_defaults(id=None)
    show = add_command(learned, "show", "learned:show", "Show an item, and what it was learned from.")
    show.add_argument("id", metavar="ID", help=id_help)
    removals = {
        "keep": "Turn an item into a note of yours, which then speaks in its place.",
        "dismiss": "Erase an item, and never learn it again.",
        "delete": "Erase an item, or all of them. It may be learned again.",
    }
    for action, description in removals.items():
        parser = add_command(learned, action, "learned:remove", description)
        parser.set_defaults(action=action, all=False)
        parser.add_argument("id", nargs="?" if action == "delete" else None, metavar="ID", help=id_help)
        if action == "delete":
            parser.add_argument("--all", action="store_true", help="every pitfall and session record of this project")
            parser.add_argument("--yes", action="store_true", help="with --all, do not ask first")

    sessions = add_command(commands, "sessions", "learned:sessions", "List agents' sessions, and what each one did.")
    sessions.add_argument("--limit", type=int, default=20, metavar="N", help="the most to show (20)")
    sessions.add_argument("--offset", type=int, metavar="N", help="how many to pass over")


def _add_upkeep_commands(commands: Subparsers) -> None:
    panel = add_command(commands, "panel", "serving:panel", "See and correct the memory in a browser.", json=False)
    panel.add_argument("--port", type=int, default=0, metavar="N", help="on 127.0.0.1; any free one by default")
    panel.add_argument("--no-open", action="store_true", help="only print the address")

    import_ = add_command(commands, "import", "transfer:import_", "Import a plugin's store, an export or instructions.")
    import_.add_argument("path", nargs="?", metavar="PATH", help="by default, every plugin store of this project")
    import_.add_argument("--dry-run", action="store_true", help="report what would be imported, and write nothing")
    import_.add_argument("--undo", action="store_true", help="take back the latest import, or the latest one of PATH")
    import_.add_argument("--was", action="append", default=[], metavar="FOLDER", help="where the project used to be")

    export = add_command(commands, "export", "transfer:export", "Write out this project's memory.", json=False)
    export.add_argument("file", nargs="?", metavar="FILE", help="standard output by default")
    export.add_argument(
        "--format", choices=("json", "markdown"), help="json or markdown; by default json, unless FILE ends in .md"
    )
    export.add_argument("--with-global", action="store_true", help="add your global notes and pages")

    add_command(
        commands, "doctor", "doctor:doctor", "Check the installation, this project's stores and each agent host."
    )


def _add_setup_commands(commands: Subparsers) -> None:
    setup = add_group(commands, "setup", "Connect a host to this installation of Postil.")
    for host in all_hosts():
        parser = add_command(setup, host.name, "setup.command:set_up", host.setup_help, json=False)
        parser.set_defaults(host=host.name)
        host.add_setup_flags(parser)
        parser.add_argument("--remove", action="store_true", help="uninstall it; notes are kept")
        parser.add_argument("--dry-run", action="store_true", help="print the steps and change nothing")


def _add_host_commands(commands: Subparsers) -> None:
    """Add the commands that a host or an editor runs."""
    add_command(commands, "mcp", "serving:mcp", "Run the MCP server on standard input and output.", json=False)
    # Declared for the help only: `main` runs it without this parser.
    hook = add_command(
        commands, "hook", "", "Answer one hook event of a coding agent, from standard input.", json=False
    )
    *names, last_name = (host.name for host in hook_hosts())
    hook.add_argument("host", metavar="HOST", help=f"{', '.join(names)} or {last_name}")

    serve = add_command(commands, "serve", "serving:serve", "Run the sidecar on standard input and output.", json=False)
    serve.add_argument("--stdio", action="store_true", help="the only transport; accepted because LSP clients pass it")
