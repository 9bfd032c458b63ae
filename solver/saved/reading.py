"""A solution that answers from its file."""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from ...graphs.errors import InputError, RulesError, TooLargeError, VerificationError, brief
from ...graphs.expansion.expand import expand
from ...graphs.game import Game, State
from ...graphs.graph import GameGraph
from ...graphs.kernels.arrays import LARGEST
from ...graphs.kernels.workers import sorting_order
from ...graphs.rules import Rules, as_key
from ...graphs.store.store import Store
from ...graphs.support.output import PathLike
from ..labels import GraphLabels, Tally, Worths
from ..solution import Position, Solution
from ..verify import verify
from .codec import decode, digest
from .container import Container
from .fingerprints import fingerprint
from .origins import code_digest

CHECKED_IN_FULL = 50_000  # states and moves
SAMPLED_MOVES = 2_000
KEYINGS = "integer", "digest", "fingerprint", "order"


class SavedFile:
    """An open `.rgs` file, before it is joined to its game."""

    def __init__(self, path: PathLike) -> None:
        self.path, container = path, Container(path)
        try:
            header = container.header()
            self.origin: dict[str, Any] = dict(header["game"])
            self.symmetry, self.keying = bool(header["symmetry"]), header["keys"]
            self.salt = int(header["salt"]) if self.keying == "fingerprint" else 0
            self.tally = Tally(**header["counts"])
            codes = "q", header["ranks"], header["lengths"]
            if self.keying not in KEYINGS or not set(codes) <= set(LARGEST):
                raise ValueError
            self.keys, *arrays = (container.next_array(self.tally.states, code) for code in codes)
            self.labels = Worths([decode(value) for value in header["values"]], *arrays)
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            raise container.damaged() from None


class SavedSolution(Solution):
    """Reads only the pages that a question needs. `graph` expands the game again."""

    def __init__(self, file: SavedFile, game: Game) -> None:
        self._file, self._labels = file, file.labels
        self._rules = Rules(game, file.symmetry)
        start = self._rules.start
        if (index := self._number(self._rules.representative(start))) is None:
            raise self._disagreement("it does not have their start")
        Position.__init__(self, self, start, index)
        small = file.tally.states + file.tally.moves <= CHECKED_IN_FULL
        code = file.origin.get("code", "")  # only a user's rules have this
        if small or code is None or (code and code != code_digest(game)):
            self._solved  # noqa: B018  (expands the game, and checks every label against it)
        else:
            self._check_samples()

    def __getitem__(self, state: State) -> Position:
        return self._checked(super().__getitem__(state))

    def __iter__(self) -> Iterator[State]:
        return iter(self._file.keys if self._file.keying == "integer" else self._store.states)

    def __len__(self) -> int:
        return self._file.tally.states

    @cached_property
    def _tally(self) -> Tally:
        return self._file.tally

    @cached_property
    def _store(self) -> Store:  # type: ignore[override]
        symmetry, engine = self._file.symmetry, "python" if self._file.keying == "order" else "auto"
        try:
            store = expand(self.game, symmetry=symmetry, max_states=len(self), engine=engine)._store
        except TooLargeError as error:
            if error.limit is None:
                raise
            raise self._disagreement("they have more states") from None
        if (len(store), len(store.targets)) != self._tally[:2]:
            raise self._disagreement(
                f"they have {len(store):,} states and {len(store.targets):,} moves"
            )
        return store

    @cached_property
    def _solved(self) -> GraphLabels:
        import numpy as np

        from .keys import fingerprints, integers

        store, file = self._store, self._file
        keys = integers(store.states) if file.keying == "integer" else None
        if file.keying == "fingerprint":
            with suppress(TypeError):
                keys = fingerprints(store.states, file.salt)
        if keys is None:
            keys = [self._key(state) or 0 for state in store.states]
        order = sorting_order(keys)
        if not np.array_equal(np.asarray(keys)[order], file.keys.whole()):
            raise self._disagreement("they have other states")
        if np.max(file.labels.ranks.whole()) >= len(file.labels.values):  # kernels check no bounds
            raise self._disagreement("it has a label that is no value")

        def in_graph_order(column: Any) -> memoryview:
            moved = np.empty_like(column.whole())
            moved[order] = column.whole()
            return moved.data.cast("B").cast(column.whole().format)

        labels = Worths(
            file.labels.values, *map(in_graph_order, (file.labels.ranks, file.labels.spans))
        )
        solved = GraphLabels(store, labels)
        try:
            verify(GameGraph(store, solved), rules="none")  # the graph has just come from them
        except VerificationError as error:
            raise self._disagreement(str(error).rstrip(".").replace("State", "state", 1)) from None
        return solved

    def _key(self, state: State) -> int | None:
        if self._file.keying == "order":
            return self._store.states.find(state)
        try:
            if self._file.keying == "fingerprint":
                return fingerprint(state, self._file.salt)
            return as_key(state) if self._file.keying == "integer" else digest(state)
        except TypeError:
            return None

    def _number(self, state: State) -> int | None:
        keys, key = self._file.keys, self._key(state)
        place = len(keys) if key is None else bisect_left(keys, key)
        return place if place < len(keys) and keys[place] == key else None

    def _successors(self, index: int) -> Callable[[State], int | None]:
        return self._number

    def _check_samples(self) -> None:
        """Check states of every depth: along random games, and where keys are states, at random."""
        chance, moves = random.Random(0), 0
        position: Position = self
        while moves < SAMPLED_MOVES:
            options = self._checked(position)._options
            moves += 1 + len(options)
            position = chance.choice(options).position if options else self
            if self._file.keying == "integer":
                index = chance.randrange(len(self))
                moves += len(self._checked(Position(self, self._file.keys[index], index))._options)

    def _checked(self, position: Position) -> Position:
        """Return the position, if its label is the one that its moves give."""
        try:
            result = position._examined[1]
            expected = position._ranked[0].label if result is None else (result, 0)
        except RulesError as error:
            raise self._disagreement(f"at state {brief(position.state)}") from error
        if expected != (position.value, position.distance):
            raise self._disagreement(f"at state {brief(position.state)}")
        return position

    def _disagreement(self, how: str) -> InputError:
        return InputError(
            f"The rules no longer agree with {self._file.path}: {how}. "
            "Pass the rules that it was saved with, or solve the game again."
        )
