"""The figure of a search tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...graphs.errors import RefusedError, option
from ...graphs.support.notes import note_once
from ...solver.search.explain import Narrator
from ...solver.search.search import Search, iteration_row, trace_of
from ...solver.search.trace import Trace, Visit
from ...solver.search.walk import ESTIMATE, REPEAT
from ...solver.words import iteration_lines
from ..formats.canvas import RING, Canvas, inches
from ..formats.text import text_size
from ..geometry import Point, Route, between, moved, straight
from ..layouts.rows import Rows
from ..style import Direction, Style
from ..themes import Theme
from .frame import COMPACT, Entry, Frame
from .moves import move_entries
from .tree_looks import CHOSEN, FADED, Look, changes, first_look, last_looks
from .tree_nodes import ALPHA, BETA, FULL, SHAPE, TIGHT, Detail, Facts, Nodes, Place

MOST_FRAMES = 1000
ASIDE = 0.9  # the weight of a layout with boards beside their shapes
CROSS = 0.62  # how far along an arc it is struck out


class Layout(NamedTuple):
    frame: Frame
    nodes: Nodes
    aside: bool
    places: list[Place]
    rows: Rows

    def centre(self, number: int, part: str) -> Point:
        return moved(self.rows.point(number), self.places[number].centres[part])


@dataclass
class TreeFigure:
    search: Search
    style: Style

    @cached_property
    def trace(self) -> Trace:
        most, last = self.style.most_nodes, [self.search, *self.search.iterations][-1]
        # Counting the visited first spares a huge search from being recorded.
        if (
            last.node_count > most
            or sum(visit.visited or visit.is_cut for visit in trace_of(last).visits) > most
        ):
            raise RefusedError(
                f"The tree has over {most:,} nodes to show. Make the search smaller with "
                f"the options {option('depth')}, {option('at')} or {option('symmetry')}, "
                f"or raise {option('max_nodes')}."
            )
        return trace_of(last)

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.trace, self.style)

    @cached_property
    def theme(self) -> Theme:
        return self.style.theme_for(self.trace.rules.players)

    @cached_property
    def numbers(self) -> dict[Visit, int]:
        return {visit: number for number, visit in enumerate(self.trace.visits)}

    @cached_property
    def narrator(self) -> Narrator:
        return Narrator(self.trace, self.facts.is_lettered)

    @cached_property
    def sentences(self) -> list[str]:
        return list(map(self.narrator.sentence, self.trace.steps))

    def source(self) -> str:
        visits = self.trace.visits
        if not self.style.blank:
            caption = " ".join(iteration_lines(list(map(iteration_row, self.search.iterations))))
            layout = self.layout(captions=[caption] if caption else ())
            return self.source_for(layout, last_looks(self.trace), caption)
        self.note_any_hint()
        layout = self.layout(answers=False)
        nodes = layout.nodes
        rule = "_" * int((nodes.window[0] - 11) / text_size("_" * 10, nodes.window_font)[0] * 10)
        looks = {v: first_look(v)._replace(alpha=f"α {rule}", beta=f"β {rule}") for v in visits}
        return self.source_for(layout, looks)

    def note_any_hint(self) -> None:
        if any(visit.reuses for visit in self.trace.visits):
            note_once("This blank shows where the table is used, and what it gives there.")
        if any(visit.is_cut and not (visit.kind or visit.children) for visit in self.trace.visits):
            note_once(
                "What lies under the cuts is too much to draw, so this blank shows where some are. "
                f"Lower {option('depth')}, or set the question on minimax."
            )

    def frames(self) -> list[str]:
        """Return the tree before the search, and after each step, for each iteration in turn."""
        figures = [TreeFigure(search, self.style) for search in self.search.iterations]
        if sum(len(figure.trace.steps) for figure in figures or [self]) >= MOST_FRAMES:
            raise RefusedError(
                f"That would be over {MOST_FRAMES:,} frames. Search to a lower {option('depth')}."
            )
        if figures:
            return [frame for figure in figures for frame in figure.frames()]
        layout = self.layout(captions=self.sentences, stepped=True)
        looks = {visit: first_look(visit) for visit in self.trace.visits}
        frames = [self.source_for(layout, looks)]
        for step, sentence, changed in zip(
            self.trace.steps, self.sentences, changes(self.trace), strict=True
        ):
            looks |= changed
            frames.append(self.source_for(layout, looks, sentence, step.visit))
        return frames

    def layout(
        self,
        details: Sequence[Detail] = (),
        *,
        answers: bool = True,
        captions: Sequence[str] = (),
        stepped: bool = False,
    ) -> Layout:
        """Return the best layout in any of some details, by default those that suit the style."""
        frame = Frame(self.style, self.theme, *self.legend(answers, stepped), captions)
        details = details or ((FULL, TIGHT) if self.style.space else (FULL,))
        layouts = [
            self._layout(frame, nodes, direction, aside)
            for nodes in (Nodes(self.facts, detail) for detail in details)
            for direction in self.style.directions
            for aside in (False, True)
        ]

        def merit(layout: Layout) -> float:
            weight = (COMPACT if layout.nodes.detail.compact else 1) * (
                ASIDE if layout.aside else 1
            )
            return frame.merit(layout.rows.size, layout.rows.direction, weight)

        best = max(layouts, key=merit)
        best.rows.loosen(frame.room(best.rows.size))
        return best

    def source_for(
        self,
        layout: Layout,
        looks: dict[Visit, Look],
        caption: str = "",
        active: Visit | None = None,
    ) -> str:
        canvas = layout.frame.canvas(layout.rows.size, caption)
        for visit in self.trace.visits:
            self._add_shape(canvas, layout, visit, looks[visit], visit is active)
            self._add_notes(canvas, layout, visit, looks[visit])
        # The chosen arcs go last, over those that they share a fork with.
        for visit in sorted(self.trace.visits[1:], key=lambda one: looks[one].status == CHOSEN):
            self._add_arc(canvas, layout, visit, looks[visit])
        return canvas.source

    def _layout(self, frame: Frame, nodes: Nodes, direction: Direction, aside: bool) -> Layout:
        places = [nodes.place(visit, direction, aside) for visit in self.trace.visits]
        children = [[self.numbers[child] for child in v.children] for v in self.trace.visits]
        extents = [place.extent for place in places]
        rows = Rows(children, extents, direction, nodes.detail.gaps)
        return Layout(frame, nodes, aside, places, rows)

    def _add_shape(
        self, canvas: Canvas, layout: Layout, visit: Visit, look: Look, active: bool
    ) -> None:
        theme, nodes, number = self.theme, layout.nodes, self.numbers[visit]
        line, fill, pen = theme.ink, theme.paper, "1.1"
        if look.status == FADED:
            line = theme.faint
        elif look.status == CHOSEN:
            line, fill, pen = theme.max_line, theme.max_fill, "2.2"
        elif active:
            line, fill, pen = theme.min_line, theme.min_fill, "2.2"
        shape, (width, height) = self.facts.shape(visit), nodes.shape_size(visit)
        x, y = layout.centre(number, SHAPE)
        if visit.kind == REPEAT:
            width, height = width - 2 * RING, height - 2 * RING
        if "triangle" in shape:  # Graphviz goes by the height of the ellipse around a triangle
            y += height / 6 if shape == "triangle" else -height / 6
            height /= 0.75
        canvas.shape(
            f"{SHAPE}{number}",
            (x, y),
            (width, height),
            "" if "values" in self.style.hidden else nodes.brief(look.text),
            shape=shape,
            peripheries="2" if visit.kind == REPEAT else "1",
            style="filled,dashed" if look.status == FADED else "filled",
            color=line,
            fillcolor=fill,
            penwidth=pen,
            fontsize=str(nodes.detail.font),
            fontcolor=theme.muted if look.status == FADED else theme.ink,
        )

    def _add_notes(self, canvas: Canvas, layout: Layout, visit: Visit, look: Look) -> None:
        nodes, number = layout.nodes, self.numbers[visit]
        for name, part in nodes.parts(visit, look.status).items():
            canvas.put(f"{name}{number}", layout.centre(number, name), part)
        for name, text in (ALPHA, look.alpha), (BETA, look.beta):
            if text and name in layout.places[number].centres:
                box = {"shape": "none", "margin": "0", "height": "0"}
                font = {"fontsize": str(nodes.window_font), "fontcolor": self.theme.muted}
                at, width = layout.centre(number, name), inches(nodes.window[0])
                canvas.node(f"{name}{number}", at, rf"{text}\l", width=width, **box, **font)

    def _add_arc(self, canvas: Canvas, layout: Layout, visit: Visit, look: Look) -> None:
        assert visit.parent
        theme, rows, places = self.theme, layout.rows, layout.places
        parent, number = self.numbers[visit.parent], self.numbers[visit]
        start, fork = rows.point(parent, places[parent].extent.exit), rows.fork(parent)
        line = straight(start, fork, rows.point(number), rows.point(number, places[number].entry))
        style = {"color": theme.muted, "penwidth": "1"}
        if look.status == FADED:
            style |= {"color": theme.faint, "style": "dashed"}
        elif look.status == CHOSEN:
            style |= {"color": theme.max_line, "penwidth": "2.8"}
        ends = f"{SHAPE}{parent}", f"{SHAPE}{number}"
        canvas.edge(*ends, Route([line]), None, id=f"e{number}", **style)
        if visit.is_cut and look.status == FADED:
            size = str(layout.nodes.detail.font + 5)
            at = between(fork, rows.point(number), CROSS)
            canvas.node(f"x{number}", at, "✕", fontcolor=theme.min_line, fontsize=size)

    def legend(self, answers: bool, stepped: bool) -> tuple[list[Entry], list[Entry]]:
        """Return what appears, and all that could for some answer."""
        theme, visits, facts = self.theme, self.trace.visits, self.facts
        roles = [
            role if name == role else f"{role} ({name})"
            for role, name in zip(("MAX", "MIN"), self.narrator.players, strict=True)
        ]
        shapes = set(map(facts.shape, visits))
        rounds = {visit.kind for visit in visits if facts.shape(visit) == "ellipse"}
        leaf = "estimate" if "box" in shapes or ESTIMATE in rounds else "leaf"
        moment = "so far" if stepped else "on leaving a node"
        given = [
            Entry(symbol, theme.ink, meaning)
            for appears, symbol, meaning in (
                ("triangle" in shapes, "△", roles[0]),
                ("invtriangle" in shapes, "▽", roles[1]),
                ("circle" in shapes, "○", "chance"),
                ("box" in shapes, "□", "leaf" if self.trace.walk.has_chance else "finished game"),
                (rounds - {REPEAT}, "○", leaf),
                (REPEAT in rounds, "◎", "repeat, value unknown"),
                ("octagon" in shapes, "→", "from the table, as found at that node"),
                (facts.has_ranks and len(visits) > 1, "(1)", "is tried first"),
                (facts.has_windows and len(visits) > 1, "α, β", moment),
            )
            if appears
        ]
        given += move_entries(facts.moves.values(), theme)
        marks = {Entry("━━", theme.max_line, "the line chosen"): len(visits) > 1}
        if self.trace.walk.conventions:
            marks[Entry("✕", theme.min_line, "cut")] = any(visit.is_cut for visit in visits)
        return [*given, *filter(marks.get, marks if answers else ())], [*given, *marks]
