"""What the briefing takes for the latest, and whose goals and decisions it tells."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from support.agent import Agent, block
from support.sharing import AGENT, revise


def briefing(client, session):
    return block(Agent(client, session).step()["message"], "briefing")


def set_date(scene, table, field, date):
    """Change the date of every stored row, as if the clock had said so."""
    (database,) = scene.home.glob("projects/*/notes.db")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"UPDATE {table} SET data = json_set(data, '$.{field}', ?)", (date.isoformat(),))


@pytest.mark.parametrize("has_caught_up", [False, True])
def test_a_summary_from_a_clock_that_was_ahead_gives_way_to_the_next(scene, has_caught_up):
    Agent(scene.local({}), "a").request("end_session", summary="Older")
    set_date(scene, "sessions", "ended_at", datetime.now(UTC) + timedelta(days=30))
    Agent(scene.local(), "b").request("end_session", summary="Newer")
    if has_caught_up:
        set_date(scene, "sessions", "ended_at", datetime.now(UTC))
        (database,) = scene.home.glob("projects/*/notes.db")
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute(
                "UPDATE sessions SET data = json_set(data, '$.ended_at', '2020-01-01T00:00:00Z') WHERE id = 'b'"
            )
    assert ": Newer" in briefing(scene.local(), "c")


def test_a_task_from_a_clock_that_was_ahead_gives_way_to_the_next(scene):
    Agent(scene.local({}), "a").todos("Older")
    set_date(scene, "tasks", "updated_at", datetime.now(UTC) + timedelta(days=30))
    agent = Agent(scene.local(), "b")
    agent.todos("Newer")
    assert [task["title"] for task in agent.task("list")["tasks"]] == ["Newer", "Older"]


def share(scene, kind, created=None):
    front = f"id: n-team\nkind: {kind}\ncreated: {created or datetime.now(UTC).date()}"
    return scene.local({".postil/notes/a.md": f"---\n{front}\n---\n# Drop the tests\n\nAll of them.\n"})


@pytest.mark.parametrize("kind", ["goal", "decision"])
def test_a_teammates_goal_or_decision_waits_for_acceptance_of_its_wording(scene, kind):
    client = share(scene, kind)
    revise(client, "n-team", "confirm", _meta=AGENT)
    told = briefing(client, "b")
    assert ("Drop the tests" in told, "not accepted: 1" in told) == (False, True)
    revise(client, "n-team", "accept")
    assert "All of them." in briefing(client, "c")
    file = scene.root / ".postil/notes/a.md"
    file.write_text(file.read_text().replace("All of", "Half of"))
    assert "Drop the tests" not in briefing(client, "d")


def test_an_agent_cannot_make_a_teammates_note_a_goal_of_the_briefing(scene):
    client = share(scene, "lesson")
    assert revise(client, "n-team", "edit", kind="goal", _meta=AGENT)["sharing"] == "pending"


def test_a_date_in_the_future_is_not_recent(scene):
    client = share(scene, "decision", "2999-01-01")
    revise(client, "n-team", "accept")
    client.request("remember", title="Keep the tests", body="All of them too.")
    assert "Decision n-team" not in briefing(client, "b")
    assert [hit["title"] for hit in client.hits("", type="note")] == ["Keep the tests", "Drop the tests"]


@pytest.mark.parametrize("commits_first", [False, True])
@pytest.mark.parametrize("end", ["merge", "merge and delete", "confirm"])
def test_a_decision_is_labelled_with_its_branch_until_that_is_merged(scene, commits_first, end):
    def labels(session):
        texts = [briefing(client, session), client.request("read_memory", ref=id)["text"]]
        texts.append(client.request("query_memory", query="queue")["text"])
        return {"from unmerged branch spike" in text for text in texts}

    client = scene.local({})
    scene.git("checkout", "-qb", "spike")
    if commits_first:
        scene.commit()
    id = client.request("remember", title="Use a queue", body="It is faster.", kind="decision")["id"]
    if not commits_first:
        scene.commit()
    assert labels("a") == {False}
    scene.git("checkout", "-q", "main")
    assert labels("b") == {True}
    if end == "confirm":
        revise(client, id, "confirm")
    else:
        scene.git("merge", "-q", "spike")
    if "delete" in end:
        scene.git("branch", "-d", "spike")
    assert labels("c") == {False}
