"""One history replayed under one sidecar, and the figures that come of it."""

import itertools
import math
import re
import time
from collections import Counter, defaultdict
from random import Random

from replay import questions
from replay.lineage import Lineage, LineLineage
from replay.parsers import Definition

_AUDIT_EVERY = 25
_TIMEOUT_SECONDS = 15
_MIN_LINE_CHARS = 20
_RETRY_SECONDS = 0.01
_TEST_PATH = re.compile(r"(^|[/_.])(tests?|spec)[/_.]")
_VERDICTS = ("followed", "rightly_missing", "misplaced", "lost", "undecided")


class Replay:
    def __init__(self, history, sidecar, checker, seed):
        self._history = history
        self._sidecar = sidecar
        self._checker = checker
        self._chance = Random(seed)
        self._lineages = {}
        self._verdicts = defaultdict(list)
        self._misses = {}
        self._unplaced = []
        self._fresh_after = []
        self._fresh_at_once = 0
        self._never_fresh = []
        self._queries = 0

    def run(self, steps, note_count):
        first, *rest = steps
        self._history.check_out(first.commit)
        self._sidecar.request("index_path", path=".", watch=True)
        self._write_notes(first, note_count)
        for number, step in enumerate(rest, 1):
            touched = [id for id, lineage in self._lineages.items() if lineage.advance(step)]
            is_audit = number % _AUDIT_EVERY == 0 or step is rest[-1]
            self._visit(step, list(self._lineages) if is_audit else touched)
        return {"range": f"{first.commit[:10]}..{steps[-1].commit[:10]}", "commits": len(rest), **self._figures()}

    def _write_notes(self, step, count):
        """Write `count` notes, on each kind of thing in turn, so that the commonest kind does not take them all."""
        everything = [*step.touched(step.after), *_lines_of(step)]
        definitions = [found for found in everything if not _TEST_PATH.search(found.path)]
        keys = Counter(found.key for found in definitions)
        single = [found for found in definitions if keys[found.key] == 1]
        self._chance.shuffle(single)
        turns = defaultdict(itertools.count)
        for found in sorted(single, key=lambda found: next(turns[found.kind]))[:count]:
            # Notes that read alike would be merged.
            title, body = f"Note {self._chance.randbytes(6).hex()}", self._chance.randbytes(12).hex(" ", 4)
            place = {"files": [f"{found.path}:{found.line}"]}
            if found.kind == "field":  # Its line would mean the type around it.
                place = {"files": [found.path], "symbols": [found.qualified_name]}
            note = self._sidecar.request("remember", title=title, body=body, **place)
            anchors = self._sidecar.request("read_memory", ref=note["id"])["note"]["anchors"]
            if [anchor["state"] for anchor in anchors] == ["current"]:
                self._lineages[note["id"]] = LineLineage(found) if found.kind == "line" else Lineage(found)
            else:
                self._unplaced.append(_shown(found))

    def _visit(self, step, note_ids):
        probes = questions.probes(step, self._chance)
        asked = [*probes, *questions.others(step, self._chance)]
        self._chance.shuffle(asked)
        self._history.check_out(step.commit)
        # Answers are checked afterwards, so that checking neither counts as waiting nor lets the index catch up.
        for query, hits in self._ask(step, asked, probes):
            self._queries += 1
            self._checker.check(hits, f"{step.commit[:10]} {query!r}")
        for id in note_ids:
            self._judge(step, id, self._sidecar.request("read_memory", ref=id)["note"])

    def _ask(self, step, asked, probes):
        """Ask everything once, and then each probe until it is found."""
        started, answers, pending, found_after, rounds = time.monotonic(), [], list(probes), 0, 0
        while asked and time.monotonic() - started < _TIMEOUT_SECONDS:
            if rounds:
                time.sleep(_RETRY_SECONDS)
            rounds += 1
            for question in asked:
                is_probe = question in probes
                query = question.qualified_name if is_probe else question
                hits = self._sidecar.hits(query, **({"type": "symbol", "limit": 12} if is_probe else {}))
                answers.append((query, hits))
                if is_probe and any(hit["citation"] == f"{question.path}:{question.line}" for hit in hits):
                    pending.remove(question)
                    found_after = time.monotonic() - started
            asked = list(pending)
        self._never_fresh += [f"{step.commit[:10]}: {probe.name} at {probe.path}:{probe.line}" for probe in pending]
        if probes and not pending:
            self._fresh_after.append(found_after)
            self._fresh_at_once += rounds == 1
        return answers

    def _judge(self, step, id, note):
        lineage, (anchor,) = self._lineages[id], note["anchors"]
        if lineage.kind == "line" and anchor["state"] == "current":
            anchor["text"] = lineage.origin.text
        self._checker.check([{**note, "type": "note"}], f"{step.commit[:10]} {note['title']!r}")
        verdict = lineage.judge(anchor)
        self._verdicts[id].append(verdict)
        if verdict in ("misplaced", "lost"):
            truth = _shown(lineage.last_seen[0]) if lineage.state == "alive" else "deleted"
            said = f"{anchor['symbol']} at {anchor['path']}:{anchor['line']}" if anchor["line"] else anchor["state"]
            self._misses.setdefault(
                (id, verdict), f"{step.commit[:10]}: {verdict}: {_shown(lineage.origin)} is {truth}, not {said}"
            )

    def _figures(self):
        checker, times = self._checker, sorted(self._fresh_after)
        moved = [id for id, lineage in self._lineages.items() if lineage.state == "alive" and lineage.has_moved]
        last_by_kind = defaultdict(list)
        for id, verdicts in self._verdicts.items():
            last_by_kind[self._lineages[id].kind].append(verdicts[-1])
        return {
            "queries": self._queries,
            "citations": {
                "checked": checker.counts.total(),
                "wrong": len(checker.wrong),
                "distinct": len(checker.distinct),
                "unparsed": checker.unparsed,
                "by_kind": dict(checker.counts),
                "by_extension": dict(checker.extensions.most_common()),
            },
            "notes": {
                "written": len(self._lineages),
                "at_the_end": _tally(verdicts[-1] for verdicts in self._verdicts.values()),
                "at_the_end_by_kind": {kind: _tally(verdicts) for kind, verdicts in last_by_kind.items()},
                "of_those_moved_or_renamed": _tally(self._verdicts[id][-1] for id in moved),
                "ever": _tally(verdict for verdicts in self._verdicts.values() for verdict in set(verdicts)),
                "readings": _tally(verdict for verdicts in self._verdicts.values() for verdict in verdicts),
            },
            "fresh": {
                "commits_timed": len(times),
                "at_first_asking": self._fresh_at_once,
                **{
                    name: round(1000 * times[math.ceil(share * len(times)) - 1]) if times else None
                    for name, share in (("p50_ms", 0.5), ("p95_ms", 0.95), ("max_ms", 1))
                },
            },
            "wrong_citations": checker.wrong,
            "never_fresh": self._never_fresh,
            "never_anchored": self._unplaced,
            "note_misses": list(self._misses.values()),
        }


def _lines_of(step):
    """The lines of templates and styles that are long enough to be told apart, each named by its text."""
    for path, text in step.texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            if len(line.strip()) >= _MIN_LINE_CHARS:
                yield Definition(path, " ".join(line.split()), "", number, number, False, "line", line)


def _tally(verdicts):
    return dict.fromkeys(_VERDICTS, 0) | Counter(verdicts)


def _shown(definition):
    return f"{definition.qualified_name} at {definition.path}:{definition.line}"
