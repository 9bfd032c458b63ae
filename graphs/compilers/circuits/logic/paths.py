"""Sets of states, as a tree of the decisions that single them out.

A trace follows both sides of a branch, each on its own path, and joins them where they meet.
Because paths form a tree, the join of both sides is again the path before the branch, and the
condition between two paths leaves out all that they have in common. That keeps circuits small.
"""

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush

from .gates import FALSE, TRUE, Bit, Gates


class Path:
    """The states of `parent` for which `bit` holds. The root is every state."""

    def __init__(self, gates: Gates, parent: "Path | None" = None, bit: Bit = TRUE) -> None:
        self.gates, self.bit = gates, bit
        self.parent: Path = parent or self
        self.dead = False  # all its states are declined, so nothing is owed to them
        self.parts: Sequence[Path] = ()  # the paths that were joined to make it
        self.children: dict[Bit, Path] = {}
        self.whole_bit: Bit | None = None if parent else TRUE
        self.depth: int = parent.depth + 1 if parent else 0
        self.lanes: int = parent.lanes & gates.lanes(bit) if parent else gates.all_lanes
        # Jumps of 1, 3, 7, … levels reach any ancestor in logarithmic time (Myers, 1983).
        self.jump: Path = self.parent
        if parent:
            hop = parent.jump
            if parent.depth - hop.depth == hop.depth - hop.jump.depth:
                self.jump = hop.jump

    def branch(self, bit: Bit) -> "Path":
        if bit == TRUE:
            return self
        if (child := self.children.get(bit)) is None:
            child = self.children[bit] = Path(self.gates, self, bit)
            child.dead = bit == FALSE
        return child

    @property
    def sibling(self) -> "Path | None":
        """The other side of the decision, if it was ever taken."""
        return self.parent.children.get(self.bit ^ 1)

    @property
    def forced(self) -> bool:
        """Whether every state of the parent that still matters is here."""
        sibling = self.parent.children.get(self.bit ^ 1)
        return sibling is not None and sibling.dead and self.depth > 0

    def widest(self) -> "Path":
        path = self
        while path.forced:
            path = path.parent
        return path

    def kill(self) -> None:
        pending = [self]
        while pending:
            if not (path := pending.pop()).dead:
                path.dead = True
                pending += path.parts
                if path.forced:
                    pending.append(path.parent)

    def ancestor(self, depth: int) -> "Path":
        path = self
        while path.depth > depth:
            path = path.jump if path.jump.depth >= depth else path.parent
        return path

    def contains(self, other: "Path") -> bool:
        """Return True only if all of the other's states are here. It may miss that they are."""
        if other is self:
            return True
        path = self.widest()
        return other.ancestor(path.depth) is path

    def excludes(self, other: "Path") -> bool:
        """Return True only if they took opposite sides of a decision."""
        depth = self.common(other).depth + 1
        if depth > min(self.depth, other.depth):
            return False
        return self.ancestor(depth).bit == (other.ancestor(depth).bit ^ 1)

    def common(self, other: "Path") -> "Path":
        """Return the deepest ancestor of both."""
        a, b = self.ancestor(other.depth), other.ancestor(self.depth)
        while a is not b:
            a, b = (a.parent, b.parent) if a.jump is b.jump else (a.jump, b.jump)
        return a

    def within(self, other: "Path") -> Bit:
        """Return the bit that tells which of the other's states are here."""
        return conditions([self], self.common(other))[0]

    def whole(self) -> Bit:
        """Return the bit that tells which of all states are here."""
        path, below = self, []
        while path.whole_bit is None:
            below.append(path)
            path = path.parent
        bit = path.whole_bit
        for path in reversed(below):
            bit = path.whole_bit = self.gates.both(bit, TRUE if path.forced else path.bit)
        return bit

    def moved(self, old: "Path", new: "Path") -> "Path":
        """Return the path that takes, from `new`, the decisions that this took from `old`."""
        path, top, below = self, self.common(old), []
        while path is not top:
            if not path.forced:
                below.append(path.bit)
            path = path.parent
        for bit in reversed(below):
            new = new.branch(bit)
        return new


def conditions(paths: Iterable[Path], top: Path) -> list[Bit]:
    """Return the bit that tells, among the states of an ancestor, which are on each path."""
    known, bits = {top: TRUE}, []
    for path in paths:
        below = []
        while path not in known:
            below.append(path)
            path = path.parent
        bit = known[path]
        for step in reversed(below):
            bit = known[step] = bit if step.forced else top.gates.both(bit, step.bit)
        bits.append(bit)
    return bits


def common_ancestor(paths: Sequence[Path]) -> Path:
    top = paths[0]
    for path in paths:
        top = top.common(path)
    return top


def join(paths: Sequence[Path]) -> Path:
    """Return the path of the states that are on any of these."""
    top = common_ancestor(paths)
    covered = _covered(paths, top, with_parts=False)
    if top in covered or top in _covered(paths, top, with_parts=True):
        return top.widest()
    parts = [path for path in covered if path.parent not in covered]
    joined = top.branch(_union(parts, top))
    if joined is not top:
        joined.parts = parts
    return joined.widest()


def _covered(paths: Sequence[Path], top: Path, with_parts: bool) -> dict[Path, None]:
    """Return the paths below `top` whose states are all on these."""
    covered: dict[Path, None] = {}
    pending = list(paths)
    while pending and top not in covered:
        if (path := pending.pop()) not in covered:
            covered[path] = None
            if with_parts:
                pending += path.parts
            if path.forced or path.sibling in covered:
                pending.append(path.parent)
    return covered


def _union(parts: list[Path], top: Path) -> Bit:
    """Work up from the parts, so that a decision which they share is used once."""
    gates, bits = top.gates, dict.fromkeys(parts, TRUE)
    deepest = [(-path.depth, number, path) for number, path in enumerate(parts)]
    heapify(deepest)
    while (path := heappop(deepest)[2]) is not top:
        if path.parent not in bits:
            heappush(deepest, (1 - path.depth, len(bits), path.parent))
        here = bits[path] if path.forced else gates.both(path.bit, bits[path])
        bits[path.parent] = gates.either(bits.get(path.parent, FALSE), here)
    return bits[top]
