"""Finding a project's TypeScript compiler, and running it in a Node.js process."""

import json
import os
import queue
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from postil.protocol.errors import LayerFailed
from postil.protocol.extracted.inferred import InferredTypes
from postil.protocol.settings import TypeScriptSettings
from postil.protocol.text import one_line

_WORKER = Path(__file__).with_name("worker.mjs")
_SUPPORTED = ("5", "6")
FILE_SECONDS = 120
"""The time that one file may take. The first file's time includes reading the whole program."""
# The compiler is the project's code, so it gets none of the user's keys.
_ENVIRONMENT = ("PATH", "HOME", "SYSTEMROOT", "TMPDIR", "TEMP", "USERPROFILE", "LOCALAPPDATA", "LD_LIBRARY_PATH")


class Compiler(NamedTuple):
    """An installed `typescript` package."""

    folder: Path
    version: str


class InputFile(msgspec.Struct):
    """A file that the compiler read, and that inferred types may depend on."""

    digest: str
    imports: list[str]


class Reply(msgspec.Struct):
    """The compiler's answer for one file."""

    inferred: list[InferredTypes] = []
    inputs: dict[str, InputFile] = {}
    """The files that its types may depend on, by absolute path."""
    problem: str = ""


def find_compiler(root: str, folder: str, settings: TypeScriptSettings) -> Compiler | None:
    """Find the compiler that the settings name, or else the nearest one at or above `folder` in the project."""
    if settings.path:
        if not (configured := Path(settings.path).expanduser()).is_absolute():
            raise LayerFailed("typescript.path must be absolute. Correct it.")
        return _load_compiler(configured)
    candidates = (Path(root, each, "node_modules", "typescript") for each in (Path(folder), *Path(folder).parents))
    return next((_load_compiler(package) for package in candidates if package.is_dir()), None)


def _load_compiler(package: Path) -> Compiler:
    """Read a package's version. Raise `LayerFailed` if it is no supported compiler."""
    try:
        manifest = json.loads((package / "package.json").read_bytes())
        version = one_line(str(manifest["version"]), 40)
    except (OSError, ValueError, KeyError, TypeError):
        raise LayerFailed(f"{package} is not the folder of a typescript package. Check typescript.path.") from None
    if version.partition(".")[0] not in _SUPPORTED:
        raise LayerFailed(f"{package} is TypeScript {version}, not 5 or 6. Name one of those in typescript.path.")
    return Compiler(package, version)


class Worker:
    """A Node.js process that runs the compiler. It exits when its input closes, so it never outlives us."""

    def __init__(self, node: str) -> None:
        self.node = node
        program = shutil.which(os.path.expanduser(node))
        try:
            if not (program and os.path.isabs(program)):
                raise FileNotFoundError
            self._process = subprocess.Popen(
                [program, _WORKER],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=_WORKER.parent,
                env={name: os.environ[name] for name in _ENVIRONMENT if name in os.environ},
                start_new_session=True,
            )
        except OSError:
            raise LayerFailed(f"{node} cannot be run. Install Node.js, or set typescript.node.") from None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def infer(self, compiler: Compiler, root: str, paths: Sequence[str]) -> Iterator[Reply]:
        """Yield a reply for each path, in order. After a reply with a problem, the worker must not be used again."""
        base = Path(root).as_posix()
        request = {"compiler": str(compiler.folder), "root": base, "files": [f"{base}/{path}" for path in paths]}
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        for _ in paths:
            try:
                yield msgspec.json.decode(self._lines.get(timeout=FILE_SECONDS), type=Reply)
            except queue.Empty:
                yield Reply(problem=f"it took over {FILE_SECONDS} s")
            except msgspec.DecodeError:
                yield Reply(problem="Node.js exited. It needs version 18 or newer")

    def close(self) -> None:
        """Kill the process."""
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")
