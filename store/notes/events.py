"""Reading a table of events. The notes file and the activity file each have one."""

import msgspec

from postil.protocol.stored.notes import Event
from postil.store.database import Connection

_decode = msgspec.json.Decoder(Event).decode


def select_events(
    connection: Connection, subject: str | None, action: str | None, session: str | None, limit: int
) -> list[Event]:
    """Return the events that match each filter that is not None, the newest first. A negative limit means no limit."""
    filters = {
        "subject = ?": subject,
        "json_extract(data, '$.action') = ?": action,
        "json_extract(data, '$.session') = ?": session,
    }
    conditions = {condition: value for condition, value in filters.items() if value is not None}
    # Damage may leave a value of any type in `data`, so it is made text.
    sql = f"SELECT coalesce(data || '', '') FROM events WHERE {' AND '.join(conditions) or 1} ORDER BY seq DESC LIMIT ?"
    return [_decode(data) for (data,) in connection.execute(sql, (*conditions.values(), limit))]
