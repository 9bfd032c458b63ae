"""Text in a figure: its size, and its markup. Users' text is escaped here and nowhere else."""

import html
import math
import re
import textwrap
import unicodedata
from functools import cache, lru_cache

FONT = "DejaVu Sans,Verdana,sans-serif"  # the first two have nearly the same widths
SMALLEST = 10  # points, before a figure is scaled to its space
WRAP, MOST_LINES = 36, 6
LEADING = 1.25
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
WIDTHS = {  # in ems
    0.3: "'ijlIJ",
    0.35: " \xa0,./:;\\|f",
    0.42: "-()[]t!r",
    0.55: '"“”*_`sz?c',
    0.61: "LFkvxyP━╌TYao",
    0.65: "eESbdghnpqu$0123456789{}β",
    0.7: "KαAVBRXZC",
    0.79: "UHNDG△▽&OQ",
    0.86: "w∞#+<=>^~−≤≥×✕≅→M",
}
WIDEST, BOLD = 1.0, 1.14


@lru_cache(maxsize=10_000)
def lines_of(text: str, wrap: int = WRAP) -> list[str]:
    """Return a text as it is shown: printable, wrapped, and cut short if it is very long."""
    text = UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    most = MOST_LINES if wrap <= WRAP else 2 * MOST_LINES
    return textwrap.wrap(text[:2000], wrap, max_lines=most, placeholder="…") or [" "]


def span(text: str, colour: str, size: int = SMALLEST, face: str = "", wrap: int = WRAP) -> str:
    r"""Return any text as part of an HTML-like label. Its `face` may be "b" or "i".

    >>> span(r"<b>\N & co", "red")
    '<font color="red" point-size="10">&lt;b&gt;\\\\N &amp; co</font>'
    """
    body = "<br/>".join(html.escape(line).replace("\\", "\\\\") for line in lines_of(text, wrap))
    body = f"<{face}>{body}</{face}>" if face else body
    return f'<font color="{colour}" point-size="{size}">{body}</font>'


def text_size(text: str, size: int = SMALLEST, face: str = "", wrap: int = WRAP) -> tuple[int, int]:
    """Return a width and a height, in points, that the text does not exceed.

    Sizes are worked out rather than measured, so that a layout is the same on every machine.
    """
    lines = lines_of(text, wrap)
    ems = max(sum(map(_ems, line)) for line in lines) * (BOLD if face == "b" else 1)
    return math.ceil(1.03 * size * ems), math.ceil(LEADING * size * len(lines))


@cache
def _ems(character: str) -> float:
    letter = unicodedata.normalize("NFD", character)[0]
    return next((width for width, group in WIDTHS.items() if letter in group), WIDEST)
