"""`postil`: parse the arguments, run one command, and turn its outcome into an exit status."""

import io
import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # numpy would start a thread for each core, and we multiply no matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A hook goes round the parser, which is slow to load and exits 2 on bad usage. To a host, 2 means "block".
    if (arguments := _after_hook(words)) is not None:
        from postil.server.hooks.main import hook

        hook(arguments)
    return _run(words)


def _after_hook(words: list[str]) -> list[str] | None:
    """The arguments of `postil hook`, if that is the command. Its project comes from the event, whatever `-C` says."""
    while words and words[0].startswith("-") and words[0] not in ("-h", "--help", "--version"):
        words = words[2 if words[0] == "-C" else 1 :]
    return words[1:] if words[:1] == ["hook"] and words[1:] not in (["-h"], ["--help"]) else None


def _run(argv: list[str]) -> int:
    import importlib
    import logging

    from postil.protocol.errors import BadParams, PostilError
    from postil.server.cli.parsing.arguments import build_parser

    # A shell's `>&-` and Windows' pythonw leave no streams.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    logging.basicConfig(format="postil: %(message)s", level=logging.WARNING)
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    if "text" in arguments and not any(word.startswith("-") for word in rest):
        arguments.text += rest  # argparse stops gathering words at the first option.
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    module, function = arguments.run.split(":")
    try:
        status = getattr(importlib.import_module(f"postil.server.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except PostilError as refusal:
        print(f"postil: {refusal}", file=sys.stderr)
        return 2 if isinstance(refusal, BadParams) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    except OSError as error:
        print(f"postil: {error}", file=sys.stderr)
        return 1
    return int(status or 0)
