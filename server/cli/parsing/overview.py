"""The page that `postil --help` prints: the commands by purpose, the everyday ones first."""

from argparse import ArgumentParser

from postil.server.cli.parsing.commands import list_subcommands

COMMANDS_BY_PURPOSE = {
    "Search and read": ("query", "show", "impact"),
    "Keep notes": ("note", "rule", "check", "share", "panel"),
    "See what agents did": ("tasks", "sessions", "learned", "audit"),
    "Set up and get help": ("setup", "doctor", "completion", "help"),
    "Manage the index": ("status", "index", "watch", "embed", "bench"),
    "Move and back up notes": ("import", "export", "backup", "relink"),
    "For agents and editors to run": ("mcp", "hook", "serve"),
}
_EXAMPLES = """\
Examples:
  postil setup claude-code
  postil query "where are failed requests retried"
  postil note add "Prices are in cents" "Never use floats." --file src/prices.py

`postil help COMMAND` shows a command's options.
"""


def format_overview(parser: ArgumentParser) -> str:
    """Format the help of the whole program. argparse would give one long list."""
    commands = list_subcommands(parser)
    options = {
        "-C FOLDER": "Work as if started in this folder.",
        "--version": "Print the version.",
        "-h, --help": "Show this help.",
    }
    sections = {
        purpose: {name: commands[name].description or "" for name in names}
        for purpose, names in COMMANDS_BY_PURPOSE.items()
    }
    # The indents are those of argparse, by which a script that reads the help tells commands from options.
    blocks = [_format_section(heading, rows, indent=4) for heading, rows in sections.items()]
    blocks.append(_format_section("Options", options, indent=2))
    return "\n\n".join(["usage: postil [-C FOLDER] COMMAND ...", parser.description or "", *blocks, _EXAMPLES])


def _format_section(heading: str, rows: dict[str, str], *, indent: int) -> str:
    return "\n".join([f"{heading}:", *(f"{' ' * indent + name:16}{text}" for name, text in rows.items())])
