"""Gambit's extensive form (.efg), for two players, a constant sum and perfect information."""

import re
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest

from ...errors import InputError, brief
from ...game import CHANCE
from ..digraphs.builder import Builder
from ..digraphs.diagram import Diagram
from ..vocabulary import margin, odds_in
from .decoding import decoded

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",]+', re.DOTALL)
NUMBER = re.compile(r"[-+]?(\d{1,50}(\.\d{0,50})?|\.\d{1,50})([eE][-+]?\d{1,3}|/[1-9]\d{0,49})?")
Payoffs = tuple[Fraction, Fraction]


@dataclass
class _Node:
    name: str
    payoffs: Payoffs  # gathered from the root down to here
    turn: int | None = None
    actions: list[str] = field(default_factory=list)
    odds: list[str] = field(default_factory=list)
    children: list[int] = field(default_factory=list)


def read(data: bytes) -> Diagram:
    tokens = _Tokens(decoded(data))
    if tokens.take().upper() != "EFG":
        raise InputError("This is not a Gambit game, which begins with EFG 2 R.")
    tokens.take(), tokens.take(), tokens.string()
    players = tokens.group()
    if len(players) != 2:
        raise InputError(f"The game has {len(players)} players, but only two can be solved.")
    tokens.string()
    nodes = _Reader(tokens).nodes()

    builder, uses = Builder(), Counter(node.name for node in nodes)
    plain = {name for name, count in uses.items() if name and count == 1 and "#" not in name}
    names = [n.name if n.name in plain else f"{n.name}#{i + 1}" for i, n in enumerate(nodes)]
    builder.settings({"start": names[0], "scored": True})
    builder.settings({"players": players if all(players) else None})
    for name, node in zip(names, nodes, strict=True):
        result = None if node.actions else margin(*node.payoffs)
        builder.state(name, {"turn": node.turn if len(nodes) > 1 else 0, "result": result})
        for action, child, odds in zip_longest(node.actions, node.children, node.odds):
            if odds is None or odds_in(odds) != 0:  # Gambit allows what cannot happen
                builder.edge(name, names[child], {"move": action, "odds": odds})
    return builder.finished()


class _Reader:
    def __init__(self, tokens: "_Tokens") -> None:
        self.tokens = tokens
        self.outcomes: dict[int, Payoffs] = {0: (Fraction(0), Fraction(0))}
        self.information_sets: set[tuple[int, int]] = set()
        self.dice: dict[int, list[str]] = {}  # the outcomes of chance's information sets
        self.total: Fraction | None = None

    def nodes(self) -> list[_Node]:
        """Return the nodes, which the file lists parents first."""
        nodes: list[_Node] = []
        unfilled: list[_Node] = []
        while unfilled or not nodes:
            node = self.node(unfilled[-1].payoffs if unfilled else self.outcomes[0])
            if unfilled:
                unfilled[-1].children.append(len(nodes))
                if len(unfilled[-1].children) == len(unfilled[-1].actions):
                    unfilled.pop()
            nodes.append(node)
            if node.actions:
                unfilled.append(node)
        if self.tokens.word:
            self.tokens.take()
            raise self.tokens.error("The tree is complete, but more follows. Check the actions.")
        return nodes

    def node(self, above: Payoffs) -> _Node:
        tokens = self.tokens
        kind = tokens.take().lower()
        if kind not in ("p", "c", "t"):
            raise tokens.error(f"Expected a node, p, c or t, not {brief(kind, 30)}.")
        node = _Node(tokens.string(), above)
        if kind == "p":
            player, information_set = tokens.integer(), tokens.integer()
            if (player, information_set) in self.information_sets:
                raise tokens.error(
                    "Two nodes share an information set, and hidden information cannot be solved."
                )
            self.information_sets.add((player, information_set))
            tokens.string()
            node.turn, node.actions = player - 1, tokens.group()
            if player not in (1, 2) or not node.actions:
                raise tokens.error("A decision needs player 1 or 2, and at least one action.")
        if kind == "c":
            number, _ = tokens.integer(), tokens.string()
            words = tokens.group() if tokens.word == "{" else self.dice.get(number, [])
            self.dice[number], node.turn = words, CHANCE
            node.actions, node.odds = words[::2], words[1::2]
            if not words or len(words) % 2 or not all(map(NUMBER.fullmatch, node.odds)):
                raise tokens.error('A chance node needs outcomes, as in { "H" 1/2 "T" 1/2 }.')
        first, second = self.outcome()
        node.payoffs = above[0] + first, above[1] + second
        if kind == "t":
            self.total = sum(node.payoffs, Fraction()) if self.total is None else self.total
            if sum(node.payoffs) != self.total:
                raise tokens.error(
                    f"The game is not zero-sum or constant-sum: the payoffs add up to "
                    f"{sum(node.payoffs)} here, and to {self.total} before."
                )
        return node

    def outcome(self) -> Payoffs:
        tokens = self.tokens
        number, _ = tokens.integer(), tokens.string()
        if tokens.word == "{":
            words = [word.replace("−", "-") for word in tokens.group()]
            if len(words) != 2 or not all(map(NUMBER.fullmatch, words)):
                raise tokens.error(f"Expected two payoffs, such as 1 -1/2, not {brief(words, 40)}.")
            try:
                payoffs = Fraction(words[0]), Fraction(words[1])
            except ValueError:
                raise tokens.error("A fraction needs whole numbers.") from None
            if self.outcomes.setdefault(number, payoffs) != payoffs:
                raise tokens.error(f"Outcome {number} has other payoffs earlier. Renumber it.")
        if number not in self.outcomes:
            raise tokens.error(f"Outcome {number} has no payoffs. Give them in braces.")
        return self.outcomes[number]


class _Tokens:
    def __init__(self, text: str) -> None:
        self.text, self.matches = text, TOKEN.finditer(text)
        self.word, self.next_place = " ", 0
        self.take()

    def take(self) -> str:
        taken, self.place = self.word, self.next_place
        if not taken or taken == '"':
            raise self.error("The file ends in the middle of the game. Check that it is whole.")
        match = next(self.matches, None)
        self.word, self.next_place = (match[0], match.start()) if match else ("", self.place)
        return taken

    def string(self) -> str:
        """Return a quoted text if one comes next."""
        if not self.word.startswith('"'):
            return ""
        return " ".join(re.sub(r'\\(["\\])', r"\1", self.take()[1:-1]).split())

    def integer(self) -> int:
        if not re.fullmatch("[0-9]{1,18}", word := self.take()):
            raise self.error(f"Expected a whole number, not {brief(word, 30)}.")
        return int(word)

    def group(self) -> list[str]:
        if self.take() != "{":
            raise self.error("Expected a list in braces.")
        items = []
        while self.word != "}":
            items.append(self.string() if self.word.startswith('"') else self.take())
        self.take()
        return items

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.text.count(chr(10), 0, self.place) + 1}: {message}")
