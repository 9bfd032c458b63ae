"""The files that are known to be sound, and the running of the tasks that make the others."""

import hashlib
import math
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import pairwise

from ...graphs.errors import TooLargeError, option
from ...graphs.store.store import MOST_STATES
from ...graphs.support.progress import report
from ...graphs.support.text import bytes_text
from ..saved.shards import Entry
from .folder import Facts, Folder
from .runs import Range, overlaps
from .tasks import Executor, LayoutGrew, Task, room_for

GRAIN = 1 << 16  # keys, below which a task is not worth starting
STATE_BYTES, MOVE_BYTES = 64, 16  # to allow for labelling a tier in memory, beside its keys


class Ledger:
    """`agree` stores a layout, before any file is written with it."""

    def __init__(
        self, folder: Folder, executor: Executor, layout: str, agree: Callable[[str], object]
    ) -> None:
        self.folder, self.executor, self.layout, self.agree = folder, executor, layout, agree
        self.facts: dict[str, Facts] = {}
        self.disk, self.grain = 0, GRAIN  # the first in bytes
        self._words = 1  # in the widest key

    @property
    def room(self) -> int:
        return room_for(self.executor.memory, self._words)

    def fits_whole(self, states: int, moves: int) -> bool:
        """Return whether one task can label a tier in memory."""
        size = (STATE_BYTES + 16 * self._words) * states + MOVE_BYTES * moves
        return size <= self.executor.whole and states < MOST_STATES // 2

    def run(self, tasks: list[Task]) -> list[Facts]:
        facts = dict(self.outcomes(tasks))
        return [facts[task.name] for task in tasks]

    def outcomes(self, tasks: list[Task]) -> Iterator[tuple[str, Facts]]:
        """Yield the name and the facts of each task's file, once it is there."""
        yield from ((task.name, facts) for task in tasks if (facts := self.known(task.name)))
        while tasks := [task for task in tasks if task.name not in self.facts]:
            with closing(self.executor.perform(tasks, self.layout)) as outcomes:
                for task, outcome in outcomes:
                    if not isinstance(outcome, LayoutGrew):
                        yield task.name, self._noted(task.name, outcome)
                    elif outcome.args[0] == self.layout:  # or else another has grown it first
                        self.agree(outcome.args[1])
                        self.layout = outcome.args[1]

    def known(self, name: str) -> Facts | None:
        if name not in self.facts and (facts := self.folder.facts(name)):
            self._noted(name, facts)
        return self.facts.get(name)

    def entries(self, names: Iterable[str], tier: int | None = None) -> list[Entry]:
        entries = (Entry(*one) for name in names for one in self.facts[name]["shards"])
        return [entry for entry in entries if tier in (None, entry.tier)]

    def count(self, names: Iterable[str], tier: int) -> int:
        """Return the keys that some files have in a tier."""
        return sum(entry.states for entry in self.entries(names, tier))

    def size(self, names: Iterable[str]) -> int:
        return sum(entry.size for entry in self.entries(names))

    def overlapping(self, names: Iterable[str], tier: int, keys: Range) -> list[str]:
        return [n for n in names if any(overlaps(one, tier, keys) for one in self.entries([n]))]

    def ranges(self, tier: int, names: list[str], largest: int) -> list[Range]:
        """Cut some runs into like shares of keys. Each block's first key is a sample.

        Every merge may read a block of every run, so the more keys, the larger the shares.
        """
        total, hands = self.count(names, tier), self.executor.size
        busy = hands * math.ceil(max(math.sqrt(total / GRAIN), total / largest) / hands)
        if (count := min(busy, total // GRAIN)) < 2:
            return [(None, None)]
        samples = sorted(
            (first, len(run) / len(run.firsts))
            for name in names
            for run in self.folder.shards(name)
            if run.entry.tier == tier
            for first in run.firsts
        )
        borders, passed = [samples[0][0]], 0.0
        for first, weight in samples:
            if passed >= total / count * len(borders) and first > borders[-1]:
                borders.append(first)
            passed += weight
        return list(pairwise([None, *borders[1:], None]))

    def remove(self, name: str) -> None:
        if name in self.facts:
            self.disk -= self.size([name])
            del self.facts[name]
        self.folder.remove(name)

    def sweep(self, tier: int, kinds: tuple[str, ...], kept: Iterable[str] = ()) -> None:
        """Remove a tier's files of some kinds."""
        for name in set(self.folder.names_in(f"tier{tier}")).difference(kept):
            if name.partition("/")[2].partition("-")[0] in kinds:
                self.remove(name)

    def checkpoint(self, name: str, state: Facts, needed: list[str]) -> None:
        """Record how far a long stage has got, and the files that it needs to go on."""
        self.folder.write(name, {"state": state, "needs": needed})

    def resumed(self, name: str) -> Facts | None:
        """Return the state of a checkpoint, if it and all that it needs are sound."""
        facts = self.folder.facts(name)
        return facts["state"] if facts and all(map(self.known, facts["needs"])) else None

    def require_disk(self, size: float) -> None:
        """Raise unless so many more bytes fit. Some file systems give no sizes."""
        total, _, free = shutil.disk_usage(self.folder.path)
        if total and size > free:
            raise TooLargeError(
                f"The work needs at least {bytes_text(int(size))} more disk, and "
                f"{self.folder.path.parent} has {bytes_text(free)} free. Make room, or move that "
                f"folder and name it with {option('work_dir')}. The same solve then goes on."
            )

    def report(self, phase: str, done: int, total: int | None, tier: int, *remarks: str) -> None:
        every = f"tier {tier}", *filter(None, remarks), f"{bytes_text(self.disk)} on disk"
        report(phase, done, total, remark=", ".join(every))

    def _noted(self, name: str, facts: Facts) -> Facts:
        self.facts[name] = facts
        for entry in self.entries([name]):
            self.disk += entry.size
            self._words = max(self._words, max(entry.last, 0).bit_length() // 64 + 1)
        return facts


def tag_of(*parts: object) -> str:
    """Return what stands in a file's name for all that its content follows from."""
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:20]
