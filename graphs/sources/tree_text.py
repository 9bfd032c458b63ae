"""Game trees as people type them."""

import json
import re
from typing import Any

from ..errors import InputError, brief
from ..game import Payoff
from ..support.text import read_number
from .tree import DEEPEST

TOKEN = re.compile(
    r"""(?:\s|\#[^\n]*)*+
    (?P<token> [][{}(),:] | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*' | [“‘][^”’\n]*[”’]
             | [^][{}(),:\n\#]+ | \Z )""",
    re.VERBOSE,
)
CLOSERS = {"[": "]", "(": ")", "{": "}"}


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
            if " " in word:
                problem += "; is a comma missing"
            raise self.error(problem, self.previous)
        return number

    def error(self, problem: str, place: int | None = None) -> InputError:
        place = self.place if place is None else place
        begin = self.text.rfind("\n", 0, place) + 1
        line = (
            f"line {self.text.count(chr(10), 0, place) + 1}, " if "\n" in self.text.strip() else ""
        )
        before = self.text[max(begin, place - 20) : place].lstrip()
        after = self.text[place : place + 20].partition("\n")[0]
        return InputError(f"{problem}, at {line}column {place - begin + 1}: {before}▶{after}")
