"""Starting git so that it answers alike for every user, and never contacts a remote."""

import os
from collections.abc import Sequence

from postil.memory.workspace.roots import is_too_wide, relative_to
from postil.protocol.text import one_line

_TIMEOUT_SECONDS = 120
_MAX_REASON_CHARS = 600
_PROGRAM = "git.exe" if os.name == "nt" else "git"
_DROPPED_VARIABLES = {
    # Inside a git hook these point at the repository that ran it, which need not be the one we ask about.
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
    # These change what a path or a patch means.
    "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS",
    # This can hold back output, which a command that runs out of time then loses.
    "GIT_FLUSH",
}  # fmt: skip
# A partial clone fetches what it lacks, unasked. An older git ignores `GIT_NO_LAZY_FETCH`, so no protocol is allowed.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_SETTINGS = (
    "core.fsmonitor=false",  # A repository's own settings can name a program here.
    "core.quotePath=false",
    "color.ui=false",
    "color.diff=false",
    "color.grep=false",
    f"diff.orderFile={os.devnull}",
    "diff.renameLimit=1000",
    "grep.fallbackToNoIndex=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showRoot=true",
    "log.showSignature=false",
    "submodule.recurse=false",
)
_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", *(word for each in _SETTINGS for word in ("-c", each)))


class GitFailed(Exception):
    """git gave no answer. The message is the reason that users see."""

    def __init__(self, reason: str, output: bytes | None = None) -> None:
        super().__init__(reason)
        self.output = output or b""
        """What git had printed until then."""


def run_git(
    root: str,
    folder: str,
    arguments: Sequence[str],
    feed: bytes = b"",
    *,
    may_find_nothing: bool = False,
    seconds: float | None = None,
) -> bytes:
    """Run git in a project, or in the repository in one of its folders, and return its output or raise `GitFailed`.

    `may_find_nothing` is for a command such as `grep`, whose exit status of 1 is an answer.
    """
    import subprocess

    seconds = seconds or _TIMEOUT_SECONDS
    environment = {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}
    work_tree = os.path.join(root, folder)
    if folder:  # Given a damaged `.git`, git would go up and answer for the repository around it.
        environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(work_tree)
    try:
        done = subprocess.run(
            [_find_program(root), *_OPTIONS, *arguments],
            cwd=work_tree,
            env=environment | _OFFLINE,
            input=feed,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise GitFailed(f"git gave no answer in {seconds:g} seconds", error.stdout) from None
    except (OSError, ValueError) as error:
        raise GitFailed(f"git could not be started: {error}") from None
    if done.returncode == 0 or (done.returncode == 1 and may_find_nothing):
        return done.stdout
    said = one_line(done.stderr.decode(errors="replace"), _MAX_REASON_CHARS)
    raise GitFailed(f"git says: {said}" if said else f"git ended with status {done.returncode}", done.stdout)


def _find_program(root: str) -> str:
    """Return the first git on PATH that lies neither in the project nor in the working folder.

    Anyone who can commit can put a program there. Given a bare name, Windows looks in the working folder first, and
    so does `shutil.which`.
    """
    for folder in filter(os.path.isabs, (entry.strip('"') for entry in os.get_exec_path())):
        program = os.path.join(folder, _PROGRAM)
        if not (os.path.isfile(program) and os.access(program, os.X_OK)) or _is_working_folder(folder):
            continue
        places = (os.path.realpath(folder), os.path.realpath(program))
        if is_too_wide(root) or all(relative_to(root, place) is None for place in places):
            return program
    raise GitFailed("git is not on PATH, and one in the project or the working folder is never run")


def _is_working_folder(folder: str) -> bool:
    try:
        return os.path.samefile(folder, os.curdir)
    except OSError:
        return False
