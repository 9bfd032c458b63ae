"""`retrograph play`."""

import sys
from typing import Annotated

from typer import Option as Flag

from retrograph.cli import flags as shared
from retrograph.graphs.errors import InputError, brief
from retrograph.graphs.game import State
from retrograph.graphs.locate import locate
from retrograph.graphs.support.text import number_text
from retrograph.solver.solution import Option, Position, Solution, solve
from retrograph.status import showing_progress

HELP = "Type a move or its number, or hint, undo, help or quit."


def command(
    game: shared.GameSpec,
    assignments: shared.Assignments = None,
    side: Annotated[str, Flag(help="Yours: first, second, or a player's name.")] = "first",
    at: shared.At = None,
    after: shared.After = None,
    symmetry: shared.Symmetry = False,
    max_states: shared.MaxStates = None,
    engine: shared.Engine = "auto",
    threads: shared.Threads = None,
    rules: shared.RulesFile = None,
) -> None:
    """Play against perfect play, with hints and undo."""
    opened = shared.open_game(game, assignments, rules)
    with showing_progress():
        solution = solve(
            opened, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads
        )
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    _Match(solution, locate(solution.game, at, after, solution), side).play()


class _Match:
    def __init__(self, solution: Solution, state: State, side: str) -> None:
        self.rules, self.history = solution._rules, [solution[state]]
        first = self.history[0].turn
        sides = {"max": 0, "min": 1, "first": first, "second": 1 - first}
        sides |= {name.lower(): turn for turn, name in enumerate(self.rules.players)}
        if side.lower() not in sides:
            names = " or ".join(self.rules.players)
            raise InputError(f"side cannot be {brief(side)}. Choose first, second, {names}.")
        self.human = sides[side.lower()]

    @property
    def now(self) -> Position:
        return self.history[-1]

    def is_yours(self, ply: int) -> bool:
        return (ply % 2 if self.rules.relative else self.history[ply].turn) == self.human

    def your_margin(self, value: float) -> float:
        """Return a value of the present state as you see it."""
        return -value if self.is_yours(len(self.history) - 1) == bool(self.now.turn) else value

    def outlook(self, value: float, distance: int | None) -> str:
        margin = self.your_margin(value)
        words = "you win" if margin > 0 else "you lose" if margin < 0 else "a draw"
        if margin and (abs(margin) != 1 or self.rules.game.scored):
            words += f" by {number_text(abs(margin))}"
        if distance is None:
            return f"{words} by endless play"
        return f"{words} in {distance}" if distance else words

    def play(self) -> None:
        you = (("first", "second") if self.rules.relative else self.rules.players)[self.human]
        outlook = self.outlook(self.now.value, self.now.distance)
        print(f"You play {you}. With best play: {outlook}.\n{HELP}")
        while self.reply():
            self.show()
            if not self.now._options:
                print(f"Game over: {self.outlook(self.now.value, 0)}. Type undo or quit.")
            if not self.take_turn():
                return

    def reply(self) -> bool:
        """Make the machine's moves. Return False if they would go on for ever."""
        seen = set()
        while self.now._options and not self.is_yours(len(self.history) - 1):
            if self.now.state in seen:
                print(f"I move on for ever: {self.outlook(self.now.value, None)}.")
                return False
            seen.add(self.now.state)
            print(f"I play {self.name(self.now._ranked[0])}.")
            self.history.append(self.now._ranked[0].position)
        return True

    def show(self) -> None:
        print()
        if board := self.rules.picture(self.now.state):
            shared.print_table([mark or "." for mark in row] for row in board)
        else:
            print(f"  {self.rules.label(self.now.state)}")
        names = [self.name(option) for option in self.now._options]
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
                if option.label[0] != self.now.value:
                    before = self.outlook(self.now.value, self.now.distance)
                    after = self.outlook(*option.label)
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
                shared.print_table(
                    (self.name(option), self.outlook(*option.label), "best" * option.best)
                    for option in self.now._ranked
                )
            else:
                print(
                    f"{brief(typed, 30)} is not a move here. " * (typed.lower() not in ("", "help"))
                    + HELP
                )

    def option_for(self, typed: str) -> Option | None:
        options = self.now._options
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

    def name(self, option: Option) -> str:
        return self.rules.move_label(self.now.state, option.move)
