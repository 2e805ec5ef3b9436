"""Giving a project pitfalls and session records."""

from datetime import UTC, datetime, timedelta

from postil.protocol.calls import Caller
from postil.protocol.stored.session_records import RecordedCommit, SessionRecord, WrittenFile, record_id

FAILED = "kilnctl fire batch"
ERROR = "Error: the glazing profile is not set"
WORKED = "kilnctl fire batch --profile stoneware"


def run_command(client, session, command, output="", failed=False):
    """Report a command that has run, and return what the agent is told."""
    call = {"tool": "bash", "command": command, "output": output, "failed": failed}
    return client.request("session/context", _meta={"session": session}, calls=[call])["message"]


def learn_pitfall(client, session="monday", failed=FAILED, error=ERROR, worked=WORKED):
    """Fail and then succeed in a session. Return the pitfalls' ids, the latest first."""
    run_command(client, session, failed, error, failed=True)
    run_command(client, session, worked, "done")
    return [pitfall["id"] for pitfall in client.request("panel/learned")["pitfalls"]]


def store_record(client, session="tuesday", **fields):
    """Store the record of a session that ended an hour ago, and return its id."""
    at = datetime.now(UTC) - timedelta(hours=1)
    fields = {
        "started_at": at,
        "updated_at": at,
        "branch": "fuel",
        "requests": ["Round the surcharge upwards"],
        "files": [WrittenFile("prices.py", {"compute_tariff": "9f2c41d07be35a68"})],
        "commits": [RecordedCommit("4be1c09a" * 5, "Round surcharges up")],
        "answer": "It now uses the ceiling.",
        **fields,
    }
    record = SessionRecord(id=record_id(session), session=session, **fields)
    with client.memory.request(Caller(root=str(client.root))) as request:
        request.notebook.open_or_create().session_records.put(record, datetime.min.replace(tzinfo=UTC))
    return record.id
