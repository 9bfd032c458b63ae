"""The game on a line of squares, from an exercise in Russell and Norvig's textbook."""

from collections.abc import Iterator

from ..graphs.errors import require_count
from ..graphs.game import MAX, MIN, Game, Rows

State = tuple[int, int, str]  # A's square, B's square, and who moves


class Line(Game):
    """Race to the far end of a line of squares, jumping over the opponent.

    A starts on square 1 and moves first; B starts on the last square. A move is one step
    either way. If the opponent stands there, jump to the square beyond, if there is one.
    """

    players = ("A", "B")

    def __init__(self, squares: int = 4) -> None:
        require_count("squares", squares, 3)
        self.squares = squares

    def start(self) -> State:
        return 1, self.squares, "A"

    def turn(self, state: State) -> int:
        return MAX if state[2] == "A" else MIN

    def result(self, state: State) -> int | None:
        a, b, _ = state
        return 1 if a == self.squares else -1 if b == 1 else None

    def moves(self, state: State) -> Iterator[tuple[str, State]]:
        a, b, mover = state
        own, other = (a, b) if mover == "A" else (b, a)
        for move, step in ("left", -1), ("right", 1):
            square = own + 2 * step if own + step == other else own + step
            if 1 <= square <= self.squares:
                yield move, (square, b, "B") if mover == "A" else (a, square, "A")

    def label(self, state: State) -> str:
        return ",".join(map(str, state))

    def parse(self, text: str) -> State:
        first, second, mover = (part.strip() for part in text.strip("()").upper().split(","))
        a, b = int(first), int(second)
        if a == b or min(a, b) < 1 or max(a, b) > self.squares or mover not in self.players:
            raise ValueError(text)
        return a, b, mover

    def picture(self, state: State) -> Rows:
        men = {state[0]: "A", state[1]: "B"}
        return [[men.get(square, "") for square in range(1, self.squares + 1)]]
