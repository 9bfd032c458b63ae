"""Leaves whose values are not given: `?`, and `?x` for one that has a name."""

import re
from dataclasses import dataclass

from ...game import Payoff
from ..vocabulary import named_number, number_in

MARK = re.compile(r"\?([^\W\d]\w{0,19})?(?=[\s)\]}$]*$)")


@dataclass(frozen=True)
class Unknown:
    name: str = ""


def leaf_in(value: object) -> Payoff | Unknown | None:
    """Return what a number or a text stands for at a leaf."""
    mark = MARK.fullmatch(value.strip()) if isinstance(value, str) else None
    return Unknown(mark[1] or "") if mark else number_in(value)


def named_leaf(text: str, spaced: bool = False) -> tuple[str, Payoff | Unknown | None]:
    """Return a text's name and its value, as `named_number` does.

    >>> named_leaf("D = ?x"), named_leaf("Why?")
    (('D', Unknown(name='x')), ('Why?', None))
    """
    if "?" in text and (mark := MARK.search(text)):
        name, number = named_number(f"{text[: mark.start()]}0{text[mark.end() :]}", spaced)
        if number == 0 and not text[: mark.start()].endswith(tuple("0123456789.+-−")):
            return name, Unknown(mark[1] or "")
    return named_number(text, spaced)
