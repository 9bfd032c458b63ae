"""Looks for broken rules at a few of the states that a solve, a search or a proof examines."""

import copy
import random
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from time import process_time
from typing import Any

from ..compilers.constants import returned_constants
from ..compilers.interface import OrderError
from ..compilers.orders import OrderCheck
from ..errors import RulesError, brief
from ..faults import (
    has_own_equality,
    no_equality,
    require_alike,
    require_faithful,
    require_no_mutation,
)
from ..game import CHANCE, MAX, MIN, State, overrides
from ..identity.walk import Walk
from ..rules import NEVER, Rules
from ..seeking import reachable
from ..support.notes import note_once
from ..support.parts import within
from ..traits import has_chance, traits_of

THINNING, SPARSEST = 12, 500  # the gap between spots is the count so far ÷ the one, up to the other
KEPT = 32  # answers that are asked for again at the end
REPEATS = 20  # times that those are asked for at once, if the rules draw random numbers
GRACE, SHARE = 0.015, 0.005  # seconds for other orders of sets, and the further share of all time
ONE_AND_TWO = "turn returns 2, which is rg.CHANCE, and never rg.MAX. The players are 0 and 1."
PLAIN = int, bool, float, str

_passed: dict[int, int] = {}  # how many states of each living game have been through the checks


@contextmanager
def spot_checks(rules: Rules, twin_of: Callable[[State], State] | None = None) -> Iterator[None]:
    """Check the rules while they are used. `twin_of` gives the equal state that stands for one."""
    if traits_of(rules.game).is_data:
        yield
        return
    inspector = _Inspector(rules, twin_of)
    rules.spot_check, rules.countdown = inspector.visit, inspector.gap()
    try:
        yield
    finally:
        rules.spot_check, rules.countdown = None, NEVER
    inspector.finish()


class _Inspector:
    def __init__(self, rules: Rules, twin_of: Callable[[State], State] | None) -> None:
        self.rules, self.game, self.twin_of = rules, rules.game, twin_of
        # Many small searches of one game go on with one count, so they cost what a large one would.
        self.count = self.earlier = _passed.get(id(self.game), 0)
        self.began, self.doubting = process_time(), [0.0, 0.0]  # at open states, and finished
        self.attributes = {k: copy.copy(v) for k, v in vars(self.game).items() if _is_plain(v)}
        self.dice, self.pairs = _dice(), 0
        self.changed: list[str] = []
        self.answers: list[tuple[State, Any]] = []
        self.fault: RulesError | None = None
        self.has_noted = False
        self.orders = OrderCheck(rules)

    def gap(self) -> int:
        return min(self.count // THINNING, SPARSEST)

    def visit(self, state: State) -> int:
        self.count += 1 + self.gap()
        try:
            self._check(state)
        except RulesError as error:
            if not error.__cause__:  # a crash is for whoever asked, who may not mind
                self.fault = error
                raise
        return self.gap()

    def finish(self) -> None:
        if self.fault:
            raise self.fault
        for state, answers in self.answers:
            self._require_same(state, answers, self.rules.examine(state))
        if self.answers and not self.earlier:
            self._mind_the_start()
        has_rolled = _dice() != self.dice and not overrides(self.game, "evaluate")
        if has_rolled and any("random" in each for each in Walk(self.game).doubts):  # or others did
            self._note(
                "The rules draw random numbers. If that changes more than the order of the moves, "
                "the answer is only this run's luck. Dice are states whose turn is rg.CHANCE."
            )
        if not self.has_noted:
            if id(self.game) not in _passed:
                weakref.finalize(self.game, _passed.pop, id(self.game), None)
            _passed[id(self.game)] = self.count

    def _check(self, state: State) -> None:
        rules = self.rules
        require_no_mutation(rules, state)
        dice, answers = len(self.answers) < KEPT and _dice(), rules.examine(state)
        has_rolled = bool(dice) and dice != _dice()
        self._changed()
        for _ in range(REPEATS if has_rolled else 1):
            self._require_same(state, answers, rules.examine(state))
        self._require_no_memory(state, answers)
        if len(self.answers) < KEPT:
            self.answers.append((state, answers))
        if answers[0] == CHANCE and self._may_be_player_two:
            self._note(ONE_AND_TWO)
        if rules.freezer:
            require_faithful(rules, state)
        children = [child for _, child in answers[2]]
        may_compare = self.twin_of and children and self.pairs < 200 + self.count // 100
        if may_compare and has_own_equality(children[-1]):
            self._compare_twins(children)
        if self._has_sets:
            self._try_other_orders(state, is_finished=not children)

    def _require_same(self, state: State, first: Any, second: Any) -> None:
        if (what := _difference(first, second)) is None:
            return
        children = tuple(child for each in (first, second) for _, child in each[2])
        if what == "moves" and no_equality(children) and self._may_have_strays:
            self.rules.begin_freezing()
            self.rules.froze_late = True
            return
        if changed := self._changed():
            raise self._kept_on_self(state, what, changed[0])
        cause = "they draw random numbers" if _dice() != self.dice else "they are not deterministic"
        raise RulesError(
            f"Asked twice about state {brief(state)}, the rules differ in its {what}: {cause}. "
            "They must give the same answers every time. Dice are states whose turn is rg.CHANCE."
        )

    @property
    def _may_have_strays(self) -> bool:
        """Whether new objects with no `__eq__` may have been given out as they are."""
        return self.rules.freezer is None or self.rules.froze_late

    def _changed(self) -> list[str]:
        """Return the attributes that have been seen to change. A turn soon changes back."""
        now = vars(self.game)
        self.changed += [
            name
            for name, old in self.attributes.items()
            if name not in self.changed and _is_plain(new := now.get(name)) and new != old
        ]
        return [n for n in self.changed if _shape(now.get(n)) == _shape(self.attributes[n])]

    def _require_no_memory(self, state: State, answers: object) -> None:
        """Counters and scratch space are harmless, so see if it matters that they have changed."""
        if not (changed := self._changed()):
            return
        earlier = copy.copy(self.rules)
        try:
            earlier.game = copy.copy(self.game)
            vars(earlier.game).update({name: copy.copy(self.attributes[name]) for name in changed})
            before = earlier.examine(state)
        except Exception:
            return
        if (what := _difference(answers, before)) and not _difference(
            answers, self.rules.examine(state)
        ):
            raise self._kept_on_self(state, what, changed[0])

    def _kept_on_self(self, state: State, what: str, name: str) -> RulesError:
        return RulesError(
            f"The rules change self.{name} as they run, and then differ in the {what} of state "
            f"{brief(state)}. Keep all that changes in play, such as the turn, in the state."
        )

    def _compare_twins(self, children: list[State]) -> None:
        """Children of one state may be equal too, before any is stored."""
        assert self.twin_of
        firsts: dict[State, State] = {}
        for child in children:
            if (twin := self.twin_of(child)) is None:
                twin = firsts.setdefault(child, child)
            self.pairs += require_alike(self.rules, twin, child)

    def _try_other_orders(self, state: State, is_finished: bool) -> None:
        began = process_time()
        if (left := GRACE + SHARE * (began - self.began) - self.doubting[is_finished]) > 0:
            try:
                self.orders.run([state], left + 5 * GRACE)
            except OrderError as error:
                self._note(str(error))
                self.rules.goes_by_order, self._has_sets = True, False  # once is enough
            self.doubting[is_finished] += process_time() - began

    @cached_property
    def _has_sets(self) -> bool:
        is_ours = type(self.game).__module__.startswith("retrograph.")
        if is_ours or self.earlier or not traits_of(self.game).compilable:
            return False
        has_one = any(isinstance(part, frozenset) for part in within(self.rules.start))
        return has_one or Walk(self.game).has_sets

    @cached_property
    def _may_be_player_two(self) -> bool:
        if has_chance(self.game) or self.rules.has_odds:
            return False
        turns = set()
        with suppress(RulesError):
            for state in self._opening():
                turns.add(self.rules.examine(state)[0])
        return MIN in turns and MAX not in turns

    def _mind_the_start(self) -> None:
        game, start = self.game, self.rules.start
        if self.answers[0][1][2] or self.answers[0][0] != start or overrides(game, "roots"):
            return
        start = self.rules.thaw(start)
        with suppress(Exception):  # rules owe no moves to a finished state
            if game.result(start) is None or next(iter(game.moves(start)), None) is None:
                return
            problem = f"result gives {brief(game.result(start))} at the start, which has moves."
            if self.rules.is_puzzle:
                problem += " To explore a puzzle, start from a state that is not yet solved."
            else:
                problem += " It must return None while play goes on."
            if None not in (returned_constants(game.result) or [None]):
                self.fault = RulesError(problem)
            else:
                self._note(f"The game is over at once: {problem}")
        if self.fault:
            raise self.fault

    def _opening(self) -> Iterator[State]:
        def children(state: State) -> list[State]:
            return [child for _, child in self.rules.examine(state)[2]]

        return islice(reachable([self.rules.start], children), 100)

    def _note(self, message: str) -> None:
        self.has_noted = True
        note_once(message)


def _difference(first: Any, second: Any) -> str | None:
    """Name what differs between two answers. The names and the order of moves may."""
    for name, one, other in zip(("turn", "result"), first, second, strict=False):
        if one != other:
            return name
    ours, theirs = ([child for _, child in each[2]] for each in (first, second))
    return None if ours == theirs or set(ours) == set(theirs) else "moves"


def _dice() -> Any:
    """Return what changes when anything draws from Python's or NumPy's own generator."""
    numpy = getattr(sys.modules.get("numpy.random"), "get_state", None)
    return random.getstate(), numpy and (numpy()[1][0], numpy()[2])


def _is_plain(value: Any) -> bool:
    """Return whether it is a number, a text or a few of those, as a turn or a score would be."""
    if type(value) in (list, tuple, dict):
        items = value.values() if type(value) is dict else value
        return len(value) <= 100 and all(type(item) in PLAIN for item in items)
    return type(value) in PLAIN


def _shape(value: object) -> Any:
    """A table that has grown is a cache."""
    return list(value) if type(value) is dict else len(value) if type(value) is list else None
