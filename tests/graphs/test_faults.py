import os
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property

import pytest
from sample_games import TakeAway, variant

import retrograph as rg
from retrograph.testing import CheckError, check_game


class Heap:
    def __init__(self, size):
        self.size = size


class EqualHeap(Heap):
    def __eq__(self, other):
        return self.size == other.size

    def __hash__(self):
        return hash(self.size)

    @cached_property
    def takes(self):
        return [take for take in (1, 2) if take <= self.size]


class Row:
    __slots__ = ("cells",)

    def __init__(self):
        self.cells = [1, 1, 1, 1]


def undoing(self, heap):
    for take in (1, 2):
        if take <= heap.size:
            heap.size -= take
            yield take, heap
            heap.size += take


def spending(self, heap):
    heap.size -= 1
    return [(1, heap)] * (heap.size > 0)


def undoing_inside(self, state):
    row, count = state
    for place, cell in enumerate(row.cells):
        if cell:
            row.cells[place] = 0
            yield place, (row, count + 1)
            row.cells[place] = 1


def anew(kind):
    return lambda self, heap: [(n, kind(heap.size - n)) for n in (1, 2) if n <= heap.size]


@dataclass
class Thawed:
    size: int


class OnlyEqual(Heap):
    def __eq__(self, other):
        return self.size == other.size


@pytest.mark.parametrize(
    ("start", "moves", "complaint"),
    [
        (lambda: Heap(4), undoing, r"Heap\(size=4\) was changed in place"),
        (lambda: EqualHeap(4), undoing, "changed in place"),
        (lambda: Heap(4), spending, "changed in place"),
        (lambda: EqualHeap(4), spending, "changed in place"),
        (lambda: (Row(), 0), undoing_inside, "changed in place"),
        (lambda: Heap(4), anew(Heap), "Heap has no __eq__.*frozen=True"),
        (lambda: (), lambda self, s: [(1, (*s, Heap(1)))] * (len(s) < 3), "Heap has no __eq__"),
        (lambda: (Thawed(4), 0), anew(Thawed), "Thawed is not frozen"),
        (lambda: OnlyEqual(4), anew(OnlyEqual), "OnlyEqual has __eq__ but no __hash__"),
    ],
)
def test_broken_rules_are_named(start, moves, complaint):
    game = variant(start=lambda self: start(), moves=moves)
    for use in rg.solve, check_game, *[rg.alphabeta] * ("place" in complaint):
        with pytest.raises(rg.RetrographError, match=complaint):
            use(game)


@dataclass(eq=False)
class Spot:
    size: int
    onward: list = field(default_factory=list, repr=False)


def copying(self, heap):
    for take in heap.takes:
        heap.size -= take
        yield take, EqualHeap(heap.size)
        heap.size += take


def lazily(self, spot):
    if not spot.onward:
        spot.onward += [(n, self.spots[spot.size - n]) for n in (1, 2) if n <= spot.size]
    return spot.onward


def test_sound_rules_with_objects_as_states_pass():
    spots = [Spot(size) for size in range(5)]
    for game in (
        variant(start=lambda self: EqualHeap(4), moves=copying),
        variant(start=lambda self: spots[4], moves=lazily, spots=spots),
    ):
        assert (rg.solve(game).best_moves, check_game(game).states) == ((1,), 5)
    assert rg.alphabeta(variant(start=lambda self: Heap(4), moves=anew(Heap))).move == 1


@dataclass(frozen=True)
class Forgetful:
    size: int
    who: int = field(compare=False)


def test_an_equality_that_overlooks_the_turn():
    game = variant(
        relative=False,
        start=lambda self: Forgetful(4, 0),
        turn=lambda self, s: s.who,
        moves=lambda self, s: [
            (n, Forgetful(s.size - n, 1 - s.who)) for n in (1, 2) if n <= s.size
        ],
    )
    with pytest.raises(CheckError, match="are equal, but differ"):
        check_game(game)


def test_moves_that_are_used_up_are_noticed():
    game = variant(moves=lambda self, s: [(n, s - n) for n in self.once], once=iter([1, 2]))
    with pytest.raises(rg.RulesError, match="same answers every time"):
        rg.solve(game).summary()


def mirrored(key):
    return variant(
        start=lambda self: frozenset(range(4)),
        moves=lambda self, cells: [(cell, cells - {cell}) for cell in sorted(cells)],
        canonical=lambda self, cells: min(cells, frozenset(3 - cell for cell in cells), key=key),
    )


def test_a_canonical_that_merges_nothing(notes):
    assert (len(rg.solve(mirrored(sorted), symmetry=True)), notes()) == (10, "")
    assert len(rg.solve(mirrored(None), symmetry=True)) == 16
    assert "merged nothing" in notes()
    with pytest.raises(CheckError, match="min of sets picks no one representative"):
        check_game(mirrored(None))
    rg.solve(TakeAway(), symmetry=True)
    assert "has no canonical" in notes()


LABELLED = """
from dataclasses import dataclass
import retrograph as rg

@dataclass(frozen=True)
class Hand:
    cards: frozenset

class Rank:
    def __init__(self, suits): self.suits = suits
    def __eq__(self, other): return self.suits == other.suits
    def __hash__(self): return hash(self.suits)

game = rg.Game()
print(game.label((Hand(frozenset("edcba")), Rank(frozenset([10, 9, "x"])))))
print(game.move_label(0, frozenset([frozenset("ba"), "c"])))
"""


@pytest.mark.parametrize("seed", "12")
def test_default_labels_are_the_same_in_every_process(seed):
    environment = os.environ | {"PYTHONHASHSEED": seed}
    shown = subprocess.check_output([sys.executable, "-c", LABELLED], env=environment, text=True)
    assert shown.splitlines() == [
        "(Hand(cards=frozenset({'a', 'b', 'c', 'd', 'e'})), Rank(suits=frozenset({9, 10, 'x'})))",
        "frozenset({'c', frozenset({'a', 'b'})})",
    ]


def test_a_set_is_still_found_as_python_prints_it():
    cells = frozenset([8, 1])
    solution = rg.solve(variant(start=lambda self: cells, moves=lambda self, state: []))
    assert solution.at("frozenset({8, 1})") == solution.at("frozenset({1, 8})") == solution


@pytest.mark.parametrize("change", [list.reverse, list.pop])
def test_a_game_that_is_changed_after_solving_misnames_no_move(change):
    def moves(self, pile):
        self.calls += 1
        return [(place, pile - take) for place, take in enumerate(self.takes) if take <= pile]

    game = variant(moves=moves)
    game.takes, game.calls = [1, 2, 3], 0
    solution = rg.solve(game)
    assert solution[9].best_moves == (0,)
    change(game.takes)
    for question in lambda: solution[9].best_moves, lambda: solution.graph.edges[10, 8]:
        with pytest.raises(rg.RulesError, match="changed after it was solved"):
            question()
