"""What is learned in the real harness, with nobody calling `remember`."""

from harness.model import call
from support.packer import REMEDY, RIGHT_PACKING, WRONG_PACKING, add_packer, count_packings


def shell(command, **options):
    return call("bash", command=command, description="A step", **options)


def test_a_mistake_is_answered_on_its_second_day_and_forestalled_on_its_third(harness):
    harness.postil("setup", "dsh", "--profile", "headless")
    harness.configure("headless")
    add_packer(harness.project)
    wrong, right = shell(WRONG_PACKING), shell(RIGHT_PACKING)
    harness.headless("Ship the parcels", failed=wrong, worked=right)

    sent, _ = harness.headless("Ship them again", failed=wrong, worked=right)
    assert "no depot is chosen" in sent["failed"].result
    assert REMEDY in sent["failed"].new_text

    sent, told = harness.headless("One more delivery", held=wrong, retried=wrong)
    assert REMEDY in sent["first"].new_text
    assert REMEDY in sent["held"].result
    assert "no depot is chosen" in sent["retried"].result
    assert count_packings(harness.project) == 5
    assert told == []


def test_an_error_recalls_its_note_and_the_next_session_can_continue(harness):
    harness.postil("setup", "dsh", "--profile", "headless")
    harness.configure("headless")
    harness.postil("note", "add", "ledger_sync: lease 7 is held by nobody", "Restart the broker.")
    (harness.project / "sync.sh").write_text("echo 'error: ledger_sync: lease 12 is held by nobody' >&2; exit 1\n")
    sent, _ = harness.headless(
        "Limit the retries",
        timed_out=shell("sh sync.sh; sleep 60", timeoutMs=1000),
        failed=shell("seq 9000; sh sync.sh"),
        written=call("write", file_path="retry_limit.py", content="LIMIT = 3\n"),
        answer="It is mended, but not tested.",
    )
    assert [step for step, request in sent.items() if "Restart the broker." in request.new_text] == ["failed"]

    sent, _ = harness.headless("Continue where we left off")
    assert "retry_limit.py" in sent["first"].new_text
    assert "It is mended, but not tested." in sent["first"].new_text


def test_the_shell_of_the_minimal_preset_has_outcomes_too(harness):
    harness.postil("setup", "dsh", "--profile", "web")
    harness.configure("web")
    add_packer(harness.project)
    wrong, right = call("bash", command=WRONG_PACKING), call("bash", command=RIGHT_PACKING)
    with harness.web() as web:
        web.turn(web.session(agentPreset="minimal"), "Ship the parcels", failed=wrong, worked=right)
        sent = web.turn(web.session(agentPreset="minimal"), "Ship them again", failed=wrong)
    assert REMEDY in sent["failed"].new_text
