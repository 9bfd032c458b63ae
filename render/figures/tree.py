"""A search tree as DOT.

It takes two passes, because `dot` can neither end an edge at a triangle's tip nor strike one
through. The first lays out an empty box for each node. The second pins the shapes, notes and
edges inside and between those boxes.
"""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import graphviz

from ...graphs.board import Board
from ...graphs.errors import RefusedError, option
from ...graphs.game import MAX
from ...graphs.sources.traits import Traits, traits_of
from ...solver.search.explain import Narrator
from ...solver.search.search import Search, trace_of
from ...solver.search.trace import Trace, Visit
from ...solver.search.walk import ESTIMATE, FINISHED, REPEAT
from ..formats import dot
from ..formats.layout import laid_out
from ..themes import Theme
from .tree_looks import CHOSEN, FADED, Look, changes, first_look

Point = tuple[float, float]
GAP = 4  # points between the parts of a node
MOST_FRAMES = 1000


@dataclass
class _Parts:
    """What stands for one node, from the top down: a board or a title, its shape, a footnote."""

    board: Board | None
    title: str
    head: Point  # the size of the board or the title
    shape: str
    size: Point  # of the shape, as it is seen
    footnote: str
    beside: int  # the room on each side for α and β, and for a letter
    lettered_below: bool
    x: float = 0
    top: float = 0

    @property
    def box(self) -> Point:
        width = max(
            self.head[0], self.size[0] + 2 * self.beside, dot.text_size(self.footnote, 9)[0]
        )
        return width, self.top - self.bottom + 16 * (bool(self.footnote) + self.lettered_below)

    @property
    def shape_top(self) -> float:
        return self.top - (self.head[1] + GAP if self.head[1] else 0)

    @property
    def bottom(self) -> float:
        return self.shape_top - self.size[1]

    @property
    def centre(self) -> float:
        """Graphviz puts a triangle's centre a third of the way from its flat side."""
        return self.shape_top - self.size[1] * {"triangle": 2 / 3, "invtriangle": 1 / 3}.get(
            self.shape, 1 / 2
        )


@dataclass
class TreeFigure:
    search: Search
    theme: Theme
    max_nodes: int
    blank: bool = False
    names: bool = False

    def __post_init__(self) -> None:
        if traits_of(self.search.game).names_nodes:  # letters would be taken for its own names
            self.names = False

    @cached_property
    def trace(self) -> Trace:
        # Counting the visited first spares a huge search from being recorded.
        if (
            self.search.node_count > self.max_nodes
            or sum(visit.visited or visit.is_cut for visit in trace_of(self.search).visits)
            > self.max_nodes
        ):
            raise RefusedError(
                f"The tree has over {self.max_nodes:,} nodes to show. Make the search smaller with "
                f"the options {option('depth')}, {option('at')} or {option('symmetry')}, "
                f"or raise {option('max_nodes')}."
            )
        return trace_of(self.search)

    @cached_property
    def numbers(self) -> dict[Visit, int]:
        return {visit: number for number, visit in enumerate(self.trace.visits)}

    @cached_property
    def narrator(self) -> Narrator:
        return Narrator(self.trace, self.names)

    @cached_property
    def sentences(self) -> list[str]:
        return list(map(self.narrator.sentence, self.trace.steps))

    def source(self) -> str:
        looks = {visit: first_look(visit) for visit in self.trace.visits}
        if self.blank:
            for visit in filter(self._has_room_for_window, looks):
                looks[visit] = looks[visit]._replace(alpha="α ___", beta="β ___")
        else:
            for changed in changes(self.trace):
                looks |= changed
        return self.source_for(looks)

    def frames(self) -> list[str]:
        """Return the tree before the search, and after each step."""
        if len(self.trace.steps) >= MOST_FRAMES:
            raise RefusedError(
                f"That would be over {MOST_FRAMES:,} frames. Search to a lower {option('depth')}."
            )
        looks = {visit: first_look(visit) for visit in self.trace.visits}
        frames = [self.source_for(looks, dot.caption_cell("", self.sentences, self.theme))]
        for step, sentence, changed in zip(
            self.trace.steps, self.sentences, changes(self.trace), strict=True
        ):
            looks |= changed
            caption = dot.caption_cell(sentence, self.sentences, self.theme)
            frames.append(self.source_for(looks, caption, step.visit))
        return frames

    def source_for(
        self, looks: dict[Visit, Look], caption: str = "", active: Visit | None = None
    ) -> str:
        legend = dot.legend(self._legend(), self.theme, caption)
        graph = dot.new_digraph(self.theme, layout="nop2", outputorder="edgesfirst", label=legend)
        graph.node_attr.update(shape="plain")
        graph.edge_attr.update(arrowhead="none")
        # Two unseen corners give every frame the same size, whatever it shows.
        for name, corner in zip(("low", "high"), ((0, 0), self._layout[1]), strict=True):
            graph.node(name, "", pos=_at(corner), style="invis")
        for visit in self.trace.visits:
            self._add_node(graph, visit, looks[visit], visit is active)
            self._add_notes(graph, visit, looks[visit])
            if visit.parent:
                self._add_arc(graph, visit.parent, visit, looks[visit])
        return graph.source

    def _add_node(self, graph: graphviz.Digraph, visit: Visit, look: Look, active: bool) -> None:
        theme, parts, number = self.theme, self._layout[0][visit], self.numbers[visit]
        line, fill, pen = theme.ink, theme.paper, "1.1"
        if look.status == FADED:
            line = theme.faint
        elif look.status == CHOSEN:
            line, fill, pen = theme.max_line, theme.max_fill, "2.4"
        elif active:
            line, fill, pen = theme.min_line, theme.min_fill, "2.4"
        width, height = parts.size
        if visit.kind == REPEAT:  # leave room for the outer ring
            width, height = width - 8, height - 8
        if parts.shape.endswith("triangle"):  # Graphviz sizes the ellipse around it
            width, height = width / 0.866, height / 0.75
        graph.node(
            f"n{number}",
            look.text,
            id=f"n{number}",
            pos=_at((parts.x, parts.centre)),
            shape=parts.shape,
            fixedsize="shape",
            width=_inches(width),
            height=_inches(height),
            peripheries="2" if visit.kind == REPEAT else "1",
            style="filled,dashed" if look.status == FADED else "filled",
            color=line,
            fillcolor=fill,
            penwidth=pen,
            fontcolor=theme.faint if look.status == FADED else theme.ink,
        )

    def _add_notes(self, graph: graphviz.Digraph, visit: Visit, look: Look) -> None:
        theme, parts, number = self.theme, self._layout[0][visit], self.numbers[visit]
        faded = look.status == FADED
        ink, muted = (theme.faint, theme.faint) if faded else (theme.ink, theme.muted)

        def note(prefix: str, label: str, x: float, y: float, **attributes: str) -> None:
            graph.node(
                f"{prefix}{number}", label, id=f"{prefix}{number}", pos=_at((x, y)), **attributes
            )

        if parts.board:
            head = dot.board_table(parts.board, self.trace.rules.players, theme, faded)
            note("h", f"<{head}>", parts.x, parts.top - parts.head[1] / 2)
        elif parts.title:
            note("h", f"<{dot.span(parts.title, ink, 11)}>", parts.x, parts.top - parts.head[1] / 2)
        if parts.footnote:
            note("f", f"<{dot.span(parts.footnote, muted, 9)}>", parts.x, parts.bottom - 10)
        middle, aside = parts.shape_top - parts.size[1] / 2, (parts.size[0] + parts.beside) / 2
        if self._has_room_for_window(visit):
            for prefix, text, rise in ("a", look.alpha, 7), ("b", look.beta, -7):
                box = {
                    "shape": "none",
                    "margin": "0",
                    "height": "0",
                    "width": _inches(parts.beside),
                }
                style = {"fontsize": "10", "fontcolor": muted, **box}
                note(prefix, text and rf"{text}\l", parts.x - aside, middle + rise, **style)
        if self.names:
            letter = dot.span(self.trace.letters[visit], ink, 12, bold=True)
            if visit.kind:
                note("l", f"<{letter}>", parts.x, parts.top - parts.box[1] + 6)
            else:
                note("l", f"<{letter}>", parts.x + parts.size[0] / 2 + 4, middle)

    def _add_arc(self, graph: graphviz.Digraph, parent: Visit, visit: Visit, look: Look) -> None:
        theme, number, parts = self.theme, self.numbers[visit], self._layout[0]
        start, end = (parts[parent].x, parts[parent].bottom), (parts[visit].x, parts[visit].top)

        def along(share: float) -> str:
            return _at(
                (start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1]))
            )

        style = {"color": theme.muted, "penwidth": "1"}
        if look.status == FADED:
            style |= {"color": theme.faint, "style": "dashed"}
        elif look.status == CHOSEN:
            style |= {"color": theme.max_line, "penwidth": "3"}
        line = " ".join(map(along, (0, 1 / 3, 2 / 3, 1)))
        graph.edge(f"n{self.numbers[parent]}", f"n{number}", id=f"e{number}", pos=line, **style)
        if self._names_moves:
            colour = {FADED: theme.faint, CHOSEN: theme.max_line}.get(look.status, theme.muted)
            name = dot.span(self.trace.move_label(visit), colour, 10, bold=look.status == CHOSEN)
            plate = dot.table([[dot.cell(name, bgcolor=theme.paper, cellpadding=1)]])
            graph.node(f"m{number}", f"<{plate}>", id=f"m{number}", pos=along(0.72))
        if visit.is_cut and look.status == FADED:
            cross = {"fontcolor": theme.min_line, "fontsize": "19"}
            graph.node(
                f"x{number}",
                "✕",
                id=f"x{number}",
                pos=along(0.42 if self._names_moves else 0.55),
                **cross,
            )

    @cached_property
    def _traits(self) -> Traits:
        return traits_of(self.trace.rules.game)

    @cached_property
    def _names_moves(self) -> bool:
        """Whether moves are worth naming. A list's indices, or the next node's name, are not."""
        return any(
            not (self._traits.numbers_moves and type(visit.move) is int)
            and visit.move not in (visit.state, self._traits.title(visit.state))
            for visit in self.trace.visits[1:]
        )

    def _title(self, visit: Visit) -> str:
        title = self._traits.title(visit.state)
        return self.trace.rules.label(visit.state) if title is None else title

    @cached_property
    def _layout(self) -> tuple[dict[Visit, _Parts], Point]:
        """The parts of every node in their places, and the size of the whole."""
        parts = {visit: self._parts(visit) for visit in self.trace.visits}
        rows: dict[int, float] = {}
        for visit, part in parts.items():
            rows[visit.ply] = max(rows.get(visit.ply, 0), part.box[1])
        gap = "0.8" if self._names_moves else "0.6"
        boxes = graphviz.Digraph(
            graph_attr={"ordering": "out", "nodesep": "0.13", "ranksep": gap, "splines": "none"}
        )
        boxes.node_attr.update(shape="box", fixedsize="true", label="")
        for visit, number in self.numbers.items():
            width = parts[visit].box[0]
            if self._names_moves:
                width = max(width, dot.text_size(self.trace.move_label(visit), 10)[0] / 0.72)
            boxes.node(f"n{number}", width=_inches(width), height=_inches(rows[visit.ply]))
            if visit.parent:
                boxes.edge(f"n{self.numbers[visit.parent]}", f"n{number}")
        layout = laid_out(boxes.source)
        for visit, box in zip(parts, layout["objects"], strict=True):
            parts[visit].x, middle = map(float, box["pos"].split(","))
            parts[visit].top = middle + rows[visit.ply] / 2
        *_, width, height = map(float, layout["bb"].split(","))
        return parts, (width, height)

    def _parts(self, visit: Visit) -> _Parts:
        rules = self.trace.rules
        board = rules.picture(visit.state)
        title = "" if board else self._title(visit)
        head = dot.board_extent(board) if board else dot.text_size(title, 11) if title else (0, 0)
        value, window = self._text_widths
        if visit.kind:
            side = max(30, dot.text_size(visit.text)[0] + 8)
            shape, size, beside = "box" if self._is_finish(visit) else "ellipse", (side, 30), 0
        else:
            shape, size = (
                "triangle" if visit.turn == MAX else "invtriangle",
                (max(52, 3 * value // 2 + 14), 42),
            )
            beside = window if self.trace.walk.conventions else 12 * self.names
        lettered_below = self.names and bool(visit.kind)
        return _Parts(board, title, head, shape, size, self._working(visit), beside, lettered_below)

    @cached_property
    def _text_widths(self) -> tuple[int, int]:
        """Room for any inner node's value and window, so that no size gives an answer away."""
        leaves = max(dot.text_size(visit.text)[0] for visit in self.trace.visits if visit.kind)
        return leaves + 15, max(34, round(leaves * 10 / 12) + 16)

    def _has_room_for_window(self, visit: Visit) -> bool:
        """Unvisited nodes have it too, or a blank picture would show where the cuts are."""
        return self.trace.walk.conventions is not None and not visit.kind

    def _working(self, visit: Visit) -> str:
        rules = self.trace.rules
        if visit.kind != ESTIMATE or self.trace.walk.evaluate:
            return ""
        return str(rules.call(rules.game.working, visit.state) or "")

    def _is_finish(self, visit: Visit) -> bool:
        if visit.kind != FINISHED:
            return False
        return abs(visit.value) == inf or not self._traits.leaves_are_estimates

    def _legend(self) -> list[list[tuple[str, str, str]]]:
        theme, trace = self.theme, self.trace
        players = self.narrator.players
        roles = [
            role if name == role else f"{role} ({name})"
            for role, name in zip(("MAX", "MIN"), players, strict=True)
        ]
        leaves = [visit for visit in trace.visits if visit.kind]
        finishes = any(map(self._is_finish, leaves))
        rounds = [visit.kind for visit in leaves if not self._is_finish(visit)]
        shapes = [
            (True, "△", roles[0]),
            (True, "▽", roles[1]),
            (finishes, "□", "finished game"),
            (set(rounds) - {REPEAT}, "○", "estimate" if finishes or ESTIMATE in rounds else "leaf"),
            (REPEAT in rounds, "◎", "repeat, value unknown"),
        ]
        marks = [("━━", theme.max_line, "the move chosen, and its line to the target leaf")]
        if trace.walk.conventions:
            marks.append(("✕", theme.min_line, "cut, never visited"))
        return [[(symbol, theme.ink, words) for shown, symbol, words in shapes if shown], marks]


def _at(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


def _inches(points: float) -> str:
    return f"{points / 72:.3f}"
