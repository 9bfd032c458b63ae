"""Which tasks there are, and in what order. Those whose files are there are not run again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, pairwise
from time import monotonic

from ...graphs.compilers.constants import evident_range
from ...graphs.errors import TooLargeError
from ...graphs.rules import Rules
from ...graphs.support.text import duration_text
from ..labels import Tally
from ..saved.shards import Shard
from . import backward, cycles, forward, layers
from .ledger import Ledger, tag_of
from .plans import Part, Plan
from .tasks import Task

ROOTS = Task("roots", forward.seed)


class Planner:
    def __init__(self, ledger: Ledger, rules: Rules, limit: float) -> None:
        self.ledger, self.rules, self.extremes = ledger, rules, evident_range(rules)
        self.plans: dict[int, Plan] = {}
        self._limit, self._found = limit, 0

    def find_all(self) -> None:
        ledger = self.ledger
        seeded = _targets(ledger, [facts["name"] for facts in ledger.run([ROOTS])])
        sources = defaultdict[int, list[Plan]](list, {tier: [] for tier in seeded})
        spent = defaultdict[int, list[str]](list)  # files, by the last tier that needs them
        copies = 0  # bytes of keys. The labelled shards will have them again, and so the answer
        while sources:
            earlier = sources.pop(tier := min(sources))
            if not (plan := self._stored_plan(tier)):
                names = [name for one in earlier for name in self._leading_to(tier, one)]
                plan = self._find(tier, [ROOTS.name] * (tier in seeded) + names)
            self.plans[tier] = plan
            self._heard(tier, count := sum(part.states for part in plan.parts))
            self._found += count
            for target in plan.targets:
                sources[target].append(plan)
            for part in plan.parts:
                spent[max(part.targets, default=tier)].append(plan.name("moves", part.tag))
            spent[max(plan.targets, default=tier)] += plan.exits
            for name in spent.pop(tier, ()):
                ledger.remove(name)
            size = ledger.size(plan.keys(part.tag) for part in plan.parts)
            is_labelled = self._has_labels(plan) or self._has_labels(plan._replace(is_whole=True))
            ledger.require_disk(copies := copies + size * (1 if is_labelled else 2))

    def label_all(self) -> Tally:
        ledger = self.ledger
        moves = sum(part.moves for plan in self.plans.values() for part in plan.parts)
        began, left, worked = monotonic(), self._found + moves, 0
        counts, done, old = Counter[str](), 0, set(ledger.facts)
        for tier in reversed(self.plans):
            plan = self.plans[tier] = self._tried_whole(self.plans[tier])
            shares = defaultdict[str, list[Part]](list)
            for (_, name, _), part in zip(plan.labels(), plan.parts, strict=True):
                shares[name].append(part)
            there = {name: facts for name in shares if (facts := ledger.known(name))}
            tasks = [] if len(there) == len(shares) else self._labelling(plan, done)
            for name, facts in ledger.outcomes(tasks) if tasks else there.items():
                work = sum(part.states + part.moves for part in shares[name])
                counts.update(facts["counts"])
                done += sum(part.states for part in shares[name])
                left, worked = left - work, worked + work * (name not in old)
                seconds = (monotonic() - began) * left / worked if worked else 0
                remark = f"about {duration_text(seconds)} left" if worked else ""
                ledger.report("labelling", done, self._found, tier, remark)
            if plan.stays:
                ledger.sweep(tier, cycles.KINDS)
        return Tally(done, moves, *(counts[name] for name in ("terminal", "win", "loss", "draw")))

    def labelled_shards(self) -> Iterator[Shard]:
        done, ledger = 0, self.ledger
        for tier, plan in self.plans.items():
            for name in dict.fromkeys(name for _, name, _ in plan.labels()):
                for shard in ledger.folder.shards(name):
                    yield shard
                    done, ledger.disk = done + len(shard), ledger.disk + shard.entry.size
                    ledger.report("gathering", done, self._found, tier)

    def _heard(self, tier: int, count: int, *remarks: str) -> None:
        """Hear that a tier has at least so many states."""
        self.ledger.report("finding", found := self._found + count, None, tier, *remarks)
        if found > self._limit:
            raise forward.over_limit(self._limit, found, tier)

    def _stored_plan(self, tier: int) -> Plan | None:
        if not (facts := self.ledger.known(f"tier{tier}/plan")):
            return None
        parts = [Part(*part) for part in facts["parts"]]
        plan = Plan(tier, facts["whole"], parts, facts.get("exits", []))
        return plan if all(self.ledger.known(plan.keys(part.tag)) for part in plan.parts) else None

    def _leading_to(self, tier: int, plan: Plan) -> list[str]:
        """Return files that have the states of a tier that an earlier one leads to."""
        if plan.exits and all(map(self.ledger.known, plan.exits)):
            return plan.exits
        tasks = [plan.expansion(part.tag) for part in plan.parts if tier in part.targets]
        return [facts["name"] for facts in self.ledger.run(tasks)]

    def _find(self, tier: int, names: list[str]) -> Plan:
        ledger = self.ledger
        if (plan := self._sharded(Plan(tier, False, [], []), names, None)) is None:
            heard, most = partial(self._heard, tier), self._limit - self._found
            found = layers.Search(ledger, tier, self.extremes, most, heard).run(names)
            plan = self._sharded(Plan(tier, True, [], found.exits), found.names, found.moves)
        assert plan
        facts = {"whole": plan.stays, "parts": plan.parts, "exits": plan.exits}
        ledger.folder.write(f"tier{tier}/plan", facts)
        own = [plan.name(kind, part.tag) for part in plan.parts for kind in ("keys", "moves")]
        ledger.sweep(tier, ("keys", "moves", "search", *layers.KINDS), own + plan.exits)
        return plan

    def _sharded(self, plan: Plan, names: list[str], moves: int | None) -> Plan | None:
        """Merge a tier's runs and expand the shards. Return None if a move stays, against the plan.

        Where its `moves` are counted already, the shards share the count and the exits.
        """
        ledger, tier, merges = self.ledger, plan.tier, {}
        for keys in ledger.ranges(tier, names, ledger.room // 2 if plan.stays else 2 * ledger.room):
            tag, some = tag_of(plan.stays, *keys), ledger.overlapping(names, tier, keys)
            merges[tag] = Task(plan.keys(tag), forward.merge, (tier, some, keys, []))
        entries = ledger.entries(facts["name"] for facts in ledger.run([*merges.values()]))
        ends = [0, *accumulate(entry.states for entry in entries)]
        if moves is None:
            expansions = [plan.expansion(tag) for tag in merges]
            for done, (_, facts) in enumerate(ledger.outcomes(expansions)):
                if facts["stays"]:
                    return None
                remark = f"{done / len(merges):.0%} expanded"
                ledger.report("finding", self._found + ends[-1], None, tier, remark)
            rest = [(f["moves"], _targets(ledger, [f["name"]])) for f in ledger.run(expansions)]
        else:
            targets = [one for one in _targets(ledger, plan.exits) if one > tier]
            rest = [(b - a, targets) for a, b in pairwise(moves * end // ends[-1] for end in ends)]
        for tag, entry, (count, targets) in zip(merges, entries, rest, strict=True):
            plan.parts.append(Part(tag, entry.first, entry.states, count, targets))
        return plan

    def _has_labels(self, plan: Plan) -> bool:
        return sum(bool(self.ledger.known(name)) for _, name, _ in plan.labels()) > 0

    def _tried_whole(self, plan: Plan) -> Plan:
        """Label a tier that moves stay in within memory, if it fits and has had no wave."""
        ledger, whole = self.ledger, plan._replace(is_whole=True)
        if not plan.stays:
            return plan
        states, moves = (sum(getattr(part, n) for part in plan.parts) for n in ("states", "moves"))
        is_begun = self._has_labels(plan) or ledger.folder.facts(f"tier{plan.tier}/waves")
        if ledger.fits_whole(states, moves) and not is_begun:
            with suppress(TooLargeError):  # as it may be with very many payoffs
                ledger.run(self._labelling(whole, 0))
        return whole if self._has_labels(whole) else plan

    def _labelling(self, plan: Plan, done: int) -> list[Task]:
        """Return the tasks that write a tier's labels."""
        later = {one: self.plans[one].labels() for one in plan.targets}
        names, keys = [name for _, name, _ in plan.labels()], [plan.keys(p.tag) for p in plan.parts]
        if plan.is_whole:
            return [Task(names[0], backward.solve_whole, (keys, later))]
        if plan.stays:
            stages = cycles.Cycles(self.ledger, plan, (done, self._found))
            return stages.prepare(self.rules, later, self.extremes)
        return [
            Task(name, backward.label, (own, {one: later[one] for one in part.targets}))
            for name, own, part in zip(names, keys, plan.parts, strict=True)
        ]


def _targets(ledger: Ledger, names: list[str]) -> list[int]:
    return sorted({entry.tier for entry in ledger.entries(names)})
