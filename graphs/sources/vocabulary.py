"""The words that people use for the parts of a game, in trees, graphs and tables alike."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import inf

from ..errors import InputError, brief
from ..game import CHANCE, MAX, MIN, Payoff
from ..rules import as_payoff
from ..support.notes import note
from ..support.text import read_number
from ..support.typed import typed
from ..support.types import Data

PAYOFF_KEYS = "value", "payoff", "utility", "score"  # besides "result"
TURN_KEYS = "player", "mover", "tomove", "type", "kind"  # besides "turn"
ESTIMATE_KEYS = "estimate", "heuristic", "evaluation", "eval"
CHANCE_KEYS = "odds", "probability", "prob", "chance"
# Keys that would make it another game if they were passed over.
LIKE_ODDS = re.compile(r"ps?|pr|.*(odds|chances?|likelihoods?|probabilit\w+|prob[as]{0,2})(\W.*)?")
LIKE_REWARDS = re.compile(
    r".*(reward|pay(off|out)|utilit(y|ie)|cost|prize|penalt(y|ie)|bonus)s?(\W.*)?|(gain|point|score)s?"
)
CHANCE_NAMES = "chance", "expect", "expected", "avg", "random", "nature", "exp"
TURN_NAMES = "MAX", "MIN", "CHANCE"
ALTERNATING = MAX, MIN
TURN_WORD = re.compile(r"(max|min)(?:imi[sz](?:er|ing))?(?:[ _-]?(?:node|player))?", re.IGNORECASE)
MENTION = re.compile(r"(?<![^\W\d_])(max|min)(?![^\W\d_])", re.IGNORECASE)
IS_MAX_KEYS = "ismax", "ismaxnode", "maximizing", "ismaximizing", "maximizingplayer"
PROBABILITY = re.compile(
    r"[(\[]?\s*(?:\bp(?:rob)?\s*=\s*)?(?<![\w.])"
    r"(?P<number>\d+(?:\.\d+)?\s?%|[01]?\.\d+|\d+/\d+)(?![\w.])\s*[)\]]?"
)
ODDS = "Odds go on the moves from a node whose turn is CHANCE. Mark that node, or rename them."
WRITTEN = 14  # characters, past which a float was computed and not typed
SETS_OFF = " \t\n:=([|"  # what may stand between a name and its number


@lru_cache(maxsize=1000)
def plain_key(key: object) -> str:
    """Return a key as it is compared: "To move" and "to_move" are both "tomove"."""
    return re.sub(r"[\s_-]", "", key.lower()) if isinstance(key, str) else ""


def is_like_odds(key: object) -> bool:
    return bool(LIKE_ODDS.fullmatch(plain_key(key)))


def refuse_unread(keys: Iterable[object], where: str) -> None:
    """Raise if one of some keys that cannot be used looks like odds or rewards."""
    for key in keys:
        if is_like_odds(key):
            raise InputError(f"{brief(key)} {where} looks like odds, but cannot be used. {ODDS}")
        if LIKE_REWARDS.fullmatch(plain_key(key)):
            raise InputError(
                f"{brief(key)} {where} looks like a payoff, but only the end of a game pays. "
                "Give each end its total as its result, or rename that."
            )


def number_in(value: object) -> Payoff | None:
    """Return the payoff that a number, or its text, stands for."""
    return read_number(value) if isinstance(value, str) else as_payoff(value)


def margin(first: Data, second: object) -> Payoff:
    """Return the payoff to MAX from those of both players."""
    half = (first - second) / 2
    return int(half) if half % 1 == 0 else half


def turn_in(value: object) -> int | None:
    """Return the player that a word such as "max" or "Minimizer" names."""
    word = TURN_WORD.fullmatch(value.strip()) if isinstance(value, str) else None
    return TURN_NAMES.index(word[1].upper()) if word else None


def mover_in(value: object) -> int | None:
    """Return the same, or CHANCE for a word such as "chance"."""
    is_chance = plain_key(value).removesuffix("node").strip() in CHANCE_NAMES
    return CHANCE if is_chance else turn_in(value)


def odds_in(value: Data) -> Data:
    """Return the weight that a number or its text stands for. A decimal is taken as it is written.

    >>> [str(odds_in(text)) for text in (3, 0.7, "1/6", "12.5%", "heads")]
    ['3', '7/10', '1/6', '1/8', 'None']
    """
    is_percentage = isinstance(value, str) and value.rstrip().endswith("%")
    number: Data = number_in(value.rstrip()[:-1] if is_percentage else value)
    if isinstance(number, float) and abs(number) < inf and len(repr(number)) <= WRITTEN:
        value, number = value if isinstance(value, str) else repr(number), Fraction(repr(number))
    if isinstance(value, str) and (is_percentage or isinstance(number, Fraction)):
        with suppress(ValueError, ZeroDivisionError):
            return typed(value) if number is not None and 0 < number < inf else number
    return number / Fraction(100) if is_percentage and number is not None else number


def probability_in(name: object) -> tuple[str, Data]:
    """Return a name without the probability that is written in it, and that or None.

    >>> [(name, str(chance)) for name, chance in map(probability_in, ("hit (20%)", "p=.5", "3"))]
    [('hit', '1/5'), ('', '1/2'), ('3', 'None')]
    """
    text = str(name) if isinstance(name, str | float | Fraction) else ""
    if len(text) > 200 or len(found := list(PROBABILITY.finditer(text))) != 1:
        return text, None
    rest = text[: found[0].start()] + text[found[0].end() :]
    return rest.strip(" :,-"), odds_in(found[0]["number"])


def are_probabilities(weights: Sequence[Data]) -> bool:
    """Return whether some numbers add up to 1, as far as two decimals each would."""
    return (
        None not in weights
        and min(weights) > 0
        and abs(sum(weights) - 1) <= min(len(weights) / 200, 0.05)
    )


def look_like_chances(names: Iterable[object]) -> bool:
    """Return whether there is a probability in each of some names, and those add up to 1."""
    weights = []
    for name in names:
        if (weight := probability_in(name)[1]) is None:
            return False
        weights.append(weight)
    return len(weights) > 1 and are_probabilities(weights)


def turn_mentioned(text: object) -> int | None:
    """Return the one player that a name or a label mentions, as "B (MIN)" and "max2" do."""
    words = {word.upper() for word in MENTION.findall(text)} if isinstance(text, str) else set()
    return TURN_NAMES.index(words.pop()) if len(words) == 1 else None


def named_number(text: str, spaced: bool = False) -> tuple[str, Payoff | None]:
    """Return a text's name and its number. Only if `spaced` does a mere space set that off.

    >>> [named_number(text) for text in ("3", "D = −2", "D (1/2)", "node 7")]
    [('', 3), ('D', -2), ('D', Fraction(1, 2)), ('node 7', None)]
    """
    text = text.strip()
    body = text.rstrip(")]}$").lstrip("{$").rstrip()
    begin = max(map(body.rfind, SETS_OFF)) + 1
    name, number = body[:begin].rstrip(SETS_OFF), read_number(body[begin:])
    is_sum = name and (name[-1] in "+-−–*/," or not re.search(r"\w", name))  # as in 3 - 1
    if (
        number is None
        or is_sum
        or (name and not spaced and not body[len(name) : begin].strip(" \t"))
    ):
        return text, None
    return name, number


def read_levels(levels: str | Iterable[str | int]) -> tuple[int, ...]:
    """Return who moves at each ply, as the shortest run that repeats.

    >>> read_levels("min, MAX, min, max")
    (1, 0)
    """
    words = levels.replace(",", " ").split() if isinstance(levels, str) else levels
    turns = [_level(word) for word in words] if isinstance(words, Iterable) else []
    if not turns or None in turns:
        raise InputError(
            f"levels cannot be {brief(levels)}. Say who moves at each ply, such as min,max."
        )
    if len(turns) == 1:
        note(f"With that one level, {TURN_NAMES[turns[0] or 0]} moves at every ply.")
    size = next(n for n in range(1, len(turns) + 1) if turns == turns[n:] + turns[:n])
    return tuple(turn or 0 for turn in turns[:size])


def _level(word: object) -> int | None:
    return word if type(word) is int and word in (MAX, MIN, CHANCE) else mover_in(word)


def listed(names: Sequence[object], most: int = 5) -> str:
    """Return some names for a note, each in quotes."""
    return ", ".join(brief(name, 30) for name in names[:most]) + (", …" if names[most:] else "")
