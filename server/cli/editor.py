"""Writing a note in the user's own editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from postil.protocol.errors import BadParams, Conflict
from postil.server.note_file import from_file, to_file


@contextmanager
def edited(title: str | None, body: str) -> Iterator[tuple[str | None, str]]:
    """The title and body as the user left them. If the block then fails, what they typed is kept in a file."""
    descriptor, name = tempfile.mkstemp(prefix="postil-note-", suffix=".md")
    os.close(descriptor)
    file = Path(name)
    original = to_file(title, body)
    file.write_bytes(original)
    try:
        _run_editor(file)
        yield (
            (title, body)
            if file.read_bytes() == original
            else from_file(file.read_bytes(), has_title=title is not None)
        )
    except BaseException:
        if file.exists() and file.read_bytes() != original:
            print(f"postil: What you typed is kept in {file}", file=sys.stderr)
        else:
            file.unlink(missing_ok=True)
        raise
    file.unlink()


def _run_editor(file: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        command = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
        status = subprocess.run([*command, str(file)], check=False).returncode
    except (OSError, ValueError) as error:
        raise BadParams(f"The editor {editor!r} could not be started ({error}). Set $EDITOR.") from None
    if status:
        raise Conflict(f"The editor exited with status {status}, so nothing was saved.")
