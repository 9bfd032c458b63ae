"""Narrows the bounds on a state's value, one question at a time, until they meet."""

from contextvars import copy_context
from dataclasses import dataclass
from math import inf
from statistics import median_low
from time import perf_counter
from typing import TYPE_CHECKING

from ...graphs.compilers.constants import evident_range
from ...graphs.compilers.interface import DisagreementError, Engine, WidenedError
from ...graphs.compilers.later import LaterExaminer
from ...graphs.errors import CompileError, TooLargeError, option
from ...graphs.game import MAX, MIN, Payoff, State, overrides
from ...graphs.rules import Rules
from ...graphs.support.notes import note_once
from ...graphs.support.progress import report
from ...graphs.support.text import counted
from ...graphs.traits import traits_of
from ..words import established
from .knowledge import Knowledge, Question
from .oracles import InterpretedOracle, LimitError, Oracle
from .probes import Deepening, Desk, Probe
from .table import UNSURE

if TYPE_CHECKING:
    from ...graphs.compilers.examiner import Examiner

FIRST_TURN, SLICE = 32, 0.1  # nodes and seconds, after which progress and the limits are seen to
WORTH_THREADS, FIRST_RESTART = 5000, 2000  # nodes
SHALLOW, RARELY = 8, 0.7  # the share of those with a horizon: 1 in so many, or a power of the nodes
CREEPING = 2  # questions that only move a bound on, before one that seeks the far end
WORTH_A_NOTE = 3.0  # seconds


def possible_payoffs(rules: Rules, promised: tuple[Payoff, Payoff] | None) -> tuple[Payoff, Payoff]:
    """Return the least and the most that any play can pay. Nothing is guessed from samples."""
    if not (ends := promised or traits_of(rules.game).payoff_range()):
        return evident_range(rules)
    payoffs = [*ends, rules.endless]
    payoffs += [0 - payoff for payoff in payoffs if rules.relative]
    return min(payoffs), max(payoffs)


@dataclass
class Bounds:
    """On the value for MAX of a state on one side."""

    state: State
    side: int
    low: Payoff
    high: Payoff

    @property
    def sign(self) -> int | None:
        return 1 if self.low > 0 else -1 if self.high < 0 else 0 if self.low == self.high else None


class _BeginAgain(Exception):
    """The rules are now compiled, so states have other keys."""


class Prover:
    def __init__(
        self,
        rules: Rules,
        root: State,
        payoff_range: tuple[Payoff, Payoff],
        engine: Engine,
        threads: int,
    ) -> None:
        self.rules, self.engine, self.threads = rules, engine, threads
        self.payoff_range, self.root = payoff_range, Bounds(root, 0, *payoff_range)
        self.proved_moves: dict[str, str] = {}  # the outcome of each, for when the work is stopped
        self.limit = self.deadline = inf  # for states, and for the clock
        self.interpreted = InterpretedOracle(rules)
        self.knowledge = Knowledge(self.interpreted, payoff_range, 1)
        self.desks = [Desk(self.knowledge, 0)]
        self.later = LaterExaminer(rules)
        self.later.may_compile &= engine == "auto"

    @property
    def oracle(self) -> Oracle:
        return self.knowledge.oracle

    def compile(self, examiner: "Examiner") -> None:
        from .compiled import CompiledOracle  # which loads NumPy

        self._examiner, examiner.may_give_up = examiner, self.engine == "auto"
        self._use(CompiledOracle(examiner, self.oracle.asked), self.threads)

    def narrow(self, bounds: Bounds, who_wins: bool = False) -> None:
        """Who wins comes first, since that is worth the most if the work is stopped."""
        if (result := self.rules.examine(bounds.state)[1]) is not None:
            bounds.low = bounds.high = 0 - result if bounds.side else result
            self.knowledge.admit([bounds.low])
        creeping = 0
        while bounds.low < bounds.high and not (who_wins and bounds.sign is not None):
            between = [one for one in self.knowledge.payoffs if bounds.low <= one <= bounds.high]
            pivot = 0 if bounds.sign is None else median_low(between or [bounds.low])
            is_rising = pivot < bounds.high
            question = Question(pivot, is_rising)
            creeping += len(between) == 1
            if creeping > CREEPING:  # ask what is sure to fail, but meets further payoffs
                question = Question(bounds.high if is_rising else bounds.low, is_rising)
                creeping = 0
            try:
                self._settle(question, bounds)
            except TooLargeError as error:
                if error.limit and self.oracle.is_interpreted and bounds.low < 0 < bounds.high:
                    self._settle(Question(0, False), bounds)  # the states so far may show that
                    raise self._too_large(f"reached {option('max_states')}", error.limit) from None
                raise

    def _settle(self, question: Question, bounds: Bounds) -> None:
        winner = self.answer(question, bounds.state, bounds.side)
        met = [one for one in self.knowledge.payoffs if question.winner_at(one) == winner]
        if winner == MAX:
            bounds.low = max(bounds.low, min(met))
        else:
            bounds.high = min(bounds.high, max(met))

    def answer(self, question: Question, state: State, side: int) -> int:
        """Return who gets their way."""
        while True:
            try:
                self.knowledge.pose(question)
                return self._search(question, state, side)
            except _BeginAgain:
                pass
            except (WidenedError, CompileError) as error:
                self._adapt(error)
            except LimitError:
                is_late = perf_counter() > self.deadline
                limit = None if is_late else int(self.limit)
                cause = f"reached {option('seconds' if is_late else 'max_states')}"
                raise self._too_large(cause, limit) from None
            except MemoryError:
                cause = "outgrew the memory available"
                raise self._too_large(cause, None, "solve, which holds loops in less") from None

    def glance(
        self, question: Question, states: list[State], sides: list[int]
    ) -> list[tuple[int, int]]:
        while True:
            try:
                self.knowledge.pose(question)
                return self.desks[0].glance(states, sides)
            except (WidenedError, CompileError) as error:
                self._adapt(error)

    def so_far(self) -> str:
        found = established(self.rules, self.root.low, self.root.high, "nothing is established")
        moves = ", ".join(f"{name} is a {outcome}" for name, outcome in self.proved_moves.items())
        found += moves and f". Of the moves, {moves}"
        return f"after {counted(self.oracle.asked, 'state')}. So far: {found}."

    def _search(self, question: Question, state: State, side: int) -> int:
        """One probe does most of the work. Two more, one for each player, deepen a ply at a time,
        so that a short win is not lost behind a long search."""
        desks, oracle, began = self.desks, self.oracle, perf_counter()
        deep = [Probe(desks[0], state, side, hunter := 1 - question.winner_at(self.rules.endless))]
        shallow = [Deepening(desks[0], state, side, player) for player in (MAX, MIN)]
        phase = f"proving ({established(self.rules, self.root.low, self.root.high, 'who wins')})"
        turn, cost = FIRST_TURN, 1.0  # in nodes, and in states for each
        restart = FIRST_RESTART
        while True:
            if deep[0].wanders:  # each thread would hold the same nodes
                del deep[1:]
            elif deep[0].done > restart:
                restart = 2 * deep[0].done
                for probe in deep:
                    probe.restart()
            elif deep[0].done > WORTH_THREADS:
                deep += [Probe(desk, state, side, hunter) for desk in desks[len(deep) :]]
            started, done, asked = perf_counter(), deep[0].done, oracle.asked
            allowed = min(turn * len(deep), max(self.limit - asked, 0) / cost + 1)
            nodes = self.knowledge.make_room(int(allowed)) // len(deep) + 1
            if (winner := _run_together(deep, nodes)) != UNSURE:
                return winner
            pace = (deep[0].done - done) / (perf_counter() - started)
            turn = max(min(int(pace * SLICE), deep[0].done // 2), 1)
            cost = max((oracle.asked - asked) / (nodes * len(deep)), 1)
            share = deep[0].done // SHALLOW if deep[0].wanders else int(deep[0].done ** RARELY)
            for search in shallow:
                if search.wins_within(share):
                    return search.hunter
            report(phase, oracle.asked)
            if perf_counter() > began + WORTH_A_NOTE and (remedy := self._range_remedy()):
                note_once(f"{established(self.rules, self.root.low, self.root.high)}. {remedy}")
            if perf_counter() > self.deadline or oracle.asked > self.limit:
                raise LimitError
            if examiner := self.later.if_due(self.deadline):
                self.compile(examiner)
                raise _BeginAgain

    def _adapt(self, error: WidenedError | CompileError) -> None:
        """Begin again, with other keys."""
        if isinstance(error, DisagreementError):
            raise error
        if isinstance(error, WidenedError):
            self.compile(self._examiner)
            return
        self.later.drop(self._examiner, error)
        if self.engine == "compiled":
            self.compile(self.later.now())
        else:
            self._use(self.interpreted, 1)

    def _use(self, oracle: Oracle, threads: int) -> None:
        payoffs = self.knowledge.payoffs
        self.knowledge = Knowledge(oracle, self.payoff_range, threads)
        self.knowledge.payoffs = payoffs
        self.desks = [Desk(self.knowledge, thread) for thread in range(threads)]

    def _range_remedy(self) -> str:
        """Return advice, if all that is left to show is that no larger win exists."""
        most = max(map(abs, self.knowledge.payoffs), default=0)
        if not most or (self.root.low, self.root.high) not in ((most, inf), (-inf, -most)):
            return ""
        given = f"={-most},{most}" if option("payoff_range")[0] == "-" else f"=({-most}, {most})"
        return (
            "The rules do not show that no win is larger, and proving that can take long. "
            f"If none is, give {option('payoff_range')}{given}, or {option('who_wins', True)}."
        )

    def _too_large(
        self, cause: str, limit: int | None, last_resort: str = "a higher limit"
    ) -> TooLargeError:
        rules, ways = self.rules, []
        if not rules.symmetry and overrides(rules.game, "canonical"):
            ways.append(f"{option('symmetry', True)}, ")
        if not rules.evaluate:
            ways.append("an evaluate to guide it, ")
        remedy = f"Try {''.join(ways)}{'or ' if ways else ''}{last_resort}."
        error = TooLargeError(
            f"The proof {cause}, {self.so_far()}\n{self._range_remedy() or remedy}"
        )
        error.limit, error.bounds = limit, (self.root.low, self.root.high)
        return error


def _run_together(probes: list[Probe], nodes: int) -> int:
    """Return the winner, if any of them finds it."""
    if len(probes) == 1:
        probes[0].run(nodes)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(probes)) as pool:
            for job in [pool.submit(copy_context().run, one.run, nodes, False) for one in probes]:
                job.result()
    return min(probe.winner for probe in probes)
