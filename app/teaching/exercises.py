"""Random exercises, and others that are just as hard for the rest of a class."""

import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, islice, pairwise
from typing import Literal, NamedTuple, Protocol, TypeAlias

import networkx as nx

from retrograph.graphs.errors import InputError, RefusedError, option, require_count
from retrograph.graphs.game import Game
from retrograph.graphs.sources.conversion import as_game
from retrograph.graphs.sources.texts import game_in_text
from retrograph.solver.search.textbook import minimax
from retrograph.teaching.nested import Arc, NestedSearch, Tree, bottoms, nested_text, true_value

Kind: TypeAlias = Literal["tree", "graph", "chance", "unknown", "grundy"]

MOST_LEAVES = 256
HIGHEST = 20  # leaves are from 1 to this
EFFORT = 400_000  # nodes searched for one exercise, before the request is given up as impossible
GRAPH_EFFORT = 2_000  # graphs tried for one exercise
PATIENCE = 150  # changes to one tree's leaves, before another tree is tried
LEAF = re.compile(r"(?<![\d/])-?\d+(?![\d/:])")  # in a tree's text, where odds have a / or a :


class Exercise(NamedTuple):
    kind: Kind
    text: str  # of the game
    arc: Arc = ()  # that a question about x asks about
    original: str = ""  # the graph of which this one only has other letters
    letters: str = ""  # what it has for that one's A, B, C…

    @property
    def is_graph(self) -> bool:
        return self.kind in ("graph", "grundy")

    @property
    def game(self) -> Game:
        if not self.is_graph:
            return game_in_text(self.text)
        lines = (re.findall(r"\w+", line) for line in self.text.split(";"))
        return game_of(nx.DiGraph([(line[0], to) for line in lines for to in line[1:]]))


def game_of(graph: nx.DiGraph) -> Game:
    return as_game(nx.DiGraph(graph, start="A", relative=True, stuck="loss"))


class Maker(Protocol):
    def attempts(self, chance: random.Random) -> Iterator[Exercise]:
        """Yield exercises that fit the request, until the effort for one is spent."""

    def alike(self, model: Exercise, chance: random.Random) -> Iterator[Exercise]:
        """Yield exercises of the same size and difficulty, for as long as any can be found."""


def _check_shape(depth: int, branching: Sequence[int]) -> None:
    require_count(option("branching"), min(branching), 1)
    require_count(f"The most {option('branching')}", max(branching), 2)
    if max(branching) ** min(depth, 20) > MOST_LEAVES:
        raise RefusedError(
            f"A tree could have over {MOST_LEAVES} leaves. "
            f"Lower {option('depth')} or {option('branching')}."
        )


@dataclass
class TreeMaker:
    """Makes trees with a unique best move, by changing leaves until the cuts are as asked.

    Those that are alike have one shape, and the same numbers of arcs cut and of leaves read.
    """

    depth: int
    branching: Sequence[int]
    cuts: Sequence[int] | None
    deep_cut: bool
    options: dict[str, str]  # of `alphabeta`

    def __post_init__(self) -> None:
        require_count(option("depth"), self.depth, 1)
        require_count(option("cuts"), min(self.cuts or [0]))
        _check_shape(self.depth, self.branching)
        least = 5 if self.options["root_window"] == "fresh" else 4
        if self.deep_cut and self.depth < least:
            raise InputError(f"A cut by a distant ancestor needs {option('depth', least)} or more.")

    def attempts(self, chance: random.Random) -> Iterator[Exercise]:
        def misfit(tree: Tree) -> int:
            search = NestedSearch(tree, self.options)
            off = min(abs(len(search.cuts) - cuts) for cuts in self.cuts) if self.cuts else 0
            return off + self._flaws(tree, search)

        for tree in _climbed(lambda: _tree(chance, self.depth, self.branching), misfit, chance):
            yield Exercise("tree", nested_text(tree))

    def alike(self, model: Exercise, chance: random.Random) -> Iterator[Exercise]:
        like = NestedSearch(json.loads(model.text), self.options)

        def misfit(tree: Tree) -> int:
            search = NestedSearch(tree, self.options)
            off = abs(len(search.cuts) - len(like.cuts)) + abs(search.leaves - like.leaves)
            return off + self._flaws(tree, search)

        for tree in _climbed(lambda: _refilled(model, chance), misfit, chance):
            yield Exercise("tree", nested_text(tree))

    def _flaws(self, tree: Tree, search: NestedSearch) -> int:
        values = [true_value(branch, 1) for branch in tree]
        return (values.count(max(values)) > 1) + (self.deep_cut and not search.has_deep_cut)


@dataclass
class UnknownMaker:
    """Makes trees with a leaf x, and an arc that is cut for just one range of x.

    Those that are alike have the same shape, leaf and arc, and a range of the same kind.
    """

    depth: int
    branching: Sequence[int]
    options: dict[str, str]

    def __post_init__(self) -> None:
        least = 3 if self.options["root_window"] == "fresh" else 2
        require_count(option("depth"), self.depth, least)
        _check_shape(self.depth, self.branching)
        if self.options["order"] == "best":
            raise InputError("No move is best for every x. Search from the left or the right.")

    def attempts(self, chance: random.Random) -> Iterator[Exercise]:
        for _ in range(PATIENCE):
            tree = _tree(chance, self.depth, self.branching)
            leaves = chance.choice(bottoms(tree))
            leaves[chance.randrange(len(leaves))] = "?x"
            if arcs := self._askable(tree):
                yield Exercise("unknown", nested_text(tree), chance.choice(sorted(arcs)))

    def alike(self, model: Exercise, chance: random.Random) -> Iterator[Exercise]:
        tree, failures = _read(model), 0
        wanted = self._askable(tree)[model.arc]
        places = [(row, n) for row in bottoms(tree) for n, leaf in enumerate(row) if leaf != "?x"]
        while failures < PATIENCE:
            # Fresh leaves seldom suit. So they keep their order, and then a few are changed.
            fresh = sorted(chance.choices(range(1, HIGHEST + 1), k=len(places)))
            before = [row[n] for row, n in places]
            ranked = sorted(places, key=lambda place: place[0][place[1]])
            for (row, n), leaf in zip(ranked, fresh, strict=True):
                row[n] = leaf if chance.random() > 3 / len(places) else chance.randint(1, HIGHEST)
            failures += 1
            if self._askable(tree).get(model.arc) == wanted:
                failures = 0
                yield model._replace(text=nested_text(tree))
            else:
                for (row, n), leaf in zip(places, before, strict=True):
                    row[n] = leaf

    def _askable(self, tree: Tree) -> dict[Arc, list[bool]]:
        """Return whether each such arc is cut, as x rises. None of them is ever under a cut."""
        row = next(row for row in bottoms(tree) if "?x" in row)
        place, given = row.index("?x"), {leaf for some in bottoms(tree) for leaf in some} - {"?x"}
        cuts = []
        for row[place] in sorted([0.5, *given, *(leaf + 0.5 for leaf in given)]):
            cuts.append(set(NestedSearch(tree, self.options).cuts))
        row[place], every = "?x", set().union(*cuts)
        clear = (arc for arc in every if not any(arc[:n] in every for n in range(len(arc))))
        runs = {
            arc: [is_cut for is_cut, _ in groupby(arc in some for some in cuts)] for arc in clear
        }
        return {arc: run for arc, run in runs.items() if sum(run) == 1 < len(run)}


def _tree(chance: random.Random, depth: int, branching: Sequence[int], least: int = 2) -> Tree:
    width = max(chance.choice(branching), least)
    if depth > 1:
        return [_tree(chance, depth - 1, branching, 1) for _ in range(width)]
    return [chance.randint(1, HIGHEST) for _ in range(width)]


def _read(model: Exercise) -> Tree:
    return json.loads(model.text.replace("?x", '"?x"'))


def _refilled(model: Exercise, chance: random.Random) -> Tree:
    return json.loads(LEAF.sub(lambda _: str(chance.randint(1, HIGHEST)), model.text))


def _climbed(
    make: Callable[[], Tree], misfit: Callable[[Tree], int], chance: random.Random
) -> Iterator[Tree]:
    """Yield trees with no misfit, until too much effort has gone by without one."""
    effort = 0
    while effort < EFFORT:
        off, lowest = misfit(tree := make()), bottoms(tree)
        for _ in range(PATIENCE):
            effort += 10 + 2 * sum(map(len, lowest))
            if not off:
                yield tree
                effort = 0
                break
            leaves = chance.choice(lowest)
            place = chance.randrange(len(leaves))
            before, leaves[place] = leaves[place], chance.randint(1, HIGHEST)
            if (now := misfit(tree)) <= off:
                off = now
            else:
                leaves[place] = before


@dataclass
class ChanceMaker:
    """Makes trees with chance below the root, simple odds, and a unique best move.

    Those that are alike differ only in their leaves.
    """

    depth: int
    branching: Sequence[int]

    def __post_init__(self) -> None:
        require_count(option("depth"), self.depth, 2)
        _check_shape(self.depth, self.branching)

    def attempts(self, chance: random.Random) -> Iterator[Exercise]:
        return self._decisive(lambda: self._text(chance, 0))

    def alike(self, model: Exercise, chance: random.Random) -> Iterator[Exercise]:
        return self._decisive(
            lambda: LEAF.sub(lambda _: self._text(chance, self.depth), model.text)
        )

    def _decisive(self, make: Callable[[], str]) -> Iterator[Exercise]:
        failures = 0
        while (failures := failures + 1) <= PATIENCE:
            if len(minimax((exercise := Exercise("chance", make())).game).best_moves) == 1:
                failures = 0
                yield exercise

    def _text(self, chance: random.Random, ply: int) -> str:
        if ply == self.depth:
            return str(6 * chance.randint(-2, 6))  # so that the sums come out simply
        width = max(chance.choice(self.branching), 2 if ply < 2 else 1)
        children = [self._text(chance, ply + 1) for _ in range(width)]
        if ply % 2 == 0:
            return f"{'min' if ply % 4 else 'max'}({', '.join(children)})"
        whole = max(chance.choice((4, 6)), width)
        cuts = [0, *sorted(chance.sample(range(1, whole), width - 1)), whole]
        odds = (Fraction(high - low, whole) for low, high in pairwise(cuts))
        if width == 1:
            return f"chance({children[0]})"
        return f"chance({', '.join(map('{}: {}'.format, odds, children))})"


def distinct_exercises(
    makers: Sequence[Maker], count: int, chance: random.Random
) -> list[Exercise]:
    """Return exercises that all differ, from each maker in turn."""
    require_count(option("count"), count, 1, 1000)
    made: dict[str, Exercise] = {}
    while len(made) < count:
        attempts = islice(makers[len(made) % len(makers)].attempts(chance), 2 * GRAPH_EFFORT)
        if not (new := next((one for one in attempts if one.text not in made), None)):
            raise InputError(
                f"Only {len(made)} of {count} such exercises could be found, so the request is "
                f"impossible or nearly. Widen {option('cuts')} or {option('branching')}, "
                f"or lower {option('count')}."
            )
        made[new.text] = new
    return list(made.values())


def versions(maker: Maker, model: Exercise, count: int, chance: random.Random) -> list[Exercise]:
    """Return so many exercises like a model. They all differ, if there are enough."""
    made, repeats = dict[str, Exercise](), 0
    for one in maker.alike(model, chance):
        repeats = repeats + 1 if one.text in made else 0
        made.setdefault(one.text, one)
        if len(made) == count or repeats > PATIENCE:
            break
    found = list(made.values()) or [model]
    return found + chance.choices(found, k=count - len(found))
