"""An exercise with its answer: as a question on a sheet, and as an entry of a key."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_uppercase

from retrograph.graphs.sources.texts import game_in_text
from retrograph.graphs.support.text import json_number, number_text
from retrograph.graphs.support.types import Fields
from retrograph.render.drawing import noting_size, view_of
from retrograph.render.figures.cases import CasesFigure
from retrograph.render.figures.graph import GraphFigure
from retrograph.render.figures.tree import TreeFigure
from retrograph.render.formats.canvas import smallest_text
from retrograph.render.style import Direction, Style, space_of
from retrograph.solver.search.cases import SearchByCases
from retrograph.solver.search.explain import conventions_of
from retrograph.solver.search.ranges import Range, joined
from retrograph.solver.search.search import Search, trace_of, walk_of
from retrograph.solver.search.textbook import alphabeta, minimax
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve
from retrograph.solver.values import GrundyValues
from retrograph.teaching.documents import Field, Question
from retrograph.teaching.exercises import LEAF, Exercise
from retrograph.valuing import grundy

TREE_TASK = (
    "Search the tree by alpha-beta; MAX moves at its root. Give each visited node its value, mark "
    "the arcs that are cut, and name MAX's move."
)
CHANCE_TASK = (
    "MAX moves at the root, and circles are chance nodes, with a probability on each arc. Give "
    "each node its expectiminimax value, and name MAX's move."
)
GRAPH_TASK = (
    "Players take turns to move along an arrow, starting at A, and whoever cannot move loses. "
    "Label each state as won, lost or drawn for its mover, and name the best first move."
)
GRAPH_CONVENTIONS = (
    "Play that never ends is a draw. Give the number of plies to the end with each win or loss: "
    "the winner hurries, and the loser holds out. The best move is the best by that measure too."
)
GRUNDY_TASK = (
    "Players take turns to move along an arrow, starting at A, and whoever cannot move loses. "
    "Give each state its Grundy value, and name the winning first move."
)
GRUNDY_CONVENTIONS = "A state's value is the least of 0, 1, 2… that none of its moves leads to."
UNKNOWN_TASK = (
    "Search the tree by alpha-beta; MAX moves at its root. One leaf is worth x, which may be any "
    "number, whole or not. For which values of x is the arc {} cut?"
)
SPACES = "170x78mm", "170x195mm"  # for two questions on a page of A4, and for one
COMFORTABLE = 7  # points
WIDEST = {"chance": "-12"}  # leaf, where that is not 20


@dataclass
class Worked:
    exercise: Exercise
    options: Fields  # of `alphabeta`

    @cached_property
    def answer(self) -> Search | Solution | GrundyValues:
        kind, game = self.exercise.kind, self.exercise.game
        if self.exercise.is_graph:
            return solve(game) if kind == "graph" else grundy(game)
        return minimax(game) if kind == "chance" else alphabeta(game, **self.options)

    @cached_property
    def entry(self) -> Fields:
        """What the JSON key has. Moves and arcs are as `search --json` gives them."""
        answer, given = self.answer, {"kind": self.exercise.kind, "game": self.exercise.text}
        if isinstance(answer, Solution):
            found = {"value": answer.value, "move": answer.best_moves[0], "pruned": []}
            return given | found | {"distance": answer.distance}
        if isinstance(answer, GrundyValues):
            return given | {"value": answer.value, "move": answer.winning_moves()[0], "pruned": []}
        if not isinstance(answer, SearchByCases):
            summary = answer.summary(names=True)
            return given | {key: summary[key] for key in ("value", "move", "pruned", "names")}
        value = None if answer.value is None else json_number(answer.value)
        move, arcs = None if answer.move is None else str(answer.move), answer.pruned
        found = {"value": value, "move": move, "pruned": [list(map(str, arc)) for arc in arcs]}
        return given | found | {"arc": self._arc, "range": str(self._range)}

    @cached_property
    def fields(self) -> list[Field]:
        answer, entry = self.answer, self.entry
        if isinstance(answer, Solution):
            verdict = answer.verdict.replace("mover ", "").replace("draw", "draws")
            return [
                Field("The first player", verdict, 40),
                Field("The best move is to", entry["move"], 14),
            ]
        if isinstance(answer, GrundyValues):
            return [
                Field("The value of A", str(answer.value), 14),
                Field("The winning move is to", entry["move"], 14),
            ]
        if "arc" in entry:
            return [Field(f"{entry['arc']} is cut if", entry["range"], 40)]
        fields = [
            Field("The root's value", number_text(answer.value), 14),
            Field("MAX moves to", entry["names"]["line"][1], 14),
            Field("Arcs cut", ", ".join(entry["names"]["pruned"]) or "none", 55),
        ]
        return fields[:2] if self.exercise.kind == "chance" else fields

    @property
    def task(self) -> str:
        tasks = {
            "tree": TREE_TASK,
            "chance": CHANCE_TASK,
            "graph": GRAPH_TASK,
            "grundy": GRUNDY_TASK,
        }
        return tasks.get(self.exercise.kind) or UNKNOWN_TASK.format(self._arc)

    def figure(self, style: Style) -> TreeFigure | GraphFigure:
        answer = self.answer
        if isinstance(answer, Solution | GrundyValues):
            return GraphFigure(view_of(answer), style)
        if isinstance(answer, SearchByCases):
            return CasesFigure(answer, style)
        return TreeFigure(answer, style)

    def question(self, style: Style, is_key: bool) -> Question:
        figure = self._on_a_sheet(style, is_key)
        return self._asked(figure, noting_size(figure.parts()))

    def form(self, style: Style) -> Question:
        """Return the question with places, in its figure, for what `filling` gives.

        Drawing takes far longer than all else, so a class shares a few such figures.
        """
        exercise = self.exercise
        if exercise.is_graph:
            original = exercise._replace(text=exercise.original or exercise.text)
            return Worked(original, self.options).question(style, is_key=False)
        widest = game_in_text(
            LEAF.sub(WIDEST.get(exercise.kind, "20"), exercise.text.replace("?x", "0"))
        )
        search = minimax(widest) if exercise.kind == "chance" else alphabeta(widest, **self.options)
        figure = _fitted(lambda style: TreeFigure(search, style), style._replace(blank=True))
        assert isinstance(figure, TreeFigure)
        leaves = sorted((v for v in figure.trace.visits if v.kind), key=lambda visit: visit.state)
        places = {leaf: f"leaf{number}" for number, leaf in enumerate(leaves)}
        return self._asked(figure, noting_size(figure.blanks(places)))

    @property
    def filling(self) -> dict[str, str]:
        if self.exercise.is_graph:
            return dict(zip(ascii_uppercase, self.exercise.letters, strict=False))
        leaves = re.findall(rf"{LEAF.pattern}|(?<=\?)x", self.exercise.text)
        return {f"leaf{number}": leaf.replace("-", "−") for number, leaf in enumerate(leaves)}

    def _on_a_sheet(self, style: Style, is_key: bool) -> TreeFigure | GraphFigure:
        """The key is drawn the way that the question is, since the conventions name that."""
        blank = _fitted(self.figure, style._replace(blank=True))
        if not is_key:
            return blank
        return _fitted(self.figure, style._replace(direction=_direction(blank)))

    def _asked(self, figure: TreeFigure | GraphFigure, sources: list[str]) -> Question:
        conventions = GRUNDY_CONVENTIONS if self.exercise.kind == "grundy" else GRAPH_CONVENTIONS
        if isinstance(figure, TreeFigure):
            sideways = _direction(figure) == "right"
            asks_windows = figure.facts.has_windows and self.exercise.kind != "unknown"
            said = conventions_of(walk_of(figure.search), sideways, asks_windows)
            conventions = said[-1] if self.exercise.kind == "chance" else " ".join(said)
        return Question(self.task, conventions, sources, self.fields)

    @cached_property
    def _arc(self) -> str:
        letters = letters_of(self.exercise.text)
        return f"{letters[self.exercise.arc[:-1]]}–{letters[self.exercise.arc]}"

    @cached_property
    def _range(self) -> Range:
        assert isinstance(self.answer, Search)
        (found,) = joined(c.range for c in self.answer.cases if self.exercise.arc in c.pruned)
        return found


def letters_of(text: str) -> dict[tuple[int, ...], str]:
    """Return each node's letter, by the moves that reach it."""
    return _letters_of(LEAF.sub("0", text.replace("?x", "0")))


@lru_cache(maxsize=1000)
def _letters_of(shape: str) -> dict[tuple[int, ...], str]:
    return {
        visit.state: name for visit, name in trace_of(minimax(game_in_text(shape))).letters.items()
    }


def _fitted(
    figure_for: Callable[[Style], TreeFigure | GraphFigure], style: Style
) -> TreeFigure | GraphFigure:
    for space in [style.space] if style.space else map(space_of, SPACES):
        figure = figure_for(style._replace(space=space, title=""))
        if len(parts := figure.parts()) == 1 and smallest_text(parts[0]) >= COMFORTABLE:
            break
    return figure


def _direction(figure: TreeFigure | GraphFigure) -> Direction:
    if isinstance(figure, GraphFigure):
        return figure.layouts[0].course.layers.direction
    return figure.layouts(answers=not figure.style.blank)[0].rows.direction


def markdown_key(worked: Sequence[Worked]) -> str:
    """Return a table for each kind of exercise."""
    sections = ["# Answer key\n"]
    for kind in dict.fromkeys(one.exercise.kind for one in worked):
        own = {n: one for n, one in enumerate(worked, 1) if one.exercise.kind == kind}
        first = next(iter(own.values()))
        task = UNKNOWN_TASK.format("that is named") if kind == "unknown" else first.task
        if isinstance(first.answer, Search) and kind != "chance":
            flags = " ".join(f"--{key.replace('_', '-')} {to}" for key, to in first.options.items())
            task = " ".join([task, *conventions_of(walk_of(first.answer), windows=kind == "tree")])
            task += f"\n\nFor the steps, run `retrograph search TREE --names --explain {flags}`."
        header = ["exercise", *_key_row(first)]
        lines = [header, ["---"] * len(header)]
        lines += [[str(number), *_key_row(one).values()] for number, one in own.items()]
        sections.append(f"{task}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(sections)


def _key_row(worked: Worked) -> dict[str, str]:
    answer, entry = worked.answer, worked.entry
    if isinstance(answer, Solution | GrundyValues):
        moves = " ".join(f"{source}→{target}" for source, target in sorted(answer.graph.edges))
        row = {"moves": moves, "best first move": entry["move"]}
        if isinstance(answer, GrundyValues):
            return row | {"values": ", ".join(f"{one} = {answer[one]}" for one in sorted(answer))}
        states = [answer[state] for state in sorted(answer)]
        return row | {
            heading: ", ".join(
                one.state if outcome == "draw" else f"{one.state} in {one.distance}"
                for one in states
                if one.outcome == outcome
            )
            for heading, outcome in (("won", "win"), ("lost", "loss"), ("drawn", "draw"))
        }
    row = {"tree": f"`{entry['game']}`"}
    if "arc" in entry:
        return row | {"arc": entry["arc"], "is cut if": entry["range"]}
    row["value"], letters = str(answer.value), entry["names"]
    if entry["kind"] == "chance":
        return row | {"move to": letters["line"][1]}
    row |= {
        "move": f"{answer.move}, to {letters['line'][1]}",
        "leaves visited": str(answer.leaf_count),
    }
    return row | {"arcs cut": " ".join(letters["pruned"])}
