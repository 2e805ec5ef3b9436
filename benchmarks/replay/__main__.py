"""Replay a repository's commits under one watching sidecar, and check every citation and anchored note.

    python benchmarks/replay REPOSITORY FIRST..LAST

It works on a scratch clone, prints its figures as JSON, and exits with 1 if a citation was wrong or the index never
caught up. Go needs `go` on PATH, and Java a JDK's `java`; scripts and components need `node` and the `typescript`
package.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from replay.citations import Checker
from replay.history import History
from replay.parsers import Parsers
from replay.run import Replay

from support.sidecar import Sidecar


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("range", metavar="FIRST..LAST", help="notes are written at FIRST")
    parser.add_argument("--notes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="chooses the anchored symbols and the queries")
    parser.add_argument("--typescript", type=Path, default="node_modules/typescript", help="that package's folder")
    options = parser.parse_args()
    first, _, last = options.range.partition("..")
    if not (first and last):
        parser.error("give the commits as FIRST..LAST")
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root = scratch / "project"
        with closing(Parsers(scratch, options.typescript.absolute())) as parsers:
            history = History(options.repository, root, parsers)
            steps = list(history.steps(first, last))
            with closing(Sidecar(root, scratch / "home")) as sidecar:
                figures = Replay(history, sidecar, Checker(root, parsers), options.seed).run(steps, options.notes)
    print(json.dumps({"seconds": round(time.monotonic() - started), **figures}, indent=2))
    return bool(figures["wrong_citations"] or figures["never_fresh"])


sys.exit(main())
