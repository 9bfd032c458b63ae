"""A game's rules, compiled to work on many states at once, and held to the interpreter's word."""

import inspect
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numba import types

from retrograph.graphs.compilers.interface import Batch, Obstacle
from retrograph.graphs.compilers.packed.compiler import StandIn, compile_function
from retrograph.graphs.engine.arrays import Array
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.errors import CompileError
from retrograph.graphs.game import State, overrides
from retrograph.graphs.rules import STUCK_PAYOFFS, Rules, as_key, require_integer

EXACT = 2.0**53  # payoffs travel as floats, which tell integers apart only up to here
LARGE_BATCH = 1 << 22  # successors, past which memory is checked first


class IntegerCodec:
    """A state is its own key."""

    words = 1

    def encode(self, state: State) -> int:
        require_integer(state)
        return state

    def find(self, state: State) -> int | None:
        return as_key(state)

    def decode(self, key: int) -> State:
        return key


class PackedRules:
    """Raises `CompileError` if the rules do not compile."""

    codec, in_order = IntegerCodec(), True

    def __init__(self, rules: Rules) -> None:
        require_integer(rules.start)
        self.rules, self._game = rules, StandIn(rules.game)
        game: Any = self._game
        relative, symmetry = rules.relative, rules.symmetry
        stuck = float(STUCK_PAYOFFS.get(rules.game.stuck or "", np.nan))

        def examine(states, results, turns, degrees, children, count):  # type: ignore[no-untyped-def]
            for index in range(len(states)):
                state, before = states[index], count
                turn = 0 if relative else game.turn(state)
                result = game.result(state)
                if result is None:
                    for _, child in game.moves(state):
                        if count == len(children):
                            return -1
                        children[count] = child | 0  # | refuses what is not an integer
                        count += 1
                    payoff = stuck * (1 - 2 * turn) if count == before else np.nan
                else:
                    payoff = result
                if turn >> 1 or (count == before and payoff != payoff):
                    raise ValueError  # the interpreter will say what is wrong
                results[index] = payoff + 0.0  # −0.0 has bits of its own
                turns[index] = turn
                degrees[index] = count - before
            if symmetry:
                for index in range(count):
                    children[index] = game.canonical(children[index]) | 0
            return count

        signature = "int64(int64[::1], float64[::1], uint8[::1], int32[::1], int64[::1], int64)"
        kinds = {"result": types.Optional(types.float64), "payoff": types.float64}
        self._examine = compile_function(examine, signature, nogil=True, locals=kinds)

    def examine(self, states: Array, branching: float) -> Batch:
        """Apply the rules to states that are expected to have about `branching` moves each."""
        results, turns = np.empty(len(states)), np.empty(len(states), np.uint8)
        degrees = np.empty(len(states), np.int32)
        room, count = int(len(states) * (2 * branching + 2)), -1
        while count < 0:  # the children did not fit
            if room > LARGE_BATCH:
                require_memory(8 * room)
            children = np.empty(room, np.int64)
            count = self._run(states, results, turns, degrees, children, 0)
            room *= 4
        return Batch(states, results.view(np.int64), turns, degrees, children[:count])

    def representatives(self, keys: Array) -> tuple[Array, Array]:
        images = keys.copy()
        self._run(*(np.empty(0, code) for code in "qdBi"), images, len(images))
        return images, np.empty(0, np.int64)

    def learn(self, declined: list[State], seconds: float) -> None:
        pass

    def obstacles(self) -> list[Obstacle]:
        return []

    def roots(self, size: int) -> Iterator[Array]:
        """Yield the roots in arrays, from compiled code if `roots` is a generator that compiles."""
        if not overrides(self.rules.game, "roots"):
            return
        expected, block = self.rules.roots(), np.empty(size, np.int64)
        counts = self._compiled_roots(block)
        if counts is None:
            while roots := list(islice(expected, size)):
                yield as_keys(roots)
            return
        try:
            for number, count in enumerate(counts):
                if not number and block[: min(count, 100)].tolist() != list(islice(expected, 100)):
                    raise ValueError("roots() gives other states")
                yield block[:count].copy()
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise CompileError(f"The rules differ when compiled: {error}") from None

    def _compiled_roots(self, block: Array) -> Iterator[int] | None:
        game: Any = self._game

        def fill(block):  # type: ignore[no-untyped-def]
            count = 0
            for root in game.roots():
                block[count] = root | 0
                count += 1
                if count == len(block):
                    yield count
                    count = 0
            yield count

        if inspect.isgeneratorfunction(self.rules.game.roots):
            try:
                return compile_function(fill, "(int64[::1],)")(block)
            except CompileError:
                pass
        return None

    def _run(self, states: Array, *arguments: Any) -> int:
        try:
            return self._examine(states, *arguments)
        except Exception as error:
            # Let the interpreter raise the rules' own error. If it finds none, blame compiling.
            for state in states.tolist():
                for _, child in self.rules.examine(state)[2]:
                    self.rules.representative(child)
            what = f"{type(error).__name__}: {error}"
            raise CompileError(f"Only when compiled, the rules raise {what}") from None


def as_keys(states: list[State]) -> Array:
    for state in states:
        require_integer(state)
    return np.array(states, np.int64)
