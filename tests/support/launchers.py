"""Making a Windows program from a Python script, as pip does for a package's commands."""

import io
import zipfile

STUB = "pip/_vendor/distlib/t64.exe"
"""Where an installed pip has the program that a launcher starts with."""


def write_launcher(path, stub, python, script):
    """Write an `.exe` that runs `script` with `python`."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("__main__.py", script)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(stub.read_bytes() + f'#!"{python}"\n'.encode() + archive.getvalue())
