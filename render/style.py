"""The options that all figures share, checked. Cheap to import, for the command line."""

import re
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from ..graphs.errors import InputError, brief, option, require_choice, require_count
from ..graphs.game import State
from .limits import MAX_NODES
from .themes import THEMES, Colours, Theme, ThemeName, read_colours, theme_for

Direction: TypeAlias = Literal["down", "right"]
Bold: TypeAlias = Literal["best", "winning"]
Annotations: TypeAlias = Mapping[State, object] | str | Iterable[str]

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
HIDEABLE = "legend", "moves", "boards", "values", "windows"
SPACES = {"slide": "150x75mm", "page": "170x240mm", "column": "84x200mm"}
POINTS = {"mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72, "pt": 72 / 72.27}
SHORTEST, LONGEST = 10, 5000  # millimetres, of a space's side
_NUMBER, _UNIT = r"(\d{1,9}(?:\.\d+)?)", f"({'|'.join(POINTS)})"
SIZE = re.compile(f"{_NUMBER}{_UNIT}?[x×]{_NUMBER}{_UNIT}")


class Style(NamedTuple):
    theme: ThemeName = "light"
    space: tuple[int, int] | None = None  # in points
    direction: Direction | None = None
    title: str = ""
    hidden: frozenset[str] = frozenset()
    colours: Colours | None = None
    blank: bool = False
    names: bool = False
    max_nodes: int | None = None
    highlight: tuple[State, ...] = ()
    annotate: tuple[tuple[State, str] | str, ...] = ()  # a text is LABEL=text
    bold: Bold = "best"

    @property
    def most_nodes(self) -> int:
        return self.max_nodes or MAX_NODES

    @property
    def directions(self) -> Sequence[Direction]:
        return [self.direction] if self.direction else DIRECTIONS

    def theme_for(self, players: Sequence[str] = ("", "")) -> Theme:
        return theme_for(self.theme, players, self.colours)

    def omits(self, part: str) -> bool:
        """Whether a part goes altogether. On a blank, boards and values leave room to fill in."""
        return part in self.hidden and not self.asks_for(part)

    def asks_for(self, part: str) -> bool:
        return self.blank and part in self.hidden and part in ("boards", "values")


def checked_style(
    *,
    theme: ThemeName = "light",
    fit: str | None = None,
    direction: Direction | None = None,
    title: str | None = None,
    hide: str | Iterable[str] | None = (),
    colours: str | Sequence[str] | None = None,
    blank: bool = False,
    names: bool = False,
    max_nodes: int | None = None,
    highlight: Iterable[State] | State = None,
    annotate: Annotations | None = None,
    bold: Bold = "best",
) -> Style:
    require_choice("theme", theme, list(THEMES))
    require_choice("bold", bold, get_args(Bold))
    if direction is not None:
        require_choice("direction", direction, DIRECTIONS)
    if max_nodes is not None:
        require_count(option("max_nodes"), max_nodes, 1)
    hidden = words_in(hide or ())
    for part in hidden:
        require_choice("hide", part, HIDEABLE)
    return Style(
        theme,
        None if fit is None else space_of(fit),
        direction,
        "" if title is None else str(title),
        frozenset(hidden),
        None if colours is None else read_colours(words_in(colours)),
        blank,
        names,
        max_nodes,
        _several(highlight),
        _annotations(annotate or ()),
        bold,
    )


def _several(given: Iterable[State] | State) -> tuple[State, ...]:
    """A tuple is more likely one state than several."""
    if isinstance(given, list | set | Iterator | MappingView | range):
        return tuple(given)  # type: ignore[arg-type]
    return () if given is None else (given,)


def _annotations(given: Annotations) -> tuple[tuple[State, str] | str, ...]:
    if isinstance(given, Mapping):
        return tuple((state, str(text)) for state, text in given.items())
    texts = tuple(given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
    for text in texts:
        if not isinstance(text, str) or "=" not in text:
            raise InputError(
                f"{option('annotate')} cannot be {brief(text)}. Write 'LABEL=text', "
                "or in Python give a dict from states or labels to texts."
            )
    return texts


def words_in(given: str | Iterable[str]) -> list[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [word.strip() for item in items for word in str(item).split(",") if word.strip()]


def space_of(fit: str) -> tuple[int, int]:
    """Return a space in whole points.

    >>> space_of("slide"), space_of("4 x 3 in")
    ((425, 212), (288, 216))
    """
    text = str(fit).lower().replace(" ", "")
    if not (size := SIZE.fullmatch(SPACES.get(text, text))):
        raise InputError(
            f"{option('fit')} cannot be {brief(fit)}. Use {', '.join(SPACES)}, or a width and "
            "a height in mm, cm, in or pt, such as 120x60mm."
        )
    sides = float(size[1]) * POINTS[size[2] or size[4]], float(size[3]) * POINTS[size[4]]
    if not all(SHORTEST <= round(side / POINTS["mm"]) <= LONGEST for side in sides):
        raise InputError(f"Each side of {option('fit')} must be from {SHORTEST} to {LONGEST} mm.")
    return int(sides[0]), int(sides[1])
