"""A game's rules as a circuit: what `Rules.examine` and `Rules.canonical` do, in gates."""

import numbers
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...game import CHANCE, MAX, MIN
from ...keys.arrays import as_array
from ...keys.layout import WORD, Layout
from ...rules import STUCK_PAYOFFS, Rules, as_payoff
from ..interface import Obstacle
from ..sampling import Samples
from .freezing import Freezing, is_given, thawed_state
from .logic.gates import FALSE, TRUE, Bit, Gates
from .logic.stages import Key, Stage
from .logic.trace import GONE, UNKNOWN, DeadEnd, TooBig, Value
from .models.dicts import unpacked
from .tracing import frames, staging
from .tracing.tracer import Tracer
from .values import streams, words
from .values.cases import lift, narrowed, only, plain, spread
from .values.cells import unseen
from .values.comparisons import compare, equal, identical, truth
from .values.kinds import Choice, Moves, Word
from .values.laps import Laps
from .wiring import Wiring, places_of

NESTED = "this is nested too deeply. Use a loop."
RESULT_BITS = 59  # of the number that stands for a result


@dataclass
class Circuit:
    """What comes out, for the key that `inputs` holds."""

    moves: Stage
    declined: Bit = FALSE
    going: Bit = TRUE  # there is no result, so that the sites count
    turn: Bit = FALSE  # it is MIN's
    chance: Bit = FALSE
    result: Word = field(default_factory=lambda: words.constant(0))
    may_stick: bool = False  # whether a player may be left with no move


class Netlist:
    """What all traces on one set of samples share: the gates, and the inputs among them."""

    def __init__(self, layout: Layout, samples: Samples) -> None:
        self.layout, self.words = layout, layout.words
        self.gates, keys = Gates(*map(len, samples)), samples.guides + samples.witnesses
        digits = np.unpackbits(as_array(keys, self.words).view(np.uint8), bitorder="little")
        columns = np.packbits(digits.reshape(len(keys), -1).T, axis=1, bitorder="little")
        self.inputs: Key = {
            place: self.gates.input(int.from_bytes(columns[place].tobytes(), "little"))
            for place in reversed(places_of(layout.bits.used))
        }


class Tracing:
    """One trace of one question. `payoffs` numbers those that are not small integers."""

    def __init__(
        self, rules: Rules, netlist: Netlist, trace: Tracer, payoffs: dict[Any, int]
    ) -> None:
        self.rules, self.game, self.root, self.gates = (
            rules,
            rules.game,
            netlist.layout.root,
            netlist.gates,
        )
        self.trace, self.payoffs = trace, payoffs
        self.wiring, self.circuit = Wiring(self.trace, netlist.inputs), Circuit(trace.stage)

    def run(self, question: Callable[["Tracing", Value], None]) -> Circuit:
        trace = self.trace
        try:
            question(self, self.wiring.read(self.root))
        except DeadEnd:
            pass  # every state is declined
        except TooBig as error:
            return self._given_up(error.args[0])
        except RecursionError:
            return self._given_up(Obstacle(*trace.where(), NESTED))
        except Exception:
            if not frames.BUGS_DECLINE:
                raise
            return self._given_up(Obstacle(*trace.where(), UNKNOWN))
        trace.path = trace.path.ancestor(0)
        for frame, bit in trace.calls.abandoned.items():
            trace.place = frame.code.code.co_filename, frame.code.code.co_firstlineno
            with suppress(DeadEnd):
                trace.decline(bit, "a loop leaves this generator inside `try`. Make a list of it.")
        for stage in trace.stages:
            if not stage.is_placed:  # its list was not one of moves
                raise stage.unrolled()
        self.circuit.declined = self.gates.any(trace.declined)
        return self.circuit

    def examine(self, state: Value) -> None:
        trace, gates, circuit = self.trace, self.gates, self.circuit
        self._stored, state = state, thawed_state(trace, state)
        result = self.ask("result", state)
        going = circuit.going = identical(trace, result, None)
        code = trace.under(going ^ 1, self._code_of, result)
        circuit.turn, circuit.chance = self._turn(state)
        trace.under(going, self._moves, state)
        sites = circuit.moves.sites
        guards = (gates.any(one.entries) if isinstance(one, Stage) else one[0] for one in sites)
        stuck, circuit.may_stick = gates.both(going, gates.any(guards) ^ 1), bool(self.rules.stuck)
        trace.decline(gates.both(stuck, circuit.chance), "a chance state has no outcome.")
        cases = [] if code is GONE else [(going ^ 1, code)]
        if self.rules.stuck is None:
            trace.decline(stuck, "a state has no move and no result.")
        else:
            payoff = STUCK_PAYOFFS[self.rules.stuck]
            cases += [(gates.both(going, circuit.turn ^ 1), words.constant(2 * payoff))]
            cases += [(gates.both(going, circuit.turn), words.constant(-2 * payoff))]
        if cases:
            circuit.result = words.selected(gates, cases)

    def represent(self, state: Value) -> None:
        """The one site is the canonical form, and its turn and result must be the state's."""
        trace = self.trace
        image = self._frozen(self.ask("canonical", state))
        self.circuit.moves.sites.append((TRUE, self._key_of(image)))
        for name in ("turn", "result") if self.rules.asks_turn else ("result",):
            changed = compare(trace, "ne", self.ask(name, state), self.ask(name, image))
            trace.decline(truth(trace, changed), f"canonical changes the {name}.")

    def classify(self, state: Value) -> None:
        """There is no site, and the result is the tier."""
        tier = self.ask("tier", state)
        if type(tier) is not Word:
            tier = lift(self.trace, _as_integer, tier)
        self.trace.decline(identical(self.trace, tier, None), "a tier is not an integer.")
        self.circuit.result = self._code_of(tier)

    def estimate(self, state: Value) -> None:
        """There is no site, and the result is the estimate."""
        estimate = self.trace.call(self.rules.evaluate, thawed_state(self.trace, state))
        self.trace.decline(identical(self.trace, estimate, None), "an estimate is not a number.")
        self.circuit.result = self._code_of(estimate)

    def ask(self, name: str, state: Value, *arguments: Value) -> Value:
        method = getattr(self.game, name)
        if code := getattr(method, "__code__", None):
            self.trace.place = code.co_filename, code.co_firstlineno
        return self.trace.call(method, thawed_state(self.trace, state), *arguments)

    def _given_up(self, obstacle: Obstacle) -> Circuit:
        """Return a circuit that declines every state."""
        trace = self.trace
        trace.obstacles[obstacle] += 1 << 30
        trace.live = 0
        trace.stages.clear()
        return Circuit(Stage(trace.path), declined=TRUE)

    def _frozen(self, state: Value) -> Value:
        freezer = self.rules.freezer
        return Freezing(self.trace, freezer).stand_in(state) if freezer else state

    def _turn(self, state: Value) -> tuple[Bit, Bit]:
        """Return whether it is MIN's, and whether it is chance's."""
        if not self.rules.asks_turn:
            return FALSE, FALSE
        trace, turn = self.trace, self.ask("turn", state)
        if type(turn) is not Word:
            turn = lift(trace, _as_integer, turn)
        is_min, is_max, is_chance = (equal(trace, turn, one) for one in (MIN, MAX, CHANCE))
        if not self.gates.lanes(is_chance):  # so that a game without chance pays nothing for it
            is_chance = FALSE
        is_min = FALSE if self.rules.is_puzzle else is_min
        is_known = self.gates.any([is_min, is_max, is_chance])
        trace.decline(is_known ^ 1, "a turn is neither MAX nor MIN.")
        return is_min, is_chance

    def _moves(self, state: Value) -> None:
        trace = self.trace
        self._going, trace.make_move = trace.path, partial(self._site, state)
        try:
            moves = self.ask("moves", state)
            if type(moves) is Choice:
                moves = spread(trace, self._listed, moves)
            with Laps(trace) as laps:
                laps.makes_moves = True
                for guard, pair in streams.drain(trace, self._listed(moves), laps):
                    trace.under(guard, self._site, state, pair)
        finally:
            trace.make_move = None

    def _listed(self, moves: Value) -> Value:
        """Only here may a list that holds a stage's moves be read."""
        if not getattr(moves, "stages", None):
            return moves
        with unseen(moves):
            return moves.read(self.trace)

    def _site(self, state: Value, pair: Value) -> None:
        trace = self.trace
        if type(pair) is Choice and any(type(each) is Moves for each in pair.values):
            spread(trace, partial(self._site, state), pair)
            return
        if type(pair) is Moves:
            self._stage_sites(state, pair)
            return
        move, child = unpacked(trace, only(trace, (tuple, list), pair), 2)
        if self.rules.freezer:  # the interpreter will see if it has been changed
            trace.decline(is_given(trace, child, state), "a move gives back the same object.")
        self._add_site(self._key_of(self._frozen(child)))
        if self.rules.has_odds:
            trace.under(self.circuit.chance, self._odds, move)

    def _stage_sites(self, state: Value, moves: Moves) -> None:
        """Go back to where each was added to the list, for the states that have kept that."""
        trace, stage = self.trace, moves.stage
        if stage.parent is not trace.stage:
            raise stage.unrolled()
        is_kept = trace.path.within(stage.path)
        staging.place(stage)
        with staging.inside(trace, stage):
            for trace.path, pair in moves.items:
                with suppress(DeadEnd):
                    if not trace.path.dead:
                        trace.under(is_kept, self._site, state, pair)

    def _odds(self, move: Value) -> None:
        """They take a site of their own, after their outcome's."""
        odds = self.ask("odds", self._stored, move)
        self.trace.decline(identical(self.trace, odds, None), "odds are not a number.")
        code = self._code_of(odds)
        self._add_site({place: code.bit(place) for place in range(WORD) if code.bit(place)})

    def _add_site(self, child: Key) -> None:
        stage = self.trace.stage
        guard = self.trace.path.within(stage.path if stage.parent else self._going)
        stage.sites.append((guard, child))

    def _key_of(self, state: Value) -> Key:
        self.trace.decline(identical(self.trace, state, None), "None is not a state.")
        return {place: bit for place, bit in self.wiring.write(self.root, state).items() if bit}

    def _code_of(self, result: Value) -> Word:
        """Return 2 × an integer, or for any other payoff 2 × its number + 1."""
        trace, cases = self.trace, []
        for guard, payoff in narrowed(trace, result):
            if type(payoff) is Word and len(payoff.bits) < RESULT_BITS:
                cases.append((guard, words.shifted(payoff, 1)))
            elif (
                payoff is not None
                and (real := trace.under(guard, plain, trace, payoff)) is not GONE
            ):
                for inner, each in narrowed(trace, real):
                    if (number := self._number_of(each)) is None:
                        trace.decline(self.gates.both(guard, inner), "a result is not a number.")
                    else:
                        cases.append((self.gates.both(guard, inner), words.constant(number)))
        return words.selected(self.gates, cases) if cases else trace.refuse()

    def _number_of(self, result: object) -> int | None:
        if (payoff := as_payoff(result)) is None:
            return None
        if type(payoff) is int and payoff.bit_length() < RESULT_BITS - 1:
            return 2 * payoff
        return 2 * self.payoffs.setdefault(payoff, len(self.payoffs)) + 1


def _as_integer(given: Any) -> int | None:
    is_whole = isinstance(given, numbers.Integral) and not isinstance(given, bool)
    return int(given) if is_whole else None
