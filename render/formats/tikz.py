"""Graphviz's drawing operations as TikZ."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from ...graphs.errors import RefusedError
from .layout import laid_out

LARGEST = 16_000  # points; TeX cannot measure more
MARGIN = 12

SPECIALS = {character: rf"{{\char{ord(character)}}}" for character in "#$%&"}
SPECIALS |= {character: rf"\texttt{{\char{ord(character)}}}" for character in '\\^_{}~"'}
SYMBOLS = {
    "<": "$<$", ">": "$>$", "|": "$|$", "-": "{-}", "`": "{`}", "'": "{'}", "\xa0": "~",
    "−": "$-$", "∞": r"$\infty$", "≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≅": r"$\cong$",
    "×": r"$\times$", "✕": r"$\times$", "…": r"\dots{}", "⋯": r"$\cdots$", "→": r"$\to$",
    "△": r"$\bigtriangleup$", "▽": r"$\bigtriangledown$", "○": r"$\bigcirc$", "◎": r"$\odot$",
    "■": r"\rule{.7em}{.7em}", "□": r"\frame{\phantom{\rule{.7em}{.7em}}}",
    "▣": r"{\fboxsep=1pt\fbox{\frame{\phantom{\rule{.4em}{.4em}}}}}",
    "━": r"\rule[.25em]{.6em}{.2em}", "╌": r"\rule[.3em]{.35em}{.06em}\kern.25em{}",
    "α": r"$\alpha$", "β": r"$\beta$",
    **dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPkqrbnp", strict=True)),
}  # fmt: skip
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030c\u0327", "`'^~=\"vc", strict=True))

TEMPLATE = r"""% By Retrograph. Compile it alone, or \input it in a document that loads tikz.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\retrographend{}
\else
  \documentclass{article}
  \usepackage[paperwidth=%(width).1fbp,paperheight=%(height).1fbp,margin=0pt]{geometry}
  \usepackage{tikz}
  \pagestyle{empty}\topskip=0pt\parindent=0pt
  \def\retrographend{\end{document}}
  \begin{document}
\fi
\begin{tikzpicture}[x=1bp,y=1bp,line join=round,every node/.style={inner sep=0pt,anchor=base}]
%(body)s
\end{tikzpicture}%%
\retrographend
"""


def tex_text(text: str) -> str:
    r"""Return any text as LaTeX that prints it.

    >>> print(tex_text("a_b% ≤ é"))
    a\texttt{\char95}b{\char37} $\leq$ \'{e}
    """
    return "".join(map(_tex_character, text))


def _tex_character(character: str) -> str:
    if known := SPECIALS.get(character) or SYMBOLS.get(character):
        return known
    if character.isascii():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{letter}}}"
    # XeTeX and LuaTeX can try any character. pdfTeX would stop, so there it is named.
    return rf"\ifdefined\Umathcode\char{ord(character)}\else[U+{ord(character):04X}]\fi{{}}"


def to_tikz(source: str) -> str:
    """Return a file of TikZ that draws a DOT source as Graphviz lays it out."""
    layout = laid_out(source)
    left, bottom, right, top = map(float, layout["bb"].split(","))
    if max(right - left, top - bottom) > LARGEST:
        raise RefusedError("The picture is larger than TeX can measure. Show less, or write a PDF.")
    colours: dict[str, str] = {}
    paper = _colour(layout["bgcolor"], colours)
    low, high = _point([left - MARGIN, bottom - MARGIN]), _point([right + MARGIN, top + MARGIN])
    lines = [rf"\fill[{paper},use as bounding box] {low} rectangle {high};"]
    lines += _commands(layout.get("_ldraw_", []), colours)
    for item in (*layout.get("edges", []), *layout.get("objects", [])):
        for key in "_draw_", "_hdraw_", "_tdraw_", "_ldraw_":
            lines += _commands(item.get(key, []), colours)
    definitions = [rf"\definecolor{{{name}}}{{HTML}}{{{code}}}" for code, name in colours.items()]
    size = {"width": right - left + 2 * MARGIN + 1, "height": top - bottom + 2 * MARGIN + 1}
    return "%" + TEMPLATE[1:] % {"body": "\n".join(definitions + lines), **size}


def _commands(operations: list[dict[str, Any]], colours: dict[str, str]) -> Iterator[str]:
    pen, fill, width, dashes, size, bold = "", "", "1", "", 12.0, False
    for operation in operations:
        match operation:
            case {"op": "c", "color": code}:
                pen = _colour(code, colours)
            case {"op": "C", "color": code}:
                fill = _colour(code, colours)
            case {"op": "S", "style": style} if thickness := re.search(r"\((.*)\)", style):
                width = thickness[1]
            case {"op": "S", "style": style}:
                dashes = ",dashed" if style == "dashed" else ""
            case {"op": "F"}:
                size = operation["size"]
            case {"op": "t"}:
                bold = bool(operation["fontchar"] & 1)
            case {"op": "T", "pt": [x, y], "text": text} if text.strip():
                # Centred, since LaTeX's fonts are narrower than those that Graphviz measured.
                x += operation["width"] * {"l": 0.5, "c": 0, "r": -0.5}[operation["align"]]
                font = rf"\fontsize{{{size:g}}}{{{size:g}}}\sffamily"
                font += r"\bfseries" if bold else ""
                yield rf"\node[text={pen},font={font}] at {_point([x, y])} {{{tex_text(text)}}};"
            case {"op": kind} if kind in "EePpLBb":
                paint = f"draw={pen},line width={width}bp{dashes}"
                paint += f",fill={fill}" if kind in "EPB" else ""
                yield rf"\path[{paint}] {_path(operation)};"


def _path(operation: dict[str, Any]) -> str:
    if "rect" in operation:
        x, y, across, up = operation["rect"]
        return f"{_point([x, y])} ellipse ({across:g} and {up:g})"
    first, *rest = map(_point, operation["points"])
    if operation["op"] in "Bb":
        curves = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        return first + "".join(f" .. controls {a} and {b} .. {end}" for a, b, end in curves)
    line = " -- ".join([first, *rest])
    return line if operation["op"] == "L" else f"{line} -- cycle"


def _point(place: list[float]) -> str:
    return f"({place[0]:.1f},{place[1]:.1f})"


def _colour(code: str, colours: dict[str, str]) -> str:
    if code[7:] == "00":
        return "none"
    return colours.setdefault(code[1:7].upper(), f"retrograph{len(colours)}")
