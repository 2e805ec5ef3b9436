"""`postil doctor`."""

import os
from argparse import Namespace

import msgspec

from postil.protocol.doctor import Finding
from postil.protocol.errors import BadSettings
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import styled

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def doctor(arguments: Namespace) -> int:
    try:
        with CliContext(arguments) as context, context.open() as client:
            file = context.memory.home.settings_file
            settings = f"{file} is valid." if os.path.exists(file) else f"Defaults; {file} would change them."
            findings = [Finding("settings", "ok", settings), *client.diagnose()]
    except BadSettings as refusal:
        findings = [Finding("settings", "error", str(refusal))]
    if arguments.json:
        print(msgspec.json.encode({"findings": findings}).decode())
    for finding in () if arguments.json else findings:
        print(styled(f"{finding.state:8}", _COLOURS[finding.state]) + f"{finding.check:11}{finding.message}")
    return any(finding.state == "error" for finding in findings)
