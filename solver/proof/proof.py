"""`prove`, and what it returns."""

from contextlib import closing
from functools import partial
from math import inf
from time import perf_counter

import networkx as nx

from ...graphs.compilers.interface import ENGINES, Engine
from ...graphs.errors import (
    RulesError,
    brief,
    option,
    require_choice,
    require_count,
    require_seconds,
)
from ...graphs.expansion.spot_checks import spot_checks
from ...graphs.game import MAX, MIN, Game, Move, Payoff, State
from ...graphs.kernels.workers import thread_count
from ...graphs.rules import Rules, checked_range, is_state
from ...graphs.sources.conversion import GameLike, as_game
from ...graphs.support.memory import if_memory_runs_out
from ...graphs.support.text import counted, json_number, number_text
from ...graphs.support.types import Fields
from ...graphs.traits import has_estimates, traits_of
from ..display import ShowsItself
from ..labels import Outcome, outcome_of
from ..position import state_of
from ..strategy import TOO_LARGE, checked_player
from ..verify.strategy import verify_strategy
from ..words import headline
from .knowledge import Question, no_proof_with_chance
from .planning import Planner
from .prover import Bounds, Prover, possible_payoffs


class Proof(ShowsItself):
    """What `prove` found. It has no distance, since the win that it finds need not be quickest."""

    state: State
    """The state that was asked about."""
    value: Payoff | None
    """The payoff to MAX under best play. In a relative game, the mover is MAX. With `who_wins`,
    it is None unless that settles it."""
    outcome: Outcome
    """What the value means for the mover: "win", "loss" or "draw"."""
    winner: str | None
    """The winner's name, or None in a draw."""
    move: Move
    """A move that secures the value, or with `who_wins` the outcome. None if the game is over."""
    move_values: dict[Move, Payoff | None] | None
    """With `all_moves`, the value that each move leads to, for the same player as `value`."""
    move_outcomes: dict[Move, Outcome] | None
    """With `all_moves`, what each move means for the mover."""
    states: int
    """How many states' moves were asked for. Compiled, a state counts each time that it is."""
    engine: Engine
    """What answered for the rules in the end: "python" or "compiled"."""

    def __init__(self, prover: Prover, all_moves: bool, who_wins: bool) -> None:
        self._prover, self._rules, self._bounds = prover, prover.rules, prover.root
        rules, root = prover.rules, prover.root
        self._turn, _, self._moves = rules.examine(root.state)
        if all_moves and not is_state(tuple(move for move, _ in self._moves)):
            raise RulesError(f"A move from {brief(root.state)} is not hashable. Use tuples.")
        prover.narrow(root, who_wins)
        self.state, self.value = rules.thaw(root.state), _value_of(root)
        self.outcome = outcome_of(root.sign or 0, self._turn)
        self.winner = rules.winner(root.sign or 0)
        self.move = self._first_move() if self._moves else None
        self._after = [self._prove_move(*pair, who_wins) for pair in self._moves if all_moves]
        self.move_values = self.move_outcomes = None
        if all_moves:
            after = {move: one for (move, _), one in zip(self._moves, self._after, strict=True)}
            self.move_values = {move: _value_of(one) for move, one in after.items()}
            self.move_outcomes = {
                move: outcome_of(one.sign or 0, self._turn) for move, one in after.items()
            }
        self.states = prover.oracle.asked
        self.engine = "python" if prover.oracle is prover.interpreted else "compiled"

    @property
    def game(self) -> Game:
        """The game of which it is a proof."""
        return self._rules.game

    def strategy(self, player: int | None = None) -> nx.DiGraph:
        """Return how a player secures the value, once that is checked against the rules.

        It is like a position's `strategy`, but its nodes carry only `turn` and any `result`, and
        its edges `moves`. The loser's is no part of the proof, and may need more of the game.

        Args:
            player: `MAX` or `MIN`. By default the winner, or in a draw the mover.

        Raises:
            InputError: `player` is neither of the two.
            TooLargeError: The strategy has over 500,000 states, or the work passes `max_states` or
                the memory available.
            VerificationError: The rules do not now bear it out.
        """
        player = self._default_player if player is None else checked_player(player)
        with if_memory_runs_out(TOO_LARGE):
            graph = self._planner(player).plan()
        verify_strategy(graph, self._rules, self._bounds.state, player, self._secured(player))
        return graph

    def summary(self) -> Fields:
        """Return the answers that `retrograph prove --json` prints."""
        rules, state = self._rules, self._bounds.state
        summary = {
            "state": rules.label(state),
            "value": _json_value(self._bounds),
            "outcome": self.outcome,
            "winner": self.winner,
            "move": rules.move_label(state, self.move) if self._moves else None,
            "states": self.states,
            "engine": self.engine,
        }
        if self.move_values is None:
            return summary
        names = (rules.move_label(state, move) for move, _ in self._moves)
        after = dict(zip(names, self._after, strict=True))
        outcomes = {name: outcome_of(one.sign or 0, self._turn) for name, one in after.items()}
        values = {name: _json_value(one) for name, one in after.items()}
        return summary | {"move_values": values, "move_outcomes": outcomes}

    def __repr__(self) -> str:
        found = self.outcome if self.value is None else f"value {self.value}"
        return f"<Proof: {found}, move {self.move!r}, {self.states:,} states>"

    @property
    def _default_player(self) -> int:
        return {1: MAX, -1: MIN}.get(self._bounds.sign or 0, self._turn)

    def _secured(self, player: int) -> Payoff:
        return self._bounds.low if player == MAX else self._bounds.high

    def _is_hard(self, player: int) -> bool:
        """Return whether some play could give a player less than they secure."""
        return self._secured(player) != self._prover.payoff_range[player]

    def _planner(self, player: int) -> Planner:
        return Planner(self._prover, Question(self._secured(player), player == MIN), player)

    def _first_move(self) -> Move:
        """Where no move can do worse than the value, take one that resists the other's proof."""
        is_hard = self._is_hard(self._turn)
        return self._planner(self._turn if is_hard else 1 - self._turn).first_move(is_hard)

    def _prove_move(self, move: Move, child: State, who_wins: bool) -> Bounds:
        """No move is better than the state's own value."""
        (low, high), proved = self._prover.payoff_range, self._prover.proved_moves
        name = partial(self._rules.move_label, self._bounds.state)
        proved.setdefault(name(self.move), self.outcome)
        ends = (low, self._bounds.high) if self._turn == MAX else (self._bounds.low, high)
        self._prover.narrow(bounds := Bounds(child, int(self._rules.relative), *ends), who_wins)
        proved[name(move)] = outcome_of(bounds.sign or 0, self._turn)
        return bounds


def _value_of(bounds: Bounds) -> Payoff | None:
    return bounds.low if bounds.low == bounds.high else None


def _json_value(bounds: Bounds) -> object:
    return None if (value := _value_of(bounds)) is None else json_number(value)


def proof_answer(proof: Proof) -> list[str]:
    """Return what a proof found, as a few lines."""
    summary, values = proof.summary(), [*(proof.move_values or {}).values()]
    words = f"{proof.winner} wins" if proof.winner else "draw"
    if (rules := proof._rules).is_puzzle:  # noqa: SLF001
        words = "Can be solved" if proof.winner else "Cannot be solved"
    lines = [f"{words}." if proof.value is None else headline(rules, words, proof.value, None)]
    if summary["move"] is None:
        lines.append("The game is over.")
    elif proof.winner or not rules.is_puzzle:
        lines.append(f"Move: {summary['move']}")
    if values and rules.is_puzzle:
        outcomes, left = summary["move_outcomes"], max(map(len, summary["move_outcomes"]))
        lines.append("After each move:")
        lines += [
            f"  {name:<{left}}  {'can' if outcome == 'win' else 'cannot'} be solved"
            for name, outcome in outcomes.items()
        ]
    elif values:
        outcomes = summary["move_outcomes"]
        texts = ["" if value is None else number_text(value, signed=True) for value in values]
        left, middle = max(map(len, outcomes)), max(map(len, texts))
        lines.append("Each move, for the mover:")
        lines += [
            f"  {name:<{left}}  {outcome:<4}  {text:>{middle}}".rstrip()
            for (name, outcome), text in zip(outcomes.items(), texts, strict=False)
        ]
    how = ", compiled" if proof.engine == "compiled" else ""
    return [*lines, f"Proved from the moves of {counted(proof.states, 'state')}{how}."]


def verify_proof(proof: Proof) -> None:
    """Check each player's strategy, unless the value is the worst that the payoffs allow them."""
    for player in filter(proof._is_hard, (MAX, MIN)):  # noqa: SLF001
        proof.strategy(player)


def prove(
    game: GameLike,
    *,
    at: State = None,
    symmetry: bool = False,
    max_states: int | None = None,
    payoff_range: tuple[Payoff, Payoff] | None = None,
    all_moves: bool = False,
    who_wins: bool = False,
    seconds: float | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
) -> Proof:
    """Find the exact value of one state, loops included, expanding only what the proof needs.

    The game's `evaluate`, if it has one, guides the work and cannot change the answer.

    Args:
        game: A game, a graph or a tree.
        at: The state or the position to ask about, by default the start.
        symmetry: Keep one state of each class that the game's `canonical` gives.
        max_states: Stop after asking for the moves of this many.
        payoff_range: The least and the most that a finished game can pay, which spares proving
            that no win is larger. It is known anyway if `result` returns only constants.
        all_moves: Also prove each legal move, for `move_values`.
        who_wins: Prove only the outcome, and not by how much.
        seconds: Stop after about so long.
        engine: Whether to interpret the rules or compile them. "auto" compiles once the proof
            proves long. The value is the same either way.
        threads: How many to use on compiled rules. By default, one for each core.

    Returns:
        The value, a move that secures it, and the strategy that proves it.

    Raises:
        TooLargeError: The work passes `max_states` or `seconds`, or states on loops fill the
            memory available. The message, and the error's `bounds`, say what was established.
        CompileError: `engine` is "compiled", and the rules do not compile.
        RulesError: The rules break their contract, or raise.
        InputError: The game has chance, or a result lies outside `payoff_range`.

    Examples:
        >>> import retrograph as rg
        >>> game = rg.load_game("connect-four", width=7, height=6)
        >>> proof = prove(game, at=rg.locate(game, after="3 3 2 2"))
        >>> proof.winner, proof.states < 2000
        ('X', True)
    """
    if max_states is not None:
        require_count(option("max_states"), max_states, 1)
    require_seconds(seconds)
    require_choice("engine", engine, ENGINES)
    deadline, rules = perf_counter() + (seconds or inf), Rules(as_game(game), symmetry)
    if traits_of(rules.game).has_dice:  # other games are refused where chance is met
        raise no_proof_with_chance()
    if has_estimates(rules.game):
        rules.evaluate = rules.game.evaluate
    payoffs = possible_payoffs(rules, checked_range(payoff_range))
    prover = Prover(rules, rules.origin(state_of(at)), payoffs, engine, thread_count(threads))
    prover.limit, prover.deadline = max_states or inf, deadline
    prover.interpreted.limit = prover.limit
    try:
        with spot_checks(rules, prover.interpreted.twin_of), closing(prover.later):
            if engine == "compiled":
                prover.compile(prover.later.now())
            proof = Proof(prover, all_moves, who_wins)
    except KeyboardInterrupt as stop:
        stop.add_note(f"The proof was stopped, {prover.so_far()}")
        raise
    prover.deadline = inf
    return proof
