"""A labelling that answers from its file."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from operator import mul

from ...graphs.compilers.interface import Engine
from ...graphs.errors import InputError, RulesError, TooLargeError, VerificationError, brief
from ...graphs.expansion.expand import expand
from ...graphs.game import CHANCE, MIN, Game, Payoff, State
from ...graphs.graph import store_of
from ...graphs.rules import as_key, shares
from ...graphs.store.store import MOST_STATES, Store
from ...graphs.support.bounded import bounds_of
from ...graphs.support.memory import available_memory
from ...graphs.support.progress import during, report
from ...graphs.traits import traits_of
from ..labels import (
    GraphLabelling,
    Labelling,
    Step,
    Worth,
    Worths,
    as_tiered,
    backed_up,
    is_best,
    regret,
    steps_from,
)
from ..methods import labelled
from ..verify.worths import verify_labelling
from .codec import digest
from .file import SavedFile
from .fingerprints import fingerprint
from .layouts import LayoutTexts
from .locked import LockedRules
from .origins import is_same_game

CHECKED_IN_FULL = 50_000  # states and moves
SAMPLED_MOVES = 2_000
REMEDY = "Pass the rules that it was saved with, or solve the game again."
STATE_BYTES, MOVE_BYTES = 40, 4  # the least that a graph takes while it is paired with the file


class FileLabelling:
    """A `Labelling` that reads only the blocks that a question needs.

    A state's number is the place of its key in the file.
    """

    def __init__(self, file: SavedFile, game: Game, is_its_own: bool = False) -> None:
        """`is_its_own` says that the game is known to be the one that was solved."""
        self.file, self.rules, self.tally = file, LockedRules(game, file.symmetry), file.tally
        self.engine = file.engine
        self._is_its_own, self.stakes = is_its_own, file.chance.stakes if file.chance else None
        try:
            self.layout = LayoutTexts(game).read(file.layout) if file.layout else None
        except LookupError as error:
            raise self._disagreement(f"its states hold {error}, which they do not have") from None
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise file.container.damaged() from None
        self._store: Store | None = None
        self._solved: GraphLabelling | None = None
        if (start := self.find(self.rules.representative(self.rules.start))) is None:
            raise self._disagreement("it does not have their start")
        self.start = start
        self._is_small = file.tally.states + file.tally.moves <= CHECKED_IN_FULL
        may_sample = not (self._is_small or file.lacks_fractions)
        if may_sample and (is_its_own or is_same_game(file.origin, game)):
            self._check_samples()
        else:
            self._check_all()
        if traits_of(game).compilable:
            self.rules.seal()

    def __len__(self) -> int:
        return self.tally.states

    def __iter__(self) -> Iterator[State]:
        return (
            map(self._state, self.file.table) if self._has_states else iter(self._expanded().states)
        )

    def __reduce__(self) -> tuple[type, tuple[SavedFile, Game, bool]]:
        return type(self), (self.file, self.rules.game, self._is_its_own)

    def find(self, state: State) -> int | None:
        key = self._key(state)
        return None if key is None else self.file.table.find(key, self._tier_of(state))

    @property
    def streams(self) -> bool:
        """Whether its blocks have all that a table needs, but for the depths."""
        is_sharded = self.file.container.version >= 3
        has_tiers = not self.file.is_tiered or as_tiered(self) is not None
        return self._has_states and is_sharded and has_tiers and self.stakes is None

    def listed(self) -> Labelling:
        return self if self._has_states else self.in_memory()

    def state(self, index: int) -> State:
        return self._state(self.file.table.key(index))

    def values(self) -> Sequence[Payoff]:
        return self.file.table.values() if self.stakes is None else self.in_memory().values()

    def worth(self, index: int) -> Worth:
        table, chance = self.file.table, self.file.chance
        return chance[index] if chance else table.worth(index)

    def is_best_move(self, turn: int, source: int, target: int) -> bool:
        if self.file.chance:
            return self.file.chance.is_best(self.rules, turn, source, target)
        return is_best(self.rules, self.worth(source), backed_up(self.rules, self.worth(target)))

    def successors(self, index: int) -> Callable[[State], int | None]:
        return self.find

    def close(self) -> None:
        self.file.container.close()
        self._store = self._solved = None

    def confirm(self, state: State, index: int) -> None:
        if self._solved is None:
            self._confirmed_steps(state, index)

    def in_memory(self) -> GraphLabelling:
        with self.rules.lock:  # which also keeps two threads from both expanding the game
            if self._solved is None:
                self._solved = self._matched()
                self.tally = self._solved.tally
            return self._solved

    def _matched(self) -> GraphLabelling:
        from .matching import worths_for  # which loads Numba

        worths = worths_for(self._expanded(), self.file, self.layout, self._key)
        if worths is None:
            raise self._disagreement("they have other states")
        solved = GraphLabelling(self._expanded(), worths)
        if self.file.lacks_fractions:
            solved = self._solved_again(worths)
        try:
            verify_labelling(solved, rules="none")  # the graph has just come from them
        except VerificationError as error:
            raise self._refusal(error) from None
        return solved

    def _solved_again(self, saved: Worths) -> GraphLabelling:
        solved = labelled(self._expanded(), saved.tolerance)
        for index in range(len(self)):
            (low, high), own = bounds_of(saved[index][0]), bounds_of(solved.worth(index)[0])
            if not max(low, own[0]) <= min(high, own[1]):
                raise self._disagreement(f"at state {brief(solved.store.states[index])}")
        return solved

    def _expanded(self) -> Store:
        """Expand the game again, the first time. A file holds no moves."""
        if self._store is None:
            self.file.container.require_open()
            self._require_room()
            engine: Engine = "python" if self.file.keying == "order" else "auto"
            game, symmetry = self.rules.game, self.rules.symmetry
            try:
                with during("a saved solution has no moves"):
                    graph = expand(game, symmetry=symmetry, max_states=len(self), engine=engine)
            except TooLargeError as error:
                if error.limit is None:
                    raise
                raise self._disagreement("they have more states") from None
            states, moves = len(graph), len(store_of(graph).targets)
            if (states, moves) != (self.tally.states, self.tally.moves):
                raise self._disagreement(f"they have {states:,} states and {moves:,} moves")
            if store_of(graph).has_chance != (self.stakes is not None):
                raise self._disagreement("only one of them has chance")
            self._store = replace(store_of(graph), rules=self.rules)
        return self._store

    def _require_room(self) -> None:
        states, moves = self.tally[:2]
        needed = STATE_BYTES * states + MOVE_BYTES * moves
        if states > MOST_STATES or needed > available_memory():
            raise TooLargeError(
                f"This needs the whole graph, and its {states:,} states do not fit in memory. "
                "Ask about single states, strategies or views instead."
            )

    @property
    def _has_states(self) -> bool:
        """Whether a key gives its state back."""
        return self.file.keying in ("integer", "layout")

    def _state(self, key: int) -> State:
        return self.layout.decode(key) if self.layout else key

    def _tier_of(self, state: State) -> int | None:
        return None

    def _key(self, state: State) -> int | None:
        if self.layout:
            return self.layout.find(state)
        if self.file.keying == "order":
            return self._expanded().states.find(state)
        try:
            if self.file.keying == "fingerprint":
                return fingerprint(state, self.file.salt)
            return as_key(state) if self.file.keying == "integer" else digest(state)
        except TypeError:
            return None

    def _check_all(self) -> None:
        """Show that every label follows from the rules, or refuse."""
        try:
            self.in_memory()
        except TooLargeError:
            if self.stakes is not None:  # bounds that agree move by move may still be wrong
                raise
            self._check_from_disk()

    def _check_from_disk(self) -> None:
        """Interpret every state. It is slow, but needs only a bit for each and a stack."""
        reached, count, moves = bytearray(len(self) // 8 + 1), 0, 0
        for root in map(self.rules.representative, chain([self.rules.start], self.rules.roots())):
            if (place := self.find(root)) is None:
                raise self._disagreement(f"it does not have their root {brief(root)}")
            waiting = [(root, place)]
            while waiting:
                state, index = waiting.pop()
                if not reached[index >> 3] >> (index & 7) & 1:
                    reached[index >> 3] |= 1 << (index & 7)
                    steps = self._confirmed_steps(state, index)
                    waiting += [(self.rules.representative(s.child), s.target) for s in steps]
                    count, moves = count + 1, moves + len(steps)
                    if count % 1024 == 0:
                        report("verifying", count, len(self))
        if (count, moves) != self.tally[:2]:
            raise self._disagreement(f"they have {count:,} states and {moves:,} moves")

    def _check_samples(self) -> None:
        """Check states of every depth: along random games, and where keys are states, at random."""
        chance, moves = random.Random(0), 0
        start = self.rules.start, self.start
        state, index = start
        while moves < SAMPLED_MOVES:
            steps = self._confirmed_steps(state, index)
            moves += 1 + len(steps)
            step = chance.choice(steps) if steps else None
            state, index = (step.child, step.target) if step else start
            if self._has_states:
                other = chance.randrange(len(self))
                moves += len(self._confirmed_steps(self.state(other), other))

    def _confirmed_steps(self, state: State, index: int) -> list[Step]:
        """Return a state's moves, if its worth is the one that they give."""
        try:
            turn, result, moves = self.rules.examine(state)
            steps = list(steps_from(self, state, index, moves))
        except RulesError as error:
            raise self._disagreement(f"at state {brief(state)}") from error
        if self.stakes is None:
            worths = (step.worth for step in steps)
            best = min(worths, key=lambda one: regret(self.rules, turn, one), default=(result, 0))
            agrees = turn != CHANCE and best == self.worth(index)
            # Round a cycle, any value with no distance would bear itself out.
            agrees &= best[1] is not None or best[0] == self.rules.endless
        else:
            low, high = (result, result) if result is not None else self._given(state, turn, steps)
            own = bounds_of(self.worth(index)[0])
            agrees = max(low, own[0]) <= min(high, own[1])
        if not agrees:
            raise self._disagreement(f"at state {brief(state)}")
        return steps

    def _given(self, state: State, turn: int, steps: list[Step]) -> list[Payoff | Fraction]:
        """Return the bounds that a state's moves give it, in a game with chance."""
        ends = zip(*(bounds_of(step.worth[0]) for step in steps), strict=True)
        if turn != CHANCE:
            return list(map(min if turn == MIN else max, ends))
        chances = shares(self.rules.weights(state, (step.move for step in steps)), exactly=True)
        return [sum(map(mul, chances, map(Fraction, some))) for some in ends]

    def _refusal(self, error: Exception) -> InputError:
        words = str(error).rstrip(".")
        return self._disagreement(words[:1].lower() + words[1:])

    def _disagreement(self, how: str) -> InputError:
        return InputError(f"The rules no longer agree with {self.file.path}: {how}. {REMEDY}")
