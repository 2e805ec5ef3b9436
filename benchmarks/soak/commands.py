"""The user at a shell."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil
from soak.world import FILES, PARTIAL, function

from support.sidecar import POSTIL, TIMEOUT


class _Unacknowledged(Exception):
    pass


class Commands:
    def __init__(self, world):
        self._world = world

    def play(self, round, is_doomed):
        chance, ledger = self._world.chance(f"commands {round}"), self._world.ledger
        word, name = f"shell-{round}", function(chance.choice(FILES), 0)
        reading = chance.choice([["query", name], ["index", "--force"], ["status"], ["rule", "list"], ["backup"]])
        delays = [chance.random() * 0.03, None] if is_doomed else [None, None]
        chance.shuffle(delays)
        with suppress(_Unacknowledged):
            if round % 2:
                with ledger.writing("edit", word, True):
                    self._run(["note", "edit", ledger.shared_note, "--body", word], delays[0])
            else:
                with ledger.writing("note", word, ("active", name)):
                    self._run(["note", "add", word, name], delays[0])
        with suppress(_Unacknowledged):
            self._run(reading, delays[1])

    def run(self, *arguments):
        with suppress(_Unacknowledged):
            return self._run(arguments, None)
        return ""

    def _run(self, arguments, fatal_delay):
        """A doomed command dies soon after it opens a database. Any earlier, it would only be loading."""
        world, deadline = self._world, time.monotonic() + TIMEOUT
        env = {**os.environ, "POSTIL_HOME": str(world.home)}
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
            process = subprocess.Popen([*POSTIL, *arguments], cwd=world.root, env=env, **streams)
            while process.poll() is None and time.monotonic() < deadline:
                if fatal_delay is None:
                    world.track(process.pid)
                elif _has_database_open(process.pid):
                    time.sleep(fatal_delay)
                    if world.kill(process):
                        world.count("commands killed")
                        raise _Unacknowledged
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2 if fatal_delay is None else 0.005)
            world.kill(process)
            output.seek(0)
            errors.seek(0)
            text, complaint = output.read(), errors.read()
        world.count("commands")
        if complaint.startswith("postil: [CONFLICT]") and "edit" in arguments:
            world.count("edits refused as another came first")
        elif process.returncode or any(PARTIAL not in line for line in complaint.splitlines()):
            world.complain(f"postil {' '.join(arguments)} ended with {process.returncode}: {complaint or text}")
        if process.returncode:
            raise _Unacknowledged
        return text


def _has_database_open(pid):
    with suppress(psutil.Error):
        return any(file.path.endswith(".db") for file in psutil.Process(pid).open_files())
    return False
