"""The figure of a search tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ...graphs.errors import RefusedError, option
from ...graphs.game import State
from ...graphs.support.notes import note_once
from ...solver.search.explain import Narrator
from ...solver.search.search import Search, iteration_row, trace_of
from ...solver.search.trace import Trace, Visit
from ...solver.search.walk import ESTIMATE, REPEAT
from ...solver.words import iteration_lines
from ..formats.canvas import RING, Canvas, inches
from ..formats.parts import Part, stacked
from ..formats.text import text_size
from ..geometry import Point, Route, between, moved, straight
from ..layouts.rows import Rows
from ..style import Direction, Style
from ..themes import Theme
from .frame import COMPACT, Entry, Frame
from .moves import move_entries
from .pointers import Pointers, add_halo, pointers
from .splitting import Portion, note_split_steps, split, whole
from .tree_looks import CHOSEN, FADED, Look, changes, first_look, last_looks
from .tree_nodes import ALPHA, BETA, FULL, NOTE, SHAPE, TIGHT, Detail, Facts, Nodes, Place

MOST_FRAMES = 1000
ASIDE = 0.9  # the weight of a layout with boards beside their shapes
CROSS = 0.62  # how far along an arc it is struck out


class Layout(NamedTuple):
    """Of the whole tree, or of one of its parts."""

    frame: Frame
    nodes: Nodes
    aside: bool
    portion: Portion
    order: dict[int, int]  # each node's place in the rows
    places: dict[int, Place]
    rows: Rows

    def point(self, number: int, along: float = 0) -> Point:
        return self.rows.point(self.order[number], along)

    def centre(self, number: int, part: str) -> Point:
        return moved(self.point(number), self.places[number].centres[part])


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

    @cached_property
    def pointers(self) -> Pointers:
        trace, visits = self.trace, self.trace.visits

        def namings() -> list[list[str]]:
            letters = [trace.letters[visit] for visit in visits]
            labels = [trace.rules.label(visit.state) for visit in visits]
            paths = list(map(Narrator(trace, letters=False).name, visits))
            return [letters, labels, paths] if self.facts.has_letters else [labels, paths, letters]

        def holding(state: State) -> list[int]:
            return [n for n, visit in enumerate(visits) if trace.rules.thaw(visit.state) == state]

        return pointers(self.style, namings, holding)

    def parts(self) -> list[str]:
        if self.style.blank:
            return self.blanks()
        looks, caption = self.answer()
        caption = "" if self.style.omits("values") else caption
        layouts = self.layouts(captions=[caption] if caption else ())
        return [self.source_for(layout, looks, caption) for layout in layouts]

    def answer(self) -> tuple[dict[Visit, Look], str]:
        """Return how the nodes look at the end, and what is said below them."""
        said = [" ".join(iteration_lines(list(map(iteration_row, self.search.iterations))))]
        said += self.narrator.unknowns() if self.trace.walk.traits.has_unknowns else []
        return last_looks(self.trace), "\n".join(filter(None, said))

    def blanks(self, texts: dict[Visit, str] | None = None) -> list[str]:
        """Return the tree to fill in, with any other `texts` in its leaves."""
        self.note_any_hint()
        layouts = self.layouts(answers=False)
        nodes = layouts[0].nodes
        rule = "_" * int((nodes.window[0] - 11) / text_size("_" * 10, nodes.window_font)[0] * 10)
        looks = {
            visit: first_look(visit)._replace(alpha=f"α {rule}", beta=f"β {rule}")
            for visit in self.trace.visits
        }
        looks |= {visit: looks[visit]._replace(text=text) for visit, text in (texts or {}).items()}
        return [self.source_for(layout, looks) for layout in layouts]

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
        layouts = self.layouts(captions=self.sentences, stepped=True)
        note_split_steps(len(layouts))
        looks = {visit: first_look(visit) for visit in self.trace.visits}
        frames = [self.source_for(layout, looks) for layout in layouts]
        layout = layouts[0]
        for step, sentence, changed in zip(
            self.trace.steps, self.sentences, changes(self.trace), strict=True
        ):
            looks |= changed
            ends = {self.numbers[visit] for visit in (step.visit, step.child) if visit}
            layout = next(one for one in (layout, *layouts) if ends <= one.order.keys())
            frames.append(self.source_for(layout, looks, sentence, step.visit))
        return frames

    def layouts(
        self,
        details: Sequence[Detail] = (),
        *,
        answers: bool = True,
        captions: Sequence[str] = (),
        stepped: bool = False,
    ) -> list[Layout]:
        """Return the best layout in any of some details, or else one for each of several parts."""
        frame = Frame(self.style, self.theme, *self.legend(answers, stepped), captions)
        details = details or ((FULL, TIGHT) if self.style.space else (FULL,))
        sized = [Nodes(self.facts, detail) for detail in details]
        numbers, ways = self.numbers, list(product(self.style.directions, (False, True)))
        arcs = ((numbers[v.parent], numbers[v]) for v in self.trace.visits if v.parent)
        everything = whole(len(numbers), arcs)

        def merit(layout: Layout) -> float:
            weight = COMPACT if layout.nodes.detail.compact else 1
            weight *= ASIDE if layout.aside else 1
            return frame.merit(layout.rows.size, layout.rows.direction, weight)

        whole_layouts = (self._layout(frame, n, everything, *way) for n in sized for way in ways)
        layouts = [max(whole_layouts, key=merit)]
        if not frame.is_legible(layouts[0].rows.size):
            layouts = self._split(frame, everything, ways) or layouts
        frames = frame.for_parts([layout.rows.size for layout in layouts])
        for layout, own in zip(layouts, frames, strict=True):
            layout.rows.loosen(own.room(layout.rows.size))
        return [layout._replace(frame=own) for layout, own in zip(layouts, frames, strict=True)]

    def source_for(
        self,
        layout: Layout,
        looks: dict[Visit, Look],
        caption: str = "",
        active: Visit | None = None,
    ) -> str:
        canvas, visits = layout.frame.canvas(layout.rows.size, caption), self.trace.visits
        for visit in (visits[number] for number in layout.portion.nodes):
            self._add_shape(canvas, layout, visit, looks[visit], visit is active)
            self._add_notes(canvas, layout, visit, looks[visit])
        # The chosen arcs go last, over those that they share a fork with.
        children = (visits[child] for _, child in layout.portion.edges)
        for visit in sorted(children, key=lambda one: looks[one].status == CHOSEN):
            self._add_arc(canvas, layout, visit, looks[visit])
        return canvas.source

    def _split(
        self, frame: Frame, everything: Portion, ways: list[tuple[Direction, bool]]
    ) -> list[Layout]:
        """The nodes are lettered, so that one can be found again in another part."""
        nodes = Nodes(Facts(self.trace, self.style._replace(names=True)), TIGHT)
        partial, visits = frame.for_any_part(), self.trace.visits

        def fits(portion: Portion, way: tuple[Direction, bool]) -> bool:
            roots = set(portion.nodes) - {child for _, child in portion.edges}
            if len({visits[root].ply for root in roots}) > 1:  # a row is for one ply
                return False
            return partial.is_legible(self._layout(frame, nodes, portion, *way).rows.size)

        parts = split(everything, ways, fits)
        return [self._layout(frame, nodes, one, *parts[0]) for one in parts[1]] if parts else []

    def _layout(
        self, frame: Frame, nodes: Nodes, portion: Portion, direction: Direction, aside: bool
    ) -> Layout:
        order = {number: place for place, number in enumerate(portion.nodes)}
        children: list[list[int]] = [[] for _ in order]
        for parent, child in portion.edges:
            children[order[parent]].append(order[child])
        places = {
            number: nodes.place(
                self.trace.visits[number], direction, aside, self._note(number, portion), not own
            )
            for number, own in zip(order, children, strict=True)
        }
        rows = Rows(children, [one.extent for one in places.values()], direction, nodes.detail.gaps)
        return Layout(frame, nodes, aside, portion, order, places, rows)

    def _note(self, number: int, portion: Portion) -> Part:
        theme = self.theme
        return stacked([self.pointers.note(number, theme), portion.reference(number, theme.ink)])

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
        if number in self.pointers.highlighted:
            ring = 2 * RING if visit.kind == REPEAT else 0
            add_halo(canvas, f"{SHAPE}{number}", (x, y), (width + ring, height + ring), shape=shape)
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
        if NOTE in layout.places[number].centres:
            at = layout.centre(number, NOTE)
            canvas.put(f"{NOTE}{number}", at, self._note(number, layout.portion))
        for name, text in (ALPHA, look.alpha), (BETA, look.beta):
            if text and name in layout.places[number].centres:
                box = {"shape": "none", "margin": "0", "height": "0"}
                font = {"fontsize": str(nodes.window_font), "fontcolor": self.theme.muted}
                at, width = layout.centre(number, name), inches(nodes.window[0])
                canvas.node(f"{name}{number}", at, rf"{text}\l", width=width, **box, **font)

    def _add_arc(self, canvas: Canvas, layout: Layout, visit: Visit, look: Look) -> None:
        assert visit.parent
        theme, point, places = self.theme, layout.point, layout.places
        parent, number = self.numbers[visit.parent], self.numbers[visit]
        start = point(parent, places[parent].extent.exit)
        fork = layout.rows.fork(layout.order[parent])
        line = straight(start, fork, point(number), point(number, places[number].entry))
        style = {"color": theme.muted, "penwidth": "1"}
        if look.status == FADED:
            style |= {"color": theme.faint, "style": "dashed"}
        elif look.status == CHOSEN:
            style |= {"color": theme.max_line, "penwidth": "2.8"}
        ends = f"{SHAPE}{parent}", f"{SHAPE}{number}"
        canvas.edge(*ends, Route([line]), None, id=f"e{number}", **style)
        if visit.is_cut and look.status == FADED:
            size = str(layout.nodes.detail.font + 5)
            at = between(fork, point(number), CROSS)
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
                (any(visit.unread == "?" for visit in visits), "?", "value not given"),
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
