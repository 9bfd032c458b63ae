"""Graphviz's drawing operations as TikZ."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...graphs.errors import RefusedError
from ...graphs.support.notes import note_once
from ...graphs.support.types import Fields
from .canvas import viewport_of
from .chessmen import CHESSMEN
from .layout import laid_out
from .text import UNPRINTABLE

LARGEST = 16_000  # points; TeX cannot measure more
SLIDE = 453.5, 255.1  # Beamer's, at 16:9

SPECIALS = {character: rf"{{\char{ord(character)}}}" for character in "#$%&"}
SPECIALS |= {character: rf"\texttt{{\char{ord(character)}}}" for character in '\\^_{}~"'}
LETTERS = "ß ss, æ ae, Æ AE, œ oe, Œ OE, ø o, Ø O, ł l, Ł L, ı i, £ pounds, § S"
SYMBOLS = {
    "<": "$<$", ">": "$>$", "|": "$|$", "-": "{-}", "`": "{`}", "'": "{'}", "\xa0": "~",
    "−": "$-$", "∞": r"$\infty$", "≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≅": r"$\cong$",
    "×": r"$\times$", "✕": r"$\times$", "…": r"\dots{}", "⋯": r"$\cdots$", "→": r"$\to$",
    "△": r"$\bigtriangleup$", "▽": r"$\bigtriangledown$", "○": r"$\bigcirc$", "◎": r"$\odot$",
    "■": r"\rule{.7em}{.7em}", "□": r"\frame{\phantom{\rule{.7em}{.7em}}}",
    "▣": r"{\fboxsep=1pt\fbox{\frame{\phantom{\rule{.4em}{.4em}}}}}",
    "━": r"\rule[.25em]{.6em}{.2em}", "╌": r"\rule[.3em]{.35em}{.06em}\kern.25em{}",
    "α": r"$\alpha$", "β": r"$\beta$", "“": "{``}", "”": "{''}", "–": "{--}", "’": "{'}",
    "●": r"$\bullet$", "←": r"$\gets$", "≈": r"$\approx$", "±": r"$\pm$", "÷": r"$\div$",
    "—": "{---}", "‘": "{`}", "·": r"$\cdot$", "•": r"$\bullet$", "°": r"$^\circ$",
    "↑": r"$\uparrow$", "↓": r"$\downarrow$", "⇒": r"$\Rightarrow$", "★": r"$\star$",
    **{letter: rf"\{name}{{}}" for letter, name in map(str.split, LETTERS.split(", "))},
    **{letter: rf"$\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "γδεθμπστφω"},
    **dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPkqrbnp", strict=True)),
}  # fmt: skip
ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"}
ACCENTS |= {"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v"}
ACCENTS |= {"\u0323": "d", "\u0327": "c"}
LACKING = re.compile(r"\\ifdefined\\Umathcode\\char(\d+)")

DOCUMENT = r"""% By Retrograph. Compile it alone, or \input it in a document that loads tikz.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\retrographend{}%%
\else
  \documentclass{article}
  \usepackage[paperwidth=%(width).1fbp,paperheight=%(height).1fbp,margin=0pt]{geometry}
  \usepackage{tikz}
  \pagestyle{empty}\topskip=0pt\parindent=0pt
  \def\retrographend{\end{document}}
  \begin{document}
\fi
%(picture)s%%
\retrographend
"""
DECK = r"""% By Retrograph. Compile it alone, or \input it in a Beamer document that loads tikz.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\retrographend{}%%
\else
  \documentclass[aspectratio=169]{beamer}
  \geometry{paperwidth=%(width).1fbp,paperheight=%(height).1fbp}
  \usepackage{tikz}
  \setbeamertemplate{navigation symbols}{}
  \def\retrographend{\end{document}}
  \begin{document}
\fi
%(frames)s
\retrographend
"""
# A slide's figure is a little wider than Beamer's text, so up to 15 points may stand out each side.
PICTURE = r"""\begin{tikzpicture}[x=%(scale)gbp,y=%(scale)gbp,line join=round,
  every node/.style={inner sep=0pt,anchor=base,font=\fontsize{10}{10}\normalfont\sffamily}]
\pgfmathsetmacro\overhang{min(max((%(width)gbp-\linewidth)/2,0),15)}
\useasboundingbox (\overhang pt,0pt) rectangle (%(width)gbp-\overhang pt,%(height)gbp);
%(body)s
\end{tikzpicture}"""


def tex_text(text: str) -> str:
    r"""Return any text as LaTeX that prints it.

    >>> print(tex_text("a_b% ≤ é"))
    a\texttt{\char95}b{\char37} $\leq$ \'{e}
    """
    return "".join(map(_tex_character, unicodedata.normalize("NFC", UNPRINTABLE.sub(" ", text))))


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


def noting_lacks(latex: str) -> str:
    """Return some LaTeX, with a note if it has characters that pdfLaTeX cannot print."""
    if lacking := [chr(int(code)) for code in dict.fromkeys(LACKING.findall(latex))]:
        listed = " ".join([*lacking[:12], "…"] if lacking[12:] else lacking)
        note_once(
            f"pdfLaTeX cannot print {listed}, and shows a code such as [U+{ord(lacking[0]):04X}] "
            "in its place. Use XeLaTeX with a font that has it, or write another kind of file."
        )
    return latex


def beamer_file(sources: Sequence[str]) -> str:
    """Return a frame for each canvas, to compile alone or to input."""
    width, height, _ = map(max, zip(*map(viewport_of, sources), strict=True))
    frames = [
        f"\\begin{{frame}}[plain]\\centering\n{one}\n\\end{{frame}}"
        for one in tikz_pictures(sources)
    ]
    size = {"width": max(width + 28, SLIDE[0]), "height": max(height + 28, SLIDE[1])}
    return noting_lacks("%" + DECK[1:] % {"frames": "\n".join(frames), **size})


def tikz_files(sources: Sequence[str]) -> list[str]:
    """Return a file for each canvas, to compile alone or to input."""
    files = []
    for source, picture in zip(sources, tikz_pictures(sources), strict=True):
        width, height, _ = viewport_of(source)
        size = {"width": width + 1, "height": height + 1}
        files.append(noting_lacks("%" + DOCUMENT[1:] % {"picture": picture, **size}))
    return files


def tikz_pictures(sources: Sequence[str]) -> list[str]:
    """Return a tikzpicture for each canvas."""
    if any(max(viewport_of(source)) > LARGEST for source in sources):
        raise RefusedError("The picture is larger than TeX can measure. Show less, or write a PDF.")
    layouts = zip(sources, laid_out(sources), strict=True)
    return [_picture(layout, *viewport_of(source)) for source, layout in layouts]


def _picture(layout: Fields, width: float, height: float, scale: float) -> str:
    colours: dict[str, str] = {}
    paper = _colour(layout["bgcolor"], colours)
    lines = [rf"\fill[{paper}] (0,0) rectangle ({width:g}bp,{height:g}bp);"]
    lines += _commands(layout.get("_ldraw_", []), colours, scale)
    edges_from = defaultdict(list)
    for edge in layout.get("edges", []):
        edges_from[edge["tail"]].append(edge)
    for node in layout.get("objects", []):  # in Graphviz's own order, since some lie over others
        for item in node, *edges_from[node["_gvid"]]:
            for key in "_draw_", "_hdraw_", "_ldraw_":
                lines += _commands(item.get(key, []), colours, scale)
    definitions = [rf"\definecolor{{{name}}}{{HTML}}{{{code}}}%" for code, name in colours.items()]
    body = "\n".join(definitions + lines)
    return PICTURE % {"body": body, "width": width, "height": height, "scale": scale}


def _commands(operations: list[Fields], colours: dict[str, str], scale: float) -> Iterator[str]:
    pen, fill, width, dashes, size, face = "", "", 1.0, "", 12.0, ""
    for operation in operations:
        match operation:
            case {"op": "c", "color": code}:
                pen = _colour(code, colours)
            case {"op": "C", "color": code}:
                fill = _colour(code, colours)
            case {"op": "S", "style": style} if thickness := re.search(r"\((.*)\)", style):
                width = float(thickness[1])
            case {"op": "S", "style": style}:
                dashes = ",dashed" if style == "dashed" else ""
            case {"op": "F"}:
                size = operation["size"]
            case {"op": "t", "fontchar": bits}:
                face = r"\bfseries " if bits & 1 else r"\slshape " if bits & 2 else ""
            case {"op": "T", "pt": [x, y], "text": text} if text.strip():
                # Centred, since LaTeX's fonts are narrower than those that Graphviz measured.
                x += operation["width"] * {"l": 0.5, "c": 0, "r": -0.5}[operation["align"]]
                if text in CHESSMEN:
                    yield _chessman(text, [x - size / 2, y - size / 7], size, pen, scale)
                else:  # scaled, since LaTeX would round a font's size to one that it has
                    look = f"text={pen},scale={size * scale / 10 * 72.27 / 72:.3f}"
                    yield rf"\node[{look}] at {_point([x, y])} {{{face}{tex_text(text)}}};"
            case {"op": kind} if kind in "EePpLBb":
                paint = f"draw={pen},line width={width * scale:.2f}bp{dashes}"
                paint += f",fill={fill}" if kind in "EPB" else ""
                yield rf"\path[{paint}] {_path(operation)};"


def _chessman(man: str, corner: list[float], size: float, pen: str, scale: float) -> str:
    outline, is_white = CHESSMEN[man]
    paint = f"draw={pen},fill={'white' if is_white else pen},line width={size * scale / 22:.2f}bp"
    return rf"\path[{paint},shift={{{_point(corner)}}},scale={size / 20:g}] {outline};"


def _path(operation: Fields) -> str:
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
