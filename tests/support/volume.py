"""A home folder that can run out of space or turn read-only, for the `postil` processes that a test starts."""

import errno
import os
import subprocess
from pathlib import Path

import psutil


class Mounted:
    """A small tmpfs in a private mount namespace, which goes with the process that holds it."""

    def __init__(self, home):
        self._home = home
        script = 'mount -t tmpfs -o size=16m,mode=700 postil "$0" && echo mounted && exec cat'
        self._holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, home],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._holder.stdout.readline():
            self.close()
            raise PermissionError("This user may not mount anything.")
        self.prefix = ["nsenter", f"--target={self._holder.pid}", "--user", "--mount", "--preserve-credentials"]
        self._ballast = Path(f"/proc/{self._holder.pid}/root{home}/ballast")

    def fill(self):
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        self._ballast.unlink()

    def freeze(self):
        self._remount("ro")

    def thaw(self):
        self._remount("rw")

    def close(self):
        self._holder.communicate()

    def _remount(self, option):
        subprocess.run([*self.prefix, "mount", "-o", f"remount,bind,{option}", self._home], check=True)


class Limited:
    """Where nothing can be mounted: a limit on the size of files, and permissions that bind root too."""

    def __init__(self, home):
        self._home = home
        is_root = os.geteuid() == 0
        self._obedient = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if is_root else []
        self.prefix = self._obedient

    def fill(self):
        self.prefix = ["prlimit", "--fsize=0:", *self._obedient]
        self._limit(0)

    def free(self):
        self.prefix = self._obedient
        self._limit(psutil.RLIM_INFINITY)

    def freeze(self):
        self._chmod(0o500)

    def thaw(self):
        self._chmod(0o700)

    close = thaw

    def _limit(self, size):
        for process in psutil.Process().children():
            if str(self._home.with_name("project")) in process.cmdline():
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def _chmod(self, mode):
        for path in (self._home, *self._home.rglob("*")):
            path.chmod(mode)
