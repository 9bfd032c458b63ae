"""Self-contained HTML pages. Every value and sentence in them is worked out here, in Python."""

import html
import json
import re
from dataclasses import replace
from importlib.resources import files
from string import Template
from typing import Any

from ...graphs.errors import InputError, TooLargeError
from ...graphs.support.text import json_number, number_text
from ...solver.labels import Worth, regret
from ...solver.words import verdict
from ..figures.graph import GraphFigure
from ..figures.tree import TreeFigure
from ..figures.tree_looks import PLAIN, changes, first_look
from ..figures.view import Spots, View
from ..figures.waves import waves
from ..formats.layout import run_graphviz
from ..limits import MAX_NODES, PAGE_NODES
from ..themes import THEMES, Theme


def solution_page(figure: GraphFigure) -> str:
    view = figure.view
    if not view.worth_of:
        raise InputError("A page shows a solution or a search. Solve the game first.")
    spots = view.for_page()
    data = _positions(view, spots)
    try:
        most = PAGE_NODES if figure.max_nodes == MAX_NODES else figure.max_nodes
        whole = GraphFigure(replace(view, fit=None), THEMES["light"], most)
        svg = _svg(whole.source())
        data["waveOf"], data["waves"] = waves(view.rules, spots)
    except TooLargeError:
        svg = ""
    return _page("solution", f"{type(view.rules.game).__name__}, solved", figure, data, svg)


def _positions(view: View, spots: Spots) -> dict[str, Any]:
    """Return the states as compact rows, which refer to shared texts and answers by number."""
    rules, texts, answers = view.rules, dict[str, int](), dict[Worth | None, int]()

    def text(words: str) -> int:
        return texts.setdefault(words, len(texts))

    def answer(worth: Worth | None) -> int:
        return answers.setdefault(worth, len(answers))

    states = []
    for spot in spots:
        board = [list(map(text, row)) for row in rules.picture(spot.state) or ()]
        moves = [
            [
                text(rules.move_label(spot.state, arc.move)),
                arc.target,
                answer(arc.worth),
                int(arc.best),
            ]
            for arc in sorted(spot.arcs, key=lambda arc: regret(rules, spot.turn, arc.worth))  # type: ignore[arg-type]
        ]
        row = rules.label(spot.state), board, spot.turn, answer(spot.worth), moves, spot.hidden
        states.append(row)
    return {
        "players": rules.players,
        "symmetry": rules.symmetry,
        "texts": list(texts),
        "answers": [
            [
                number_text(value, signed=True),
                verdict(rules, value, plies),
                (value > 0) - (value < 0),
            ]
            for value, plies in filter(None, answers)
        ],
        "states": states,
    }


def search_page(figure: TreeFigure) -> str:
    light = replace(figure, theme=THEMES["light"])
    trace, numbers = light.trace, light.numbers
    last = {visit: first_look(visit) for visit in trace.visits}
    steps = []
    for step, sentence, changed in zip(trace.steps, figure.sentences, changes(trace), strict=True):
        last |= changed
        looks = {numbers[visit]: look for visit, look in changed.items()}
        steps.append({"sentence": sentence, "at": numbers[step.visit], "looks": looks})
    nodes = [
        {
            "name": figure.narrator.name(visit),
            "parent": numbers.get(visit.parent),  # type: ignore[arg-type]
            "first": first_look(visit),
            "leaf": bool(visit.kind),
            "visited": visit.visited,
            "cut": visit.is_cut,
            "value": json_number(visit.value) if visit.visited else None,
            "text": visit.text,
        }
        for visit in trace.visits
    ]
    # The picture has every text in it, and no marks; the script takes it from there.
    plain = {visit: look._replace(status=PLAIN) for visit, look in last.items()}
    svg = _svg(light.source_for(plain))
    data = {"nodes": nodes, "steps": steps, "cuts": bool(trace.walk.conventions)}
    return _page("search", "Alpha-beta" if data["cuts"] else "Minimax", figure, data, svg)


def _svg(source: str) -> str:
    svg = run_graphviz([source], "svg")[0].decode()
    return re.sub(r"<!--.*?-->\n|<title>.*?</title>\n", "", svg[svg.index("<svg") :], flags=re.S)


def _page(kind: str, title: str, figure: GraphFigure | TreeFigure, data: dict, svg: str) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")

    theme = next(name for name, theme in THEMES.items() if theme == figure.theme)
    return Template(asset("frame.html")).substitute(
        title=html.escape(title),
        theme="auto" if theme == "light" else theme,
        styles=_theme_styles() + asset("styles.css"),
        body=Template(asset(f"{kind}.html")).substitute(
            viewer=Template(asset("viewer.html")).substitute(svg=svg)
        ),
        # No "<" is left in the data, so no label can end its script element.
        data=json.dumps({**data, "blank": figure.blank}, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
        script=asset("shared.js") + asset(f"{kind}.js"),
    )


def _theme_styles() -> str:
    """Return each theme as CSS variables, and rules that make the light SVG follow them."""

    def variables(theme: Theme) -> str:
        return "".join(f"--{role}:{colour};" for role, colour in theme._asdict().items())

    rules = [f":root{{{variables(THEMES['light'])}}}"]
    rules += [f":root[data-theme={name}]{{{variables(theme)}}}" for name, theme in THEMES.items()]
    dark = f":root[data-theme=auto]{{{variables(THEMES['dark'])}}}"
    rules.append(f"@media (prefers-color-scheme:dark){{{dark}}}")
    rules += [
        f':where(svg [{paint}="{colour}"]){{{paint}:var(--{role})}}'
        for role, colour in THEMES["light"]._asdict().items()
        for paint in ("fill", "stroke")
    ]
    return "\n".join(rules) + "\n"
