"""`postil impact`: report what a change puts at risk."""

from argparse import Namespace

from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result


def impact(arguments: Namespace) -> int:
    """Print the report. Exit with 1 if git could not give all of the change."""
    with CliContext(arguments) as context, context.open_client() as client:
        report = client.assess_impact(arguments.revision, arguments.limit)
    print_result(report, arguments.json)
    return 0 if report.complete else 1
