"""The rules as the tasks use them: in large rounds, by tier, and with a layout that is text."""

from collections.abc import Iterator

import numpy as np

from ...graphs.compilers.examiner import BATCH, Examined, Examiner
from ...graphs.compilers.interface import Engine
from ...graphs.compilers.referee import disagreement
from ...graphs.errors import CompileError, InputError, option
from ...graphs.faults import require_rising
from ...graphs.game import CHANCE
from ...graphs.kernels.arrays import Array
from ...graphs.keys.arrays import KeyBuffer
from ...graphs.keys.codec import Codec, IntegerCodec
from ...graphs.keys.layout import Layout
from ...graphs.rules import Rules
from ...graphs.traits import traits_of
from ..saved.layouts import LayoutTexts
from .sorting import ordered

INTEGERS = ""  # in place of a layout, where states are their own keys


class TierExaminer(Examiner):
    """`layout` says what keys mean. With None it is chosen here."""

    def __init__(
        self, rules: Rules, engine: Engine, layout: str | None, may_pack: bool = True
    ) -> None:
        self._texts, rules.wants_results = LayoutTexts(rules.game), True
        codec: Codec | None = None
        if layout is not None:
            codec = IntegerCodec() if layout == INTEGERS else self._texts.read(layout)
        if not traits_of(rules.game).compilable:
            engine = "python"
        super().__init__(rules, engine, codec, may_pack=may_pack)
        if engine == "compiled" and not self.is_packed:
            self.require_share(0)

    def layout(self) -> str:
        """Return what the keys mean, which grows as states come to hold new values."""
        if not isinstance(codec := self.codec, Layout):
            return INTEGERS
        try:
            with self.lock:
                return self._texts.written(codec)
        except TypeError as error:
            raise CompileError(
                f"The states cannot be kept on disk: {error}. Use numbers, texts, enums, "
                "containers and dataclasses."
            ) from None

    def all_roots(self) -> Iterator[Array]:
        """Yield the keys of the start and of the further roots."""
        yield self.start()
        for keys in self.roots():
            yield self.complete_roots(self.propose_roots(keys))

    def rounds(self, keys: Array, room: int) -> Iterator[Examined]:
        """Examine states, as many at a time as have about so many moves."""
        while len(keys):
            turns, degrees, finishes = (np.empty(len(keys), kind) for kind in "Bii")
            children, done = KeyBuffer(), 0
            for batch in map(self.examine, self.batches(keys)):
                own, done = slice(done, done + len(batch.keys)), done + len(batch.keys)
                turns[own], degrees[own], finishes[own] = batch.turns, batch.degrees, batch.finishes
                children.add(batch.children)
                if len(children) >= room:
                    break
            yield Examined(
                keys[:done], turns[:done], degrees[:done], finishes[:done], children.keys
            )
            keys = keys[done:]

    def batches(self, keys: Array) -> Iterator[Array]:
        while len(keys):
            size = self.batch_size
            yield keys[:size]
            keys = keys[size:]

    def all_finishes(self, keys: Array) -> Array:
        parts = (self.finishes(keys[first : first + BATCH]) for first in range(0, len(keys), BATCH))
        return np.concatenate([np.empty(0, np.int32), *parts])

    def examine(self, keys: Array) -> Examined:
        if (examined := super().examine(keys)).turns.max() == CHANCE:
            raise no_chance()
        return examined

    def by_tier(self, keys: Array) -> Iterator[tuple[int, Array]]:
        """Yield each tier of some states, the lowest first, with an index that picks its own."""
        if not len(tiers := self.tiers(keys)):
            return
        if tiers.min() == tiers.max():
            yield int(tiers[0]), slice(None)
            return
        tiers, order = ordered(tiers)
        starts = np.flatnonzero(np.diff(tiers)) + 1
        yield from zip(tiers[[0, *starts]].tolist(), np.split(order, starts), strict=True)

    def lowering(self, states: Array, tier: int) -> Exception:
        """Return the error for a move from one of these states that lowers their tier."""
        for batch in map(self.examine, self.batches(states)):
            for move in np.flatnonzero(self.tiers(batch.children) < tier)[:1]:
                state = self.state(batch.keys, batch.degrees.cumsum().searchsorted(move, "right"))
                with self.lock:
                    require_rising(self.rules, state)
                return disagreement(state)
        return disagreement(self.state(states, 0))


def no_chance() -> InputError:
    return InputError(
        f"A game with chance is solved only in memory. Leave out {option('work_dir')}."
    )
