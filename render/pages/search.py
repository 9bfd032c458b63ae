"""The page of a search."""

from math import inf

from ...graphs.errors import InputError
from ...graphs.game import MAX, Payoff
from ...graphs.support.types import Fields
from ...solver.search.explain import conventions_of
from ...solver.search.haste import Timed, plain, value_text
from ...solver.search.search import Search, walk_of
from ...solver.search.trace import SIGNS, Visit
from ..figures.tree import CROSS, TreeFigure
from ..figures.tree_looks import PLAIN, Look, changes, first_look
from ..figures.tree_nodes import ROOMY
from ..formats.layout import inline_svg, run_graphviz
from ..style import Style
from .page import legend_html, page, picture_style


def search_page(search: Search, style: Style) -> str:
    if search.cases:
        raise InputError("A page steps through one search. Give the unknown leaf a number.")
    if walk_of(search).traits.numbers_moves:  # which are not drawn, so nodes need other names
        style = style._replace(names=True)
    figure = TreeFigure(search, picture_style(style))
    trace, numbers, layout = figure.trace, figure.numbers, figure.layouts([ROOMY])[0]
    steps = [
        {
            "sentence": sentence,
            "at": numbers[step.visit],
            "looks": {numbers[visit]: look for visit, look in changed.items()},
        }
        for step, sentence, changed in zip(
            trace.steps, figure.sentences, changes(trace), strict=True
        )
    ]
    data = {
        "nodes": [_node(figure, visit) for visit in trace.visits],
        "steps": steps,
        "cuts": bool(trace.walk.conventions),
        "conventions": conventions_of(
            trace.walk, style.direction == "right", figure.facts.has_windows
        )
        + ([f"This is the last iteration, to depth {search.depth}."] if search.iterations else []),
        "cross": CROSS,
        "windowWidth": layout.nodes.window[0],
    }
    if style.blank:
        figure.note_any_hint()
    # The picture has a text in every place, and no marks. The script takes it from there.
    looks = {v: Look(PLAIN, first_look(v).text or "?", "α", "β") for v in numbers}
    svg = inline_svg(run_graphviz([figure.source_for(layout, looks)], "svg")[0])
    legend = legend_html(style, figure.legend(answers=False, stepped=True)[1])
    title = "Alpha-beta" if data["cuts"] else "Minimax"
    return page("search", title, style, trace.rules.players, data, svg, legend)


def _node(figure: TreeFigure, visit: Visit) -> Fields:
    children = sorted(visit.children, key=lambda child: child.rank)
    node = {
        "name": figure.narrator.name(visit),
        "children": [figure.numbers[child] for child in children],
        "first": first_look(visit),
        "leaf": bool(visit.kind),
        "visited": visit.visited,
        "cut": visit.is_cut,
    }
    if visit.kind or not visit.visited:
        return node
    values = [*_spellings(visit.value), *(["?"] if visit.unknown else [])]
    right = {"n": values, "a": _spellings(visit.alpha), "b": _spellings(visit.beta)}
    return node | {"right": right, "signs": _signs(visit)}


def _spellings(value: Payoff | Timed) -> list[str]:
    """Return a value as it is shown, and with all its digits in case that rounds it."""
    shown, number = value_text(value), plain(value)
    is_dated = shown != value_text(number)
    return [shown] if is_dated or abs(number) > 1e15 else [shown, repr(float(number))]


def _signs(visit: Visit) -> str:
    """Return the signs that may come before a node's value, which need not have one."""
    bounds = {visit.bound}
    if abs(plain(visit.value)) == inf:
        bounds.add("lower" if plain(visit.value) > 0 else "upper")
    if visit.bound == "exact" and any(child.is_cut for child in visit.children):
        bounds.add("lower" if visit.turn == MAX else "upper")
    return "".join(sorted(SIGNS[bound].strip() for bound in bounds))
