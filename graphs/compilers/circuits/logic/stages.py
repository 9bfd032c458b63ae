"""Stages: loops whose laps are traced once, for an item that further inputs choose.

A loop that makes moves may have many laps, each with loops of its own, and unrolled their costs
multiply. If no lap affects another, the circuit only says which items a state has. A circuit for
one lap is then run on each pair of a state and an item, so the costs add.
"""

from dataclasses import dataclass, field
from types import CodeType
from typing import TypeAlias

from .gates import Bit
from .paths import Path

Key: TypeAlias = dict[int, Bit]  # by place; the others are 0
LoopName: TypeAlias = tuple[CodeType, int]

INDEX_BITS = 63  # for a stage and all those around it


class Entangled(BaseException):
    """The laps of some loops proved to depend on one another, so those have to be unrolled."""

    def __init__(self, *loops: LoopName) -> None:
        self.loops = loops


class Replanned(BaseException):
    """Some loops are better made stages from their first laps on, so the trace begins again."""


@dataclass(eq=False)
class Stage:
    """The whole of `moves`, or one lap. A *site* is where a move may be made."""

    path: Path
    parent: "Stage | None" = None
    loop: LoopName | None = None
    born: int = 0  # whatever has a lower serial number is the same for all laps
    entries: list[Bit] = field(default_factory=list)  # which of the parent's states have each item
    index: list[Bit] = field(default_factory=list)  # the inputs that choose one, the lowest first
    declined: list[Bit] = field(default_factory=list)
    sites: "list[tuple[Bit, Key] | Stage]" = field(default_factory=list)  # each guard and child
    is_placed: bool = False  # among its parent's sites

    def outwards(self) -> "list[Stage]":
        """Return this stage and those around it, but for the whole."""
        return [self, *self.parent.outwards()] if self.parent else []

    def guard_of(self, path: Path) -> Bit:
        """Return which of the states that this stage is run on take a path."""
        return path.within(self.path) if self.parent else path.whole()

    def unrolled(self) -> Entangled:
        """Return the error for this stage alone."""
        return self.entangled(self.born - 1)

    def entangled(self, born: int = 0) -> Entangled:
        """Return the error for the stages that something so old is shared by."""
        return Entangled(*(one.loop for one in self.outwards() if one.loop and one.born > born))


@dataclass
class Plan:
    """What the traces of one game have learnt about its loops."""

    costly: set[LoopName] = field(default_factory=set)
    unrolled: set[LoopName] = field(default_factory=set)
    leeway: int = 1  # times the usual length of a queue, once a trace has proved too tight
