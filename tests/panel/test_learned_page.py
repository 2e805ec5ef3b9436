"""What was learned, in the standalone panel in Chromium."""

import pytest
from playwright.sync_api import expect

from panel.browsing import MARKUP, button, card, field, go, submit
from support.learned import FAILED, WORKED, learn_pitfall, run_command, store_record

ERROR = f"Error: the profile is not set {MARKUP}"


@pytest.fixture
def memory(scene):
    return scene.local({"prices.py": "RATE = 1\n"}, index=False)


def entries(page, name):
    return page.get_by_role("list", name=name).get_by_role("listitem")


def test_pitfalls_are_shown_as_text_and_can_be_kept_or_dismissed(page, memory):
    go(page, "Learned")
    expect(page.get_by_text("No pitfalls yet")).to_be_visible()
    learn_pitfall(memory, "sunday", "loom weave", "Error: no warp given", "loom weave --warp 3")
    learn_pitfall(memory, error=ERROR)
    run_command(memory, "friday", FAILED, ERROR, failed=True)
    for text in (FAILED, ERROR, WORKED, "monday", "shown after the error"):
        expect(entries(page, "Learned").first).to_contain_text(text)

    go(page, "Recall log")
    expect(page.get_by_role("listitem").filter(has_text="pitfall")).to_contain_text(
        "Give `kilnctl fire` `--profile stoneware`."
    )

    go(page, "Learned")
    button(entries(page, "Learned").last, "Dismiss").click()
    submit(page, "Dismiss")
    expect(entries(page, "Learned")).to_have_count(1)
    button(page, "Make a note").click()
    expect(card(page, "Give `kilnctl fire` `--profile stoneware`.")).to_contain_text(ERROR)
    assert memory.request("panel/learned")["pitfalls"] == []


def test_records_are_listed_with_summaries_and_all_can_be_deleted_and_learning_turned_off(page, memory):
    store_record(memory, answer=MARKUP)
    store_record(memory, "wednesday", requests=["Rename the zones"])
    memory.request("end_session", {"session": "tuesday"}, summary="Rounded it.")
    go(page, "Sessions")
    for text in ("Rounded it.", "Branch: fuel", "surcharge upwards", "prices.py (compute_tariff)", "4be1c09", MARKUP):
        expect(entries(page, "Sessions").first).to_contain_text(text)
    button(entries(page, "Sessions").last, "Delete").click()
    submit(page, "Delete")
    expect(entries(page, "Sessions")).to_have_count(1)

    go(page, "Settings")
    field(page, "Learn pitfalls and record sessions").uncheck()
    button(page, "Save").click()
    expect(page.get_by_text("Saved. It applies")).to_be_visible()
    go(page, "Learned")
    expect(page.get_by_text("Learning is off")).to_be_visible()
    button(page, "Delete all").click()
    submit(page, "Delete")
    (session,) = memory.request("panel/sessions")["sessions"]
    assert (session["summary"], session["record"]) == ("Rounded it.", None)
