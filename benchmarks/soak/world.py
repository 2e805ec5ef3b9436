"""The project, and the processes that work on it."""

import os
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from random import Random

import psutil
from soak.ledger import Ledger

FILES = [f"src/part_{number}.py" for number in range(20)]
PARTIAL = "The index is partial"
"""A fair remark while files are changing. Any other is a fault."""
_BRANCHES = ("main", "left", "right")
FUNCTIONS = 12
_GIT = ["git", "-c", "user.name=soak", "-c", "user.email=soak@example.com", "-c", "commit.gpgsign=false"]


class World:
    def __init__(self, base, seed, grace):
        self.root, self.home, self.log = base / "project", base / "home", base / "stderr.log"
        self.ledger = Ledger()
        self.counts = Counter()
        self.orphans = []
        self._seed, self._grace = seed, grace
        self._lock = threading.Lock()
        self._complaints = []
        self._parents = {}
        self._orphaned_at = {}
        self._branches, self._parsers = self.chance("branches"), self.chance("parsers")
        self._build()

    def chance(self, name):
        return Random(f"{self._seed} {name}")

    def count(self, name, amount=1):
        with self._lock:
            self.counts[name] += amount

    def complain(self, message):
        self._complaints.append(message[:500])

    def errors(self):
        """A healthy process has nothing to say on its standard error."""
        return self._complaints + self.log.read_text().splitlines()

    def save(self, path, text):
        """As an editor does, in one step."""
        scratch = self.root / f".git/saving-{threading.get_ident()}"
        scratch.write_text(text)
        os.replace(scratch, self.root / path)
        self.count("files saved")

    def check_out(self):
        time.sleep(self._branches.random() * 0.3)
        done = self._git("checkout", "-qf", self._branches.choice(_BRANCHES), check=False)
        if done.returncode and "File exists" in done.stderr and ".lock" not in done.stderr:
            return  # A client saved a file between git's removing it and writing it.
        if done.returncode:
            self.complain(f"git checkout: {done.stderr}")
        self.count("checkouts")

    def definitions(self):
        """One function of each file, and where it is now."""
        for path in FILES:
            lines = enumerate((self.root / path).read_text().splitlines(), 1)
            number, line = next((number, line) for number, line in lines if line.startswith("def "))
            yield line[4:].partition("(")[0], f"{path}:{number}"

    def track(self, pid):
        """Note the processes that this one has started, and return them."""
        with suppress(psutil.NoSuchProcess):
            children = (parent := psutil.Process(pid)).children(recursive=True)
            with self._lock:
                self._parents.update(dict.fromkeys(children, parent))
            return children
        return []

    def kill(self, process):
        """It is stopped first, so that it starts no child that we do not know of."""
        if process.poll() is not None:
            return False
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid).suspend()
        self.track(process.pid)
        process.kill()
        process.wait()
        return True

    def kill_a_parser(self, clients):
        time.sleep(self._parsers.random() * 0.3)
        for client in self._parsers.sample(clients, len(clients)):
            for child in self.track(client.sidecar.process.pid):
                with suppress(psutil.Error):
                    if "postil.extractors.worker" in child.cmdline():
                        child.kill()
                        self.count("parsers killed")
                        return

    def find_orphans(self):
        """Ends those that have outlived their parents for too long. Returns how many are still tracked."""
        for child, parent in list(self._parents.items()):
            if not _is_alive(child):
                del self._parents[child]
            elif not _is_alive(parent):
                since = self._orphaned_at.setdefault(child, time.monotonic())
                with suppress(psutil.Error):
                    if time.monotonic() - since > self._grace:
                        self.orphans.append(" ".join(child.cmdline()))
                        child.kill()
        return len(self._parents)

    def _build(self):
        (self.root / "src").mkdir(parents=True)
        self._git("init", "-q")
        chance = self.chance("project")
        for branch in _BRANCHES:
            self._git("checkout", "-qb", branch)
            for path in FILES if branch == "main" else chance.sample(FILES, len(FILES) // 2):
                (self.root / path).write_text(source(path, chance))
            (self.root / f"{branch}.md").write_text(f"# On {branch}\n\nCall `{function(FILES[0], 0)}` first.\n")
            self._git("add", "-A")
            self._git("commit", "-qm", branch)

    def _git(self, *arguments, check=True):
        return subprocess.run([*_GIT, *arguments], cwd=self.root, capture_output=True, text=True, check=check)


def function(path, number):
    return f"price_{FILES.index(path)}_of_{number}"


def source(path, chance):
    """The same functions in each version, in another order and with other bodies."""
    return "".join(
        f"def {function(path, number)}(zone, weight):\n    rate = zone.rates[{number}]\n"
        f"    return rate * weight + {chance.randrange(3)}\n\n\n"
        for number in chance.sample(range(FUNCTIONS), FUNCTIONS)
    )


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
