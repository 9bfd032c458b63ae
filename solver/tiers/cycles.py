"""Plans the labelling of a large tier that moves stay in: its links, and then its waves."""

from collections import Counter
from itertools import accumulate, pairwise
from math import ceil

from ...graphs.rules import Rules
from ..labels import Worth
from . import links, waves
from .backward import ShardList
from .columns import HOPES, LINKS, MAIL
from .ledger import Ledger, tag_of
from .links import LINK_BYTES, Extremes, Linked, offers_in
from .plans import Plan
from .tasks import Task
from .waves import Holding, Schedule, Wave

KINDS = "links", "sources", "wave", "waves"  # of its files
ALONE = 64  # states for each offer of a wave, from which it is not worth spreading over workers


class Cycles:
    """`progress` has the states of later tiers, and of the whole game."""

    def __init__(self, ledger: Ledger, plan: Plan, progress: tuple[int, int]) -> None:
        self.ledger, self.plan, self.progress = ledger, plan, progress
        self.starts = [0, *accumulate(part.states for part in plan.parts)]
        self.keys, self.count = [plan.keys(part.tag) for part in plan.parts], self.starts[-1]

    def prepare(self, rules: Rules, later: ShardList, extremes: Extremes) -> list[Task]:
        """Return the tasks that give each shard its labels, once all that they need is there."""
        sources = self._reversed(later, extremes)
        offers = Counter[Worth]()
        for name in sources:
            for _, worth, count in offers_in(self.ledger.facts[name]):
                offers[worth] += count
        holdings = self._settled(sources, Schedule(rules, offers))
        rows = zip(self.plan.labels(), self.keys, holdings, strict=True)
        return [Task(name, waves.collect, (keys, holding)) for (_, name, _), keys, holding in rows]

    def _reversed(self, later: ShardList, extremes: Extremes) -> list[str]:
        """Return the file of each shard's sources. The links are made only if one is missing."""
        ledger, plan, cut = self.ledger, self.plan, tag_of(self.keys, extremes)
        tags = [tag_of(cut, part.tag) for part in plan.parts]
        linked, sources = ([plan.name(kind, tag) for tag in tags] for kind in ("links", "sources"))
        if missing := [place for place, name in enumerate(sources) if not ledger.known(name)]:
            self._link(linked, later, extremes, len(missing) / len(sources))
            files = {name: Linked(keys, name) for keys, name in zip(self.keys, linked, strict=True)}
            ranges = [*pairwise([None, *(part.first for part in plan.parts[1:]), None])]
            tasks = []
            for place in missing:
                others = [files[name] for name in ledger.overlapping(linked, LINKS, ranges[place])]
                arguments = files[linked[place]], ranges[place], others, self.count
                tasks.append(Task(sources[place], links.reverse, arguments))
            for _ in ledger.outcomes(tasks):
                done = ledger.count(filter(ledger.facts.get, sources), HOPES)
                ledger.report("reversing", done, self.count, plan.tier)
        ledger.sweep(plan.tier, ("links",))
        return sources

    def _link(self, names: list[str], later: ShardList, extremes: Extremes, share: float) -> None:
        """The disk must also hold a `share` of the links reversed."""
        ledger, tasks, done, size = self.ledger, [], 0, 0
        for place, part in enumerate(self.plan.parts):
            exits = {tier: later[tier] for tier in part.targets}
            arguments = self.keys[place], self.starts[place], exits, extremes
            tasks.append(Task(names[place], links.link, arguments))
        for name, facts in ledger.outcomes(tasks):
            done += (states := ledger.count([name], HOPES))
            size += LINK_BYTES * (facts["links"] + states)
            ledger.require_disk(share * size)
            ledger.report("linking", done, self.count, self.plan.tier)

    def _settled(self, sources: list[str], schedule: Schedule) -> list[Holding]:
        ledger, tier = self.ledger, self.plan.tier
        state = ledger.resumed(name := f"tier{tier}/waves")
        if not state or state["sources"] != tag_of(sources):
            state = {"sources": tag_of(sources), "hopes": [*sources], "mail": []}
            state |= {"next": schedule.first, "waves": 0, "settled": 0}
        while state["next"]:
            wave, holdings = Wave(*state["next"]), [*map(Holding, sources, state["hopes"])]
            limit, groups = self._groups(ledger.count(state["mail"], MAIL) + schedule.loads[wave])
            inputs, tasks = tag_of(holdings, state["mail"], wave, limit), {}
            for first, stop in groups:
                own = self.starts[first], self.starts[stop]
                mail = ledger.overlapping(state["mail"], MAIL, (2 * own[0], 2 * own[1]))
                arguments = holdings[first:stop], mail, schedule, wave, limit
                file = self.plan.name("wave", tag_of(inputs, own))
                tasks[file] = Task(file, waves.spread, arguments)
                state["hopes"][first:stop] = [file] * (stop - first)
            outcomes = ledger.run([*tasks.values()])
            state["mail"] = [*tasks]
            state["next"] = schedule.after(Wave(*outcomes[0]["wave"]), ledger.count(tasks, MAIL))
            state["waves"] += outcomes[0]["waves"]
            state["settled"] += sum(facts["settled"] for facts in outcomes)
            ledger.checkpoint(name, state, [*tasks])
            ledger.sweep(tier, ("wave",), tasks)
            done, total = self.progress
            remarks = f"wave {state['waves']:,}", f"{self.count - state['settled']:,} states open"
            ledger.report("labelling", done + state["settled"], total, tier, *remarks)
        return [*map(Holding, sources, state["hopes"])]

    def _groups(self, load: int) -> tuple[int, list[tuple[int, int]]]:
        """Return a wave's limit for `spread`, and the shards that each of its tasks takes.

        Each wave rewrites all the hopes. So while waves are small, one task goes through many.
        """
        shards, executor = len(self.plan.parts), self.ledger.executor
        limit = min(max(self.count // ALONE, self.ledger.grain), self.ledger.room // 2)
        if load <= limit and 2 * self.count <= executor.memory:
            return limit, [(0, shards)]
        hands = 2 * executor.size
        count = min(hands * ceil(self.count / (4 * self.ledger.room) / hands), shards)
        return 0, [*pairwise(shards * n // count for n in range(count + 1))]
