"""A game graph as DOT."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ...graphs.errors import InputError
from ...graphs.game import MAX, MIN
from ...graphs.sources.traits import traits_of
from ...graphs.support.text import counted, number_text
from ...solver.labels import Worth
from ...solver.words import verdict
from ..formats import dot
from ..themes import Theme
from .view import Arc, Spot, Spots, View
from .waves import waves

MOST_NAMES = 4  # of moves on one edge
CROWDED = 400  # edges, past which Graphviz is told to hurry


@dataclass
class GraphFigure:
    view: View
    theme: Theme
    max_nodes: int
    blank: bool = False

    @cached_property
    def spots(self) -> Spots:
        return self.view.for_picture(self.max_nodes)

    def source(self) -> str:
        return self._source([not self.blank] * len(self.spots))

    def frames(self) -> list[str]:
        """Return a picture for each wave of retrograde analysis."""
        if not self.view.worth_of:
            raise InputError("Only a solution or a search has steps. Solve the game first.")
        wave_of, sentences = waves(self.view.rules, self.spots)
        return [
            self._source(
                [wave <= now for wave in wave_of], dot.caption_cell(sentence, sentences, self.theme)
            )
            for now, sentence in enumerate(sentences)
        ]

    def _source(self, revealed: list[bool], caption: str = "") -> str:
        spots, theme = self.spots, self.theme
        hurry = {"nslimit": "2", "mclimit": "0.3"} if len(spots.edges) > CROWDED else {}
        legend = dot.legend(self._legend(), theme, caption)
        graph = dot.new_digraph(theme, nodesep="0.3", ranksep="0.3", label=legend, **hurry)
        graph.node_attr.update(
            shape="box", style="rounded,filled", margin="0.08,0.06", penwidth="1.3"
        )
        graph.edge_attr.update(color=theme.muted, penwidth="0.8", arrowsize="0.75")
        for number, spot in enumerate(spots):
            graph.node(f"n{number}", id=f"n{number}", **self._node(spot, revealed[number]))
        with graph.subgraph(graph_attr={"rank": "source"}) as top:
            top.node("n0")
        onward = Counter(source for source, _ in spots.edges.keys() - spots.back_edges)
        for (source, target), arcs in spots.edges.items():
            look = {
                "id": f"e{source}-{target}",
                **self._edge(spots[source], arcs, revealed[source]),
            }
            if (source, target) in spots.back_edges:
                # Reversed, it is laid out like any other edge and keeps clear of the nodes.
                graph.edge(f"n{target}", f"n{source}", dir="back", style="dashed", **look)
            else:
                straight = "8" if onward[source] == 1 else "2"  # chains of moves hang plumb
                graph.edge(f"n{source}", f"n{target}", weight=straight, **look)
        return graph.source

    def _node(self, spot: Spot, revealed: bool) -> dict[str, str]:
        rules, theme = self.view.rules, self.theme
        finished = spot.result is not None
        worth = _worth_of(spot)
        mover = "" if rules.relative else f"{rules.players[spot.turn]} to move"
        if spot.mover is not None:
            mover = f"{('first', 'second')[spot.mover]} player"
        rows = []
        if heading := "finished" if finished else mover:
            rows.append(dot.cell(dot.span(heading, theme.muted, 10), height=15))
        room = max(self._answer_size[0], dot.text_size(heading, 10)[0])
        rows.append(dot.state_cell(rules, spot.state, theme, room))
        if spot.hidden:
            rows.append(
                dot.cell(
                    dot.span(f"⋯ {counted(spot.hidden, 'more move')}", theme.muted, 9), height=15
                )
            )
        line, fill = theme.muted, theme.paper
        if worth:
            answer = ""
            if revealed or finished:
                line, fill = theme.of_value(worth[0])
                value, words = self._answer(worth)
                answer = dot.span(value, theme.ink, 11, bold=True)
                answer += f" {dot.span(words, theme.ink, 11, wrap=90)}"
            rows.append(dot.cell(answer, *self._answer_size, valign="bottom"))
        look = {"label": f"<{dot.table([row] for row in rows)}>", "color": line, "fillcolor": fill}
        return look | ({"peripheries": "2"} if finished else {"class": "playing"})

    def _answer(self, worth: Worth) -> tuple[str, str]:
        value, distance = worth
        words = verdict(self.view.rules, value, distance).replace(" by endless play", ", endless")
        return number_text(value, signed=True), words

    @cached_property
    def _answer_size(self) -> tuple[int, int]:
        """One size for every answer, so that an empty place gives nothing away."""
        worths = {worth for spot in self.spots if (worth := _worth_of(spot))}
        answers = [" ".join(self._answer(worth)) for worth in worths] or [""]
        return max(dot.text_size(answer, 11, wrap=200)[0] for answer in answers) + 3, 19

    def _edge(self, source: Spot, arcs: list[Arc], revealed: bool) -> dict[str, str]:
        rules, theme, look = self.view.rules, self.theme, {}
        is_target = [arc.move for arc in arcs] == [self.spots[arcs[0].target].state]
        if not (is_target and traits_of(rules.game).names_moves_by_target):
            names = [rules.move_label(source.state, arc.move) for arc in arcs[:MOST_NAMES]]
            text = ", ".join([*names, "…"] if len(arcs) > MOST_NAMES else names)
            look["label"] = f"<&#160;{dot.span(text, theme.muted, 11, wrap=20)}&#160;>"
        if revealed and arcs[0].best:
            look |= {"color": theme.ink, "penwidth": "2.2", "class": "best"}
        return look

    def _legend(self) -> list[list[tuple[str, str, str]]]:
        rules, theme, spots = self.view.rules, self.theme, self.spots
        signs = {(worth[0] > 0) - (worth[0] < 0) for spot in spots if (worth := _worth_of(spot))}
        loser = f"{rules.players[MAX]} loses" if rules.relative else f"{rules.players[MIN]} wins"
        meanings = {1: f"{rules.players[MAX]} wins", -1: loser, 0: "draw"}
        fills = [
            (*theme.swatch(sign), meaning) for sign, meaning in meanings.items() if sign in signs
        ]
        marks = [
            (symbol, colour, meaning)
            for shown, symbol, colour, meaning in (
                (self.view.worth_of, "━━", theme.ink, "best move"),
                (spots.back_edges, "╌╌", theme.muted, "loops back"),
                (any(spot.result is not None for spot in spots), "▣", theme.muted, "finished"),
            )
            if shown
        ]
        notes = [
            (symbol, theme.muted, meaning)
            for shown, symbol, meaning in (
                (any(spot.hidden for spot in spots), "⋯", "not shown"),
                (rules.symmetry, "≅", "symmetric states are drawn once"),
            )
            if shown
        ]
        return [fills, marks, notes]


def _worth_of(spot: Spot) -> Worth | None:
    return spot.worth or (None if spot.result is None else (spot.result, 0))
