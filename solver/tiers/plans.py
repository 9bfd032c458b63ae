"""A tier that has been found, and the names of its files."""

from typing import NamedTuple

from . import forward
from .ledger import tag_of
from .tasks import Task


class Part(NamedTuple):
    """A shard of a tier, as the plan lists it."""

    tag: str  # in the names of its files. It follows from the range of keys, so they never go stale
    first: int
    states: int
    moves: int
    targets: list[int]  # the later tiers that its moves lead to


class Plan(NamedTuple):
    tier: int
    stays: bool  # whether any move stays in it
    parts: list[Part]
    exits: list[str]  # files that may stand for all its expansions, for as long as they are there
    is_whole: bool = False  # whether it is labelled in one piece, in memory

    @property
    def targets(self) -> set[int]:
        return {target for part in self.parts for target in part.targets}

    def name(self, kind: str, tag: str) -> str:
        return f"tier{self.tier}/{kind}-{tag}"

    def keys(self, tag: str) -> str:
        return self.name("keys", tag)

    def expansion(self, tag: str) -> Task:
        return Task(self.name("moves", tag), forward.expand, (self.keys(tag), self.stays))

    def labels(self) -> list[tuple[int, str, int]]:
        """Return each shard's first key, the file that has it labelled, and its place there."""
        if not self.is_whole:
            return [(part.first, self.name("labels", part.tag), 0) for part in self.parts]
        name = self.name("labels", tag_of(*(part.tag for part in self.parts)))
        return [(part.first, name, place) for place, part in enumerate(self.parts)]
