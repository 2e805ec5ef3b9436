"""`postil check`."""

import json
import re
import sys
from argparse import Namespace

import msgspec

from postil.protocol.drift import Drift
from postil.server.cli.context import CliContext

_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")


def check(arguments: Namespace) -> int:
    with CliContext(arguments) as context, context.open() as client:
        report = client.check(arguments.since, fix=arguments.fix)
    if arguments.json or arguments.format == "json":
        print(json.dumps(msgspec.to_builtins(report), ensure_ascii=False, indent=2))
        return int(bool(report.findings))
    for drift in report.findings:
        print(_annotation(drift) if arguments.format == "github" else _line(context, drift))
    for remark in (*(f"fixed {_line(context, drift)}" for drift in report.fixed), *report.remarks):
        print(f"postil: {_CONTROL.sub(' ', remark)}", file=sys.stderr)
    return int(bool(report.findings))


def _line(context: CliContext, drift: Drift) -> str:
    return _CONTROL.sub(" ", f"{context.shown(drift.path)}:{drift.line}: {drift.message}")


def _annotation(drift: Drift) -> str:
    file = _escaped(drift.path).replace(":", "%3A").replace(",", "%2C")
    columns = f",col={drift.column + 1},endColumn={drift.column + len(drift.mention)}" if drift.mention else ""
    return f"::error file={file},line={drift.line}{columns},title=Stale {drift.kind}::{_escaped(drift.message)}"


def _escaped(data: str) -> str:
    return data.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
