"""Answers as students type them. Each reader returns None for what it cannot make out."""

import re
import unicodedata
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from math import inf

from retrograph.graphs.support.text import read_number
from retrograph.solver.search.ranges import Range
from retrograph.teaching.nested import Arc

LONGEST = 2000  # letters of an answer
NOTHING = re.compile(
    r"-*|[/∅0]|\{ ?\}|\[ ?\]|n/?a|nil|"
    r"(no|none|nothing|zero)( ?(cuts?|arcs?|pruning|pruned|is|are))*"
)
SIGNS = {"≤": "<=", "≥": ">=", "=<": "<=", "=>": ">=", "⩽": "<=", "⩾": ">=", "∞": "inf", "⁄": "/"}
PHRASES = {  # the longer come first
    r"(is )?(at most|no more than|not more than|(less|smaller) than or equal to|up to)": "<=",
    r"(is )?(at least|no less than|not less than|(greater|more|larger) than or equal to)": ">=",
    r"(is )?((less|smaller) than|below|under)": "<",
    r"(is )?((greater|more|larger) than|above|over)": ">",
    r"(\S+) (or less|and below|or below|or lower)": r"<= \1",
    r"(\S+) (or more|and above|or above|or higher|or greater)": r">= \1",
    r"\b(cut|if|iff|when|for|all|any|only)\b": "",
    r"infinity|infty|oo": "inf",
}
OUTCOMES = {
    1: r"w|win|wins|won|winning|n|n-position",
    -1: r"l|lose|loses|loss|lost|losing|p|p-position",
    0: r"d|draw|draws|drawn|tie|tied",
}
NUMBER = r"[-+]?(?:inf|\d+(?:[./]\d+)?|\.\d+)"


def plain(text: str) -> str:
    """Return a text in lower case, with the signs of a plain keyboard."""
    text = re.sub(r"(\d)([¼-¾⅐-⅞])", r"\1 \2", text[:LONGEST])
    text = unicodedata.normalize("NFKC", text).casefold()
    for sign, typed in SIGNS.items():
        text = text.replace(sign, typed)
    return " ".join(re.sub("[−–—‐‑]", "-", text).split()).strip("'\"$ ").rstrip(". ")


def is_number(text: str, value: float) -> bool | None:
    """A decimal is right if it has two places or more, and the value rounds to it.

    >>> [is_number(text, 23 / 3) for text in ("23/3", "7,67", "v = 7 2/3", "7.7", "5/")]
    [True, True, True, False, None]
    """
    if re.search("[<>]", plain(text)):  # a bound, where a value is asked for
        return False
    *_, text = re.split("[=≈~]", re.sub(r"^(value|about)\b:?", "", plain(text)))
    text = re.sub(r"\s*/\s*|(?<=[-+])\s+", lambda found: found[0].strip(), text.strip())
    text = text.replace(",", ".")
    number = read_number(text)
    if mixed := re.fullmatch(r"([-+]?)(\d{1,9}) (\d{1,9}/[1-9]\d{0,8})", text):
        number = (int(mixed[2]) + float(Fraction(mixed[3]))) * (-1 if mixed[1] == "-" else 1)
    if number is None:
        return None
    places = len(found[1]) if (found := re.fullmatch(r"[-+]?\d*\.(\d\d+)", text)) else 12
    return abs(number) < 1e300 and abs(number - value) <= 0.5 / 10 ** min(places, 12) + 1e-12


def outcome_in(text: str) -> tuple[int, int | None] | None:
    """Return the first player's value, and any distance.

    >>> [outcome_in(text) for text in ("Wins in 3 plies", "W3", "-1", "second player wins")]
    [(1, 3), (1, 3), (-1, None), (-1, None)]
    """
    text = re.sub(
        r"\bby endless play\b|\bendless\b|\bpl(y|ies)\b|\bmoves?\b|[(),]", " ", plain(text)
    )
    who = r"(?:(?:the|an?|it's|is|first|1st|mover|player|(?P<other>second|2nd|opponent))\s+)*"
    for value, words in OUTCOMES.items():
        number = rf"{value:+}".replace("+", r"\+?") + r"(?:\.0+)?(?!\d)"
        pattern = rf"{who}(?:{words}|{number})\s*(?:in\s*)?(?P<plies>\d{{1,4}})?"
        if found := re.fullmatch(pattern, text.strip()):
            plies = int(found["plies"]) if found["plies"] else None
            return -value if found["other"] else value, plies
    return None


def node_in(text: str, root: str, moves: Mapping[str, str]) -> str | None:
    """Return the node that a first move leads to. `moves` has those by their other names.

    >>> [node_in(text, "A", {"0": "B"}) for text in ("b", "A -> B", "move 0, to B", "AB", "0")]
    ['B', 'B', 'B', 'B', 'B']
    """
    text = re.sub(
        r"\b(max|moves?|goes|go|plays?|to|from|node|state|the|is|best)\b", " ", plain(text)
    )
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=\d)\.0+$", "", text).upper())
    if len(words) == 1 and len(words[0]) == 2 and words[0][0] == root:
        words = list(words[0])
    named = {moves.get(word, word) for word in words[words[:1] == [root] and len(words) > 1 :]}
    return named.pop() if len(named) == 1 else None


def arcs_in(text: str, letters: Mapping[Arc, str]) -> set[Arc] | None:
    """An arc may be given by both its ends, by its lower one, or by the moves that reach that.

    >>> letters = {(): "A", (0,): "B", (0, 0): "C", (0, 1): "D"}
    >>> [arcs_in(text, letters) for text in ("B–D", "d", "bd", "B to D", "(0 1)", "none")]
    [{(0, 1)}, {(0, 1)}, {(0, 1)}, {(0, 1)}, {(0, 1)}, set()]
    """
    if NOTHING.fullmatch(text := plain(text)):
        return set()
    if not re.search("[a-z]", re.sub(r"\band\b", "", text)):
        groups = re.findall(r"[(\[]([^][()]*)[)\]]", text) or re.split(
            r"[;/&]|,? and |, |(?<=\.\d) ", text
        )
        arcs = {tuple(map(int, re.findall(r"\d{1,9}", group))) for group in groups}
        return arcs if arcs <= letters.keys() - {()} else None
    paths, arcs = {letter.lower(): path for path, letter in letters.items()}, set()
    text = re.sub(r"\b(and|cuts?|arcs?|edges?|pruned?|nodes?|the|are|is)\b", ",", text)
    text = re.sub(r"[(\[]\s*(\w+)[\s,]+(\w+)\s*[)\]]", lambda pair: _bracketed(pair, paths), text)
    text = re.sub(r"\s*(?:-+>?|→|>=?|\bto\b)\s*", "-", text)
    for word in re.findall(r"[\w-]+", text):
        splits = [[word[:at], word[at:]] for at in range(1, min(len(word), 4))]
        for ends in word.strip("-").split("-"), *splits:
            found = [paths.get(end) for end in ends]
            if found[-1] and all(b and b[:-1] == a for a, b in pairwise(found)):
                arcs.add(found[-1])
                break
        else:
            return None
    return arcs


def _bracketed(pair: re.Match[str], paths: Mapping[str, Arc]) -> str:
    """(C, I) is one arc if C is above I, and otherwise two."""
    is_arc = pair[1] in paths and paths.get(pair[2], ())[:-1] == paths[pair[1]]
    return f" {pair[1]}-{pair[2]} " if is_arc else pair[0]


def range_in(text: str) -> Range | None:
    """Return an interval, from inequalities, words or brackets.

    >>> [str(range_in(text)) for text in ("3 >= x", "at most 3", "(-inf, 3]", "x>2 and x=<5")]
    ['x ≤ 3', 'x ≤ 3', 'x ≤ 3', '2 < x ≤ 5']
    """
    text = plain(text)
    for phrase, sign in PHRASES.items():
        text = re.sub(phrase, sign, text)
    text = re.sub(r"^\s*x\s*(in|∈)", "", text)
    tight = text.replace(" ", "")
    if found := re.fullmatch(rf"([][(])({NUMBER})[,;]({NUMBER})([][)])", tight):
        above, below = "<=" if found[1] == "[" else "<", "<=" if found[4] == "]" else "<"
        tight = f"{found[2]}{above}x{below}{found[3]}"
    whole = Range("x")
    for clause in re.split(r"and|&+|[,;∧]", tight):
        if not (
            found := re.fullmatch(
                rf"(?:({NUMBER})([<>]=?|=)(?=x))?x?(?:([<>]=?|==?)({NUMBER}))?", clause
            )
        ):
            return None
        flipped = (found[2] or "").translate(str.maketrans("<>", "><"))
        for sign, number in (flipped, found[1]), (found[3], found[4]):
            if not sign:
                continue
            if (end := read_number(number)) is None:
                return None
            if "<" not in sign and (end, "=" not in sign) > (whole.low, not whole.has_low):
                whole = whole._replace(low=end, has_low="=" in sign and end > -inf)
            if ">" not in sign and (end, "=" in sign) < (whole.high, whole.has_high):
                whole = whole._replace(high=end, has_high="=" in sign and end < inf)
    return whole if whole != Range("x") else None
