"""The entry point of `postil`: parse the arguments, run one command, and turn its result into an exit status."""

import io
import os
import sys
from collections.abc import Sequence

TYPE_CHECKING = False  # Hooks load this file, and need neither `typing` nor `argparse`.
if TYPE_CHECKING:
    from argparse import Namespace


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 0 on success, 1 on a failure and 2 on bad usage."""
    words = list(sys.argv[1:] if argv is None else argv)
    # numpy would start a thread for each core, and we multiply no matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A hook bypasses the parser, which is slow to load and exits 2 on bad usage. To a host, 2 means "block".
    if (hook_arguments := _find_hook_arguments(words)) is not None:
        from postil.server.hooks.main import run_hook

        run_hook(hook_arguments)
    return _run_command(words)


def _find_hook_arguments(words: list[str]) -> list[str] | None:
    """Return the arguments of `postil hook`, or None for another command or a request for help.

    Options before the command are skipped. A hook's project comes from its event, whatever `-C` says.
    """
    while words and words[0].startswith("-") and words[0] not in ("-h", "--help", "--version"):
        words = words[2:] if words[0] == "-C" else words[1:]
    if words[:1] == ["hook"] and words[1:] not in (["-h"], ["--help"]):
        return words[1:]
    return None


def _run_command(words: list[str]) -> int:
    import importlib
    import logging

    from postil.protocol.errors import BadParams, PostilError

    _prepare_streams()
    logging.basicConfig(format="postil: %(message)s", level=logging.WARNING)
    try:
        arguments = _parse_arguments(words)
        module, function = arguments.handler.split(":")
        status = getattr(importlib.import_module(f"postil.server.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except PostilError as error:
        from postil.server.cli.wording import reword_error

        print(f"postil: [{error.code}] {reword_error(error.args[0], arguments.command_parser)}", file=sys.stderr)
        return 2 if isinstance(error, BadParams) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes standard output again at exit, which would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    except OSError as error:
        print(f"postil: {error}", file=sys.stderr)
        return 1
    return int(status or 0)


def _parse_arguments(words: list[str]) -> "Namespace":
    """Return the arguments of a whole command. Exit after printing the help, the version or a mistake."""
    from postil.server.cli.parsing.arguments import build_parser
    from postil.server.cli.parsing.mistakes import refuse_leftovers

    parser = build_parser()
    try:
        arguments, unparsed = parser.parse_known_args(words)
    finally:
        sys.stdout.flush()  # If the help went to a closed pipe, fail now and not while Python exits.
    if "text" in arguments and not any(word.startswith("-") for word in unparsed):
        arguments.text += unparsed  # argparse stops gathering words at the first option.
    elif unparsed:
        refuse_leftovers(parser, arguments.command_parser, unparsed)
    if arguments.handler is None:
        parser.exit(2, arguments.command_parser.format_help())
    return arguments


def _prepare_streams() -> None:
    """Make sure that the standard streams exist, and that any text can be printed. Pipes and files get UTF-8."""
    # A shell's `>&-` and Windows' pythonw leave no streams.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
