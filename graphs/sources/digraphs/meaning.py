"""What a digraph means as a game: what it says itself, and the defaults for the rest."""

from collections.abc import Sequence

from ...errors import InputError, brief
from ...game import CHANCE, MAX, MIN, Payoff, State
from ...rules import as_payoff, is_turn
from ..vocabulary import ALTERNATING, ODDS, TURN_NAMES, look_like_chances, odds_in
from .diagram import Diagram
from .odds import odds_of
from .synonyms import Synonyms


class Meaning:
    """`assumed` tells in one line which defaults were needed, and `notes` what was read how.

    If `literal`, payoffs and turns count only under our own names for them.
    """

    def __init__(self, diagram: Diagram, levels: Sequence[int] | None, literal: bool) -> None:
        if not diagram.moves:
            raise InputError("The graph is empty. A game needs at least its start.")
        self._diagram, self._defaults = diagram, list[str]()
        settings, synonyms = diagram.settings, Synonyms(diagram)
        self.turns, self.results = self._given_turns(), self._given_results()
        self._has_turns = bool(self.turns)
        if not literal:
            if not self.results and not {"stuck", "relative"} & settings.keys():
                self.results = synonyms.payoffs()
            if self.results and not (self.turns or levels or "relative" in settings):
                self.turns = synonyms.turns()
        self.estimates = synonyms.estimates()
        synonyms.note_the_unread()
        self.notes = synonyms.notes

        if diagram.is_puzzle:
            self.turns = dict.fromkeys(diagram.moves, MAX) | self.turns
        self.stuck = settings.get("stuck", None if self.results else "loss")
        self.relative = bool(settings.get("relative", not (self.results or self.turns or levels)))
        if levels and (self.turns or self.relative):
            raise InputError("The graph says who moves, so leave out levels.")
        self.start = self._start()
        if self.relative:
            self._check_relative()
        elif self.turns:
            self._complete_turns()
        else:
            self._count_turns(levels)
        rolled = [s for s, turn in self.turns.items() if turn == CHANCE and s not in self.results]
        are_rolled = set(rolled)
        self.has_dice, self.odds = bool(rolled), odds_of(diagram, rolled, self.notes)
        for (state, _), weights in diagram.odds.items():
            if self.turns.get(state) != CHANCE and any(odds_in(one) != 1 for one in weights):
                raise InputError(
                    f"The moves from {brief(state)} have odds, but a player makes them. {ODDS}"
                )
        chosen = (diagram.moves[state] for state, _ in diagram.edges if state not in are_rolled)
        if any(look_like_chances(move for move, to in some if move != to) for some in chosen):
            self.notes.append("Some labels look like probabilities. For that, set turn to CHANCE.")
        if "stuck" not in settings and self.stuck and not all(diagram.moves.values()):
            self._defaults.append("a player with no move loses, since no leaf has a result")
        self.assumed = f"Assumed: {'; '.join(self._defaults)}." if self._defaults else ""

    def _given_turns(self) -> dict[State, int]:
        turns = self._diagram.attribute("turn")
        for state, turn in turns.items():
            if not is_turn(turn):
                raise InputError(
                    f"State {brief(state)} has turn {brief(turn)}. "
                    "Use rg.MAX (0), rg.MIN (1) or rg.CHANCE (2)."
                )
        return {state: int(turn) for state, turn in turns.items()}

    def _given_results(self) -> dict[State, Payoff]:
        results = {}
        for state, result in self._diagram.attribute("result").items():
            if (payoff := as_payoff(result)) is None:
                raise InputError(
                    f"State {brief(state)} has result {brief(result)}. "
                    "Use a number, and never a bool or NaN."
                )
            if self._diagram.moves[state]:
                raise InputError(
                    f"State {brief(state)} has a result, so it is finished, but it also has "
                    "moves. Remove the result or the moves."
                )
            results[state] = payoff
        return results

    def _start(self) -> State:
        moves, parents = self._diagram.moves, self._diagram.parents
        if "start" in self._diagram.settings:
            start = self._diagram.settings["start"]
            if start.__hash__ is None or start not in moves:
                raise InputError(f"The start {brief(start)} is not a node. Name one that is.")
            return start
        start = next(iter(moves))
        tops = [state for state in moves if state not in parents]
        other = tops[0] if len(tops) == 1 and tops != [start] else None
        # Turns are counted from the top, and files often list their leaves first.
        is_leaf = self._diagram.is_typed and not moves[start]
        if other is not None and not self.relative and (is_leaf or not self._has_turns):
            start, other = other, None
        aside = "" if other is None else f", the first state, and not at {brief(other, 40)}"
        self._defaults.append(f"play starts at {brief(start, 40)}{aside}")
        return start

    def _check_relative(self) -> None:
        for state, turn in self.turns.items():
            if turn != MAX:
                raise InputError(
                    f"State {brief(state)} has turn {TURN_NAMES[turn]}, but in a relative graph "
                    "the mover is always MAX. Remove the turns, or relative."
                )
        if "relative" not in self._diagram.settings:
            self._defaults.append("turns alternate")

    def _count_turns(self, levels: Sequence[int] | None) -> None:
        """Give each state the turn of its ply."""
        moves, run = self._diagram.moves, levels or ALTERNATING
        phases, reached = {self.start: 0}, [self.start]
        for state in reached:  # grows as states are found
            phase = (phases[state] + 1) % len(run)
            for _, child in moves[state]:
                if child not in phases:
                    phases[child] = phase
                    reached.append(child)
                elif phases[child] != phase and self._turn_matters(child):
                    where = brief(child) + (" or after it" if len(run) > 2 else "")
                    raise InputError(
                        f"If turns {'go by levels' if levels else 'alternate'}, both players move "
                        f"at state {where}. Give each state its turn, or make the graph relative."
                    )
        for state in moves:
            if state not in phases:
                raise InputError(
                    f"The start does not lead to state {brief(state)}, so its turn is unknown. "
                    "Remove it, name the right start, or give each state its turn."
                )
        self.turns = {state: run[phase] for state, phase in phases.items()}
        self.turns |= {s: MAX for s in self.results if self.turns[s] == CHANCE}
        if not levels:
            self._defaults.append("MAX moves first, and turns alternate (levels=max,min)")

    def _complete_turns(self) -> None:
        """Give a state with no move to whoever did not move there."""
        moves, parents, turns = self._diagram.moves, self._diagram.parents, self.turns
        missing = dict.fromkeys(state for state in moves if state not in turns)
        for state in missing:
            if moves[state] or state not in parents:
                raise InputError(
                    f"State {brief(state)} has no turn, though others do. Give it one."
                )
        for state in missing:
            if turns[parents[state]] == CHANCE and self._turn_matters(state):
                raise InputError(f"Who is stuck at {brief(state)}? Give it a turn, or a result.")
            turns[state] = MIN if turns[parents[state]] == MAX else MAX
        if doubtful := set(filter(self._turn_matters, missing)):
            pairs = ((state, child) for state in moves for _, child in moves[state])
            for state, child in pairs:
                if child in doubtful and turns[state] == turns[child]:
                    self._defaults.append(
                        f"{TURN_NAMES[turns[child]]} is stuck at {brief(child, 40)}, which has no "
                        "turn, whoever moved there"
                    )
                    break

    def _turn_matters(self, state: State) -> bool:
        is_finished = state in self.results or self.stuck == "draw"
        return bool(self._diagram.moves[state]) or not is_finished
