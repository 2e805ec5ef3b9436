"""`postil doctor`: check the installation, the settings, the project's stores and the agent hosts."""

import os
from argparse import Namespace

import msgspec

from postil.protocol.doctor import Finding
from postil.protocol.errors import BadSettings
from postil.server.cli.context import CliContext
from postil.server.cli.setup.checks import check_hosts
from postil.server.cli.terminal import apply_style

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def doctor(arguments: Namespace) -> int:
    """Print the result of each check, and exit with 1 if any is an error. Bad settings stop the other checks."""
    try:
        with CliContext(arguments) as context, context.open_client() as client:
            file = context.memory.home.settings_file
            message = f"{file} is valid." if os.path.exists(file) else f"Defaults; {file} would change them."
            findings = [Finding("settings", "ok", message), *client.diagnose()]
            findings += check_hosts(context.memory.home, context.root)
    except BadSettings as error:
        findings = [Finding("settings", "error", str(error))]
    if arguments.json:
        print(msgspec.json.encode({"findings": findings}).decode())
    else:
        for finding in findings:
            state = apply_style(f"{finding.state:8}", _COLOURS[finding.state])
            print(f"{state}{finding.check:10} {finding.message}")
    return 1 if any(finding.state == "error" for finding in findings) else 0
