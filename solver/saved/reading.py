"""A labelling that answers from its file."""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from operator import mul
from typing import Any

from ...graphs.errors import InputError, RulesError, TooLargeError, VerificationError, brief
from ...graphs.expansion.expand import Engine, expand
from ...graphs.game import CHANCE, MIN, Game, State
from ...graphs.graph import store_of
from ...graphs.kernels.arrays import LARGEST, zeros
from ...graphs.kernels.workers import sorting_order
from ...graphs.rules import Rules, as_key, shares
from ...graphs.sources.traits import traits_of
from ...graphs.store.store import Store
from ...graphs.support.bounded import bounds_of
from ...graphs.support.notes import note
from ...graphs.support.output import PathLike
from ...graphs.support.progress import during
from ..expectations import SIGNS, Expectations
from ..intervals import survey
from ..labels import GraphLabelling, Stakes, Step, Tally, Worth, Worths, regret, steps_from
from ..methods import labelled
from ..verify import verify_labelling
from .codec import decode, digest
from .container import CheckedArray, Container
from .fingerprints import fingerprint
from .origins import is_same_game

CHECKED_IN_FULL = 50_000  # states and moves
SAMPLED_MOVES = 2_000
KEYINGS = "integer", "digest", "fingerprint", "order"


class SavedFile:
    """An open `.rgs` file, before it is joined to its game.

    It pickles with all its `content`, since the file may have moved or changed by then.
    """

    def __init__(self, path: PathLike, content: bytes | None = None) -> None:
        self.path = path
        self._container = container = Container(path, content)
        try:
            header = container.header()
            self.origin: dict[str, Any] = dict(header["game"])
            self.symmetry, self.keying = bool(header["symmetry"]), header["keys"]
            self.salt = int(header["salt"]) if self.keying == "fingerprint" else 0
            self.tally = Tally(**header["counts"])
            if self.keying not in KEYINGS:
                raise ValueError
            self.keys, self.worths = (
                container.next_array(self.tally.states, "q"),
                self._worths(header),
            )
            # Fractions can be of any length, so a solution that had some is worked out again.
            self.lacks_fractions = "chance" in header and bool(header["chance"]["fractions"])
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            raise container.damaged() from None

    def _worths(self, header: dict[str, Any]) -> Worths:
        count, take = self.tally.states, self._container.next_array
        if facts := header.get("chance"):
            stakes, tolerance = Stakes(*decode(facts["stakes"])), float(facts["tolerance"])
            return Expectations(SIGNS, None, None, take(2 * count, "d"), stakes, tolerance)
        codes = header["ranks"], header["lengths"]
        if not set(codes) <= set(LARGEST):
            raise ValueError
        values = [decode(value) for value in header["values"]]
        return Worths(values, *(take(count, code) for code in codes))

    def __reduce__(self) -> tuple[type, tuple[str, bytes]]:
        return SavedFile, (str(self.path), bytes(self._container.content))


class FileLabelling:
    """A `Labelling` that reads only the pages that a question needs.

    A state's number is the place of its key in the file.
    """

    def __init__(self, file: SavedFile, game: Game, is_its_own: bool = False) -> None:
        """`is_its_own` says that the game was made from the file alone."""
        self.file, self.rules, self.tally = file, Rules(game, file.symmetry), file.tally
        self._is_its_own, self.stakes = is_its_own, getattr(file.worths, "stakes", None)
        self._store: Store | None = None
        self._solved: GraphLabelling | None = None
        if (start := self.find(self.rules.representative(self.rules.start))) is None:
            raise self._disagreement("it does not have their start")
        self.start = start
        small = file.tally.states + file.tally.moves <= CHECKED_IN_FULL
        if not (small or file.lacks_fractions) and (is_its_own or is_same_game(file.origin, game)):
            self._check_samples()
        else:
            self._check_all()
        if traits_of(game).compilable:
            self.rules.seal()

    def __len__(self) -> int:
        return self.tally.states

    def __iter__(self) -> Iterator[State]:
        return iter(self.file.keys if self.file.keying == "integer" else self._expanded().states)

    def __reduce__(self) -> tuple[type, tuple[SavedFile, Game, bool]]:
        return FileLabelling, (self.file, self.rules.game, self._is_its_own)

    def find(self, state: State) -> int | None:
        keys, key = self.file.keys, self._key(state)
        place = len(keys) if key is None else bisect_left(keys, key)
        return place if place < len(keys) and keys[place] == key else None

    def worth(self, index: int) -> Worth:
        return self.file.worths[index]

    def is_best_move(self, turn: int, source: int, target: int) -> bool:
        return self.file.worths.is_best(self.rules, turn, source, target)

    def successors(self, index: int) -> Callable[[State], int | None]:
        return self.find

    def confirm(self, state: State, index: int) -> None:
        if self._solved is None:
            self._confirmed_steps(state, index)

    def in_memory(self) -> GraphLabelling:
        if self._solved is None:
            solved = GraphLabelling(self._expanded(), self._in_graph_order())
            if self.file.lacks_fractions:
                solved = self._solved_again(solved.worths)
            try:
                verify_labelling(solved, rules="none")  # the graph has just come from them
            except VerificationError as error:
                how = str(error).rstrip(".").replace("State", "state", 1)
                raise self._disagreement(how) from None
            self._solved = solved
        return self._solved

    def _solved_again(self, saved: Any) -> GraphLabelling:
        solved: Any = labelled(self._expanded(), saved.tolerance)
        for state in range(len(self)):
            lows, highs = (
                [one.bounds[2 * state + end] for one in (saved, solved.worths)] for end in (0, 1)
            )
            if not max(lows) <= min(highs):
                raise self._disagreement(f"at state {brief(solved.store.states[state])}")
        return solved

    def _expanded(self) -> Store:
        """Expand the game again, the first time. A file holds no moves."""
        if self._store is None:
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

    def _in_graph_order(self) -> Worths:
        """Return the file's worths as the graph numbers the states."""
        import numpy as np

        from .keys import fingerprints, integers  # which loads Numba

        states, file = self._expanded().states, self.file
        keys = integers(states) if file.keying == "integer" else None
        if file.keying == "fingerprint":
            with suppress(TypeError):
                keys = fingerprints(states, file.salt)
        if keys is None:
            keys = [self._key(state) or 0 for state in states]
        order = sorting_order(keys)
        if not np.array_equal(np.asarray(keys)[order], file.keys.whole()):
            raise self._disagreement("they have other states")
        if isinstance(file.worths, Expectations):
            bounds, (ranks, spans) = (
                zeros(2 * len(self), "d"),
                (zeros(len(self), "B") for _ in "rs"),
            )
            np.asarray(bounds).reshape(-1, 2)[order] = np.reshape(
                file.worths.bounds.whole(), (-1, 2)
            )
            self._expanded().workers().run(survey, 0, len(self), bounds, ranks)
            return replace(file.worths, ranks=ranks, spans=spans, bounds=bounds)
        if np.max(file.worths.ranks.whole()) >= len(file.worths.values):  # kernels check no bounds
            raise self._disagreement("it has a rank that is no value")

        def reordered(column: CheckedArray) -> memoryview:
            moved = np.empty_like(column.whole())
            moved[order] = column.whole()
            return moved.data.cast("B").cast(column.whole().format)

        worths = file.worths
        return Worths(worths.values, reordered(worths.ranks), reordered(worths.spans))

    def _key(self, state: State) -> int | None:
        if self.file.keying == "order":
            return self._expanded().states.find(state)
        try:
            if self.file.keying == "fingerprint":
                return fingerprint(state, self.file.salt)
            return as_key(state) if self.file.keying == "integer" else digest(state)
        except TypeError:
            return None

    def _check_all(self) -> None:
        try:
            self.in_memory()
        except TooLargeError:
            if not self.file.origin.get("code"):
                raise
            # A file from before fingerprints cannot be saved again here, and has to open.
            self._check_samples()
            note(
                f"There is too little memory to check all of {self.file.path} against the rules, "
                "so only samples were. If the rules have changed, answers may be wrong."
            )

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
            if self.file.keying == "integer":
                other = chance.randrange(len(self))
                moves += len(self._confirmed_steps(self.file.keys[other], other))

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
        else:
            low, high = (result, result) if result is not None else self._given(state, turn, steps)
            own = bounds_of(self.worth(index)[0])
            agrees = max(low, own[0]) <= min(high, own[1])
        if not agrees:
            raise self._disagreement(f"at state {brief(state)}")
        return steps

    def _given(self, state: State, turn: int, steps: list[Step]) -> list[Any]:
        """Return the bounds that a state's moves give it, in a game with chance."""
        ends = zip(*(bounds_of(step.worth[0]) for step in steps), strict=True)
        if turn != CHANCE:
            return list(map(min if turn == MIN else max, ends))
        chances = shares(self.rules.weights(state, (step.move for step in steps)), exactly=True)
        return [sum(map(mul, chances, map(Fraction, some))) for some in ends]

    def _disagreement(self, how: str) -> InputError:
        return InputError(
            f"The rules no longer agree with {self.file.path}: {how}. "
            "Pass the rules that it was saved with, or solve the game again."
        )
