"""`postil check`: report the notes and documents that the code has left behind."""

import json
import os
import re
import sys
from argparse import Namespace

import msgspec

from postil.protocol.drift import Drift, DriftReport, PreCommitRun
from postil.protocol.text import one_line
from postil.server.cli.context import CliContext

_LOG_COMMAND = re.compile(r"##(?=(?:vso)?\[)")
"""What GitHub Actions and Azure Pipelines take for a command, anywhere in a line of a job's output."""


def check(arguments: Namespace) -> int:
    """Print the findings. Exit with 1 if there are any, or else with 2 if the check could not be completed."""
    since = _read_pre_commit_run() if arguments.pre_commit and arguments.since is None else arguments.since
    with CliContext(arguments) as context, context.open_client() as client:
        report = client.check(since, fix=arguments.fix)
    if arguments.json or arguments.format == "json":
        print(_format_json(report))
    else:
        for drift in report.findings:
            print(_format_github_annotation(drift) if arguments.format == "github" else _format_line(context, drift))
        fixes = [f"fixed {_format_line(context, drift)}" for drift in report.fixed]
        for remark in (*fixes, *_state_outcome(report), *report.remarks):
            print(f"postil: {_as_plain_line(remark)}", file=sys.stderr)
    if report.findings:
        return 1
    return 0 if report.complete else 2


def _read_pre_commit_run() -> PreCommitRun:
    """Read the variables that pre-commit sets for a range, and that git sets for the hooks of a commit."""
    return PreCommitRun(from_ref=os.environ.get("PRE_COMMIT_FROM_REF"), is_committing="GIT_INDEX_FILE" in os.environ)


def _state_outcome(report: DriftReport) -> list[str]:
    """Say what the list of findings does not."""
    if not report.complete:
        return ["The check could not be completed."]
    return [] if report.findings else ["Clean: no stale notes or documents were found."]


def _format_json(report: DriftReport) -> str:
    """Keep the letters of every script readable, and escape what is invisible or could steer a terminal or a log."""
    text = json.dumps(msgspec.to_builtins(report), ensure_ascii=False, indent=2)
    visible = "".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text)
    return _LOG_COMMAND.sub(r"#\\u0023", visible)


def _format_line(context: CliContext, drift: Drift) -> str:
    place = f"{context.display_path(drift.path)}:{drift.line}: " if _has_file(drift) else ""
    line = _as_plain_line(place + drift.message)
    # In GitHub Actions a line that starts with `::` is a command.
    return f"./{line}" if line.lstrip().startswith("::") else line


def _has_file(drift: Drift) -> bool:
    """A note on a name that was never found has no place to cite."""
    return drift.path != "."


def _as_plain_line(text: str) -> str:
    return _LOG_COMMAND.sub("## ", text if text.isprintable() else one_line(text))


def _format_github_annotation(drift: Drift) -> str:
    """Format a finding as the workflow command that makes GitHub Actions mark its line."""
    file = _escape_for_github(drift.path).replace(":", "%3A").replace(",", "%2C")
    columns = f",col={drift.column + 1},endColumn={drift.column + len(drift.mention)}" if drift.mention else ""
    message = _escape_for_github(drift.message)
    place = f"file={file},line={drift.line}{columns}," if _has_file(drift) else ""
    return f"::error {place}title=Stale {drift.kind}::{message}"


def _escape_for_github(text: str) -> str:
    escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return escaped if escaped.isprintable() else one_line(escaped)
