"""DOT in which everything has its place already, so that Graphviz only draws."""

import math
import re

import graphviz

from ..geometry import Point, Route, Size, Stroke, moved
from ..themes import Theme
from .parts import Part
from .text import FONT

VIEWPORT = re.compile(r'viewport="([\d.]+),([\d.]+),([\d.]+),')
RING = 4  # how far Graphviz draws a second outline from the first
OVERLAY = "overlay"  # the class of what is drawn over a node


class Canvas:
    def __init__(self, theme: Theme, size: Size, scale: float, origin: Point) -> None:
        """`origin` is the place on the canvas from which all others are measured."""
        self.theme, self.size, self.origin = theme, size, origin
        width, height = size
        seen = round(width * scale), round(height * scale), f"{scale:.4f}", width / 2, height / 2
        text = {"fontname": FONT, "fontcolor": theme.ink}
        self.graph = graphviz.Digraph(
            "retrograph",
            graph_attr={"bgcolor": theme.paper, "layout": "nop2", "notranslate": "true", **text},
            node_attr={"shape": "plain", **text},
            edge_attr={"arrowsize": "0.65", **text},
        )
        self.graph.graph_attr.update(margin="0", pad="0", viewport=",".join(map(str, seen)))

    @property
    def source(self) -> str:
        return self.graph.source

    def label(self, part: Part, centre: Point) -> None:
        """Give the whole graph its label."""
        self.graph.graph_attr.update(label=f"<{part.html}>", lp=self._at(centre))

    def node(self, name: str, centre: Point, label: str = "", **look: str) -> None:
        self.graph.node(name, label, id=name, pos=self._at(centre), **look)

    def shape(self, name: str, centre: Point, size: Size, label: str = "", **look: str) -> None:
        width, height = map(inches, size)
        self.node(name, centre, label, fixedsize="shape", width=width, height=height, **look)

    def put(
        self, name: str, centre: Point, part: Part, size: Size | None = None, **look: str
    ) -> None:
        """Add a part, by itself or in a shape of this size."""
        label = f"<{part.html}>" if part.html else ""
        if size:
            self.shape(name, centre, size, label, margin="0", **look)
        elif label:
            self.node(name, centre, label, **look)
        if part.overlay:
            part.overlay(self, name, centre)

    def edge(
        self, tail: str, head: str, route: Route, label: Part | None = None, **look: str
    ) -> None:
        splines = [" ".join(map(self._at, stroke)) for stroke in route.strokes]
        if route.tip:
            splines[-1] = f"e,{self._at(route.tip)} {splines[-1]}"
        else:
            look["arrowhead"] = "none"
        if label and label.html and route.label:
            look |= {"label": f"<{label.html}>", "lp": self._at(route.label)}
        self.graph.edge(tail, head, pos=";".join(splines), **look)

    def lines(self, name: str, strokes: list[Stroke], colour: str) -> None:
        """Add lines that join no nodes. Graphviz draws a line only as some node's edge."""
        self.node(name, strokes[0][0], style="invis")
        self.edge(name, name, Route(strokes), None, color=colour, **{"class": OVERLAY})

    def _at(self, point: Point) -> str:
        x, y = moved(point, self.origin)
        return f"{x:.1f},{self.size[1] - y:.1f}"


def inches(points: float) -> str:
    return f"{points / 72:.3f}"


def viewport_of(source: str) -> tuple[float, float, float]:
    """Return the width and the height of a canvas's picture, and the scale that it is drawn at."""
    found = VIEWPORT.search(source)
    assert found
    return float(found[1]), float(found[2]), float(found[3])


def smallest_text(source: str) -> float:
    """Return the size, in points, at which a canvas's smallest text is printed."""
    sizes = re.findall(r'point-size="(\d+)">(?!&#160;)| fontsize=(\d+) ', source)
    return viewport_of(source)[2] * min((int(a or b) for a, b in sizes), default=math.inf)


def unpinned(source: str) -> str:
    """Return a canvas for `dot` to lay out, unless something lies over a node and would be lost."""
    if f"class={OVERLAY}" in source:
        return source
    # In a label, every quotation mark of the user's is escaped.
    source = re.sub(r'\b(viewport|pos|lp)="[^"]*"', "", source)
    return source.replace("layout=nop2", "", 1).replace("pad=0", "pad=0.2", 1)
