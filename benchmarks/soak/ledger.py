"""What has been acknowledged, and whether Postil still has it."""

import threading
from collections import Counter
from contextlib import contextmanager

SHARED_PAGE = "soak/shared.md"
_PAGE_OF_HITS = 500


class Ledger:
    def __init__(self):
        self.shared_note = None
        self.acknowledged = Counter()
        self.losses = []
        self._lock = threading.Lock()
        self._allowed = {}
        """By kind and name, the values that may be found. None stands for absence."""

    @contextmanager
    def writing(self, kind, name, value):
        """A write that is cut short may have happened or not. One that returns must have."""
        with self._lock:
            self._allowed.setdefault((kind, name), {None}).add(value)
        yield
        with self._lock:
            self._allowed[kind, name] = {value}
            self.acknowledged[kind] += 1

    def audit(self, sidecar):
        """While nobody writes. What a cut write turns out to have done must stay so from now on."""
        found = dict(self._stored(sidecar))
        for key, allowed in self._allowed.items():
            if found.get(key) not in allowed:
                self.losses.append(f"{' '.join(key)}: found {found.get(key)!r}, not {' or '.join(map(repr, allowed))}")
            self._allowed[key] = {found.get(key)}

    def _stored(self, sidecar):
        for note in _listed(sidecar, type="note", status="all"):
            yield ("note", note["title"]), (note["status"], note["body"])
        for task in _listed(sidecar, type="task"):
            yield ("task", task["title"]), tuple(step["content"] for step in task["steps"])
        reading = sidecar.request("read_memory", ref=self.shared_note, history=True)
        for version in [reading["note"], *(event["before"] for event in reading["history"] if event["before"])]:
            yield ("edit", version["body"]), True
        for path in sidecar.request("edit_memory_page", command="view", path="soak")["paths"]:
            text = sidecar.request("read_memory", ref=path)["page"]["text"]
            yield ("page", path), text
            for line in text.splitlines() if path == SHARED_PAGE else ():
                yield ("line", line), True


def _listed(sidecar, **filters):
    hits = []
    while page := sidecar.hits("", limit=_PAGE_OF_HITS, offset=len(hits), **filters):
        hits += page
    return hits
