"""Cuts a graph or a tree into parts that each fit a space.

Every edge is in just one part, which shows both its ends. So a node may be in several parts, and
there it names the others.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from ...graphs.errors import option
from ...graphs.support.notes import note_once
from ..formats.parts import Part, stacked, words
from ..formats.text import text_size

Edge: TypeAlias = tuple[int, int]
T = TypeVar("T")

MOST_PARTS = 40
PATIENCE = 6  # nodes whose edges do not fit, after which a part is taken to be full
WIDEST = text_size("→ part 8–8")


class Portion(NamedTuple):
    """One part's share of the nodes and the edges, in their own order."""

    nodes: list[int]
    edges: list[Edge]
    references: dict[int, list[str]]

    def reference(self, node: int, colour: str) -> Part:
        """Its size does not depend on the parts' numbers, which are known only at the end."""
        lines = self.references.get(node, ())
        return stacked(Part(*WIDEST, words(line, colour, face="b").html) for line in lines)


class _Step(NamedTuple):
    """A node with some of its edges. All that a node has are kept together, if they can be."""

    source: int
    targets: list[int]


def whole(count: int, edges: Iterable[Edge]) -> Portion:
    return Portion(list(range(count)), list(edges), {})


def split(
    everything: Portion, ways: Sequence[T], fits: Callable[[Portion, T], bool]
) -> tuple[T, list[Portion]] | None:
    """Return the way of drawing that needs the fewest parts, and those, or None if none will do."""
    best: tuple[tuple[int, int], T, list[Portion]] | None = None
    for way in ways:
        for deep_first in False, True:
            splitter = _Splitter(everything, lambda part, way=way: fits(part, way), deep_first)  # type: ignore[misc]
            if parts := splitter.parts(best[0][0] if best else MOST_PARTS):
                cost = len(parts), sum(len(part.nodes) for part in parts)
                best = (cost, way, parts) if not best or cost < best[0] else best
    return best and (best[1], _cross_referenced(best[2]))


class _Splitter:
    def __init__(self, graph: Portion, fits: Callable[[Portion], bool], deep_first: bool) -> None:
        self.fits, self.onward = fits, {node: list[int]() for node in graph.nodes}
        for source, target in graph.edges:
            self.onward[source].append(target)
        self.entered = {target for _, target in graph.edges}
        self.shown = {0, *(self.onward.keys() - self.entered)}  # with those in earlier parts
        order = self._depth_first() if deep_first else graph.nodes
        self.pending = [
            _Step(n, self.onward[n]) for n in order if self.onward[n] or n in self.shown
        ]

    def parts(self, most: int) -> list[Portion] | None:
        parts, left = list[Portion](), sum(map(len, self.onward.values()))
        while self.pending:
            if not (part := self._next_part()):
                return None
            parts.append(part)
            left -= len(part.edges)
            fullest = max(len(part.edges) for part in parts)
            if len(parts) + bool(self.pending) > most or (parts[2:] and left > 2 * most * fullest):
                return None
        return parts

    def _depth_first(self) -> Iterator[int]:
        seen, stack = set(), list(reversed(self.onward))
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                yield node
                stack += reversed(self.onward[node])

    def _next_part(self) -> Portion | None:
        first = self.pending[0]
        self.shown.add(first.source)
        if not self.fits(self._portion([first])):
            self.pending[:1] = [_Step(first.source, [target]) for target in first.targets]
        taken, passed = list[_Step](), set[int]()
        while len(passed) < PATIENCE and (ahead := self._ahead(passed)):
            count = self._most_that_fit(taken, ahead)
            if not taken and not count:
                return None
            taken += ahead[:count]
            self.shown.update(target for step in taken for target in step.targets)
            done = set(map(id, taken))
            self.pending = [step for step in self.pending if id(step) not in done]
            passed.update(step.source for step in ahead[count : count + 1])
        return self._portion(taken) if taken else None

    def _ahead(self, passed: set[int]) -> list[_Step]:
        """Return the steps that could come next, so that a node is met before its edges are."""
        shown, ahead = set(self.shown), []
        for step in self.pending:
            if step.source in shown and step.source not in passed:
                ahead.append(step)
                shown.update(step.targets)
        return ahead

    def _most_that_fit(self, taken: list[_Step], ahead: list[_Step]) -> int:
        low, high = 0, len(ahead) + 1
        while low + 1 < high:
            count = min(2 * low + 1, (low + high) // 2)  # small trials are the quickest
            fits = self.fits(self._portion(taken + ahead[:count]))
            low, high = (count, high) if fits else (low, count)
        return low

    def _portion(self, steps: list[_Step]) -> Portion:
        edges = sorted((source, target) for source, targets in steps for target in targets)
        targets, counts = {target for _, target in edges}, Counter(source for source, _ in edges)
        nodes, references = sorted({step.source for step in steps} | targets), defaultdict(list)
        for node in nodes:
            if node in self.entered and node not in targets:
                references[node].append("←")
            if counts[node] < len(self.onward[node]):
                references[node].append("→")
        return Portion(nodes, edges, dict(references))


def note_split_steps(parts: int) -> None:
    if parts > 1:
        note_once(
            f"The picture is split into {parts} parts, so the steps go from one to another. "
            f"To have it whole, show less or give {option('fit')} more room."
        )


def _cross_referenced(parts: list[Portion]) -> list[Portion]:
    homes: dict[tuple[str, int], set[int]] = defaultdict(set)
    for number, part in enumerate(parts, 1):
        for source, target in part.edges:
            homes["→", source].add(number)
            homes["←", target].add(number)
    for number, part in enumerate(parts, 1):
        for node, arrows in part.references.items():
            arrows[:] = [f"{way} {_listed(sorted(homes[way, node] - {number}))}" for way in arrows]
    return parts


def _listed(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"part {numbers[0]}"
    span = f"{numbers[0]}–{numbers[-1]}"
    return f"part {span}" if len(span) == 3 else f"p. {span}"
