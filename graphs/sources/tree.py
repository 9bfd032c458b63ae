"""Game trees, as nested lists or dicts and as text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import InputError, RefusedError, brief
from ..game import Game, Move, Payoff
from ..rules import as_payoff
from ..support.text import read_number

DEEPEST = 5_000  # levels of nesting
Path = tuple[Move, ...]

TOKEN = re.compile(
    r"""(?:\s|\#[^\n]*)*+
    (?P<token> [][{}(),:] | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*' | [“‘][^”’\n]*[”’]
             | [^][{}(),:\n\#]+ | \Z )""",
    re.VERBOSE,
)
CLOSERS = {"[": "]", "(": ")", "{": "}"}


class TreeGame(Game):
    """A tree as a game. MAX is at the root, and a state is the tuple of moves that reaches it."""

    scored = True

    def __init__(self, tree: Any) -> None:
        del self._arguments  # the tree is read once, and not kept
        # Branches are numbered, so that nothing has to recurse to copy or pickle a deep tree.
        self.branches: list[dict[Move, tuple[int | None, Payoff | None]]] = []
        numbers: dict[int, int] = {}  # by id, since a subtree may be used many times
        path: list[Move] = []
        stack = [self._open(tree, numbers, path)]
        while stack:
            branch, children = stack[-1]
            for move, child in children:
                path.append(move)
                if not isinstance(child, list | tuple | dict):
                    branch[move] = None, _leaf(child, path)
                elif id(child) not in numbers:
                    branch[move] = len(self.branches), None
                    stack.append(self._open(child, numbers, path))
                    break
                elif any(self.branches[numbers[id(child)]] is above for above, _ in stack):
                    raise InputError(
                        f"The tree contains itself at {brief(tuple(path))}. Use a graph."
                    )
                else:
                    branch[move] = numbers[id(child)], None
                path.pop()
            else:
                stack.pop()
                del path[-1:]

    def _open(self, tree: Any, numbers: dict[int, int], path: list[Move]) -> tuple[dict, Iterator]:
        if not tree:
            raise InputError(
                f"The tree has an empty branch at {brief(tuple(path))}. Give it a value."
            )
        if len(path) >= DEEPEST:
            raise RefusedError(
                f"The tree is over {DEEPEST:,} levels deep at {brief(tuple(path))}. Use a graph."
            )
        numbers[id(tree)] = len(self.branches)
        self.branches.append({})
        return self.branches[-1], iter(tree.items()) if isinstance(tree, dict) else enumerate(tree)

    def start(self) -> Path:
        return ()

    def turn(self, state: Path) -> int:
        return len(state) % 2

    def result(self, state: Path) -> Payoff | None:
        return self._at(state)[1]

    def moves(self, state: Path) -> list[tuple[Move, Path]]:
        branch = self._at(state)[0]
        return [
            (move, (*state, move)) for move in ({} if branch is None else self.branches[branch])
        ]

    def __contains__(self, state: Any) -> bool:
        try:
            return isinstance(state, tuple) and bool(self._at(state))
        except (KeyError, TypeError):
            return False

    def _at(self, state: Path) -> tuple[int | None, Payoff | None]:
        node: Any = 0, None
        for move in state:
            node = self.branches[node[0]][move]
        return node


def _leaf(value: Any, path: list[Move]) -> Payoff:
    payoff = read_number(value) if isinstance(value, str) else as_payoff(value)
    if payoff is None:
        raise InputError(
            f"The tree has {brief(value)} at {brief(tuple(path))}. A leaf is a number or ±inf."
        )
    return payoff


def parse_tree(text: str) -> Any:
    """Return the nested lists and dicts that a text spells. Nothing in it is run.

    >>> parse_tree("[[3, −∞], {left: 1/2, 'right': +inf}]")
    [[3, -inf], {'left': Fraction(1, 2), 'right': inf}]
    """
    tokens = _Tokens(text)
    if tokens.word not in CLOSERS:
        raise tokens.error("Expected [ or { to begin the tree")
    top: list[Any] = []
    stack: list[tuple[Any, int]] = [(top, 0)]  # each open branch, and where it began
    while True:
        branch, key = stack[-1][0], None
        if isinstance(branch, dict):
            key = tokens.take_name("a move's name")
            if key in branch:
                raise tokens.error(f"The move {brief(key)} is named twice", tokens.previous)
            if tokens.take() != ":":
                raise tokens.error("Expected : after a move's name", tokens.previous)
        began = tokens.place
        opens = tokens.word in CLOSERS
        child: Any = ({} if tokens.take() == "{" else []) if opens else tokens.take_number()
        if isinstance(branch, dict):
            branch[key] = child
        else:
            branch.append(child)
        if opens:
            if tokens.word == CLOSERS[text[began]]:
                raise tokens.error("This branch is empty; give it a value", began)
            if len(stack) > DEEPEST:
                raise tokens.error(f"The tree is over {DEEPEST:,} levels deep; use a graph", began)
            stack.append((child, began))
            continue
        while len(stack) > 1:
            opener = stack[-1][1]
            comma = tokens.word == "," and tokens.take()
            if tokens.word == CLOSERS[text[opener]]:
                tokens.take()
                stack.pop()
            elif not tokens.word:
                raise tokens.error(f"This {text[opener]} is never closed", opener)
            elif comma:
                break
            else:
                raise tokens.error(f"Expected a comma or {CLOSERS[text[opener]]}")
        else:
            if tokens.word:
                raise tokens.error("Expected nothing more after the tree")
            return top[0]


class _Tokens:
    def __init__(self, text: str) -> None:
        self.text, self._matches = text, TOKEN.finditer(text)
        self.word, self.place = "", 0
        self.take()

    def take(self) -> str:
        taken, self.previous = self.word, self.place
        if match := next(self._matches, None):
            self.word, self.place = match["token"].strip(), match.start("token")
        return taken

    def take_name(self, expected: str) -> str:
        if not self.word or self.word in "[]{}(),:":
            raise self.error(f"Expected {expected}" if self.word else "A bracket is never closed")
        word = self.take()
        if len(word) > 1 and word[0] == word[-1] == '"':
            try:
                return json.loads(word, strict=False)
            except ValueError:
                return word[1:-1]
        return word[1:-1] if word[0] in "'“‘" and word[-1] in "'”’" else word

    def take_number(self) -> Payoff:
        word = self.take_name("a number or a branch")
        if (number := read_number(word)) is None:
            problem = f"{brief(word, 30)} is not a number or ±inf"
            raise self.error(problem + "; is a comma missing" * (" " in word), self.previous)
        return number

    def error(self, problem: str, place: int | None = None) -> InputError:
        place = self.place if place is None else place
        begin = self.text.rfind("\n", 0, place) + 1
        line = f"line {self.text.count(chr(10), 0, place) + 1}, " * ("\n" in self.text.strip())
        before = self.text[max(begin, place - 20) : place].lstrip()
        after = self.text[place : place + 20].partition("\n")[0]
        return InputError(f"{problem}, at {line}column {place - begin + 1}: {before}▶{after}")
