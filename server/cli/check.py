"""`postil check`: report the notes and documents that the code has left behind."""

import json
import re
import sys
from argparse import Namespace

import msgspec

from postil.protocol.drift import Drift
from postil.server.cli.context import CliContext

_CONTROL_CHARACTER = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")


def check(arguments: Namespace) -> int:
    """Print the findings, and exit with 1 if there are any."""
    with CliContext(arguments) as context, context.open_client() as client:
        report = client.check(arguments.since, fix=arguments.fix)
    if arguments.json or arguments.format == "json":
        print(json.dumps(msgspec.to_builtins(report), ensure_ascii=False, indent=2))
    else:
        for drift in report.findings:
            print(_format_github_annotation(drift) if arguments.format == "github" else _format_line(context, drift))
        fixes = [f"fixed {_format_line(context, drift)}" for drift in report.fixed]
        for remark in (*fixes, *report.remarks):
            print(f"postil: {_CONTROL_CHARACTER.sub(' ', remark)}", file=sys.stderr)
    return 1 if report.findings else 0


def _format_line(context: CliContext, drift: Drift) -> str:
    return _CONTROL_CHARACTER.sub(" ", f"{context.display_path(drift.path)}:{drift.line}: {drift.message}")


def _format_github_annotation(drift: Drift) -> str:
    """Format a finding as the workflow command that makes GitHub Actions mark its line."""
    file = _escape_for_github(drift.path).replace(":", "%3A").replace(",", "%2C")
    columns = f",col={drift.column + 1},endColumn={drift.column + len(drift.mention)}" if drift.mention else ""
    message = _escape_for_github(drift.message)
    return f"::error file={file},line={drift.line}{columns},title=Stale {drift.kind}::{message}"


def _escape_for_github(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
