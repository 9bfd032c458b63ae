"""A game's rules as machine code that works on arrays of integer states."""

import inspect
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

import numpy as np

from ...errors import CompileError, RulesError, brief
from ...game import Payoff, State, overrides
from ...kernels.arrays import Array
from ...keys.codec import IntegerCodec, has_integer_states
from ...rules import Rules, as_key
from ...support.memory import require_memory
from ..interface import DECLINED, PLAYING, Batch, DisagreementError, Native, Obstacle
from ..outcomes import with_odds_apart
from ..pacing import Deadline
from . import drivers
from .base.emitter import EXPLAINING, Emitter, Place
from .base.kinds import Value, constant
from .base.machine import ARENA, Driver, Machine, last_obstacle, new_arena
from .primitives import buffer, place_of
from .program import MOST_WORDS, Program, refusal

LARGE_BATCH = 1 << 22  # children, past which memory is checked first
EXPLAINED = 200  # declined states that are kept, to find the obstacles with
SAMPLED = 100  # states, or roots, that are compared with the interpreter's at the outset
CELLS = {  # of the arrays that each driver takes
    drivers.examine: ("i64", "i64", "i8", "i32", "i64", "i64"),
    drivers.represent: ("i64", "i64"),
    drivers.classify: ("i64", "i64"),
    drivers.judge: ("i64", "i64"),
    drivers.estimate: ("i64", "i64"),
    drivers.fill_roots: ("i64", "i64"),
}


class PackedRules:
    """Compiles rules, with their constants as they are now.

    A construct that is not compiled declines the states that reach it. If most of the first
    unfinished states do, this raises `CompileError` instead, unless told to `insist`.
    """

    codec, in_order, traces = IntegerCodec(), True, 1
    share = fresh_share = 1.0  # since rules that mostly do not compile are refused

    def __init__(self, rules: Rules, insist: bool = False) -> None:
        if not has_integer_states(rules):
            problem = f"the start is {brief(rules.start, 60)}. Pack states into 64-bit integers."
            raise refusal(place_of(rules.game.start), problem)
        self.rules, self._program = rules, Program()
        self._drivers: list[Driver] = [drivers.examine]
        if rules.symmetry:
            self._drivers.append(drivers.represent)
        if rules.tiered:
            self._drivers.append(drivers.classify)
        self._text = self._module(self._program, self._drivers)
        self._machine = Machine(self._text, self._drivers)
        self._declined: deque[int] = deque(maxlen=EXPLAINED)
        if self._program.unsupported and not insist:
            self._refuse_if_common()

    def examine(self, keys: Array, branching: float) -> Batch:
        return self._examine(self._machine, _arena_for(self._program), keys, branching)

    def number_for(self, code: int) -> Payoff:
        return np.int64(code).view(np.float64).item()

    def representatives(self, keys: Array) -> tuple[Array, Array]:
        if not self.rules.symmetry:
            return keys, np.empty(0, np.int64)
        return _replaced(drivers.represent, self._machine, _arena_for(self._program), keys)

    def tiers(self, keys: Array) -> tuple[Array, Array]:
        return _replaced(drivers.classify, self._machine, _arena_for(self._program), keys)

    def results(self, keys: Array) -> tuple[Array, Array]:
        program, machine = self._judging
        return _replaced(drivers.judge, machine, _arena_for(program), keys)

    def estimates(self, keys: Array) -> Array:
        program, machine = self._judging
        bits, declined = _replaced(drivers.estimate, machine, _arena_for(program), keys)
        bits[declined] = PLAYING
        return bits.view(np.float64)

    def native(self, words: int) -> Native:
        program, machine = self._judging
        arena = _arena_for(program if program.allocates else self._program)
        estimate = machine.address_of(drivers.estimate) if self.rules.evaluate else 0
        examine = self._machine.address_of(drivers.examine)
        return Native(True, [examine, machine.address_of(drivers.judge), estimate, arena])

    def roots(self, size: int) -> Iterator[Array]:
        """Yield the roots in arrays, from compiled code for as far as that goes."""
        if not overrides(self.rules.game, "roots"):
            return
        done = 0
        for block in self._compiled_roots(size):
            if not done:
                self._check_roots(block)
            if len(block):
                yield block
            if len(block) < size:
                return
            done += size
        remaining = islice(self.rules.roots(), done, None)
        while roots := list(islice(remaining, size)):
            yield np.array([self.codec.encode(root) for root in roots], np.int64)

    def learn(self, declined: list[State], seconds: float) -> None:
        self._declined.extend(declined[:: 1 + len(declined) // EXPLAINED])

    def obstacles(self) -> list[Obstacle]:
        """Return what has declined states, and then the constructs that could."""
        met = [number for number, _ in self._causes(self._declined).most_common()]
        return self._obstacles([*met, *sorted(self._program.unsupported.difference(met))])

    def survey(self, deadline: Deadline) -> list[Obstacle]:
        return self.obstacles()

    def _obstacles(self, numbers: list[int]) -> list[Obstacle]:
        known = {number: found for found, number in self._program.obstacles.items() if found.line}
        return [known[number] for number in numbers if number in known]

    def _causes(self, states: Iterable[int]) -> Counter[int]:
        """Run declined states again, on code that is slower for noting where it stops."""
        numbers: Counter[int] = Counter()
        for state in states:
            arena, keys = _arena_for(self._program), np.array([state], np.int64)
            for driver in self._drivers[1:]:
                _replaced(driver, self._explaining, arena, keys)
            self._examine(self._explaining, arena, keys, 0)
            numbers[last_obstacle(arena)] += 1
        return numbers

    def _refuse_if_common(self) -> None:
        states = [self.rules.start]
        with suppress(RulesError):  # the expansion will meet it in its turn
            for state in islice(states, SAMPLED):  # the list grows
                children = [child for _, child in self.rules.examine(state)[2][:SAMPLED]]
                states += [key for key in map(as_key, children) if key not in (None, *states)]
                if len(states) >= SAMPLED:
                    break
        batch = self.examine(np.array(states, np.int64), 8)
        declined = batch.keys[batch.degrees == DECLINED].tolist()
        if self.rules.tiered:
            declined += batch.keys[self.tiers(batch.keys)[1]].tolist()
        is_common = 2 * len(declined) > np.count_nonzero(batch.degrees)
        causes = self._causes(declined) if is_common else Counter()
        constructs = [one for one, _ in causes.most_common() if one in self._program.unsupported]
        for file, line, problem in self._obstacles(constructs):
            raise refusal(Place(file, line), problem)

    def _check_roots(self, block: Array) -> None:
        first = block[:SAMPLED].tolist()
        if first != list(islice(self.rules.roots(), len(first))):
            raise DisagreementError(
                "Compiled and interpreted roots() differ. Let it yield the same states every time."
            )

    @cached_property
    def _explaining(self) -> Machine:
        return Machine(self._text.replace(EXPLAINING, ""), self._drivers)

    @cached_property
    def _judging(self) -> tuple[Program, Machine]:
        """Only a search needs these."""
        wanted = [drivers.judge, *([drivers.estimate] if self.rules.evaluate else [])]
        program = Program()
        return program, Machine(self._module(program, wanted), wanted)

    def _module(self, program: Program, wanted: list[Driver]) -> str:
        def arguments(cells: tuple[str, ...], out: Emitter) -> list[Value]:
            return [constant(self.rules), *(buffer(out, *cell) for cell in enumerate(cells))]

        return program.module({driver: partial(arguments, CELLS[driver]) for driver in wanted})

    def _examine(self, machine: Machine, arena: Array, keys: Array, branching: float) -> Batch:
        keys = np.ascontiguousarray(keys, np.int64)
        columns = [keys, *(np.empty(len(keys), cell) for cell in (np.int64, np.uint8, np.int32))]
        children, used = np.empty(0, np.int64), np.zeros(1, np.int64)
        done, room = 0, int(len(keys) * (2 * branching + 2))
        while done < len(keys):
            if room > LARGE_BATCH:
                require_memory(8 * room)
            found, children = children[: used[0]], np.empty(room, np.int64)
            children[: len(found)] = found
            rest = (column[done:] for column in columns)
            done += machine.run(drivers.examine, arena, *rest, children, used)
            room *= 4
        keys, results, turns, degrees = columns
        batch = Batch(keys, results, turns, degrees, children[: used[0]])
        return with_odds_apart(batch) if self.rules.has_odds else batch

    def _compiled_roots(self, size: int) -> Iterator[Array]:
        """Yield blocks, of which a short one is the last, until `roots` refuses or declines."""
        if not inspect.isgeneratorfunction(self.rules.game.roots):
            return
        program, wanted = Program(), [drivers.fill_roots]
        with suppress(CompileError):
            machine = Machine(self._module(program, wanted), wanted)
            arena, frame = _arena_for(program), np.zeros(1 + MOST_WORDS, np.int64)
            while True:
                block = np.empty(size, np.int64)
                count = machine.run(drivers.fill_roots, arena, block, frame)
                if count < 0:
                    return
                yield block[:count]


def _replaced(driver: Driver, machine: Machine, arena: Array, keys: Array) -> tuple[Array, Array]:
    images, declined = np.array(keys, np.int64), np.empty(len(keys), np.int64)
    return images, declined[: machine.run(driver, arena, images, declined)]


def _arena_for(program: Program) -> Array:
    return new_arena(ARENA if program.allocates else 0)
