import itertools

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from postil.protocol.errors import Conflict, Forbidden, NotFound
from support.scene import Scene

CALLERS = st.sampled_from([None, {"session": "s"}])
FIELDS = ("title", "body", "status", "scope", "tags")


class LifeCycle(RuleBasedStateMachine):
    """The model of a note is the stack of states that undo walks back through."""

    notes = Bundle("notes")

    def __init__(self, client):
        super().__init__()
        self.client = client
        self.stacks = {}
        self.now = {}
        self.written = {}
        self.numbers = itertools.count()

    def teardown(self):
        self.client.memory.close()

    def is_refused(self, id, who):
        return who is not None and self.now[id]["scope"] == "global"

    def revise(self, id, action, who, error_type, changes, **fields):
        if error_type := Forbidden if self.is_refused(id, who) else error_type:
            with pytest.raises(error_type):
                self.client.request("revise_memory", who, id=id, action=action, **fields)
            return None
        result = self.client.request("revise_memory", who, id=id, action=action, **fields)
        self.change(id, changes, always=action == "supersede")
        return result

    def change(self, id, changes, always):
        if always or self.now[id] | changes != self.now[id]:
            self.stacks[id].append(self.now[id])
            self.now[id] = self.now[id] | changes
            self.written[id].add(self.now[id]["body"])

    def begin(self, id, **state):
        self.now[id], self.stacks[id], self.written[id] = state, [None], {state["body"]}
        return id

    def text(self):
        return f"The zebra waits {next(self.numbers)} seconds."

    @rule(target=notes, who=CALLERS, draft=st.booleans())
    def remember(self, who, draft):
        text = self.text()
        id = self.client.request("remember", who, title=text, body=text, draft=draft)["id"]
        return self.begin(id, title=text, body=text, status="draft" if draft else "active", scope="project", tags=[])

    @rule(id=notes, who=CALLERS)
    def edit(self, id, who):
        body = self.text()
        self.revise(id, "edit", who, None, {"body": body}, body=body)

    @rule(id=notes)
    def restate(self, id):
        note, tag = self.now[id], f"tag{next(self.numbers)}"
        if note["status"] in ("active", "draft"):
            saved = self.client.request("remember", title=note["title"].upper(), body=note["body"], tags=[tag])
            assert (saved["id"], saved["action"]) == (id, "merged")
            self.change(id, {"status": "active", "tags": [*note["tags"], tag]}, always=True)

    @rule(id=notes, who=CALLERS, action=st.sampled_from(["archive", "invalidate"]))
    def retire(self, id, who, action):
        self.revise(id, action, who, None, {"status": f"{action}d"})

    @rule(target=notes, id=notes, who=CALLERS)
    def supersede(self, id, who):
        body = self.text()
        if result := self.revise(id, "supersede", who, None, {"status": "superseded"}, body=body):
            return self.begin(result["replacement"], **self.now[id] | {"body": body, "status": "active"})
        return id

    @rule(id=notes)
    def restore(self, id):
        self.revise(id, "restore", None, Conflict if self.now[id]["status"] == "active" else None, {"status": "active"})

    @rule(id=notes)
    def move(self, id):
        action, scope = ("demote", "project") if self.now[id]["scope"] == "global" else ("promote", "global")
        self.revise(id, action, None, None, {"scope": scope})

    @rule(id=notes, times=st.integers(1, 3))
    def undo(self, id, times):
        for _ in range(times):
            if not self.stacks[id]:
                self.revise(id, "undo", None, Conflict, {})
                return
            self.client.request("revise_memory", id=id, action="undo")
            self.now[id] = self.stacks[id].pop() or self.now[id] | {"status": "archived"}

    @rule()
    def write_and_delete(self):
        id = self.client.request("remember", title="Passing", body=self.text())["id"]
        self.client.request("forget", ids=[id], purge=True)
        with pytest.raises(NotFound):
            self.client.request("read_memory", ref=id)

    @invariant()
    def notes_are_as_modelled_and_no_text_is_lost(self):
        for id, state in self.now.items():
            reading = self.client.request("read_memory", ref=id, history=True)
            assert {name: reading["note"][name] for name in FIELDS} == state
            earlier = {event["before"]["body"] for event in reading["history"] if event["before"]}
            assert earlier | {state["body"]} == self.written[id]

    @invariant()
    def only_active_notes_are_found(self):
        active = {id for id, state in self.now.items() if state["status"] == "active"}
        for query in ("", "zebra"):
            assert {hit["id"] for hit in self.client.hits(query, type="note", limit=100)} == active


def test_any_sequence_of_changes_keeps_every_text_and_can_be_undone(scene):
    scene.project()
    runs = itertools.count()

    def machine():
        fresh = Scene(scene.base, scene._stack, scene._pool)
        fresh.home = scene.base / f"home{next(runs)}"
        return LifeCycle(fresh.local())

    quick = {"max_examples": 15, "stateful_step_count": 25, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(machine, settings=settings(derandomize=True, database=None, deadline=None, **quick))


def test_an_agent_is_told_that_evidence_was_kept_and_can_replace_what_it_has_read(scene):
    user, agent = scene.local({}, index=False), {"session": "a"}
    id = user.request("remember", title="Pool", body="Leaks.", evidence={"symptoms": ["wrong"]}, _meta=agent)["id"]
    edit = {"id": id, "action": "edit", "evidence": {"symptoms": ["right"]}, "_meta": agent}
    added = user.request("revise_memory", **edit)
    assert added["note"]["evidence"]["symptoms"] == ["wrong", "right"]
    assert f"`revision` {added['note']['revision']}" in added["text"]
    replaced = user.request("revise_memory", revision=added["note"]["revision"], **edit)
    assert replaced["note"]["evidence"]["symptoms"] == ["right"]
    assert "was kept" not in replaced["text"]
