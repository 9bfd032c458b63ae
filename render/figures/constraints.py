"""The figure of a binary constraint graph."""

from dataclasses import dataclass

import networkx as nx

from ...graphs.errors import InputError, RefusedError, option
from ...graphs.support.text import counted, set_text
from ...graphs.support.types import Fields
from ..formats.parts import Part, stacked, words
from ..geometry import Size
from ..layouts.layers import Link
from ..style import Style
from .arranging import any_shape, best_of
from .frame import Entry, Frame
from .pointers import add_halo, pointers

WRAP = 44


@dataclass
class ConstraintFigure:
    graph: nx.DiGraph
    style: Style

    def __post_init__(self) -> None:
        self.theme = self.style.theme_for()

    def parts(self) -> list[str]:
        graph, theme, most = self.graph, self.theme, self.style.most_nodes
        if len(graph) > most:
            raise RefusedError(
                f"That would show over {most:,} variables. Raise {option('max_nodes')}."
            )
        numbers = {variable: number for number, variable in enumerate(graph)}
        given = {numbers[name] for name, data in graph.nodes.items() if not data.get("hidden")}
        pointed = pointers(self.style, lambda: [list(map(str, graph))])
        parts = [
            stacked([pointed.note(numbers[variable], theme), self._node(variable, data)])
            for variable, data in graph.nodes.items()
        ]
        sizes = [_outline(part, number in given) for number, part in enumerate(parts)]
        labels = [
            self._answer(data.get("words") or counted(len(data["allowed"]), "allowed pair"))
            for data in graph.edges.values()
        ]
        links = [
            Link(numbers[first], numbers[second], label.padded(10, 2).size)
            for (first, second), label in zip(graph.edges, labels, strict=True)
        ]
        legend = [Entry("○", theme.ink, "given variable")]
        legend += [Entry(*theme.swatch(1), "new variable")] if len(given) < len(graph) else []
        frame = Frame(self.style, theme, legend)
        course = best_of(frame, any_shape(frame, sizes, links, given))[1]
        course = course.loosened(frame.room(course.size))
        canvas = frame.canvas(course.size)
        for number, centre in enumerate(course.centres()):
            look = {"shape": "box", "style": "rounded,filled"}
            look |= {"color": theme.max_line, "fillcolor": theme.max_fill}
            if number in given:
                look = {"shape": "ellipse", "color": theme.ink}
            if number in pointed.highlighted:
                add_halo(canvas, f"n{number}", centre, sizes[number], **look)
            canvas.put(f"n{number}", centre, parts[number], sizes[number], penwidth="1.3", **look)
        for link, route, label in zip(links, course.routes(arrows=False), labels, strict=True):
            ends = f"n{link.source}", f"n{link.target}"
            canvas.edge(*ends, route, label, color=theme.muted, penwidth="1.3")
        return [canvas.source]

    def frames(self) -> list[str]:
        raise InputError("A constraint graph has no steps. Save it as one picture.")

    def _node(self, variable: object, data: Fields) -> Part:
        name = words(str(variable), self.theme.ink, 15, "b").padded(height=2)
        domain = "" if self.style.omits("values") else set_text(data["domain"], 4)
        if not data.get("hidden"):
            return stacked([name, words(domain, self.theme.muted)])
        size = counted(len(data["domain"]), "value")
        described = f"{size} with {data['words']}" if "words" in data else size
        return stacked([name, self._answer(domain), self._answer(described)])

    def _answer(self, text: str) -> Part:
        part = words(text, self.theme.ink, 11, wrap=WRAP)
        return part.emptied() if self.style.blank else part


def _outline(part: Part, is_round: bool) -> Size:
    if is_round:
        return 1.35 * part.width + 6, 1.35 * part.height + 4
    return part.width + 16, part.height + 12
