"""Where an anchored symbol or line really went, worked out one commit at a time from the parsers and git alone."""

import re
from difflib import SequenceMatcher

_SURE = 0.8
_CONCEIVABLE = 0.5
_TELLING_TOKENS = 20


class Lineage:
    def __init__(self, definition):
        self.origin = definition
        self.last_seen = [definition]
        """With its overloads."""
        self.state = "alive"
        self._latecomers = set()
        """What has appeared since it was deleted, and might be its return."""

    @property
    def kind(self):
        return self.origin.kind or "function_or_type"

    @property
    def has_moved(self):
        """To another file, owner or name."""
        return self.last_seen[0].key != self.origin.key

    def advance(self, step):
        """Follow it through a commit. True if that touched its file."""
        own = self.last_seen[0]
        if self.state == "deleted":
            self._latecomers.update(new.key for new in _appeared(step) if _is_conceivable(own, new))
        if self.state == "undecided" or own.path not in step.paths:
            return False
        home = step.renames.get(own.path, own.path)
        if step.after.get(home, []) is None:
            self.state = "undecided"
        elif same := [new for new in step.after.get(home, ()) if new.qualified_name == own.qualified_name]:
            self.state, self.last_seen = "alive", same
        elif self.state == "alive":
            self._find_heir(own, step)
        return True

    def judge(self, anchor):
        place = anchor["path"], anchor["line"]
        if self.state == "undecided":
            return "undecided"
        if self.state == "alive":
            if any(place == (definition.path, definition.line) for definition in self.last_seen):
                return "followed"
            return "misplaced" if anchor["line"] else "lost"
        if not anchor["line"]:
            return "rightly_missing"
        return "undecided" if (anchor["path"], anchor["symbol"]) in self._latecomers else "misplaced"

    def _find_heir(self, own, step):
        candidates = [new for new in _appeared(step) if _is_conceivable(own, new)]
        rivals = [old for old in _only_in(step, step.before, step.after) if old.key != own.key]
        self.state = "undecided" if candidates else "deleted"
        for is_heir in (_is_moved, _is_rehoused, _is_renamed):
            if heirs := [new for new in candidates if is_heir(own, new)]:
                if len({heir.key for heir in heirs}) == 1 and not any(is_heir(old, heirs[0]) for old in rivals):
                    self.state, self.last_seen = "alive", [new for new in candidates if new.key == heirs[0].key]
                return


class LineLineage:
    """A line of a template or a style sheet. It is known by its text, while that stands exactly once in its file."""

    kind = "line"

    def __init__(self, line):
        self.origin = line
        self.last_seen = [line]
        self.state = "alive"

    @property
    def has_moved(self):
        return self.last_seen[0].path != self.origin.path

    def advance(self, step):
        own = self.last_seen[0]
        if self.state == "undecided" or own.path not in step.paths:
            return False
        home = step.renames.get(own.path, own.path)
        lines = enumerate(step.texts.get(home, "").split("\n"), 1)
        same = [own._replace(path=home, line=number) for number, line in lines if line.split() == own.text.split()]
        if len(same) == 1 and self.state == "alive":
            self.last_seen = same
        else:
            self.state = "undecided" if same else "deleted"
        return True

    def judge(self, anchor):
        """A line that is gone may have been edited or moved to another file, so then only `missing` can be judged."""
        if self.state == "alive":
            own = self.last_seen[0]
            if (anchor["path"], anchor["line"]) == (own.path, own.line):
                return "followed"
            return "misplaced" if anchor["line"] else "lost"
        return "rightly_missing" if self.state == "deleted" and not anchor["line"] else "undecided"


def _appeared(step):
    return _only_in(step, step.after, step.before)


def _only_in(step, side, other_side):
    others = {definition.key for definition in step.touched(other_side)}
    return [definition for definition in step.touched(side) if definition.key not in others]


def _is_moved(old, new):
    return old.qualified_name == new.qualified_name and _are_alike(old, new, _CONCEIVABLE)


def _is_rehoused(old, new):
    return old.name == new.name and _are_alike(old, new, _SURE)


def _is_renamed(old, new):
    return len(_tokens(old)) >= _TELLING_TOKENS and _are_alike(old, new, _SURE)


def _is_conceivable(old, new):
    return old.name.lower() == new.name.lower() or _are_alike(old, new, _CONCEIVABLE)


def _are_alike(old, new, least):
    matcher = SequenceMatcher(None, _tokens(old), _tokens(new), autojunk=False)
    return matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least and matcher.ratio() >= least


def _tokens(definition):
    return ["" if word == definition.name else word for word in re.findall(r"\w+", definition.text)]
