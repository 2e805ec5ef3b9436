#!/usr/bin/env python3
"""Run Postil or its tests from a checkout. The first run sets up `.venv`; it needs only Python and git.

python3 dev.py postil ARGUMENTS...   the `postil` command, in the working folder
python3 dev.py test [ARGUMENTS...]   pytest
python3 dev.py test-fast             pytest without the slow tests, in under two minutes
python3 dev.py lint                  ruff, mypy and import-linter
python3 dev.py generate              rewrite the reference pages, the plugins and the TypeScript wire types
python3 dev.py pin                   rewrite constraints.txt with the newest allowed versions
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
CONSTRAINTS = ROOT / "constraints.txt"
SHIPPED = (
    "protocol", "ranking", "extractors", "store", "memory", "server",
    "editors/dsh", "editors/opencode", "editors/web/dist",
)  # fmt: skip
# git on Windows checks links out as text files. An ordinary install works there; an editable one does not.
HAS_LINKS = (ROOT / "src" / "postil" / "server").is_dir()
# The pins are those of the Python that CI runs. On a newer one they may have no wheels, and take minutes to compile.
IS_PINNED = sys.version_info[:2] == (3, 11)


def main(command: str = "", *arguments: str) -> int:
    if command == "pin":
        return pin()
    if command == "postil":
        return run(set_up(""), "-P", "-m", "postil", *arguments, cwd=Path.cwd())
    if command == "test":
        return run(set_up("[dev]"), "-m", "pytest", *(arguments or ("-n", "auto")))
    if command == "test-fast":
        return run(set_up("[dev]"), "-m", "pytest", "-n", "auto", "-m", "not slow", *arguments)
    if command == "generate":
        return run(set_up("[dev]"), "tests/support/reference.py")
    if command == "lint":
        python = set_up("[dev]")
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["mypy", "dev.py"], ["lint-imports"])
        return max(run(python.with_name(tool), *options) for tool, *options in checks)
    print(__doc__, file=sys.stderr)
    return 2


def set_up(extras: str) -> Path:
    """Install into `.venv`, unless that was already done for these very inputs."""
    inputs = [ROOT / "pyproject.toml", CONSTRAINTS]
    if not HAS_LINKS:
        files = (path for folder in SHIPPED for path in (ROOT / folder).rglob("*") if path.is_file())
        inputs += sorted(path for path in files if path.suffix != ".pyc")
    digest = hashlib.sha256(b"".join([os.fsencode(ROOT), *(path.read_bytes() for path in inputs)])).hexdigest()
    stamp, python = VENV / "installed", python_in(VENV)
    if python.exists() and stamp.exists() and stamp.read_text() in (digest + extras, digest + "[dev]"):
        return python
    print("Setting up .venv; this takes about a minute.", file=sys.stderr)
    if not python.exists() or not stamp.exists():
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    install(python, *(["-c", CONSTRAINTS.name] if IS_PINNED else []), *(["-e"] if HAS_LINKS else []), f".{extras}")
    run(python, "-m", "compileall", "-q", *SHIPPED, "src/postil")  # pip compiles only what it copies.
    stamp.write_text(digest + extras)
    return python


def pin() -> int:
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = python_in(Path(folder))
        install(python, ".[dev]")
        listing = [str(python), "-m", "pip", "list", "--format=freeze"]
        pins = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
    kept = sorted(pin.lower() for pin in pins if pin.split("==")[0] not in ("postil", "pip", "setuptools"))
    CONSTRAINTS.write_text(
        "\n".join(["# The versions that CI runs. `python3 dev.py pin` rewrites this file.", *kept, ""])
    )
    return 0


def install(python: Path, *arguments: str) -> None:
    command = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode:
        sys.exit("The installation failed; pip's message is above.")


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(program: Path, *arguments: str, cwd: Path = ROOT) -> int:
    try:
        return subprocess.run([program, *arguments], cwd=cwd, check=False).returncode
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Postil needs Python 3.11 or newer.")
    sys.exit(main(*sys.argv[1:]))
