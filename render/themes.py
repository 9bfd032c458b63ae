"""The colours of pictures. Blue and vermilion are from Okabe and Ito's colour-blind palette."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from ..graphs.errors import InputError, brief, option
from ..graphs.support.bounded import sign_of

ThemeName: TypeAlias = Literal["light", "dark", "print"]
Colours: TypeAlias = tuple[str, str]  # MAX's and MIN's, as #rrggbb

CONTRAST = 3.5  # of a player's colour with the paper, as WCAG measures it


class Theme(NamedTuple):
    paper: str
    cell: str
    ink: str
    muted: str
    faint: str
    max_line: str
    max_fill: str
    min_line: str
    min_fill: str
    draw_fill: str
    highlight: str
    note: str

    def of_player(self, player: int) -> tuple[str, str]:
        return self.of_value(-1 if player else 1)

    def of_value(self, value: float) -> tuple[str, str]:
        """Return the line and the fill for whoever wins at this value."""
        if sign_of(value) == 0:
            return self.muted, self.draw_fill
        return (self.max_line, self.max_fill) if value > 0 else (self.min_line, self.min_fill)

    def swatch(self, value: float) -> tuple[str, str]:
        """Return a symbol and its colour, for whoever wins at this value in a legend."""
        line, fill = self.of_value(value)
        if self.max_line != self.min_line:
            return "■", line if value else self.faint
        return ("□", line) if fill == self.paper else ("■", fill)


def _theme(colours: str) -> Theme:
    return Theme(*(f"#{colour}" for colour in colours.split()))


THEMES = {
    "light": _theme(
        "ffffff fefefe 1c2530 566270 a3adb8 0072b2 dbedf9 d55e00 fde5d4 eceef1 ffd400 7b2d9e"
    ),
    "dark": _theme(
        "14181d 1b2128 eef2f6 aab5c1 606b78 56b4e9 16374d ff8c42 4d2a12 2c333c f0e442 dcb0ff"
    ),
    "print": _theme(
        "ffffff ffffff 000000 333333 999999 000000 ffffff 000000 c4c4c4 ebebeb 8c8c8c 000000"
    ),
}
# A board with figures such as ♔ is light in every theme, since light ink swaps black and white.
WOOD = {"cell": "#fbf6ea", "draw_fill": "#dcc9a3", "ink": "#000001", "muted": "#666667"}
WOOD |= {"max_fill": "#f1e17d", "min_fill": "#f1e17d"}


def read_colours(given: Sequence[str]) -> Colours:
    """Return two colours that are given by their names in CSS, or in hexadecimal.

    >>> read_colours(["Red", "#0a0"])
    ('#ff0000', '#00aa00')
    """
    codes = [code for colour in given if (code := _code(colour))]
    if len(given) != 2 or len(codes) != 2:
        raise InputError(
            f"{option('colours')} cannot be {brief(','.join(given))}. "
            "Give MAX's and MIN's, by name or in hexadecimal, such as red,#0072b2."
        )
    return codes[0], codes[1]


def theme_for(name: str, players: Sequence[str], colours: Colours | None = None) -> Theme:
    """Return a theme with the colours that are given, or else those that the players are called."""
    theme = THEMES[name]
    if not (chosen := colours or (name != "print" and _called(players, theme))):
        return theme
    lines = [_legible(colour, theme) for colour in chosen]
    fills = [_mixed(theme.paper, colour, 0.3 if name == "dark" else 0.2) for colour in chosen]
    return theme._replace(
        max_line=lines[0], max_fill=fills[0], min_line=lines[1], min_fill=fills[1]
    )


def _called(players: Sequence[str], theme: Theme) -> Colours | None:
    """Black against white keeps the theme's colours, since grey is for draws."""
    words = [re.findall(r"[^\W\d_]+", name) for name in players]
    first, second = (next(filter(None, map(_code, name)), None) for name in words)
    hues = [code for code in (first, second) if code and len(set(_channels(code))) > 1]
    if not hues or first == second:
        return None
    unlike = max(
        (theme.max_line, theme.min_line),
        key=lambda line: math.dist(_channels(line), _channels(hues[0])),
    )
    return first or unlike, second or unlike


def _code(colour: str) -> str | None:
    import webcolors  # only a picture needs it

    try:
        return (webcolors.normalize_hex if colour[:1] == "#" else webcolors.name_to_hex)(colour)
    except ValueError:
        return None


def _channels(code: str) -> list[int]:
    return list(bytes.fromhex(code[1:]))


def _mixed(base: str, other: str, share: float) -> str:
    pairs = zip(_channels(base), _channels(other), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def _legible(colour: str, theme: Theme) -> str:
    """Return the nearest shade of a colour that can be read on the paper."""
    shades = (_mixed(colour, theme.ink, step / 20) for step in range(21))
    return next(shade for shade in shades if _contrast(shade, theme.paper) >= CONTRAST)


def _contrast(one: str, other: str) -> float:
    def luminance(code: str) -> float:
        red, green, blue = ((channel / 255) ** 2.2 for channel in _channels(code))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)
