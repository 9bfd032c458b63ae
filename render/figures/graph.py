"""The figure of a game graph."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from ...graphs.game import CHANCE
from ...graphs.support.notes import note_once
from ...graphs.traits import traits_of
from ..formats.canvas import Canvas
from ..formats.parts import Part, words
from ..geometry import Point
from ..layouts.course import Course
from ..layouts.layers import Layers, Link, ranks_of
from ..style import Direction, Style
from ..themes import Theme
from . import moves
from .arranging import Candidate, any_shape, best_of, legible
from .cards import Cards
from .frame import COMPACT, LEGIBLE, Entry, Frame
from .outcomes import outcome_entries, revealed
from .pointers import Pointers, add_halo
from .splitting import Edge, Portion, note_split_steps, split, whole
from .view import Arc, Spots, View
from .waves import FRESH, require_waves, waves
from .wording import wording_of

MOST_NAMES = 4  # of moves on one edge


class Layout(NamedTuple):
    """Of the whole graph, or of one of its parts."""

    frame: Frame
    cards: Cards
    portion: Portion
    course: Course
    has_names: bool = True  # of moves


@dataclass
class GraphFigure:
    view: View
    style: Style

    @cached_property
    def spots(self) -> Spots:
        return self.view.for_picture(self.style.most_nodes)

    @cached_property
    def theme(self) -> Theme:
        return self.style.theme_for(self.view.rules.players)

    @cached_property
    def pointers(self) -> Pointers:
        return self.view.pointers(self.spots, self.style)

    def parts(self, marks_bold: bool = True) -> list[str]:
        """Unless it `marks_bold`, those moves have only a class, for a page to show or hide."""
        shown = revealed(self.spots, self.style)
        return [self._source(layout, shown, marks_bold=marks_bold) for layout in self.layouts]

    def frames(self) -> list[str]:
        """Return a picture for each wave of retrograde analysis, and each part that it reaches."""
        require_waves(self.view)
        wave_of, sentences = waves(self.view, self.spots)
        note_split_steps(len(self.layouts))
        legend, frames = self.legend(blank=False)[0], []
        for now, sentence in enumerate(sentences):
            fresh = {number for number, wave in enumerate(wave_of) if wave == now}
            for layout in self.layouts:
                if not fresh or not fresh.isdisjoint(layout.portion.nodes):
                    frame = replace(layout.frame, legend=legend, captions=sentences)
                    shown = [wave <= now for wave in wave_of]
                    frames.append(
                        self._source(layout._replace(frame=frame), shown, sentence, fresh)
                    )
        return frames

    @cached_property
    def layouts(self) -> list[Layout]:
        frame = Frame(self.style, self.theme, *self.legend(self.style.blank))
        full = Cards(self.view, self.spots, self.style, self.pointers, compact=False)
        everything = whole(len(self.spots), self.spots.edges)
        if not self.style.space:
            sizes = [full.size(number, everything) for number in everything.nodes]
            rounds = set(filter(full.is_round, everything.nodes))
            candidates = any_shape(frame, sizes, self._links(everything, True), rounds)
            return [Layout(frame, full, everything, best_of(frame, candidates)[1])]
        if self.view.worth_of and self.view.stakes is None:  # so that the frames have this layout
            frame = replace(frame, captions=waves(self.view, self.spots)[1])
        layouts = self._fitted(frame, full, everything)
        frames = frame.for_parts([layout.course.size for layout in layouts])
        return [
            one._replace(frame=own, course=one.course.loosened(own.room(one.course.size)))
            for one, own in zip(layouts, frames, strict=True)
        ]

    def _fitted(self, frame: Frame, full: Cards, everything: Portion) -> list[Layout]:
        """Try the whole, then the whole without its moves' names, and then several parts."""
        compact = Cards(self.view, self.spots, self.style, self.pointers, compact=True)
        details, ways = (full, compact), self.style.directions

        def candidates(has_names: bool) -> list[Candidate]:
            return [
                Candidate(self._layers(cards, everything, way, has_names), detail, COMPACT**detail)
                for way in ways
                for detail, cards in enumerate(details)
            ]

        if found := legible(frame, candidates(True)):
            return [Layout(frame, details[found[0]], everything, found[1])]
        if any(self._names.values()) and (found := legible(frame, candidates(False))):
            note_once(f"The moves' names are left out, to keep the text at {LEGIBLE} pt or more.")
            return [Layout(frame, details[found[0]], everything, found[1], has_names=False)]
        partial = frame.for_any_part()

        def course_of(portion: Portion, way: Direction) -> Course | None:
            found = legible(partial, [Candidate(self._layers(compact, portion, way, True), 0, 1)])
            return found and found[1]

        if parts := split(everything, ways, lambda *part: bool(course_of(*part))):
            courses = (course_of(portion, parts[0]) for portion in parts[1])
            pairs = zip(parts[1], filter(None, courses), strict=True)
            return [Layout(frame, compact, portion, course) for portion, course in pairs]
        detail, course = best_of(frame, candidates(True))
        return [Layout(frame, details[detail], everything, course)]

    def _layers(self, cards: Cards, portion: Portion, way: Direction, has_names: bool) -> Layers:
        sizes = [cards.size(number, portion) for number in portion.nodes]
        ranks = [self._ranks[number] for number in portion.nodes]
        rounds = {place for place, number in enumerate(portion.nodes) if cards.is_round(number)}
        links = self._links(portion, has_names)
        return Layers(sizes, links, ranks, way, rounds, tight=cards.compact)

    @cached_property
    def _ranks(self) -> list[int]:
        return ranks_of(len(self.spots), [Link(*edge) for edge in self.spots.edges])

    def _links(self, portion: Portion, has_names: bool) -> list[Link]:
        places = {number: place for place, number in enumerate(portion.nodes)}
        labels = (self._label(edge, has_names) for edge in portion.edges)
        return [
            Link(places[source], places[target], label.size if label.html else None)
            for (source, target), label in zip(portion.edges, labels, strict=True)
        ]

    def _source(
        self,
        layout: Layout,
        shown: list[bool],
        caption: str = "",
        fresh: Collection[int] = (),
        marks_bold: bool = True,
    ) -> str:
        course, theme = layout.course, self.theme
        canvas = layout.frame.canvas(course.size, caption)
        for number, centre in zip(layout.portion.nodes, course.centres(), strict=True):
            self._add_node(canvas, layout, number, centre, shown[number], number in fresh)
        for edge, route in zip(layout.portion.edges, course.routes(), strict=True):
            source, target = edge
            look = {"id": f"e{source}-{target}", "color": theme.muted, "penwidth": "0.8"}
            if edge in self.spots.back_edges:
                look["style"] = "dashed"
            if shown[source] and self._is_bold(source, self.spots.edges[edge][0]):
                look["class"] = "best"
                look |= {"color": theme.ink, "penwidth": "2.2"} if marks_bold else {}
            label = self._label(edge, layout.has_names)
            canvas.edge(f"n{source}", f"n{target}", route, label, **look)
        return canvas.source

    def _is_bold(self, source: int, arc: Arc) -> bool:
        if self.style.bold == "best" or self.view.stakes is not None or self.view.values:
            return arc.best
        own = self.spots[source].worth
        if own and own[0] <= 0 and self.view.rules.is_puzzle:
            return False
        return bool(own and arc.worth and own[0] == arc.worth[0])

    def _add_node(
        self, canvas: Canvas, layout: Layout, number: int, centre: Point, shown: bool, fresh: bool
    ) -> None:
        spot, theme, cards = self.spots[number], self.theme, layout.cards
        line, fill = theme.muted, theme.paper
        if shown and spot.known:
            line, fill = theme.of_value(cards.wording.tone(spot, spot.known))
        look = {"shape": "box", "style": "rounded,filled"}
        look |= {"shape": "circle", "style": "filled"} if cards.is_round(number) else {}
        if number in self.pointers.highlighted:
            size = cards.size(number, layout.portion)
            add_halo(canvas, f"n{number}", centre, size, **look)
        look |= {"color": line, "fillcolor": fill, "penwidth": FRESH if fresh else "1.3"}
        look |= {"class": "playing"} if spot.result is None else {"peripheries": "2"}
        part = cards.part(number, shown, layout.portion)
        canvas.put(f"n{number}", centre, part, cards.inner_size(number, layout.portion), **look)

    @cached_property
    def _names(self) -> dict[Edge, list[str]]:
        """Of the moves on each edge."""
        return {edge: self._names_of(edge[0], arcs) for edge, arcs in self.spots.edges.items()}

    def _names_of(self, source: int, arcs: list[Arc]) -> list[str]:
        rules = self.view.rules
        is_target = [arc.move for arc in arcs] == [self.spots[arcs[0].target].state]
        if self.style.omits("moves") or (is_target and traits_of(rules.game).names_moves_by_target):
            return []
        names = [rules.move_label(self.spots[source].state, arc.move) for arc in arcs[:MOST_NAMES]]
        return [*names, "…"] if len(arcs) > MOST_NAMES else names

    def _label(self, edge: Edge, has_names: bool) -> Part:
        arcs, names = self.spots.edges[edge], self._names[edge] if has_names else []
        chances = [arc.chance for arc in arcs if arc.chance is not None]
        chance = sum(chances[1:], chances[0]) if chances else None
        text = moves.with_chance(", ".join(map(moves.move_text, names)), chance)
        return words(text, self.theme.muted, 10, "i", moves.WRAP)

    def legend(self, blank: bool) -> tuple[list[Entry], list[Entry]]:
        """Return what appears, and all that could for some answer."""
        view, theme, spots, wording = self.view, self.theme, self.spots, wording_of(self.view)
        shown = list(compress(spots, revealed(spots, self.style._replace(blank=blank))))
        answers = outcome_entries(view, shown, theme)
        if view.worth_of:
            meaning = wording.bold(self.style.bold)
            answers[Entry("━━", theme.ink, meaning)] = any(a.best for s in shown for a in s.arcs)
        others = [
            Entry(symbol, theme.muted, meaning)
            for appears, symbol, meaning in (
                (any(spot.turn == CHANCE for spot in spots), "○", "chance"),
                (wording.key(spots), "", wording.key(spots)),
                (spots.back_edges, "╌╌", "loops back"),
                (any(spot.result is not None for spot in spots), "▣", "finished"),
                (any(spot.hidden for spot in spots), "⋯", "not shown"),
                (view.rules.symmetry, "≅", "symmetric states are drawn once"),
            )
            if appears
        ]
        others += moves.move_entries(
            (name for names in self._names.values() for name in names), theme
        )
        return [*filter(answers.get, answers), *others], [*answers, *others]
