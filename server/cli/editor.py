"""Writing a note in the editor that `$VISUAL` or `$EDITOR` names."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from postil.protocol.errors import BadParams, Conflict
from postil.server.cli.bounded import read_note_text
from postil.server.note_file import format_note_file, parse_note_file
from postil.server.programs import find_program, run_program


@contextmanager
def edit_in_editor(title: str | None, body: str, encodings: tuple[str, ...]) -> Iterator[tuple[str | None, str]]:
    """Open a note's text in the editor, and give the block its title and body as the user left them.

    If the block then fails, the file is kept, so that what the user typed is not lost.
    """
    descriptor, name = tempfile.mkstemp(prefix="postil-note-", suffix=".md")
    os.close(descriptor)
    file = Path(name)
    original = format_note_file(title, body)
    file.write_bytes(original)
    try:
        _run_editor(file)
        with file.open("rb") as stream:
            content = read_note_text(stream)
        if content != original:
            title, body = parse_note_file(content, encodings, has_title=title is not None)
        yield title, body
    except BaseException:
        if file.exists() and (file.stat().st_size != len(original) or file.read_bytes() != original):
            print(f"postil: What you typed is kept in {file}", file=sys.stderr)
        else:
            file.unlink(missing_ok=True)
        raise
    file.unlink()


def _run_editor(file: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (editor or sys.stdin.isatty()):
        raise BadParams("There is no terminal to open an editor in. Give the text with --body, or set $EDITOR.")
    editor = editor or ("notepad" if os.name == "nt" else "vi")
    try:
        status = run_program([*_split_editor(editor), str(file)]).returncode
    except (OSError, ValueError) as error:
        raise BadParams(f"The editor {editor!r} could not be started ({error}). Set $EDITOR.") from None
    if status:
        raise Conflict(f"The editor exited with status {status}, so nothing was saved.")


def _split_editor(editor: str) -> list[str]:
    """Return the words of an editor's command. A path with spaces needs no quotes if it stands alone."""
    if find_program(editor):
        return [editor]
    return [word.strip("\"'") for word in shlex.split(editor, posix=False)] if os.name == "nt" else shlex.split(editor)
