"""A game's ordinary rules as circuits, which are traced again as they meet new kinds of state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from time import thread_time
from typing import Any

import numpy as np

from ...errors import CompileError, RulesError
from ...game import Move, Payoff, State, overrides
from ...kernels.arrays import Array
from ...keys.arrays import as_array, padded, words_of
from ...keys.codec import Codec, IntegerCodec
from ...keys.layout import Layout, NaturalLayout
from ...rules import TIER_BITS, Rules, exact_float
from ..interface import DECLINED, Batch, Native, Obstacle
from ..outcomes import with_odds_apart
from ..pacing import Deadline, OutOfTime
from ..sampling import SAMPLES, Samples, sample
from .answers import Answers, declining
from .circuit import Netlist, Tracing
from .logic.stages import Plan
from .survey import survey
from .tracing.code import Code

LESSON = 600  # declined states that are added to the samples at a time
LEEWAY = 4


class CircuitRules:
    """Raises `CompileError` if states can have no keys, and `OutOfTime` past the deadline.

    `seeds` are any states known to be reachable. A `codec` is one to go on from.
    """

    def __init__(
        self,
        rules: Rules,
        seeds: Sequence[State] = (),
        deadline: Deadline | None = None,
        codec: Codec | None = None,
    ) -> None:
        if overrides(rules.game, "state_key"):
            raise CompileError("The rules do not compile: a game with state_key is interpreted.")
        self.rules, self._random = rules, Random(0)
        self._codes: dict[int, Code] = {}
        self._payoffs: dict[Any, int] = {}
        self._floats = np.empty(0)  # the same, for estimates
        self._plan, self.traces = Plan(), 0
        deadline = deadline or Deadline()
        states, children = sample(rules, seeds, deadline)
        if isinstance(codec, IntegerCodec):
            self.layout: Layout = NaturalLayout([*states, *children])
        else:
            self.layout = codec if isinstance(codec, Layout) else Layout([*states, *children])
        self.codec: Codec = codec or self.layout
        self._samples = Samples([], []).joined(self.layout.encode_all(states))
        self._unreduced = Samples([], [])  # the samples for `canonical`
        if rules.symmetry:
            some = self._random.sample(children, min(len(children), SAMPLES))
            self._unreduced = self._unreduced.joined(self.layout.encode_all(some))
        self._declined: list[State] = []
        self._debt, self._patience = 0.0, 0.8  # seconds lost to declines; traces that they may cost
        self._trace(deadline)

    @property
    def in_order(self) -> bool:
        return self._moves.in_order

    @property
    def answers(self) -> list[Answers]:
        images = [self._images] if self.rules.symmetry else []
        return [self._moves, *images, *([self._tiers] if self.rules.tiered else [])]

    @property
    def share(self) -> float:
        return min(each.share for each in self.answers)

    @property
    def fresh_share(self) -> float:
        return min(each.fresh_share for each in self.answers)

    def examine(self, keys: Array, branching: float) -> Batch:
        if self.rules.has_odds:
            batch = with_odds_apart(self._moves(keys, 2 * branching))
        else:
            batch = self._moves(keys, branching)
        if not self.rules.symmetry or not len(batch.children):
            return batch
        images, places = self.representatives(batch.children)
        declined = np.zeros(len(keys), bool)
        declined[batch.degrees.clip(0).cumsum().searchsorted(places, side="right")] = True
        return declining(batch._replace(children=images), declined)

    def number_for(self, code: int) -> Payoff:
        return list(self._payoffs)[code >> 1] if code & 1 else code >> 1

    def representatives(self, keys: Array) -> tuple[Array, Array]:
        if not self.rules.symmetry:
            return keys, np.empty(0, np.int64)
        batch = self._images(keys, 1)
        answered = batch.degrees != DECLINED
        if answered.all():
            return batch.children, np.empty(0, np.int64)
        images = padded(keys, words_of(batch.children)).copy()
        images[answered] = padded(batch.children, words_of(images))
        return images, np.flatnonzero(~answered)

    def tiers(self, keys: Array) -> tuple[Array, Array]:
        batch = self._tiers(keys, 0)
        tiers = batch.results >> 1
        is_huge = (batch.results & 1) | (np.abs(tiers) >> TIER_BITS)
        return tiers, np.flatnonzero(is_huge | batch.degrees)

    def results(self, keys: Array) -> tuple[Array, Array]:
        batch = self._moves.without_moves.run(keys, 0)
        return batch.results, np.flatnonzero(batch.degrees)

    def estimates(self, keys: Array) -> Array:
        batch = self._estimates(keys, 0)
        numbers, is_listed = batch.results >> 1, (batch.results & 1 > 0) & (batch.degrees == 0)
        estimates = np.where((batch.degrees != 0) | (np.abs(numbers) > 2**53), np.nan, numbers)
        if is_listed.any():
            estimates[is_listed] = self._floats[numbers[is_listed]]
        return estimates

    def native(self, words: int) -> Native | None:
        moves = self._moves.program
        programs = [moves, self._moves.without_moves]
        programs.append(self._estimates.program if self.rules.evaluate else moves)
        programs.append(self._images.program if self.rules.symmetry else moves)
        if any(one.whole.inner or one.words != words for one in programs):
            return None
        arrays = [array for one in programs for array in one.parts()]
        return Native(False, [int(self.rules.symmetry), self._floats, *arrays])

    def roots(self, size: int) -> Iterator[Array]:
        remaining = self.rules.roots()
        while keys := self.codec.encode_all(list(islice(remaining, size))):
            yield as_array(keys, self.codec.words)

    def learn(self, declined: list[State], seconds: float) -> None:
        """Trace again once declines have cost about what that does, and then be more patient."""
        self._declined += declined[:: 1 + len(declined) // LESSON]
        if len(self._declined) > 4 * LESSON:
            del self._declined[::2]
        self._debt += seconds
        if self._debt < self._patience * self._cost:
            return
        lesson = self._random.sample(self._declined, min(len(self._declined), LESSON))
        self._samples = self._samples.joined(keys := self.layout.encode_all(lesson))
        if self.rules.symmetry:
            self._unreduced = self._unreduced.joined(self._declined_images(lesson))
        if self.codec is not self.layout:  # which has not seen what the interpreter found
            self.layout.encode_all([child for one in lesson for _, child in self._moves_of(one)])
        self._declined, self._debt, self._plan.leeway = [], 0, LEEWAY
        with suppress(OutOfTime):
            self._trace(Deadline(3 * self._cost + 1))
        again = as_array(keys, self.codec.words)
        still = self.examine(again, 16).degrees == DECLINED
        if self.rules.tiered:
            still[self.tiers(again)[1]] = True
        self._patience *= 4 if still.mean() > 0.5 else 1.8

    def obstacles(self) -> list[Obstacle]:
        counts = sum((each.obstacles for each in self.answers), Counter[Obstacle]())
        return [obstacle for obstacle, _ in counts.most_common()]

    def survey(self, deadline: Deadline) -> list[Obstacle]:
        if not (known := self.obstacles()):
            return []
        further = survey(self.rules, Netlist(self.layout, self._samples), deadline, self._codes)
        by_line = {(each.file, each.line): each for each in reversed(known + further)}
        return sorted(by_line.values())

    def _trace(self, deadline: Deadline) -> None:
        began, shared = thread_time(), (deadline, self._codes, self._payoffs, self._plan)
        moves = Answers(Tracing.examine, self.rules, self.layout, self._samples, *shared)
        if self.rules.symmetry:
            self._images = Answers(
                Tracing.represent, self.rules, self.layout, self._unreduced, *shared
            )
        if self.rules.tiered:
            self._tiers = Answers(Tracing.classify, self.rules, self.layout, self._samples, *shared)
        if self.rules.evaluate:
            estimates = Answers(Tracing.estimate, self.rules, self.layout, self._samples, *shared)
            self._floats = np.array(list(map(exact_float, self._payoffs)))
            self._estimates = estimates
        self._moves, self._cost = moves, thread_time() - began
        self.traces += 1

    def _moves_of(self, state: State) -> list[tuple[Move, State]]:
        with suppress(RulesError):
            return self.rules.examine(state)[2]
        return []

    def _declined_images(self, states: list[State]) -> list[int]:
        """Return the keys of those states, and of their children, that `canonical` declines."""
        for state in states[: LESSON // 2]:
            states = states + [child for _, child in self._moves_of(state)]
        keys = self.layout.encode_all(states)
        _, places = self.representatives(as_array(keys, self.codec.words))
        return [keys[place] for place in places[:: 1 + len(places) // LESSON]]
