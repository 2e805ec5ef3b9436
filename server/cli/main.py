"""`postil`: parse the arguments, run one command, and turn its outcome into an exit status."""

import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from postil.protocol.errors import BadParams, Refusal
from postil.server.cli.arguments import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    # A shell's `>&-` and Windows' pythonw leave no streams.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # numpy would start a thread for each core, and we multiply no matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
    except Refusal as refusal:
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
