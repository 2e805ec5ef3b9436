"""The entry point of `postil`: parse the arguments, run one command, and turn its result into an exit status."""

import io
import os
import sys
from collections.abc import Sequence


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
    from postil.server.cli.parsing.arguments import build_parser

    _prepare_streams()
    logging.basicConfig(format="postil: %(message)s", level=logging.WARNING)
    parser = build_parser()
    arguments, unparsed = parser.parse_known_args(words)
    if "text" in arguments and not any(word.startswith("-") for word in unparsed):
        arguments.text += unparsed  # argparse stops gathering words at the first option.
    elif unparsed:
        parser.error(f"unrecognized arguments: {' '.join(unparsed)}")
    module, function = arguments.handler.split(":")
    try:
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


def _prepare_streams() -> None:
    """Make sure that the standard streams exist, and that any text can be printed. Pipes and files get UTF-8."""
    # A shell's `>&-` and Windows' pythonw leave no streams.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
