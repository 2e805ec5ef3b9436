"""Exporting and restoring pitfalls, session records and dismissals."""

import json

import pytest

from postil.memory.features.transfer.apply import Counts
from postil.store.learned.pitfalls import MAX_PITFALLS
from support.learned import ERROR, FAILED, WORKED, learn_pitfall, run_command, store_record

KEYS = ("pitfalls", "session_records", "dismissed")
LOOM = ("loom weave", "Error: no warp given", "loom weave --warp 3")


@pytest.fixture
def export(transfer):
    """An export with one of each, after which the home folder is an empty one."""
    (dismissed,) = learn_pitfall(transfer.client, "sunday", *LOOM)
    transfer.request("panel/remove_learned", action="dismiss", id=dismissed)
    learn_pitfall(transfer.client)
    store_record(transfer.client)
    assert f"\nFailed: {FAILED}\nError: {ERROR}\nWorked: {WORKED}\n```" in transfer.export("markdown")
    document = json.loads(transfer.export())
    transfer.scene.home = transfer.scene.base / "empty"
    transfer.client = transfer.scene.local()
    return document


def restore(transfer, document, **options):
    transfer.scene.put({"memory.json": json.dumps(document)}, transfer.scene.base)
    return transfer.import_(transfer.scene.base / "memory.json", **options)


def test_they_are_restored_once_and_work_as_before(transfer, export):
    one_each = Counts(sessions=2, pitfalls=1, session_records=1, dismissals=1)
    assert restore(transfer, export, dry_run=True).added == one_each
    assert restore(transfer, export).added == one_each
    again = restore(transfer, export)
    assert (again.added, again.known, again.skipped) == (Counts(), 5, [])
    restored = json.loads(transfer.export())
    assert [restored[key] for key in KEYS] == [export[key] for key in KEYS]
    assert WORKED in run_command(transfer.client, "friday", FAILED, ERROR, failed=True)
    assert len(learn_pitfall(transfer.client, "saturday", *LOOM)) == 1


def test_what_was_deleted_here_does_not_come_back(transfer, export):
    restore(transfer, export)
    transfer.client.request("panel/remove_learned", action="delete", all=True)
    report = restore(transfer, export)
    assert (report.added, [each.cause for each in report.skipped]) == (Counts(), ["deleted", "deleted"])


@pytest.mark.parametrize(
    ("key", "change", "reason"),
    [
        ("pitfalls", {"sightings": []}, "lacks a sighting"),
        ("pitfalls", {"remedy": {"kind": "option", "command": []}}, "lacks a sighting"),
        ("pitfalls", {"id": "n-abcdefgh"}, "its id"),
        ("pitfalls", {"seen_at": "2999-01-01T00:00:00Z"}, "in the future"),
        ("pitfalls", {"seen_at": "2020-01-01T00:00:00"}, "no zone"),
        ("pitfalls", {"seen_at": "2001-01-01T00:00:00Z"}, "older than learning.days"),
        ("session_records", {"session": "another"}, "its id"),
        ("session_records", {"answer": "long " * 3000}, "longer than"),
        ("session_records", {"requests": ["again"] * 50_000}, "over 200,000 bytes"),
        ("session_records", {"files": [{"path": "../other.py"}]}, "outside the project"),
    ],
)
def test_a_bad_item_is_skipped_with_its_reason(transfer, export, key, change, reason):
    export[key][0] |= change
    report = restore(transfer, export)
    (skipped,) = report.skipped
    assert reason in skipped.reason
    assert (getattr(report.added, key), report.added.pitfalls + report.added.session_records) == (0, 1)


def test_credentials_are_masked_and_the_number_is_bounded(transfer, export):
    token = "ghp_" + "a1B2" * 9
    export["session_records"][0]["answer"] = export["pitfalls"][0]["sightings"][0]["worked"] = f"login {token}"
    export["pitfalls"] = [{**export["pitfalls"][0], "id": f"p-{number:08}"} for number in range(MAX_PITFALLS + 5)]
    report = restore(transfer, export)
    assert (report.added.pitfalls, report.added.session_records) == (MAX_PITFALLS, 1)
    assert [each.item for each in report.skipped] == ["5 pitfalls"]
    assert token not in transfer.export()
    assert restore(transfer, export).added == Counts()


def test_an_undo_removes_them_without_barring_them(transfer, export):
    added = restore(transfer, export).added
    removed = transfer.client.request("panel/undo_import")["removed"]
    assert removed == {"pitfall": 1, "session record": 1, "dismissal": 1, "session": 2}
    assert restore(transfer, export).added == added
