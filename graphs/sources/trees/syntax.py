"""Brackets and lines as people type them, turned into plain data. Nothing is run."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field

from ...errors import InputError, brief
from ...support.text import read_number
from ...support.types import Data, Fields
from ..vocabulary import CHANCE_NAMES, turn_in
from .calls import CONSTANTS, Named, constructed
from .model import DEEPEST
from .unknown import leaf_in

QUOTED = r""" "(?:[^"\\\n]|\\.)*+" | '[^'\n]*' | [“‘][^”’\n]*[”’] """
GAP = r"(?:\s|(?:\#|//)[^\n]*)*+"
TOKEN = re.compile(
    rf"{GAP} (?P<token> [][{{}}(),:] | {QUOTED} | (?:[^][{{}}(),:\s\#=]|[ \t]*+=[ \t]*+)++ | \Z )",
    re.VERBOSE,
)
HEAD = re.compile(
    rf"""(?:[\s,;]|(?:\#|//)[^\n]*)*+
    (?: (?P<name> {QUOTED} | [^][{{}}(),:;=\n\#]{{1,200}}? ) [ \t]*+
        (?::|=|(?P<arrow>-+>|→)) [ \t]*+ | \Z )""",
    re.VERBOSE,
)
LONE_NUMBER = re.compile(
    r"([^\s,;#]+)(?=[ \t]*(?:$|[;#]|,?[ \t]*[^\s,:=]+[ \t]*[:=]))", re.MULTILINE
)
REST_OF_LINE = re.compile(r"[^;\n#]*")
SEPARATOR = re.compile(r"(?<![\d.])\d{1,3},(?P<group>\d{3})(?![\d])")
INFINITY = re.compile(r"""float\(["']([-+]?)inf(?:inity)?["']\)|\b(?:math|np|numpy)\.inf\b""")
CLOSERS = {"[": "]", "(": ")", "{": "}"}


class Lines(list[Named]):
    """Lines of the form `name: children` or `name = value`."""


@dataclass
class _Bracket:
    place: int
    name: str | None  # that stands before it
    groups: list[list[Data]] = field(default_factory=lambda: [[]])  # of items, between commas
    starts: list[int] = field(default_factory=list)  # of each group
    is_flat: bool = True


class _Bare(str):
    """A word without quotes."""


class Parser:
    """Numbers become numbers, other words texts, and brackets lists, tuples and dicts.

    >>> Parser("[[3 −∞], {left: 1/2, 'right': +inf}]").whole()
    [[3, -inf], {'left': Fraction(1, 2), 'right': inf}]
    """

    def __init__(self, text: str, first_line: int = 0) -> None:
        self.text, self.first_line = INFINITY.sub(r"\1inf", text), first_line
        self.word, self.place, self.end = "", 0, 0
        self.calls = False  # whether a word just before a bracket is that bracket's name
        self._call_counts: Counter[str] | None = None
        self._take()

    def whole(self) -> Data:
        """Return the one item that the text spells, or else its lines."""
        if self.word not in CLOSERS and HEAD.match(self.text):
            return self._lines()
        if self.word not in CLOSERS and self.text[self.end : self.end + 1] not in ("[", "("):
            raise self.error("Expected a tree, such as [[3, 12], [2, 4]] or A: [B, C]")
        item = self._item()
        if self.word == ";":
            self._take()
        if self.word:
            raise self.error("Expected nothing more after the tree")
        return item

    def error(self, problem: str, place: int | None = None) -> InputError:
        text, place = self.text, self.place if place is None else place
        begin = text.rfind("\n", 0, place) + 1
        where = f"line {self.first_line}"
        if not self.first_line:
            line = f"line {text.count(chr(10), 0, place) + 1}, " if "\n" in text.strip() else ""
            where = f"{line}column {place - begin + 1}"
        before = text[max(begin, place - 20) : place].lstrip()
        after = text[place : place + 20].partition("\n")[0]
        return InputError(f"{problem}, at {where}: {before}▶{after}")

    def blame(self, word: str) -> InputError | None:
        """Return an error at the first place of a word that should have been a number."""
        found = re.search(rf"(?<![^][\s(){{}},:=\"']){re.escape(word)}(?!\w)", self.text)
        problem = f"{brief(word, 30)} is not a number, ±inf or ?, as the leaves are in [B, 3, 12]"
        return self.error(problem, found.start()) if found else None

    def _take(self) -> str:
        taken, self.previous_end = self.word, self.end
        match = TOKEN.match(self.text, self.end)
        assert match  # any character begins some token
        self.word, (self.place, self.end) = match["token"], match.span("token")
        return taken

    def _lines(self) -> Lines:
        lines, text, place, line, counted = Lines(), self.text, 0, 1, 0
        while (head := HEAD.match(text, place)) and head["name"]:
            if head["name"].startswith("- "):
                raise self.error("YAML is not read; use JSON, or an outline", head.start("name"))
            self.end = head.end()
            self._take()
            number = LONE_NUMBER.match(text, head.end())
            if self.word in CLOSERS or (
                text[self.end : self.end + 1] == "(" and self.place == head.end()
            ):
                item, place = self._item(), self.previous_end
            elif number and not head["arrow"] and leaf_in(number[1]) is not None:
                item, place = _value(_Bare(number[1])), number.end()
            else:
                place = REST_OF_LINE.match(text, head.end()).end()  # type: ignore[union-attr]
                line, counted = line + text.count("\n", counted, place), place
                item = Parser(f"[{text[head.end() : place]}]", line).whole()
            lines.append(Named(_unquoted(head["name"].strip()), item))
        if not head:
            self.end = place
            self._take()
            raise self.error("Expected a line such as A: [B, C] or B = 3")
        return lines

    def _item(self) -> Data:
        """Read one bracket, with any name before it."""
        name = None if self.word in CLOSERS else _unquoted(self._take())
        self.calls = name is not None or bool(
            re.match(r"\[\s*\w+\(", self.text[self.place : self.place + 99])
        )
        stack = [_Bracket(self.place, name)]
        self._take()
        while True:
            bracket, word = stack[-1], self.word
            group, closer = bracket.groups[-1], CLOSERS[self.text[bracket.place]]
            if len(bracket.starts) < len(bracket.groups):
                bracket.starts.append(self.place)
            if word in CLOSERS:
                if len(stack) >= DEEPEST:
                    raise self.error(f"The tree is over {DEEPEST:,} levels deep; use a graph")
                bracket.is_flat = False
                stack.append(_Bracket(self.place, self._name_before(group, closer)))
            elif word == closer:
                item = self._closed(stack.pop())
                if not stack:
                    self._take()
                    return item
                stack[-1].groups[-1].append(item)
            elif not word:
                raise self.error(f"This {self.text[bracket.place]} is never closed", bracket.place)
            elif word in "])}":
                raise self.error(f"Expected a comma or {closer}")
            elif word == ",":
                if not group:
                    raise self.error("Expected a number or a branch")
                bracket.groups.append([])
            else:
                group.append(... if word == ":" else _unquoted(word, _Bare))
            self._take()

    def _name_before(self, group: list[Data], closer: str) -> str | None:
        if not group or not isinstance(group[-1], _Bare) or closer == "}":
            return None
        if not group[-1].rstrip().endswith("=") and not (
            self.calls and self.previous_end == self.place
        ):
            return None
        keyword, equals, name = (word.strip() for word in group.pop().rpartition("="))
        if equals:
            group += [_Bare(keyword), ...]
        return name or None

    def _closed(self, bracket: _Bracket) -> Data:
        groups = list(zip(bracket.groups, bracket.starts, strict=True))
        has_commas = len(groups) > 1
        groups = groups if groups[-1][0] else groups[:-1]
        item: Data
        if self.text[bracket.place] == "{" and (not groups or any(... in one for one, _ in groups)):
            item = self._dict(groups)
        elif has_commas or (groups and ... in groups[0][0][2:3]) or not groups:
            item = [self._one(*pair) for pair in groups]
        else:
            item = self._spaced(*groups[0])
        if bracket.is_flat and has_commas:
            self._refuse_separators(bracket.place)
        item = tuple(item) if self.text[bracket.place] == "(" else item
        if bracket.name is not None and isinstance(item, tuple) and self._constructs(bracket.name):
            return constructed(bracket.name, item)
        return item if bracket.name is None else Named(bracket.name, item)

    def _constructs(self, name: str) -> bool:
        """A name that is called again and again is a class's, and no node's."""
        if self._call_counts is None:
            self._call_counts = Counter(re.findall(r"(\w+)\(", self.text))
        is_class = self._call_counts[name] > 1 or name == "dict" or name.lower().endswith("node")
        return is_class and turn_in(name) is None and name.lower() not in CHANCE_NAMES

    def _dict(self, groups: list[tuple[list[Data], int]]) -> Fields:
        found = {}
        for group, place in groups:
            if not isinstance(pair := self._one(group, place) if ... in group else None, Named):
                raise self.error("Expected : after a move's name", place)
            if pair.name in found:
                raise self.error(f"The move {brief(pair.name)} is named twice", place)
            found[pair.name] = pair.item
        return found

    def _one(self, group: list[Data], place: int) -> Data:
        """Return what stands between two commas. Names may have spaces there."""
        if len(group) == 1 and group[0] is not ...:
            return _value(group[0])
        name, rest = None, group
        if ... in group:
            colon = group.index(...)
            name, rest = _joined(group[:colon]), group[colon + 1 :]
            if name is None or not rest:
                raise self.error("Expected a name before the colon, and a value after it", place)
        item = rest[0] if len(rest) == 1 else _joined(rest)
        is_numbers = len(rest) > 1 and item and all(leaf_in(w) is not None for w in rest)
        if item is None or item is ... or is_numbers:
            raise self.error("Expected one item here; is a comma missing", place)
        return _value(item) if name is None else Named(str(name), _value(item))

    def _spaced(self, group: list[Data], place: int) -> list[Data]:
        items, number = [], 0
        while number < len(group):
            size = 3 if ... in group[number + 1 : number + 2] else 1
            items.append(self._one(group[number : number + size], place))
            number += size
        for word in group[1:]:
            if isinstance(word, _Bare) and re.fullmatch(r"0\d\d", word):
                raise self.error(f"{word} looks like thousands; write 1000 with no space", place)
        return items

    def _refuse_separators(self, opener: int) -> None:
        """A comma within a number shows by a 0 after it, or by the space after the others."""
        inside = self.text[opener : self.place]
        if found := list(SEPARATOR.finditer(inside)):
            tight = len(re.findall(r",\S", inside))
            is_spaced = tight < inside.rstrip().rstrip(",").count(",")
            zeros = [match for match in found if match["group"].startswith("0")]
            if zeros or (is_spaced and tight == len(found)):
                match = (zeros or found)[0]
                raise self.error(
                    f"{match[0]} could be one number or two; write {match[0].replace(',', '')} "
                    f"or {match[0].split(',')[0]}, {int(match['group'])}",
                    opener + match.start(),
                )


def _unquoted(word: str, bare: type[str] = str) -> str:
    if len(word) > 1 and word[0] == word[-1] == '"':
        try:
            return json.loads(word, strict=False) if "\\" in word else word[1:-1]
        except ValueError:
            return word[1:-1]
    return word[1:-1] if len(word) > 1 and word[0] in "'“‘" and word[-1] in "'”’" else bare(word)


def _joined(words: list[Data]) -> str | None:
    """Return the one text that some words make, or None."""
    if len(words) == 1 and isinstance(words[0], str):
        return words[0]
    is_bare = words and all(isinstance(word, _Bare) for word in words)
    return _Bare(" ".join(words)) if is_bare else None


def _value(item: object) -> Data:
    if not isinstance(item, _Bare):
        return item
    number = read_number(item)
    return CONSTANTS.get(item, str(item)) if number is None else number
