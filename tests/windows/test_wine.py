"""Runs the tests in `native/` with Python for Windows, under Wine. That is not Windows, and its git is Linux's."""

import fcntl
import json
import os
import re
import socketserver
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

from support.installed import find_installed
from support.launchers import STUB, write_launcher
from support.network import loopback_only

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]


class GitHandler(socketserver.StreamRequestHandler):
    def handle(self):
        folder, arguments, variables, feed = json.loads(self.rfile.readline())
        done = subprocess.run(
            ["git", "-c", "core.ignorecase=true", *arguments],
            cwd=folder.removeprefix("Z:").replace("\\", "/"),
            env={**os.environ, **variables},
            input=bytes.fromhex(feed),
            capture_output=True,
            check=False,
        )
        self.wfile.write(json.dumps([done.returncode, done.stdout.hex(), done.stderr.hex()]).encode() + b"\n")


def in_wine(path):
    return f"Z:{path}".replace("/", "\\")


def fixed_addresses():
    """Return the words that start a command without address randomisation, or none where the machine forbids that.

    Debian's Wine does not reserve 0x7ffe0000, which every Windows process needs. Linux puts the heap there in about
    one start of 3,000, which then fails with WinError 1359.
    """
    words = ["setarch", "--addr-no-randomize"]
    return words if subprocess.run([*words, "true"], check=False).returncode == 0 else []


def test_the_native_tests_pass_under_wine(tmp_path):
    installed = find_installed("wine", "installed")
    stub = installed / "python/Lib/site-packages" / STUB
    write_launcher(tmp_path / "bin/git.exe", stub, r"C:\py\python.exe", (HERE / "git_relay.py").read_text())
    with ExitStack() as stack:
        # One wineserver serves a prefix, and it has to be in this test's network namespace.
        fcntl.flock(stack.enter_context((installed / "lock").open("w")), fcntl.LOCK_EX)
        stack.enter_context(loopback_only())
        relay = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), GitHandler))
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        stack.callback(relay.shutdown)
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "LC_ALL": "C.UTF-8",
            "CI": "true",
            "WINEPREFIX": str(installed / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": rf"C:\py;C:\py\Library\bin;{in_wine(tmp_path / 'bin')}",
            "PYTHONPATH": in_wine(CHECKOUT / "src"),
            "PYTHONPYCACHEPREFIX": in_wine(installed / "bytecode"),
            "RELAY_PORT": str(relay.server_address[1]),
        }
        stack.callback(subprocess.run, ["wineserver", "--kill"], env=environment, check=False)
        options = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={in_wine(tmp_path / 'scratch')}"]
        options += ["--ignore=tests/windows/native/test_junctions.py"]  # Wine 8 cannot make one.
        done = subprocess.run(
            [*fixed_addresses(), "wine", "C:/py/python.exe", "-m", "pytest", *options, "tests/windows/native"],
            cwd=CHECKOUT,
            env=environment,
            input=b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=900,
            check=False,
        )
    report = done.stdout.decode(errors="replace")
    print(report)
    assert done.returncode == 0
    # Wine also exits with 0 if it is killed. This line shows too that no test was skipped.
    assert re.search(r"(?m)^\d+ passed(?:, \d+ warnings?)? in ", report)
