"""The one way into the compilers: rules that answer for arrays of keys, with nothing declined.

An `Examiner` chooses the compiler, has the interpreter take the states that are declined, and has
it check some of the others. It may be used from any thread, and runs the user's code on one at a
time. A caller that must meet the rules' faults in order has any thread `propose` an answer, which
runs no such code, and one thread `complete` the proposals.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from time import process_time, thread_time
from typing import NamedTuple

import numpy as np

from ..errors import CompileError
from ..faults import require_rising
from ..game import CHANCE, Payoff, State, overrides
from ..kernels.arrays import Array
from ..keys.codec import Codec, IntegerCodec, has_integer_states
from ..keys.layout import Layout
from ..rules import Rules
from ..support.notes import note_once
from .codebook import UNKNOWN, Codebook
from .declining import Declining
from .interface import DECLINED, PLAYING, Batch, CompiledRules, Engine, too_slow
from .outcomes import are_outcomes
from .pacing import Deadline, OutOfTime
from .referee import Referee, disagreement
from .sampling import sample

BATCH = 1 << 17  # states and moves that the rules are applied to at once
CHECKED_AT_FIRST = 200  # states that are all compared with the interpreter
NOTICED, SLOWED = 2.0, 0.3  # seconds of interpreting, and share of the time, that earn a note
MOSTLY = 0.5  # the share of states declined at which the interpreter alone is quicker
# A trace may never finish, so it gets a grace and a share of the seconds spent interpreting.
GRACE, SHARE = 1.0, 0.5
FIRST_TRY, LAST_TRY = 0.25, 300.0  # those seconds; between them it is tried at each fourfold
FIRST_RACE, RACING = 0.7, 0.15  # seconds in packed rules, and the share of them that a rival gets
QUICK = 60e-9  # seconds for a state or a move, which no circuit would beat by much
RACED, FEW = 500, 0.02  # states in a batch that can be timed; a share of them that may be declined


class Examined(NamedTuple):
    """What the rules say of some states."""

    keys: Array
    turns: Array
    degrees: Array  # the number of moves
    finishes: Array  # each state's place in `Examiner.payoffs`, which is 0 while play goes on
    children: Array  # the keys that the moves lead to, state by state, as a graph stores them
    odds: Array = None  # each move's place in `Examiner.weights`; None where all would be 0


class Proposal(NamedTuple):
    batch: Batch
    finishes: Array  # with `UNKNOWN` for a result that is new
    is_whole: bool  # whether no state is declined, so that the batch's children are final
    maker: CompiledRules
    seconds: float


class Roots(NamedTuple):
    """A proposal for some roots."""

    keys: Array
    images: Array  # the keys that a graph stores for them
    declined: Array  # the places where those are yet to be found


class Examiner:
    """Raises `CompileError` if states can have no keys, and `OutOfTime` past the `deadline`.

    With the engine "compiled" it compiles at once. With "auto" it does so only for packed rules,
    and otherwise interprets until a trace looks like paying.

    A `codec` is one to go on with. Without one, states are their own keys if they are integers and
    `may_pack`. A state that proves to be no integer then raises `CompileError`, and the caller
    begins again without `may_pack`. `seeds` are any states known to be reachable.
    """

    def __init__(
        self,
        rules: Rules,
        engine: Engine = "compiled",
        codec: Codec | None = None,
        *,
        may_pack: bool = True,
        seeds: Sequence[State] = (),
        deadline: Deadline | None = None,
    ) -> None:
        self.rules = rules
        self.payoffs: dict[Payoff | None, int] = {None: 0}  # each one's place
        self.weights: dict[Payoff, int] = {1: 0}  # likewise
        self.may_give_up = False  # and raise `CompileError`, if most states are declined
        self.lock = threading.RLock()  # for the user's own code, and for all that it may change
        self._running, self._next_race = 0.0, FIRST_RACE  # seconds in packed rules
        self._branching, self._noted, self._next_try = 8.0, False, inf
        if codec is None and may_pack and has_integer_states(rules):
            compiled = self._packed(engine, insist=False)
        elif isinstance(codec, IntegerCodec):
            compiled = self._packed(engine, insist=True) or Declining(rules, codec)
        else:
            compiled = None
        layout = codec if isinstance(codec, Layout) else None
        self._use(compiled or self._with_layout(engine, layout, seeds, deadline or Deadline()))
        if self._next_try < inf and codec is None:
            self._try_to_trace()  # which also finds rules that go by the order of a set
        self._began = process_time()

    @property
    def codec(self) -> Codec:
        """What the keys mean. It grows as states come to hold new values."""
        return self.compiled.codec

    @property
    def is_packed(self) -> bool:
        return isinstance(self.codec, IntegerCodec)

    @property
    def engine(self) -> Engine:
        """What has answered for most states so far."""
        is_interpreted = self.referee.declined > MOSTLY * self._examined or not self.compiled.share
        return "python" if is_interpreted else "compiled"

    @property
    def is_past_first_checks(self) -> bool:
        return self._examined >= CHECKED_AT_FIRST

    @property
    def batch_size(self) -> int:
        """How many states to ask about at once, as their moves have lately been."""
        return 1 + int(BATCH / (1 + self._branching))

    def require_share(self, least: float) -> None:
        """Raise `CompileError` unless more than this share of the sampled states compile."""
        if self.compiled.share <= least:
            raise CompileError(f"The rules do not compile: {self.compiled.obstacles()[0]}")

    def state(self, keys: Array, place: int) -> State:
        return self.referee.states_of(keys[place : place + 1])[0]

    def place_of(self, payoff: Payoff | None) -> int:
        with self.lock:
            return self.payoffs.setdefault(payoff, len(self.payoffs))

    def start(self) -> Array:
        """Return an array with the key of the start."""
        with self.lock:
            return self.referee.keys_of([self.rules.representative(self.rules.start)])

    def roots(self) -> Iterator[Array]:
        """Yield the keys of the further roots, for `propose_roots`."""
        remaining = self.compiled.roots(BATCH)
        while True:
            with self.lock:
                keys = next(remaining, None)
            if keys is None:
                return
            yield keys

    def propose_roots(self, keys: Array) -> Roots:
        return Roots(keys, *self.compiled.representatives(keys))

    def complete_roots(self, roots: Roots) -> Array:
        """Return the keys that a graph stores for these roots."""
        with self.lock:
            images = self.referee.completed_images(*roots)
            self.referee.check_image(roots.keys, images, len(images) - 1)
            return images

    def examine(self, keys: Array) -> Examined:
        return self.complete(self.propose(keys))

    def examine_few(self, keys: Array) -> Examined:
        """The same for one of very many small batches. It is not spot-checked."""
        batch, finishes, is_whole, maker, _ = proposal = self.propose(keys)
        if not is_whole or maker is not self.compiled or finishes.min() == UNKNOWN:
            return self.complete(proposal)
        return Examined(keys, batch.turns, batch.degrees, finishes, batch.children)

    def finishes(self, keys: Array) -> Array:
        """Return each state's place in `payoffs` by its `result` alone, so 0 if it is stuck."""
        compiled, rules = self.compiled, self.rules
        results, declined = compiled.results(keys)
        finishes = self.results.places(results)
        if len(declined := declined if compiled is self.compiled else np.arange(len(keys))):
            with self.lock:
                states = self.referee.states_of(keys[declined])
                is_over = [rules.ask(rules.game.result, state) is not None for state in states]
            finishes[declined] = np.where(is_over, UNKNOWN, 0)
        if finishes.min() == UNKNOWN:
            unknown = np.flatnonzero(finishes == UNKNOWN)
            finishes[unknown] = self.examine(keys[unknown]).finishes
        return finishes

    def propose(self, keys: Array) -> Proposal:
        began, compiled = thread_time(), self.compiled
        batch = compiled.examine(keys, self._branching)
        seconds = thread_time() - began
        finishes = self.results.places(batch.results, batch.degrees)
        return Proposal(batch, finishes, batch.degrees.min() != DECLINED, compiled, seconds)

    def complete(self, proposal: Proposal) -> Examined:
        with self.lock:
            self._race(proposal)
            while proposal.maker is not self.compiled or (
                not proposal.is_whole and self.referee.rehearse(proposal.batch)
            ):
                proposal = self.propose(proposal.batch.keys)
            batch, finishes, is_whole = proposal[:3]
            if finishes.min() == UNKNOWN:
                self._learn_results(batch, finishes)
            self._spot_check(batch, finishes)
            compiled_odds, was_declined = self._learn_odds(batch), batch.degrees == DECLINED
            if not is_whole:
                batch, results = self.referee.completed(batch)
                finishes[list(results)] = list(map(self.place_of, results.values()))
            odds = self._all_odds(batch, compiled_odds, was_declined)
            if not is_whole:
                self._mind_the_time()
        self._branching = max(len(batch.children) / len(batch.keys), self._branching / 2)
        return Examined(batch.keys, batch.turns, batch.degrees, finishes, batch.children, odds)

    def tiers(self, keys: Array) -> Array:
        if not self.rules.tiered or not len(keys):
            return np.zeros(len(keys), np.int64)
        parts = (keys[first : first + BATCH] for first in range(0, len(keys), BATCH))
        return np.concatenate(list(map(self._tiers, parts)))

    # Choosing the compiler. Each is imported only once it is chosen, since both are slow to load.

    def _packed(self, engine: Engine, insist: bool) -> CompiledRules | None:
        from .packed.rules import PackedRules

        if engine == "python":
            return Declining(self.rules, IntegerCodec())
        with suppress(CompileError):  # circuits take more kinds of code
            return PackedRules(self.rules, insist)
        return None

    def _with_layout(
        self, engine: Engine, layout: Layout | None, seeds: Sequence[State], deadline: Deadline
    ) -> CompiledRules:
        from .circuits.rules import CircuitRules

        if engine == "compiled":
            return CircuitRules(self.rules, seeds, deadline, layout)
        if engine == "auto" and not overrides(self.rules.game, "state_key"):
            self._next_try = FIRST_TRY
        layout = layout or Layout([*chain(*sample(self.rules, seeds, deadline))])
        return Declining(self.rules, layout)

    def _try_to_trace(self) -> None:
        layout, spent = self.codec, self.referee.seconds
        assert isinstance(layout, Layout)
        deadline = Deadline(GRACE + SHARE * spent)
        try:
            self._use(self._with_layout("compiled", layout, (), deadline))
            self._next_try = inf
        except OutOfTime:
            self._next_try = max(4 * spent, FIRST_TRY) if spent < LAST_TRY else inf
            if self._next_try == inf:
                note_once(too_slow(deadline))

    def _race(self, proposal: Proposal) -> None:
        """Once slow packed rules have run for long, try circuits on the same keys, and keep the
        quicker. Those win by far where the rules build lists and sets."""
        batch, compiled = proposal.batch, self.compiled
        if not self.is_packed or isinstance(compiled, Declining) or len(batch.keys) < RACED:
            return
        self._running += proposal.seconds
        spent, size = self._running + self.referee.seconds, len(batch.keys) + len(batch.children)
        lost = np.mean(batch.degrees == DECLINED)
        if spent < self._next_race or (proposal.seconds < QUICK * size and lost < FEW):
            return
        from .circuits.rules import CircuitRules

        seeds = self.referee.states_of(batch.keys[:: len(batch.keys) // RACED])
        try:
            rival = CircuitRules(self.rules, seeds, Deadline(GRACE + RACING * spent), self.codec)
        except OutOfTime:
            self._next_race = 8 * spent if spent < LAST_TRY / 8 else inf
            return
        self._next_race = inf
        rival.examine(batch.keys[:1], 1)  # which loads its kernel
        began = thread_time()
        is_whole = (
            np.mean(rival.examine(batch.keys, self._branching).degrees == DECLINED) < lost + FEW
        )
        if is_whole and (thread_time() - began < 0.8 * proposal.seconds or lost > 2 * FEW):
            self._use(rival)

    def _use(self, compiled: CompiledRules) -> None:
        # Each compiler has its own numbers for results and odds.
        self.results, self._odds = Codebook(), Codebook()
        self.results.learn(np.array([PLAYING]), lambda _: 0)
        self.compiled, self.referee = compiled, Referee(self.rules, compiled)
        self._examined = self._classified = 0  # states

    def _mind_the_time(self) -> None:
        """Trace if that is due. If declined states slow the work, say why once, or give up."""
        if self.referee.seconds > self._next_try:
            self._try_to_trace()
        slowed = self.referee.seconds > max(NOTICED, SLOWED * (process_time() - self._began))
        gives_up = self.may_give_up and self.referee.declined > MOSTLY * self._examined
        if slowed and (gives_up or not self._noted) and (obstacles := self.compiled.obstacles()):
            if gives_up:
                raise CompileError(f"The rules do not compile: {obstacles[0]}")
            self._noted = True
            note_once(f"Some states are interpreted, which is slower: {obstacles[0]}")

    # Completing and checking what compiled rules say.

    def _learn_results(self, batch: Batch, finishes: Array) -> None:
        """The interpreter gives each new payoff as the rules wrote it: 1 and not 1.0."""
        new = np.flatnonzero(finishes == UNKNOWN)
        finishes[new] = self.results.learn(
            batch.results[new], lambda index: self.place_of(self.referee.check(batch, new[index]))
        )

    def _spot_check(self, batch: Batch, finishes: Array) -> None:
        for place in _spots(len(batch.keys), self._examined):
            if self.rules.tiered and self.rules.symmetry:
                require_rising(self.rules, self.state(batch.keys, place))
            if batch.degrees[place] == DECLINED:
                continue
            if self.payoffs.get(self.referee.check(batch, place)) != finishes[place]:
                raise disagreement(self.state(batch.keys, place))
        self._examined += len(batch.keys)

    def _learn_odds(self, batch: Batch) -> Array:
        """Return the place in `weights` of each of a batch's `odds`."""
        if batch.odds is None:
            return np.zeros(0, np.int32)

        def place_for(index: int) -> int:
            if (code := int(batch.odds[index])) not in self.referee.weights:
                ends = np.where(batch.turns == CHANCE, batch.degrees.clip(0), 0).cumsum()
                self.referee.check(batch, int(ends.searchsorted(index, "right")))
            return self._weigh(self.referee.weights[code])

        return self._odds.learn(batch.odds, place_for)

    def _all_odds(self, batch: Batch, compiled_odds: Array, was_declined: Array) -> Array:
        if not self.rules.has_odds or batch.turns.max() < CHANCE:
            return None
        is_outcome = are_outcomes(batch)
        places = np.zeros(len(is_outcome), np.int32)
        if was_declined.any():
            interpreted = was_declined.repeat(batch.degrees)
            weights = self.referee.weights_at(batch.keys[was_declined & (batch.turns == CHANCE)])
            places[is_outcome & interpreted] = list(map(self._weigh, weights))
            is_outcome &= ~interpreted
        places[is_outcome] = compiled_odds
        return places

    def _weigh(self, weight: Payoff) -> int:
        return self.weights.setdefault(weight, len(self.weights))

    def _tiers(self, keys: Array) -> Array:
        tiers, declined = self.compiled.tiers(keys)
        with self.lock:
            self.referee.completed_tiers(keys, tiers, declined)
            for place in _spots(len(keys), self._classified):
                if self.rules.tier(state := self.state(keys, place)) != tiers[place]:
                    raise disagreement(state)
            self._classified += len(keys)
            if len(declined):
                self._mind_the_time()
        return tiers


def _spots(count: int, done: int) -> list[int]:
    """Return which states of a batch to interpret: the very first ones, and one of each batch."""
    return sorted({*range(min(count, CHECKED_AT_FIRST - done)), done % count})
