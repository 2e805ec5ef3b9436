"""A file's nested blocks, and which of the locals in them a name can mean."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct
from tree_sitter import Node

from postil.extractors.references.captures import Captures

OUTSIDE = -1
_MAX_VALUES = 6


class Nesting:
    """Ranges of bytes that lie inside one another or apart. Each is known by its position in the list given."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self.ranges = list(ranges)
        self.parents = [OUTSIDE] * len(self.ranges)
        self._offsets, self._innermost = [0], [OUTSIDE]
        stack: list[int] = []
        for number in sorted(range(len(self.ranges)), key=lambda n: (self.ranges[n][0], -self.ranges[n][1])):
            start = self.ranges[number][0]
            self._close(stack, start)
            self.parents[number] = stack[-1] if stack else OUTSIDE
            stack.append(number)
            self._offsets.append(start)
            self._innermost.append(number)
        self._close(stack, float("inf"))

    def at(self, offset: int) -> int:
        """Return the innermost range around an offset, or `OUTSIDE`."""
        return self._innermost[bisect_right(self._offsets, offset) - 1]

    def _close(self, stack: list[int], offset: float) -> None:
        while stack and self.ranges[stack[-1]][1] <= offset:
            self._offsets.append(max(self.ranges[stack.pop()][1], self._offsets[-1]))
            self._innermost.append(stack[-1] if stack else OUTSIDE)


class Binding(Struct, eq=False):
    """One place where a local is declared or assigned."""

    name: Node | None
    captures: Captures
    visible_from: int
    certain_until: float = float("inf")
    """The end of the branch that it is in. After that, an earlier value may still hold."""
    symbol: int | None = None
    """The number of the symbol that it is, if it is one."""


class Scopes:
    """The locals of a file. The file itself is the scope `OUTSIDE`."""

    def __init__(self, scopes: list[Captures], branches: list[Node]) -> None:
        self.nesting = Nesting(
            (found["scope"][0].start_byte, found.get("scope.end", found["scope"])[0].end_byte) for found in scopes
        )
        self._branches = Nesting(node.byte_range for node in branches)
        self._bindings: dict[str, dict[int, list[Binding]]] = {}

    def declare(self, name: str, scope: int, binding: Binding) -> None:
        """Add a binding to a scope."""
        if binding.name and (branch := self._branches.at(binding.name.start_byte)) != OUTSIDE:
            binding.certain_until = self._branches.ranges[branch][1]
        bindings = self._bindings.setdefault(name, {}).setdefault(scope, [])
        bindings.insert(bisect_right(bindings, binding.visible_from, key=lambda other: other.visible_from), binding)

    def assign(self, name: str, offset: int, binding: Binding) -> None:
        """Give a new value to the local that `name` means at this offset, unless it has a declared type."""
        scope, bindings = self._find_scope(name, offset)
        if bindings and bindings[0].symbol is None and "local.type" not in bindings[0].captures:
            self.declare(name, scope, binding)

    def find(self, name: str, offset: int) -> list[Binding]:
        """Return the bindings whose value `name` may have at this offset. There are none if it is no local."""
        _, bindings = self._find_scope(name, offset)
        if not bindings:
            return bindings
        count = bisect_right(bindings, offset, key=lambda binding: binding.visible_from) or len(bindings)
        found = []
        for binding in reversed(bindings[max(count - _MAX_VALUES, 0) : count]):
            found.append(binding)
            if binding.symbol is None and offset < binding.certain_until:
                break
        return found

    def _find_scope(self, name: str, offset: int) -> tuple[int, list[Binding]]:
        if by_scope := self._bindings.get(name):
            scope = self.nesting.at(offset)
            while True:
                if (bindings := by_scope.get(scope)) and self._is_visible(bindings[0], scope, offset):
                    return scope, bindings
                if scope == OUTSIDE:
                    break
                scope = self.nesting.parents[scope]
        return OUTSIDE, []

    def _is_visible(self, binding: Binding, scope: int, offset: int) -> bool:
        """Tell whether a local can be seen yet. A function may use a variable of the file that is set further down."""
        return binding.visible_from <= offset or (scope == OUTSIDE and self.nesting.at(offset) != OUTSIDE)
