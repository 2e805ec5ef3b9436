"""Replay a repository's last commits, each checked with `--since` its parent, and print the findings for reading.

python benchmarks/drift.py REPOSITORY [--commits 200] [--skip 0]
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from postil.extractors.pool import ParserPool
from postil.memory.features.drift.checking import check
from postil.memory.service import Memory
from postil.protocol.calls import Caller
from postil.store.home import Home


def main() -> None:
    """Clone the repository into a scratch folder, replay it there, and print the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=200, help="how many to replay, along first parents")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to pass over")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch).resolve() / "clone"
        git(arguments.repository, "clone", "--quiet", "--shared", ".", str(clone))
        selection = (
            "--first-parent",
            "--min-parents=1",
            f"--max-count={arguments.commits}",
            f"--skip={arguments.skip}",
        )
        commits = git(clone, "rev-list", "--reverse", *selection, "HEAD").split()
        started = time.monotonic()
        count = replay(clone, commits, Home(clone.with_name("home")))
    print(f"{count} findings in {len(commits)} commits, {time.monotonic() - started:.0f} s")


def replay(clone: Path, commits: list[str], home: Home) -> int:
    """Check each commit against its parent, print each finding with its line, and return how many there were."""
    pool, count = ParserPool(), 0
    memory = Memory(home, pool)
    try:
        for commit in commits:
            git(clone, "checkout", "--quiet", "--force", commit)
            with memory.request(Caller(root=str(clone))) as request:
                findings = check(request, f"{commit}^").findings
            if findings:
                print(git(clone, "log", "-1", "--format=%h %s"), end="")
            for drift in findings:
                line = (clone / drift.path).read_bytes().splitlines()[drift.line - 1].decode(errors="replace")
                excerpt = line[max(drift.column - 60, 0) : drift.column + 100].strip()
                print(f"  {drift.path}:{drift.line}: {drift.message}\n    | {excerpt}", flush=True)
            count += len(findings)
    finally:
        memory.close()
        pool.close()
    return count


def git(folder: Path, *arguments: str) -> str:
    """Run git in a folder and return its output."""
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout.decode()


if __name__ == "__main__":
    main()
