"""Which tasks there are, and in what order. Those whose files are there are not run again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from time import monotonic

from ...graphs.compilers.constants import evident_range
from ...graphs.rules import Rules
from ...graphs.store.store import MOST_STATES
from ...graphs.support.text import duration_text
from ..labels import Tally
from ..saved.shards import Shard
from . import backward, cycles, forward, layers
from .folder import Facts
from .ledger import Ledger, tag_of
from .plans import Part, Plan
from .tasks import Task

STATE_BYTES, MOVE_BYTES = 64, 16  # to allow for labelling a tier in memory, beside its keys


class Planner:
    def __init__(self, ledger: Ledger, rules: Rules, limit: float) -> None:
        self.ledger, self.rules, self.extremes = ledger, rules, evident_range(rules)
        self.plans: dict[int, Plan] = {}
        self._limit, self._found = limit, 0

    def find_all(self) -> None:
        ledger, roots = self.ledger, Task("roots", forward.seed)
        sources = defaultdict(list, {tier: [roots] for tier in _targets(ledger.run([roots])[0])})
        spent = defaultdict[int, list[Task]](list)  # by the last tier that needs them
        copies = 0  # bytes of keys. The labelled shards will have them again, and so the answer
        while sources:
            tasks = sources.pop(tier := min(sources))
            plan = self.plans[tier] = self._stored_plan(tier) or self._find(tier, tasks)
            self._heard(tier, count := sum(part.states for part in plan.parts))
            self._found += count
            for part in plan.parts:
                for target in part.targets:
                    sources[target].append(plan.expansion(part.tag))
                spent[max(part.targets, default=tier)].append(plan.expansion(part.tag))
            for task in spent.pop(tier, ()):
                ledger.remove(task.name)
            size = ledger.size(plan.keys(part.tag) for part in plan.parts)
            is_labelled = self._has_labels(plan) or self._has_labels(plan._replace(is_whole=True))
            ledger.require_disk(copies := copies + size * (1 if is_labelled else 2))

    def label_all(self) -> Tally:
        ledger = self.ledger
        moves = sum(part.moves for plan in self.plans.values() for part in plan.parts)
        began, left, worked = monotonic(), self._found + moves, 0
        counts, done = Counter[str](), 0
        for tier in reversed(self.plans):
            plan = self.plans[tier] = self._with_method(self.plans[tier])
            shares = defaultdict[str, list[Part]](list)
            for (_, name, _), part in zip(plan.labels(), plan.parts, strict=True):
                shares[name].append(part)
            old = {name: facts for name in shares if (facts := ledger.known(name))}
            tasks = [] if len(old) == len(shares) else self._labelling(plan, done)
            for name, facts in ledger.outcomes(tasks) if tasks else old.items():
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
        plan = Plan(tier, facts["whole"], [Part(*part) for part in facts["parts"]])
        return plan if all(self.ledger.known(plan.keys(part.tag)) for part in plan.parts) else None

    def _find(self, tier: int, sources: list[Task]) -> Plan:
        ledger, names = self.ledger, [task.name for task in sources]
        ledger.run(sources)
        if (plan := self._sharded(Plan(tier, False, []), names, None)) is None:
            heard, most = partial(self._heard, tier), self._limit - self._found
            found = layers.Search(ledger, tier, self.extremes, most, heard).run(names)
            plan = self._sharded(Plan(tier, True, []), *found)
        assert plan
        ledger.folder.write(f"tier{tier}/plan", {"whole": plan.stays, "parts": plan.parts})
        own = [plan.name(kind, part.tag) for part in plan.parts for kind in ("keys", "moves")]
        ledger.sweep(tier, ("keys", "moves", "search", *layers.KINDS), own)
        return plan

    def _sharded(self, plan: Plan, names: list[str], moves: int | None) -> Plan | None:
        """Merge a tier's runs and expand the shards. Return None if a move stays, against the plan.

        Where its `moves` are counted already, and none leaves, the shards share the count.
        """
        ledger, tier, merges = self.ledger, plan.tier, {}
        for keys in ledger.ranges(tier, names, ledger.room // 2 if plan.stays else 2 * ledger.room):
            tag, some = tag_of(plan.stays, *keys), ledger.overlapping(names, tier, keys)
            merges[tag] = Task(plan.keys(tag), forward.merge, (tier, some, keys, []))
        entries = ledger.entries(facts["name"] for facts in ledger.run([*merges.values()]))
        if moves is None:
            expansions = [plan.expansion(tag) for tag in merges]
            found = self._found + sum(entry.states for entry in entries)
            for done, (_, facts) in enumerate(ledger.outcomes(expansions)):
                if facts["stays"]:
                    return None
                ledger.report("finding", found, None, tier, f"{done / len(merges):.0%} expanded")
            rest = [(facts["moves"], _targets(facts)) for facts in ledger.run(expansions)]
        else:
            ends = [0, *accumulate(entry.states for entry in entries)]
            rest = [(b - a, []) for a, b in pairwise(moves * end // ends[-1] for end in ends)]
        for tag, entry, (count, targets) in zip(merges, entries, rest, strict=True):
            plan.parts.append(Part(tag, entry.first, entry.states, count, targets))
        return plan

    def _has_labels(self, plan: Plan) -> bool:
        return any(self.ledger.known(name) for _, name, _ in plan.labels())

    def _with_method(self, plan: Plan) -> Plan:
        """Memory is quicker where it will do. An earlier run may have had less, and begun waves."""
        ledger, whole = self.ledger, plan._replace(is_whole=True)
        if not plan.stays:
            return plan
        states, moves = (sum(getattr(part, n) for part in plan.parts) for n in ("states", "moves"))
        size = (STATE_BYTES + 16 * ledger.words) * states + MOVE_BYTES * moves
        fits = size <= ledger.executor.whole and states < MOST_STATES // 2
        is_begun = self._has_labels(plan) or ledger.folder.facts(f"tier{plan.tier}/waves")
        return whole if self._has_labels(whole) or (fits and not is_begun) else plan

    def _labelling(self, plan: Plan, done: int) -> list[Task]:
        """Return the tasks that write a tier's labels."""
        targets = {target for part in plan.parts for target in part.targets}
        later = {one: self.plans[one].labels() for one in targets}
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


def _targets(facts: Facts) -> list[int]:
    return sorted({tier for tier, *_ in facts["shards"]})
