"""A game in the terminal."""

from math import inf
from random import Random

import retrograph as rg
from retrograph.cli.opening import chosen_side
from retrograph.cli.opponents import Opponent, Perfect, Rating
from retrograph.cli.printing import print_table
from retrograph.graphs.errors import brief
from retrograph.graphs.game import CHANCE, Move, Payoff, State
from retrograph.graphs.rules import Rules
from retrograph.graphs.support.bounded import bounds_of, negated
from retrograph.graphs.support.text import counted, number_text, short_text
from retrograph.solver.labels import Stakes
from retrograph.solver.words import chance_text, verdict, win_chance

HELP = "Type a move or its number, or hint, undo, help or quit."
MOST_ROLLS = 10_000  # in a row


def print_board(board: rg.Board) -> None:
    rows = [[mark or "." for mark in row] for row in board] + [list(board.files)]
    if board.ranks:
        rows = [[rank, *row] for rank, row in zip([*board.ranks, ""], rows, strict=True)]
    print_table(rows if board.files else rows[:-1])


class Match:
    def __init__(
        self, rules: Rules, state: State, side: str, opponent: Opponent, dice: Random
    ) -> None:
        self.dice = dice
        self.rules, self.opponent, self.history = rules, opponent, [state]
        self.human = chosen_side(rules.examine(state)[0], rules.game, side)

    @property
    def now(self) -> State:
        return self.history[-1]

    @property
    def moves(self) -> list[tuple[Move, State]]:
        return self.rules.examine(self.now)[2]

    def is_yours(self, ply: int = -1) -> bool:
        if self.rules.relative:
            return ply % len(self.history) % 2 == self.human
        return self.rules.examine(self.history[ply])[0] == self.human

    def outlook(self, value: Payoff, distance: int | None, depth: int | None = None) -> str:
        """Return a value of the present state as you see it."""
        you_are_max = self.is_yours() if self.rules.relative else self.human == rg.MAX
        margin, stakes = value if you_are_max else negated(value), self.opponent.stakes
        if depth is not None:
            plies = (
                counted(depth, "move") if self.rules.is_puzzle else counted(depth, "ply", "plies")
            )
            return f"estimated at {short_text(margin, signed=True)} after {plies}"
        if self.rules.is_puzzle:
            words = verdict(self.rules, value, distance, stakes if distance != 0 else None)
            is_plain = value <= 0 or value == 1 or stakes is not None
            return words if is_plain else f"{words}, for {number_text(value, signed=True)}"
        if stakes is not None and distance != 0:
            if not you_are_max and stakes.loss is not None and stakes.win is not None:
                stakes = Stakes(-stakes.win, -stakes.loss)
            if (chance := win_chance(margin, stakes)) is None:
                return f"you expect {short_text(margin, signed=True)}"
            return f"you win with chance {chance_text(chance)}"
        words = "you win" if margin > 0 else "you lose" if margin < 0 else "a draw"
        if margin and abs(margin) != inf and (abs(margin) != 1 or self.rules.game.scored):
            words += f" by {number_text(abs(margin))}"
        if distance is None:
            return f"{words} by endless play"
        return f"{words} in {distance}" if distance else words

    def told(self, rating: Rating) -> str:
        return self.outlook(rating.value, rating.distance, rating.depth)

    def play(self) -> None:
        you = (("first", "second") if self.rules.relative else self.rules.players)[self.human]
        opening = "You play alone." if self.rules.is_puzzle else f"You play {you}."
        if isinstance(self.opponent, Perfect):
            start = self.opponent.solution[self.now]
            opening += f" With best play: {self.outlook(start.value, start.distance)}."
        print(opening)
        print(HELP)
        while self.reply():
            self.show()
            if (result := self.rules.examine(self.now)[1]) is not None:
                print(f"{self.ending(result)}. Type undo or quit.")
            if not self.take_turn():
                return

    def ending(self, result: Payoff) -> str:
        if not self.rules.is_puzzle:
            return f"Game over: {self.outlook(result, 0)}"
        moves = sum(map(self.is_yours, range(len(self.history) - 1)))
        return f"You solved it in {counted(moves, 'move')}" if result > 0 else "That is a dead end"

    def reply(self) -> bool:
        """Roll, and make the machine's moves. Return False if that would go on for ever."""
        seen, rolls = set[State](), 0
        while self.moves and not self.is_yours():
            if self.rules.examine(self.now)[0] == CHANCE:
                if (rolls := rolls + 1) > MOST_ROLLS:
                    print(f"After {MOST_ROLLS:,} rolls you have had no move, so I stop.")
                    return False
                seen.clear()
                self.roll()
                continue
            if self.now in seen:
                distance = None if self.opponent.stakes is None else 0
                print(f"I move on for ever: {self.outlook(self.rules.endless, distance)}.")
                return False
            seen.add(self.now)
            choice = self.opponent.choice(self.now)
            print(f"I play {self.name(choice.move)}.")
            self.history.append(choice.child)
        return True

    def roll(self) -> None:
        chances = self.rules.chances(self.now, (move for move, _ in self.moves))
        ((move, child),) = self.dice.choices(self.moves, list(map(float, chances)))
        print(f"The dice give {self.name(move)}.")
        self.history.append(child)

    def show(self) -> None:
        print()
        if board := self.rules.picture(self.now):
            print_board(board.turned if board.turned and not self.is_yours() else board)
        else:
            print(f"  {self.rules.label(self.now)}")
        names = [self.name(move) for move, _ in self.moves]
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
            if (child := self.child_for(typed)) is not None:
                if isinstance(self.opponent, Perfect):
                    self.remark_on(child)
                self.history.append(child)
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
                    (self.name(one.move), self.told(one), "best" if one.best else "")
                    for one in (self.opponent.ratings(self.now) if self.moves else ())
                )
            elif typed.lower() in ("", "help"):
                print(HELP)
            else:
                print(f"{brief(typed, 30)} is not a move here. {HELP}")

    def remark_on(self, child: State) -> None:
        ratings = self.opponent.ratings(self.now)
        before, after = ratings[0], next(one for one in ratings if one.child == child)
        lows, highs = zip(bounds_of(before.value), bounds_of(after.value), strict=True)
        if max(lows) > min(highs):
            change = f"it was {self.told(before)}, and is now {self.told(after)}"
            is_lost = self.rules.is_puzzle and self.told(after).startswith("cannot")
            print("Now it cannot be solved." if is_lost else f"That changes the outcome: {change}.")
        elif (
            self.rules.is_puzzle and (longer := (after.distance or 0) - (before.distance or 0)) > 0
        ):
            print(f"That makes the solution {counted(longer, 'move')} longer.")

    def child_for(self, typed: str) -> State:
        """Return where a move leads, by its name or its number, or None."""
        moves = self.moves
        names = [self.name(move) for move, _ in moves]
        numbers = [] if any(map(str.isdecimal, names)) else [str(n + 1) for n in range(len(names))]
        for known, wanted in (
            (names, typed),
            ([n.lower() for n in names], typed.lower()),
            (numbers, typed),
        ):
            if wanted in known:
                return moves[known.index(wanted)][1]
        return None

    def name(self, move: Move) -> str:
        return self.rules.move_label(self.now, move)
