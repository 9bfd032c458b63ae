"""`retrograph play`."""

import sys
from typing import Annotated

from typer import Option

import retrograph as rg
from retrograph.cli import flags
from retrograph.cli.opening import chosen_side, chosen_state, open_game
from retrograph.cli.printing import print_table
from retrograph.graphs.errors import brief
from retrograph.graphs.support.text import number_text

HELP = "Type a move or its number, or hint, undo, help or quit."


def command(
    game: flags.GameSpec,
    assignments: flags.Assignments = None,
    side: Annotated[str, Option(help="Yours: first, second, or a player's name.")] = "first",
    at: flags.At = None,
    after: flags.After = None,
    symmetry: flags.Symmetry = False,
    max_states: flags.MaxStates = None,
    engine: flags.Engine = "auto",
    threads: flags.Threads = None,
    rules: flags.RulesFile = None,
) -> None:
    """Play against perfect play, with hints and undo."""
    opened = open_game(game, assignments, rules)
    with rg.showing_progress():
        solution = rg.solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    _Match(solution.game, solution[chosen_state(solution, at, after)], side).play()


def _print_board(board: rg.Board) -> None:
    rows = [[mark or "." for mark in row] for row in board] + [list(board.files)]
    if board.ranks:
        rows = [[rank, *row] for rank, row in zip([*board.ranks, ""], rows, strict=True)]
    print_table(rows if board.files else rows[:-1])


class _Match:
    def __init__(self, game: rg.Game, position: rg.Position, side: str) -> None:
        self.game, self.history = game, [position]
        self.players = [str(name) for name in self.game.players]
        self.human = chosen_side(position, game, side)

    @property
    def now(self) -> rg.Position:
        return self.history[-1]

    def is_yours(self, ply: int) -> bool:
        return (ply % 2 if self.game.relative else self.history[ply].turn) == self.human

    def your_margin(self, value: float) -> float:
        """Return a value of the present state as you see it."""
        you_are_max = self.is_yours(len(self.history) - 1) == (self.now.turn == rg.MAX)
        return value if you_are_max else -value

    def outlook(self, value: float, distance: int | None) -> str:
        margin = self.your_margin(value)
        words = "you win" if margin > 0 else "you lose" if margin < 0 else "a draw"
        if margin and (abs(margin) != 1 or self.game.scored):
            words += f" by {number_text(abs(margin))}"
        if distance is None:
            return f"{words} by endless play"
        return f"{words} in {distance}" if distance else words

    def play(self) -> None:
        you = (("first", "second") if self.game.relative else self.players)[self.human]
        outlook = self.outlook(self.now.value, self.now.distance)
        print(f"You play {you}. With best play: {outlook}.\n{HELP}")
        while self.reply():
            self.show()
            if not self.now.moves:
                print(f"Game over: {self.outlook(self.now.value, 0)}. Type undo or quit.")
            if not self.take_turn():
                return

    def reply(self) -> bool:
        """Make the machine's moves. Return False if they would go on for ever."""
        seen = set()
        while self.now.moves and not self.is_yours(len(self.history) - 1):
            if self.now.state in seen:
                print(f"I move on for ever: {self.outlook(self.now.value, None)}.")
                return False
            seen.add(self.now.state)
            best = self.now.options[0]
            print(f"I play {self.name(best)}.")
            self.history.append(best.position)
        return True

    def show(self) -> None:
        print()
        if board := self.now.picture:
            is_theirs = not self.is_yours(len(self.history) - 1)
            _print_board(board.turned if is_theirs and board.turned else board)
        else:
            print(f"  {self.now.label}")
        names = list(map(self.now.move_label, self.now.moves))
        if not any(name.isdecimal() for name in names):  # two sets of numbers would confuse
            names = [f"{number}) {name}" for number, name in enumerate(names, 1)]
        if names:
            print(f"Your moves: {'  '.join(names)}")

    def take_turn(self) -> bool:
        """Read until the position changes. Return False to leave."""
        while True:
            try:
                typed = input("> ").strip()
            except EOFError:
                print()
                return False
            if option := self.option_for(typed):
                if option.value != self.now.value:
                    before = self.outlook(self.now.value, self.now.distance)
                    after = self.outlook(option.value, option.distance)
                    print(f"That changes the outcome: it was {before}, and is now {after}.")
                self.history.append(option.position)
                return True
            if typed.lower() in ("quit", "q", "exit"):
                return False
            if typed.lower() in ("undo", "u"):
                if turns := [ply for ply in range(len(self.history) - 1) if self.is_yours(ply)]:
                    del self.history[turns[-1] + 1 :]
                    return True
                print("There is no move of yours to undo.")
            elif typed.lower() in ("hint", "h", "?"):
                print_table(
                    (
                        self.name(option),
                        self.outlook(option.value, option.distance),
                        "best" if option.best else "",
                    )
                    for option in self.now.options
                )
            elif typed.lower() in ("", "help"):
                print(HELP)
            else:
                print(f"{brief(typed, 30)} is not a move here. {HELP}")

    def option_for(self, typed: str) -> rg.Option | None:
        moves = self.now.moves
        options = sorted(self.now.options, key=lambda option: moves.index(option.move))
        names = [self.name(option) for option in options]
        numbers = [] if any(map(str.isdecimal, names)) else [str(n + 1) for n in range(len(names))]
        for known, wanted in (
            (names, typed),
            ([n.lower() for n in names], typed.lower()),
            (numbers, typed),
        ):
            if wanted in known:
                return options[known.index(wanted)]
        return None

    def name(self, option: rg.Option) -> str:
        return self.now.move_label(option.move)
