"""A scratch project, a scratch home, and the ways into Postil."""

import os
import subprocess
import time

import msgspec

from postil.memory.service import Memory, Mode
from postil.protocol.calls import Caller, convert_params
from postil.protocol.operations import OPERATIONS
from postil.server.params import parse_params
from postil.store.home import Home
from support.sidecar import POSTIL, TIMEOUT, Sidecar

TARIFF = """\
def compute_tariff(zone: str, weight: float) -> int:
    base = ZONES[zone].base_price
    if weight > 20:
        base += heavy_surcharge(zone, weight)
    return round(base * fuel_factor())
"""


class Scene:
    def __init__(self, base, stack, pool):
        self.base = base
        self.root = base / "project"
        self.home = base / "home"
        self._stack = stack
        self._pool = pool

    def project(self, files=None, root=None):
        """A git repository with these files committed."""
        root = root or self.root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", root=root)
        self.put(files or {}, root)
        self.commit(root)
        return root

    def put(self, files, root=None):
        """Write files; None removes one."""
        for name, content in files.items():
            path = (root or self.root) / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def git(self, *arguments, root=None):
        options = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *options, *arguments], cwd=root or self.root, capture_output=True, check=True)
        return done.stdout.decode()

    def commit(self, root=None):
        self.git("add", "-A", root=root)
        self.git("commit", "-q", "--allow-empty", "-m", "change", root=root)

    def configure(self, toml):
        self.put({"config.toml": toml}, self.home)

    def sidecar(self, root=..., **options):
        """A real `postil serve`. It takes a second to start, so use `local` where the wire is not the subject."""
        sidecar = Sidecar(self.root if root is ... else root, self.home, **options)
        self._stack.callback(sidecar.close)
        return sidecar

    def local(self, files=None, *, root=None, index=True, **mode):
        """The same operations in this process, on the real stores and parsers. `files` makes the project first."""
        if files is not None:
            self.project(files, root)
        memory = Memory(Home(self.home), self._pool, Mode(**mode))
        self._stack.callback(memory.close)
        client = Local(memory, root or self.root)
        if index and files is not None:
            client.request("index_path", path=".")
        return client

    def run(self, *arguments, cwd=None, env=None, input=None):
        """A `postil` command."""
        return subprocess.run(
            [*POSTIL, *arguments],
            cwd=cwd or self.root,
            env={**os.environ, "POSTIL_HOME": str(self.home), **(env or {})},
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
            check=False,
        )


class Local:
    """Like `Sidecar`, but refusals are raised as they are."""

    hits = Sidecar.hits
    cited = Sidecar.cited

    def __init__(self, memory, root):
        self.memory = memory
        self.root = root

    def request(self, method, /, _meta=None, **params):
        operation = OPERATIONS[method]
        caller = convert_params({"root": str(self.root), **(_meta or {})}, Caller, "_meta")
        result = self.memory.perform(operation, parse_params(operation, params), caller)
        return msgspec.json.decode(msgspec.json.encode(result))

    notify = request


def eventually(probe, wanted):
    deadline = time.monotonic() + TIMEOUT
    while (got := probe()) != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert got == wanted
