"""The colours of pictures. Blue and vermilion are from Okabe and Ito's colour-blind palette."""

from typing import Literal, NamedTuple, TypeAlias

ThemeName: TypeAlias = Literal["light", "dark", "print"]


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

    def of_value(self, value: float) -> tuple[str, str]:
        """Return the line and the fill for whoever wins at this value."""
        if value == 0:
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
    #                paper  cell   ink    muted  faint  MAX's         MIN's         draw
    "light": _theme("ffffff fefefe 1c2530 566270 a3adb8 0072b2 dbedf9 d55e00 fde5d4 eceef1"),
    "dark": _theme("14181d 1b2128 eef2f6 aab5c1 606b78 56b4e9 16374d ff8c42 4d2a12 2c333c"),
    "print": _theme("ffffff ffffff 000000 333333 999999 000000 ffffff 000000 c4c4c4 ebebeb"),
}
