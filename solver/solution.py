"""`Solution`: a solved game, in memory or in a file."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from ..graphs.errors import require_count
from ..graphs.game import Game, State
from ..graphs.graph import GameGraph
from ..graphs.kernels.arrays import Array
from ..graphs.locate import locate
from ..graphs.support.notes import note
from ..graphs.support.output import PathLike
from ..graphs.support.text import counted, json_number
from ..graphs.support.types import Fields
from .labels import Labelling, confirmed_index, index_of
from .position import Position, chance_summary, position_at, state_of

if TYPE_CHECKING:
    import pandas


class Solution(Position):
    """A solved game. `solve` and `load_solution` make one.

    It is the `Position` of the start, and a collection of all the states: `solution[state]` is
    the position of any of them, and raises `UnknownStateError` for anything else. It pickles.
    One that was opened from a file may be read by several threads, and a `with` block closes it.

    Examples:
        >>> import retrograph as rg
        >>> solution = rg.solve(rg.load_game("line"))
        >>> len(solution), solution.winner, solution[3, 2, "B"].winner
        (9, 'A', 'B')
    """

    def __init__(self, labelling: Labelling) -> None:
        super().__init__(labelling, labelling.rules.start, labelling.start)

    @property
    def game(self) -> Game:
        """The game that was solved."""
        return self._rules.game

    @property
    def symmetry(self) -> bool:
        """Whether it holds one state of each symmetry class. It answers for all of them."""
        return self._rules.symmetry

    @property
    def engine(self) -> str | None:
        """What applied the rules to most states: "compiled" or "python". It is None for the work
        of a cluster, and for a file that does not say."""
        return self._labelling.engine

    @cached_property
    def graph(self) -> GameGraph:
        """The solved graph. A solution that was opened from a file expands the game for it."""
        return self._labelling.in_memory().graph()

    def __getitem__(self, state: State) -> Position:
        return Position(self._labelling, state, confirmed_index(self._labelling, state))

    def __contains__(self, state: State) -> bool:
        return index_of(self._labelling, state) is not None

    def __iter__(self) -> Iterator[State]:
        return iter(self._labelling)

    def __len__(self) -> int:
        return len(self._labelling)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file that it was opened from. Further questions to that raise `InputError`.

        A solution that is wholly in memory has no file, and goes on working.
        """
        self._labelling.close()

    def at(self, label: str) -> Position:
        """Return the position that has a label.

        Args:
            label: The state as the game's `label` writes it, or as its `parse` reads it.

        Raises:
            UnknownStateError: No state of the game has that label.
            InputError: Several have it.
        """
        return self[locate(self.game, str(label), known=self)]

    def summary(self, at: State = None) -> Fields:
        """Return the counts and the answers that `retrograph solve --json` prints, but for
        the `engine`.

        Args:
            at: The state or the position to answer for, by default the start. The counts are
                always over all states.
        """
        position = self if at is None else self[state_of(at)]
        return {
            **self._labelling.tally._asdict(),
            "state": position.label,
            "value": json_number(position.value),
            "outcome": position.outcome,
            "winner": position.winner,
            "distance": position.distance,
            "best_moves": list(map(position.move_label, position.best_moves)),
            "move_values": {
                position.move_label(option.move): [json_number(option.value), option.distance]
                for option in position.options
            },
            "line": position.line_labels,
            **({} if self._labelling.stakes is None else chance_summary(position)),
        }

    def sample(
        self,
        n: int,
        seed: int = 0,
        *,
        outcome: str | Iterable[str] | None = None,
        distance: int | Iterable[int | None] | None = None,
    ) -> list[Position]:
        """Return distinct positions, chosen uniformly among the stored states.

        From a saved solution it reads only the blocks that it needs.

        Args:
            n: How many. If there are fewer, it returns them all, with a note.
            seed: One seed always gives the same positions of the same file or solve.
            outcome: Keep to "win", "loss" or "draw" for the mover, or to several of those.
            distance: Keep to this distance, or to several, such as `range(1, 10)`. Among several,
                None stands for no distance.

        Examples:
            >>> import retrograph as rg
            >>> solution = rg.solve(rg.load_game("tictactoe"))
            >>> {one.verdict for one in solution.sample(5, outcome="win", distance=5)} <= {
            ...     "X wins in 5", "O wins in 5"}
            True
        """
        from .tables.sampling import sampled, wanted_by  # which loads NumPy

        require_count("n", n)
        labelling = self._labelling.listed()
        indices = sampled(labelling, n, seed, wanted_by(labelling.rules, outcome, distance))
        if len(indices) < n:
            note(f"The sample is short: the solution has {counted(len(indices), 'such state')}.")
        found = {index: position_at(labelling, index) for index in sorted(indices)}
        return [found[index] for index in indices]

    def to_arrays(self) -> dict[str, Array]:
        """Return NumPy arrays of each state's "turn", "value" and "distance".

        They are in the order that looping over the solution gives. A distance is −1 where there is
        none. Values are integers if they all fit one, and otherwise floats.

        Raises:
            TooLargeError: They would not fit in memory, at 13 bytes a state.
        """
        from .tables.rows import arrays_of  # which loads NumPy

        return arrays_of(self._labelling)

    def to_pandas(self, columns: str | Iterable[str] | None = None) -> "pandas.DataFrame":
        """Return a row for each state, as `export` gives a table.

        Args:
            columns: As for `export`.

        Raises:
            InputError: pandas is not installed, or there is no such column.
        """
        from .tables.rows import solution_sheet  # which loads NumPy
        from .tables.sheets import data_frame

        return data_frame(solution_sheet(self._labelling, columns))

    def save(self, path: PathLike) -> None:
        """Write the solution to a file, for `load_solution`.

        Args:
            path: It ends in `.rgs`. The file is compressed, and written whole or not at all.

        Raises:
            InputError: The path has another suffix, or cannot be written.
            TooLargeError: There is too little memory left to sort the states.
        """
        from .saved.writing import save  # which loads NumPy

        save(self._labelling, path)
