"""Finds a tier that moves stay in, layer by layer, and drops known states by merging."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from . import forward
from .folder import Facts
from .ledger import Ledger, tag_of
from .links import LINK_BYTES, Extremes
from .runs import Range
from .tasks import Task

KINDS = "near", "onward", "layer"  # of its files
SMALL = 16  # grains of states and moves, up to which one scout finds a whole tier
THIN = 4  # grains, below which a layer is also scouted from, since there may be very many such
REACH = 4  # the scout's budget, as a multiple of the work of such a layer


class Found(NamedTuple):
    names: list[str]  # of files that have the tier's states between them
    moves: int | None  # if they have been counted
    exits: list[str]  # then the files that have all the later states that they lead to


class Search:
    """`heard` is told the number of states after each layer. It may raise past the `most`.

    Its *state* has the files of the `last` layer, and those of all layers in a few `levels`.
    """

    def __init__(
        self,
        ledger: Ledger,
        tier: int,
        extremes: Extremes,
        most: float,
        heard: Callable[[int, str], None],
    ) -> None:
        self.ledger, self.tier, self.extremes = ledger, tier, extremes
        self.most, self.heard, self.name = most, heard, f"tier{tier}/search"

    def run(self, sources: list[str]) -> Found:
        ledger, tier = self.ledger, self.tier
        if not (state := ledger.resumed(self.name)):
            if ledger.count(sources, tier) <= (budget := min(SMALL * ledger.grain, ledger.room)):
                scout = self._scout(sources, budget)
                is_closed, sources = ledger.run([scout])[0]["is_closed"], [scout.name]
                if is_closed:
                    return Found(sources, None, [])
            state = {"levels": [], "layers": 0, "moves": 0, "links": 0, "exits": []}
            self._add_layer(state, sources)
        while True:
            count, known = self._report(state), [*chain(*state["levels"])]
            items = 0 if ledger.fits_whole(count, state["moves"]) else state["links"] + count
            ledger.require_disk(LINK_BYTES * items + 2 * ledger.size(known))
            if not state["last"]:
                return Found(known, state["moves"], state["exits"])
            self._add_layer(state, self._onward(state))

    def _report(self, state: Facts, detail: str = "") -> int:
        """Return the number of states found."""
        count = self.ledger.count(chain(*state["levels"]), self.tier)
        self.heard(count, f"layer {state['layers']:,}{detail}")
        return count

    def _onward(self, state: Facts) -> list[str]:
        """Return files of what the last layer leads to, and add its moves to the counts."""
        ledger, last = self.ledger, state["last"]
        tasks = [Task(self._named("onward", n), forward.advance, (n, self.extremes)) for n in last]
        work = width = ledger.count(last, self.tier)
        for done, (name, facts) in enumerate(ledger.outcomes(tasks)):
            self._report(state, f", {done / len(tasks):.0%} expanded")
            state["moves"] += facts["moves"]
            state["links"] += facts["links"]
            if any(entry.tier > self.tier for entry in ledger.entries([name])):
                state["exits"].append(name)
            work += facts["moves"]
        if width < THIN * ledger.grain:
            budget = min(REACH * work + ledger.grain // 4, ledger.room)
            ledger.run([scout := self._scout(last, budget)])
            tasks.append(scout)
        return [task.name for task in tasks]

    def _add_layer(self, state: Facts, names: list[str]) -> None:
        state["last"] = self._merged(names, [*chain(*state["levels"])])
        state["levels"] = self._compacted([*state["levels"], state["last"]])
        state["layers"] += 1
        self.ledger.checkpoint(
            self.name, state, needed := [*chain(state["last"], state["exits"], *state["levels"])]
        )
        self.ledger.sweep(self.tier, KINDS, needed)

    def _scout(self, names: list[str], budget: int) -> Task:
        name = self._named("near", names, budget, self.most)
        return Task(name, forward.scout, (self.tier, names, budget, self.most))

    def _merged(self, names: list[str], known: list[str]) -> list[str]:
        """Return files of the states in some runs that are not known."""
        ledger, tier, inputs = self.ledger, self.tier, tag_of(names, known)

        def task(keys: Range) -> Task:
            some, old = (ledger.overlapping(files, tier, keys) for files in (names, known))
            return Task(self._named("layer", inputs, keys), forward.merge, (tier, some, keys, old))

        tasks = [*map(task, ledger.ranges(tier, names, 2 * ledger.room))]
        made = ledger.run([one for one in tasks if one.arguments[1]])
        return [facts["name"] for facts in made if facts["shards"]]

    def _compacted(self, levels: list[list[str]]) -> list[list[str]]:
        """Merge the latest levels while the one before is far smaller than they are together.
        So there are few, and a state is rewritten only a few times."""
        levels = [level for level in levels if level]
        sizes, first = [self.ledger.count(level, self.tier) for level in levels], len(levels) - 1
        while first and sizes[first - 1] <= sum(sizes[first:]) / 2 + self.ledger.grain:
            first -= 1
        if first == len(levels) - 1:
            return levels
        return [*levels[:first], self._merged([*chain(*levels[first:])], [])]

    def _named(self, kind: str, *parts: object) -> str:
        return f"tier{self.tier}/{kind}-{tag_of(*parts)}"
