"""A binary constraint graph as DOT."""

from dataclasses import dataclass
from typing import Any

import networkx as nx

from ...graphs.errors import InputError, RefusedError, option
from ...graphs.support.text import counted, set_text
from ..formats import dot
from ..themes import Theme


@dataclass
class ConstraintFigure:
    graph: nx.DiGraph
    theme: Theme
    max_nodes: int
    blank: bool = False

    def source(self) -> str:
        if len(self.graph) > self.max_nodes:
            raise RefusedError(
                f"That would show over {self.max_nodes:,} variables. Raise {option('max_nodes')}."
            )
        theme = self.theme
        legend = [[("○", theme.ink, "given variable"), (*theme.swatch(1), "new variable")]]
        figure = dot.new_digraph(
            theme, nodesep="0.5", ranksep="0.4", label=dot.legend(legend, theme)
        )
        figure.edge_attr.update(color=theme.muted, penwidth="1.3", arrowhead="none")
        names = {variable: f"n{number}" for number, variable in enumerate(self.graph)}
        for variable, data in self.graph.nodes(data=True):
            figure.node(names[variable], **self._node(variable, data))
        for first, second, data in self.graph.edges(data=True):
            words = data.get("words") or counted(len(data["allowed"]), "allowed pair")
            plate = dot.table([[dot.cell("", 5), self._answer(words, "left")]])
            figure.edge(names[first], names[second], f"<{plate}>")
        return figure.source

    def frames(self) -> list[str]:
        raise InputError("A constraint graph has no steps. Save it as one picture.")

    def _node(self, variable: Any, data: dict[str, Any]) -> dict[str, str]:
        theme, domain = self.theme, set_text(data["domain"], 4)
        rows = [dot.cell(dot.span(str(variable), theme.ink, 15, bold=True), height=22)]
        if not data.get("hidden"):
            rows.append(dot.cell(dot.span(domain, theme.muted, 10)))
            look = {"shape": "ellipse", "color": theme.ink, "margin": "0.04"}
        else:
            size = counted(len(data["domain"]), "value")
            words = f"{size} with {data['words']}" if "words" in data else size
            rows += [self._answer(domain), self._answer(words)]
            look = {"shape": "box", "style": "rounded,filled", "margin": "0.1,0.08"}
            look |= {"color": theme.max_line, "fillcolor": theme.max_fill}
        return {"label": f"<{dot.table([row] for row in rows)}>", "penwidth": "1.3", **look}

    def _answer(self, text: str, align: str = "center") -> str:
        width, height = dot.text_size(text, 11, wrap=44)
        shown = "" if self.blank else dot.span(text, self.theme.ink, 11, wrap=44)
        return dot.cell(shown, width + 2, height + 2, align=align)
