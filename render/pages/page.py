"""What the pages share. Each is one file, whose values and sentences are worked out in Python."""

import hashlib
import html
import json
from collections.abc import Collection, Sequence
from importlib.resources import files
from string import Template

from ...graphs.support.types import Fields
from ..figures.frame import Entry
from ..style import Style
from ..themes import THEMES, WOOD, Theme

SCRIPTS = {
    "search": ("search.js", "practice.js"),
    "solution": ("board.js", "clicks.js", "position.js", "solution.js"),
    "served": ("board.js", "clicks.js", "position.js", "served.js"),
}


def picture_style(style: Style) -> Style:
    """Return the style of a page's picture, which the page itself recolours, heads and blanks."""
    light = THEMES["light"]
    return style._replace(
        theme="light",
        colours=(light.max_line, light.min_line),
        space=None,
        direction=style.direction or "down",
        title="",
        blank=False,
        hidden=style.hidden - {"values"} | {"legend"},
    )


def legend_html(style: Style, entries: Sequence[Entry], answers: Collection[Entry] = ()) -> str:
    """Return a legend that stays in sight. Its `answers` go when values are hidden."""
    if style.omits("legend"):
        return ""
    roles = {colour: role for role, colour in picture_style(style).theme_for()._asdict().items()}
    return "".join(
        f'<li class="{"answer" if entry in answers else ""}">'
        f'<span style="color:var(--{roles[entry.colour]})">{entry.symbol}</span> '
        f"{html.escape(entry.meaning)}</li>"
        for entry in entries
    )


def page(
    kind: str,
    title: str,
    style: Style,
    players: Sequence[str],
    data: Fields,
    svg: str = "",
    legend: str = "",
) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")

    is_blank = style.blank or "values" in style.hidden
    # No "<" is left in the data, so no label can end its script element.
    packed = json.dumps({**data, "blank": is_blank}, separators=(",", ":"))
    packed = packed.replace("<", "\\u003c")
    body = "search.html" if kind == "search" else "solution.html"
    viewer = Template(asset("viewer.html")).substitute(svg=svg, legend=legend)
    return Template(asset("frame.html")).substitute(
        title=html.escape(style.title or title),
        theme="auto" if style.theme == "light" else style.theme,
        identity=hashlib.sha256(f"{style.theme}{packed}".encode()).hexdigest()[:16],
        styles=_theme_styles(style, players) + asset("styles.css"),
        connect="; connect-src 'self'" if kind == "served" else "",
        body=Template(asset(body)).substitute(viewer=viewer),
        data=packed,
        script="\n".join(map(asset, ("shared.js", "viewer.js", *SCRIPTS[kind]))),
    )


def _theme_styles(style: Style, players: Sequence[str]) -> str:
    """Return each theme as CSS variables, and rules that make the picture follow them."""

    def variables(colours: dict[str, str]) -> str:
        return "".join(f"--{role}:{colour};" for role, colour in colours.items())

    themes: dict[str, Theme] = {
        name: style._replace(theme=name).theme_for(players)  # type: ignore[arg-type]
        for name in THEMES
    }
    light, dark = (variables(themes[name]._asdict()) for name in ("light", "dark"))
    rules = [f":root{{{light}}}", f".wooden{{{light}{variables(WOOD)}}}"]
    rules += [f":root[data-theme={n}]{{{variables(one._asdict())}}}" for n, one in themes.items()]
    rules.append(f"@media (prefers-color-scheme:dark){{:root[data-theme=auto]{{{dark}}}}}")
    rules += [
        f':where(svg [{paint}="{colour}"]){{{paint}:var(--{role})}}'
        for role, colour in picture_style(style).theme_for()._asdict().items()
        for paint in ("fill", "stroke")
    ]
    return "\n".join(rules) + "\n"
