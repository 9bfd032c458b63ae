"""Collects the states and moves that a file gives as text, and catches its contradictions."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

import networkx as nx

from ...errors import InputError, RefusedError, brief
from ...game import MAX, MIN, Move, Payoff, State
from ...rules import STUCK_PAYOFFS, as_payoff
from ...support.text import TRUTH, read_number
from ..plain import GraphGame

MOST_MOVES = 5_000_000
TURNS = {"max": MAX, "min": MIN, "0": MAX, "1": MIN, "0.0": MAX, "1.0": MIN}
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
UNDIRECTED = "The graph is undirected, but moves have a direction. Make it a digraph."


def tidy(text: str) -> str:
    """Return a name without what cannot be seen: outer spaces, and how its accents are coded."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b"))


class Builder:
    """Errors name the state, and the `line` if the reader keeps that up to date."""

    def __init__(self) -> None:
        self.graph: nx.DiGraph = nx.DiGraph()
        self.line: int | None = None
        self._moves = 0
        self._lines: dict[tuple[State, str], int | None] = {}

    def settings(self, given: Mapping[str, Any]) -> None:
        """Take the attributes of the whole graph."""
        for key, value in _present(given, "start relative stuck endless scored players symmetry"):
            if key in ("relative", "scored", "symmetry"):
                if (value := TRUTH.get(str(value).lower())) is None:
                    raise self.error(f"{key} must be true or false.")
            elif key == "stuck" and (value := str(value).lower()) not in STUCK_PAYOFFS:
                raise self.error(f"stuck is {brief(value)}. Use loss, win or draw.")
            elif key == "endless":
                value = self._number(value, "endless")
            elif key == "players":
                value = _listed(value) or tuple(map(tidy, str(value).split(",")))
                if len(value) != 2:
                    raise self.error('players must be two names, such as "X,O".')
            self.graph.graph[key] = value

    def state(self, state: State, given: Mapping[str, Any]) -> None:
        """Take a state with any of its attributes."""
        self.graph.add_node(state)
        for key, value in _present(given, "turn result"):
            if key == "turn":
                self._fact(state, key, self._turn(value, state))
            elif key == "result":
                self._fact(state, key, self._number(value, f"The result of {brief(state)}"))
                if self.graph.succ[state]:
                    raise self._finished_yet_moving(state, "moves")
            else:
                self.graph.nodes[state][key] = value

    def move(self, source: State, target: State, given: Mapping[str, Any]) -> None:
        """Take an edge, whose `moves`, `move` or `label` name its moves."""
        data = dict(_present(given, "moves move label"))
        name = data.pop("moves", data.pop("move", data.get("label", target)))
        names = (_listed(name) if "moves" in given else None) or (name,)
        self._moves += len(names)
        if self._moves > MOST_MOVES:
            raise RefusedError(f"There are over {MOST_MOVES:,} moves. Write the rules instead.")
        self._lines.setdefault((source, "moves"), self.line)
        self._lines.setdefault((target, "reached"), self.line)
        if (source, "result") in self._lines:
            raise self._finished_yet_moving(source, "result")
        self.graph.add_edge(source, target)
        edge = self.graph.succ[source][target]
        edge.update(data)
        edge.setdefault("moves", []).extend(names)

    def game(self) -> GraphGame:
        nodes = self.graph.nodes
        needs_results = "stuck" not in self.graph.graph and any(
            "result" in d for d in nodes.values()
        )
        for state, edges in self.graph.adjacency():
            if needs_results and not edges and "result" not in nodes[state]:
                self.line = self._lines.get((state, "reached"))
                raise self.error(
                    f"State {brief(state)} has no move and no result, though others have results. "
                    "Check its spelling, or give it one."
                )
            if len(edges) > 1:
                _tell_apart(edges)
        return GraphGame(self.graph)

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line}: {message}" if self.line else message)

    def _fact(self, state: State, key: str, value: Any) -> None:
        earlier = self.graph.nodes[state].setdefault(key, value)
        self._lines.setdefault((state, key), self.line)
        if earlier != value:
            first, second = (("MAX", "MIN")[v] if key == "turn" else v for v in (earlier, value))
            raise self.error(
                f"State {brief(state)} has two {key}s: {first}{self._where(state, key)}, "
                f"and {second}. Keep one."
            )

    def _finished_yet_moving(self, state: State, earlier: str) -> InputError:
        return self.error(
            f"State {brief(state)} has a result, so it is finished, but it also has a move"
            f"{self._where(state, earlier, ' (see line {})')}. Remove one of them."
        )

    def _where(self, state: State, key: str, phrase: str = " on line {}") -> str:
        return phrase.format(line) if (line := self._lines.get((state, key))) else ""

    def _turn(self, value: Any, state: State) -> int:
        if (turn := TURNS.get(_plain(str(value)).lower().replace(",", "."))) is None:
            raise self.error(f"State {brief(state)} has turn {brief(value)}. Use MAX, MIN, 0 or 1.")
        return turn

    def _number(self, value: Any, what: str) -> Payoff:
        value = _plain(value) if isinstance(value, str) else value
        if isinstance(value, str) and re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", value):
            raise self.error(f"{what}, {value}, could be thousands or decimals. Write no comma.")
        number = (
            read_number(value.replace(",", ".")) if isinstance(value, str) else as_payoff(value)
        )
        if number is None:
            raise self.error(f"{what} is {brief(value)}. Use a number, inf or -inf.")
        return number


def _plain(text: str) -> str:
    """Return a turn or a number without full-width characters, or spaces between thousands."""
    return re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text.translate(FULL_WIDTH))


def _present(given: Mapping[str, Any], ours: str) -> list[tuple[str, Any]]:
    """Return the attributes that have a value. Our own names are read in any case."""
    names, found = ours.split(), []
    for key, value in given.items():
        if key.lower() in names:
            key, value = key.lower(), tidy(value) if isinstance(value, str) else value
        if value is not None and value != "":
            found.append((key, value))
    return found


def _listed(value: Any) -> tuple[Any, ...] | None:
    """Return a list that is given as one, or as JSON in a text."""
    if isinstance(value, str) and value.startswith('["'):
        try:
            value = list(map(str, json.loads(value)))
        except (ValueError, RecursionError):
            return None
    return tuple(value) if isinstance(value, list | tuple) else None


def _tell_apart(edges: Mapping[State, dict[str, Any]]) -> None:
    """Add its target to a move's name where the same name leads to several states."""
    uses = Counter[Move](name for edge in edges.values() for name in set(edge["moves"]))
    for target, edge in edges.items():
        edge["moves"] = [name if uses[name] == 1 else f"{name}→{target}" for name in edge["moves"]]
