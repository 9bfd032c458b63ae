"""Collects the states and moves that a file gives as text, and catches its contradictions."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

from ...errors import InputError, RefusedError, brief
from ...game import CHANCE, MAX, MIN, Move, Payoff, State
from ...rules import STUCK_PAYOFFS, as_payoff
from ...support.memory import require_memory
from ...support.text import TRUTH, read_number
from ...support.types import Data
from ..vocabulary import CHANCE_NAMES, PAYOFF_KEYS, TURN_NAMES
from .diagram import Diagram

MOST_MOVES = 5_000_000
STRIDE, RESERVE = 20_000, 150  # moves between two looks at memory; bytes a state for dicts to grow
TURNS = {"max": MAX, "min": MIN, "0": MAX, "1": MIN, "0.0": MAX, "1.0": MIN}
TURNS |= dict.fromkeys((*CHANCE_NAMES, "2", "2.0"), CHANCE)
OURS = "turn", "result", *PAYOFF_KEYS, "player"  # attributes of a state, read in any case
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
UNDIRECTED = "The graph is undirected, but moves have a direction. Make it a digraph."


def tidy(text: str) -> str:
    """Return a name without what cannot be seen: outer spaces, and how its accents are coded."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b"))


def too_many_moves() -> RefusedError:
    return RefusedError(f"There are over {MOST_MOVES:,} moves. Write the rules instead.")


class Builder:
    """Errors name the state, and the `line` if the reader keeps that up to date."""

    def __init__(self) -> None:
        self.diagram = Diagram(is_typed=True)
        self.line: int | None = None
        self._count = 0
        self._lines: dict[str, dict[State, int | None]] = {key: {} for key in (*OURS, "met")}
        self._names: dict[State, State] = {}  # so that equal names share their memory

    def settings(self, given: Mapping[str, object]) -> None:
        """Take the attributes of the whole graph."""
        ours = "start", "relative", "stuck", "endless", "scored", "players", "symmetry"
        for key, value in _present(given, ours):
            if key in ("relative", "scored", "symmetry"):
                if (value := TRUTH.get(tidy(str(value)).lower())) is None:
                    raise self.error(f"{key} must be true or false.")
            elif key == "stuck" and (value := tidy(str(value)).lower()) not in STUCK_PAYOFFS:
                raise self.error(f"stuck is {brief(value)}. Use loss, win or draw.")
            elif key == "endless":
                value = self._number(value, "endless")
            elif key == "players":
                value = _listed(value) or tuple(map(tidy, str(value).split(",")))
                if len(value) != 2 and not (len(value) == 1 and str(value[0]).isalpha()):
                    raise self.error(
                        'players must be two names, such as "X,O", or for a puzzle one word.'
                    )
            self.diagram.settings[key] = value

    def state(self, state: State, given: Mapping[str, object], label: str | None = None) -> None:
        """Take a state with any of its attributes, and the text that a drawing shows for it."""
        state = self._met(state)
        if label:
            self.diagram.labels[state] = label
            if isinstance(given.get("label", ""), str):  # so that an export has no markup
                given = {**given, "label": label}
        for key, value in _present(given, OURS):
            if key in OURS:
                self.fact(state, key, value)
            else:
                self.diagram.nodes.setdefault(state, {})[key] = value

    def fact(self, state: State, key: str, value: Data) -> None:
        """Take one of `OURS` for a state that has been met."""
        if key == "turn":
            value = self._turn(value, state)
        elif key == "result":
            value = self._number(value, "The result of", state)
        elif key in PAYOFF_KEYS and isinstance(value, str):
            number = None if _is_unclear(value) else _number_in(value)
            value = value if number is None else number
        earlier: Data = self.diagram.nodes.setdefault(state, {}).setdefault(key, value)
        line = self._lines[key].setdefault(state, self.line)
        if earlier != value and key in ("turn", "result"):
            first, second = (TURN_NAMES[v] if key == "turn" else v for v in (earlier, value))
            raise self.error(
                f"State {brief(state)} has two {key}s: {first}{f' on line {line}' if line else ''}"
                f", and {second}. Keep one."
            )
        if earlier != value:  # which is a fault only if the attribute comes to be read
            self.diagram.nodes[state][key] = f"{earlier} or {value}"[:100]
        if key == "result" and self.diagram.moves[state]:
            raise self._finished_yet_moving(state, "met")

    def move(self, source: State, target: State, name: Move | None = None) -> None:
        """Take a move, which by default is named by its target."""
        names = self._names
        source = names[source] if source in names else self._met(source)
        target = names[target] if target in names else self._met(target)
        if source in self._lines["result"]:
            raise self._finished_yet_moving(source, "result")
        self.diagram.moves[source].append((target if name is None else name, target))
        self.diagram.parents.setdefault(target, source)
        self._count += 1
        if self._count > MOST_MOVES:
            raise too_many_moves()
        if self._count % STRIDE == 0:
            require_memory(RESERVE * len(names))

    def edge(self, source: State, target: State, given: Mapping[str, object]) -> None:
        """Take an edge, whose `moves`, `move` or `label` name its moves."""
        naming = "moves", "move", "label"
        data = {
            key: tidy(value) if key in naming and isinstance(value, str) else value
            for key, value in _present(given, naming)
        }
        name = data.pop("moves", data.pop("move", data.get("label")))
        for one in (_listed(name) if "moves" in given else None) or (name,):
            self.move(source, target, one)
        if data:
            self.diagram.take_odds(source, target, data)
            self.diagram.edges.setdefault((source, target), {}).update(data)

    def declared(self, state: State) -> State:
        """Return an edge's end, in a format that lists its nodes first."""
        if state not in self._names:
            raise self.error(
                f"An edge names {brief(state)}, which is not among the nodes. "
                "Check its spelling, or add it."
            )
        return state

    def finished(self) -> Diagram:
        diagram, results = self.diagram, self._lines["result"]
        if isinstance(start := diagram.settings.get("start"), str) and start not in diagram.moves:
            diagram.settings["start"] = tidy(start)
        may_stick = "stuck" in diagram.settings or diagram.is_puzzle
        for state, moves in diagram.moves.items():
            if len(moves) > 1:
                _tell_apart(moves)
            elif results and not moves and state not in results and not may_stick:
                self.line = self._lines["met"].get(state)
                raise self.error(
                    f"State {brief(state)} has no move and no result, though others have results. "
                    "Check its spelling, or give it one."
                )
        return diagram

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line}: {message}" if self.line else message)

    def _met(self, state: State) -> State:
        if state not in self._names:
            self._names[state], self.diagram.moves[state] = state, []
            self._lines["met"][state] = self.line
        return self._names[state]

    def _finished_yet_moving(self, state: State, earlier: str) -> InputError:
        line = self._lines[earlier].get(state)
        return self.error(
            f"State {brief(state)} has a result, so it is finished, but it also has a move"
            f"{f' (see line {line})' if line else ''}. Remove one of them."
        )

    def _turn(self, value: object, state: State) -> int:
        if (turn := _turn_in(str(value))) is None:
            raise self.error(
                f"State {brief(state)} has turn {brief(value)}. Use MAX, MIN or CHANCE."
            )
        return turn

    def _number(self, value: Data, what: str, *owner: State) -> Payoff:
        is_text = isinstance(value, str)
        number = _number_in(value) if is_text else as_payoff(value)
        if number is None or (is_text and _is_unclear(value)):
            what = " ".join([what, *map(brief, owner)])
            if number is None:
                raise self.error(f"{what} is {brief(value)}. Use a number, inf or -inf.")
            raise self.error(f"{what}, {value}, could be thousands or decimals. Write no comma.")
        return number


@lru_cache(maxsize=100)
def _turn_in(text: str) -> int | None:
    return TURNS.get(_plain(text).lower().replace(",", "."))


@lru_cache(maxsize=10_000)
def _number_in(text: str) -> Payoff | None:
    return read_number(_plain(text).replace(",", "."))


def _is_unclear(text: str) -> bool:
    return ("," in text or "，" in text) and bool(
        re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", _plain(text))
    )


def _plain(text: str) -> str:
    """Return a turn or a number without full-width characters, or spaces between thousands."""
    return re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", tidy(text).translate(FULL_WIDTH))


def _present(given: Mapping[str, object], ours: Collection[str]) -> list[tuple[str, Data]]:
    """Return the attributes that have a value. Our own names are read in any case."""
    found = []
    for key, value in given.items():
        is_ours = str(key).lower() in ours
        if (
            value is not None
            and (tidy(value) if is_ours and isinstance(value, str) else value) != ""
        ):
            found.append((key.lower() if is_ours else key, value))
    return found


def _listed(value: object) -> tuple[Data, ...] | None:
    """Return a list that is given as one, or as JSON in a text."""
    if isinstance(value, str) and value.startswith('["'):
        try:
            value = list(map(str, json.loads(value)))
        except (ValueError, RecursionError):
            return None
    return tuple(value) if isinstance(value, list | tuple) else None


def _tell_apart(moves: list[tuple[Move, State]]) -> None:
    """Put moves to one state together, and add its target to a name that leads to several."""
    names, targets = zip(*moves, strict=True)
    if len(set(targets)) < len(moves):
        places = {target: place for place, target in enumerate(dict.fromkeys(targets))}
        moves.sort(key=lambda move: places[move[1]])
    if len(set(names)) < len(moves):
        uses = Counter(name for name, _ in set(moves))
        moves[:] = [(name if uses[name] == 1 else f"{name}→{to}", to) for name, to in moves]
