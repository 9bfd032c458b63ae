"""A tree as an indented outline, with a node on each line."""

import re
from typing import NamedTuple

from ...errors import InputError, brief
from ...support.notes import note_once
from ..vocabulary import TURN_WORD, mover_in, named_number
from .model import Sketch
from .syntax import Parser
from .unknown import leaf_in, named_leaf

MARGIN = re.compile(r"(?:[\s│├└─|`•◦▪]|[-+*]+(?=\s|[^\W\di]|i(?!nf))|[-+*]{2,}(?= ))*+")
TURN_MARK = re.compile(
    rf"\s*[(\[]\s*({TURN_WORD.pattern}|chance)\s*[)\]]"
    r"|:\s*(max|min|chance)$|^(max|min|chance)\s+(?=[^\W\d])",
    re.I,
)
FORM = "An outline has the root on top, each child indented under its parent, and leaves as D: 3."


class _Line(NamedTuple):
    number: int
    indent: int
    text: str


def is_outline(text: str) -> bool:
    """It begins with a bare name, and the next line is indented."""
    first, second, *_ = [*_lines(text[:10_000])[:2], None, None]
    if not first or not second or second.indent <= first.indent:
        return False
    head = TURN_MARK.sub("", first.text)
    opens = head.startswith(("[", "{", "(")) or head.rstrip().endswith(("[", "{", "(", ",", "="))
    starts_bracket = second.text.startswith(("[", "{", "("))
    lists = re.search(r"[:=→]|->", head.rstrip(":")) and named_number(head)[1] is None
    return not (opens or lists or starts_bracket or head.count("(") > head.count(")"))


def read_outline(text: str) -> Sketch:
    lines = _lines(text)
    stack: list[tuple[int, list[Sketch]]] = [(lines[0].indent, [])]  # with the nodes at that indent
    # A mere space sets off a value only where nothing else does, or `Leaf 2` would be worth 2.
    pairs = (named_leaf(line.text) for line in lines)
    spaced = not any(name and number is not None for name, number in pairs)
    for line, after in zip(lines, [*lines[1:], None], strict=True):
        while len(stack) > 1 and line.indent < stack[-1][0]:
            stack.pop()
        if line.indent != stack[-1][0] or (len(stack) == 1 and stack[0][1]):
            problem = "is a second root" if len(stack) == 1 else "lines up with no node above it"
            raise InputError(f"line {line.number}: {brief(line.text, 40)} {problem}. {FORM}")
        children: list[Sketch] | None = [] if after and after.indent > line.indent else None
        node = _node(line, children, spaced)
        is_row = children is None and node.children and node.name is None and node.turn is None
        stack[-1][1].extend(node.children if is_row else [node])
        if after and children is not None:
            stack.append((after.indent, children))
    return stack[0][1][0]


def _lines(text: str) -> list[_Line]:
    lines = []
    for number, line in enumerate(text.expandtabs(4).split("\n"), 1):
        line = re.sub(r"(^|\s)#(\s.*|$)", "", line).rstrip()
        indent = MARGIN.match(line).end()  # type: ignore[union-attr]
        if line[indent:] and not line.lstrip().startswith("#"):
            lines.append(_Line(number, indent, line[indent:]))
    return lines


def _node(line: _Line, children: list[Sketch] | None, spaced: bool) -> Sketch:
    mark = TURN_MARK.search(line.text)
    turn = mover_in(mark[0].strip(" :()[]")) if mark else None
    text = TURN_MARK.sub("", line.text).strip().rstrip(":")
    if children is not None:
        name, estimate = named_number(text)
        if not name:  # a bare number is as likely to be the node's name
            name, estimate = text, None
            note_once("In an outline, a bare number that has children is read as a name.")
        return Sketch(children, estimate, name.strip("\"'") or None, turn)
    name, colon, rest = text.rpartition(":") if ":" in text else text.rpartition("=")
    words = re.findall(r"[^][\s,()]+", rest)
    if len(words) > 1 and (rest.lstrip().startswith("[") or None not in map(leaf_in, words)):
        leaves = Parser(f"[{rest.strip().strip('[]')}]", line.number).whole()
        return Sketch(leaves, name=name.strip() or None, turn=turn)
    name, payoff = named_leaf(text, spaced)
    if payoff is None or (not colon and re.search(r"(^|\s)[-+−]?\d[\d.,]*$", name)):
        raise InputError(
            f"line {line.number}: {brief(line.text, 40)} has no children, and not one value. {FORM}"
        )
    return Sketch(value=payoff, name=name.strip("\"'") or None, turn=turn)
