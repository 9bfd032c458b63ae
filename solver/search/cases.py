"""The search of a tree that has an unknown leaf `?x`, for each range of x."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import networkx as nx

from ...graphs.errors import InputError, RefusedError
from ...graphs.game import Move
from ...graphs.support.text import json_number, number_text
from ...graphs.support.types import Fields
from .haste import value_text
from .ranges import Linear, Range, line_of, pieces
from .search import Case, Search, walk_of

T = TypeVar("T")
MOST_PIECES = 2000


class SearchByCases(Search):
    """Its counts are the most in any case."""

    def __init__(self, whole: Range, search_with: Callable[[Any], Search]) -> None:
        self.whole, self.search_with = whole, search_with
        found = self.for_each_piece(lambda search: (search.value, search.move, search.pruned))
        self.cases = [self._case(part, *answer) for part, answer in _merged(found)]
        searches = [case.search for case in self.cases]
        self._walk, self.state = walk_of(searches[0]), searches[0].state
        self.depth, self.iterations = searches[0].depth, []
        self.move = _common(case.move for case in self.cases)
        value = _common(case.value for case in self.cases)
        self.value = None if isinstance(value, str) else value  # type: ignore[assignment]
        self.line, self.target = [], None
        for count in "node_count", "leaf_count", "table_hits":
            setattr(self, count, max(getattr(search, count) for search in searches))
        self.pruned = [a for a in searches[0].pruned if all(is_cut(a, s.pruned) for s in searches)]

    def for_each_piece(self, read: Callable[[Search], T]) -> list[tuple[Range, T]]:
        """Return what is read from the search, for ranges in each of which that stays the same."""
        found = pieces(self.whole, lambda x: read(self.search_with(x)))
        if len(some := list(islice(found, MOST_PIECES))) == MOST_PIECES:
            raise RefusedError(f"There are over {MOST_PIECES:,} cases. Search a smaller tree.")
        return some

    @property
    def tree(self) -> nx.DiGraph:
        raise InputError(f"The tree depends on {self.whole.name}. Take it from a case's search.")

    def explain(self, *, names: bool = False, indent: bool = False) -> list[str]:
        return [
            sentence
            for case in self.cases
            for sentence in (supposition(case), *case.search.explain(names=names, indent=indent))
        ]

    def trace(self, *, names: bool = False) -> list[Fields]:
        return [
            {self.whole.name: number_text(case.example)} | row
            for case in self.cases
            for row in case.search.trace(names=names)
        ]

    def summary(self, *, names: bool = False, cuts: bool = True) -> Fields:
        rows = [_row(case, names) for case in self.cases]
        paths = zip(self.cases[0].pruned, rows[0]["pruned"], strict=True)
        return {
            "unknown": self.whole.name,
            "value": None if self.value is None else json_number(self.value),
            "move": _common(row["move"] for row in rows),
            "pruned": [labels for arc, labels in paths if arc in self.pruned],
            "cases": rows,
        }

    def __repr__(self) -> str:
        return f"<Search: {len(self.cases)} cases of {self.whole.name}>"

    @cached_property
    def _ties(self) -> tuple[list[Move], list[Move]]:
        """The moves that are best for every x, and no others."""
        first, *others = (moves for _, moves in self.for_each_piece(lambda one: one.best_moves))
        return [move for move in first if all(move in moves for moves in others)], []

    def _case(self, part: Range, value: Any, move: Move, pruned: list[tuple[Move, ...]]) -> Case:
        search = self.search_with(part.example)
        is_open = isinstance(value, Linear) and part.low < part.high
        return Case(
            part, part.example, value.formula if is_open else search.value, move, pruned, search
        )


def is_cut(arc: tuple[Move, ...], pruned: Iterable[tuple[Move, ...]]) -> bool:
    """Return whether an arc is cut, or lies under one that is."""
    return any(arc[: len(above)] == above for above in pruned)


def supposition(case: Case) -> str:
    if case.range.low == case.range.high:
        return f"Suppose {case.range}."
    return f"Suppose {case.range}, such as {case.range.name} = {number_text(case.example)}."


def _merged(found: list[tuple[Range, Any]]) -> list[tuple[Range, Any]]:
    """Join neighbours with one answer. At a single x, the value may follow either formula."""
    merged = found[:1]
    for part, answer in found[1:]:
        last, before = merged[-1]
        lines = line_of(before[0]), line_of(answer[0])
        is_point = last.low == last.high or part.low == part.high
        meet = is_point and len({slope * part.low + constant for slope, constant in lines}) == 1
        if before[1:] == answer[1:] and (meet or lines[0] == lines[1]):
            merged[-1] = last.up_to(part), answer if last.low == last.high else before
        else:
            merged.append((part, answer))
    return merged


def _common(things: Iterable[T]) -> T | None:
    first, *others = things
    return first if all(other == first for other in others) else None


def _row(case: Case, names: bool) -> Fields:
    summary, (_, low, high, has_low, has_high) = case.search.summary(names=names), case.range
    row = {
        "range": str(case.range),
        "low": json_number(low),
        "high": json_number(high),
        "includes": [json_number(end) for end, has in ((low, has_low), (high, has_high)) if has],
        "example": json_number(case.example),
        "value": case.value if isinstance(case.value, str) else json_number(case.value),
        "value_text": case.value if isinstance(case.value, str) else value_text(case.value),
    }
    return row | {key: summary[key] for key in ("move", "pruned", "names") if key in summary}
