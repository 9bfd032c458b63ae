"""A player that is a function from a state to a move, with its faults and its luck."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from traceback import walk_tb
from typing import NamedTuple

from ...graphs.errors import InputError
from ...graphs.game import Move, State
from ...graphs.locate import place_of_move
from ...graphs.rules import Rules
from ...graphs.support.parts import steady_text

Agent = Callable[[State], Move]
DRAWS = 16  # times that an agent which chooses at random is asked at each state
FIRST, ONE_IN = 100, 20  # states at which it is asked twice, to find that out; and later


class Choice(NamedTuple):
    """What an agent does at a state."""

    child: State  # None for a fault, which forfeits the game
    words: str  # the move's label, or the fault


class Player:
    def __init__(self, rules: Rules, agent: Agent) -> None:
        self.rules, self.agent = rules, agent
        self.is_random, self._states = False, 0

    def choices(self, state: State) -> Counter[Choice]:
        """Return how often it makes each choice, among so many times as it was asked."""
        moves, self._states = self.rules.examine(state)[2], self._states + 1
        is_tested = self._states <= FIRST or self._states % ONE_IN == 0
        found = Counter(self._asked(state, moves) for _ in range(2 if is_tested else 1))
        self.is_random |= len(found) > 1
        if self.is_random:
            found.update(self._asked(state, moves) for _ in range(DRAWS - found.total()))
        return found

    def _asked(self, state: State, moves: list[tuple[Move, State]]) -> Choice:
        try:
            given = self.agent(self.rules.thaw(state))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return Choice(None, f"raises {type(error).__name__}: {str(error)[:200]}{_where(error)}")
        try:
            move, child = moves[place_of_move(self.rules, state, moves, given)]
        except (InputError, ValueError, TypeError):  # the last two from comparing it with a move
            return Choice(None, f"returns {steady_text(given, repr)[:60]}, which is no legal move")
        return Choice(child, self.rules.move_label(state, move))


def _where(error: BaseException) -> str:
    """Name the last line of the agent's own file that an error came through."""
    steps = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)][1:]
    own = [f" ({Path(file).name}, line {line})" for file, line in steps if file == steps[0][0]]
    return own[-1] if own else ""
