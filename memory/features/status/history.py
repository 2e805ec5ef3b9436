"""How much of git's history is indexed, in the words of `postil status`."""

from postil.memory.request import Request
from postil.protocol.text import format_count, one_line


def describe_history(request: Request) -> str:
    """Count the indexed commits, and say what keeps the others out. It starts no reading."""
    if not request.settings.history.max_commits:
        return "off"
    commits = request.project.commits
    if not (tip := commits.tip(request.settings)):
        return "no commits"
    view = commits.known(request.settings)
    text = format_count(len(view), "commit") if view else "not read yet"
    if view and view.is_complete and view.tip == tip:
        return f"the latest {text}" if view.total == tip.max_commits else text
    if commits.failure:
        return one_line(f"{text}; {commits.failure}", 300)
    return f"{text} (partial)" if view else text
