"""The parts of each node of a search tree, and where they stand around its shape."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...graphs.board import Board, seen_from
from ...graphs.game import CHANCE, MAX
from ...graphs.traits import traits_of
from ...solver.search.haste import plain, value_text
from ...solver.search.trace import Trace, Visit
from ...solver.search.walk import ESTIMATE, FINISHED, REPEAT
from ..formats.canvas import RING
from ..formats.parts import Part, words
from ..formats.text import text_size
from ..geometry import Point, Size, turned
from ..layouts.rows import Extent, Gaps
from ..style import Direction, Style
from . import moves
from .boards import Boards, changed_cells, turns_names
from .tree_looks import CHOSEN, FADED, PLAIN

# The parts' names begin the ids of what Graphviz draws, by which a page finds them.
MOVE, HEAD, SHAPE, WORKING, LETTER, ALPHA, BETA, NOTE = "mhnflabt"
STEM = 4  # of an edge, which keeps its slope clear of a name or a board
APART = 2  # points between the parts of a node


class Detail(NamedTuple):
    font: int  # of values
    triangle: Size  # at the least
    leaf: int
    window: Size  # the least room for each of α and β
    gaps: Gaps
    compact: bool = False


FULL = Detail(12, (48, 38), 27, (38, 16), Gaps(7, 24, 0.13))
TIGHT = Detail(10, (33, 26), 18, (0, 13), Gaps(4, 11, 0.07), compact=True)
ROOMY = Detail(14, (86, 64), 36, (76, 33), Gaps(10, 40, 0.13))  # for fingers, and boxes to type in


@dataclass
class Facts:
    """What there is to show of a search's nodes, at any size."""

    trace: Trace
    style: Style

    def __post_init__(self) -> None:
        self.rules, self.traits = self.trace.rules, traits_of(self.trace.rules.game)
        self.has_windows = bool(self.trace.walk.conventions) and not self.style.omits("windows")
        self.is_lettered = self.style.names or any(v.reuses or v.repeats for v in self.trace.visits)
        self.has_letters = self.is_lettered and not self.traits.names_nodes
        self.has_ranks = bool(self.trace.walk.ordering) and not self.style.omits("moves")

    @cached_property
    def boards(self) -> dict[Visit, Board | None]:
        if self.style.omits("boards"):
            return dict.fromkeys(self.trace.visits)
        rules = self.rules
        return {
            visit: seen_from(rules.picture(visit.state), rules.relative and visit.ply % 2)
            for visit in self.trace.visits
        }

    @cached_property
    def moves(self) -> dict[Visit, str]:
        """The moves' names, unless they are only a list's indices or the next nodes' names."""
        visits, traits = self.trace.visits[1:], self.traits
        if self.style.omits("moves") or not any(
            not (traits.numbers_moves and type(visit.move) is int)
            and visit.move not in (visit.state, traits.title(visit.state))
            for visit in visits
        ):
            return {}
        return {visit: self.trace.move_label(visit) for visit in visits}

    def arc(self, visit: Visit) -> str:
        """Return what is written on the arc to a node: its move, and when that is tried."""
        name, parent = moves.move_text(self.moves.get(visit, "")), visit.parent
        if visit.chance is not None:
            return moves.with_chance(name, visit.chance)
        if not (self.has_ranks and parent and parent.visited and len(parent.children) > 1):
            return name
        return f"{name} ({visit.rank + 1})".strip()

    def has_window(self, visit: Visit) -> bool:
        """Whether a node has room for α and β."""
        conventions = self.trace.walk.conventions
        is_cut = bool(conventions and conventions.payoff_range)
        return self.has_windows and not visit.kind and (visit.turn != CHANCE or is_cut)

    def title(self, visit: Visit) -> str:
        title = self.traits.title(visit.state)
        if title is None and not self.style.omits("boards"):
            return self.rules.label(visit.state)
        return title or ""

    def working(self, visit: Visit) -> str:
        if source := visit.reuses or visit.repeats:
            name = self.trace.letters[source] if self.has_letters else self.title(source)
            if visit.reuses:
                return f"→ {name}"
            return f"repeats node {name}" if name in self.rules.players else f"repeats {name}"
        if unknown := self.traits.unknown_at(visit.state):  # which a case gives a value
            return "" if visit.text == unknown else unknown
        if visit.kind != ESTIMATE or self.trace.walk.evaluate or self.style.omits("values"):
            return ""
        return str(self.rules.ask(self.rules.game.working, visit.state) or "")

    def is_finish(self, visit: Visit) -> bool:
        if visit.kind != FINISHED or visit.unread:
            return False
        return abs(plain(visit.value)) == inf or not self.traits.leaves_are_estimates

    def shape(self, visit: Visit) -> str:
        if visit.reuses:
            return "octagon"
        if visit.kind:  # a circle would be taken for a chance node
            return "box" if self.is_finish(visit) or self.trace.walk.has_chance else "ellipse"
        if visit.turn == CHANCE:
            return "circle"
        return "triangle" if visit.turn == MAX else "invtriangle"


class Place(NamedTuple):
    """A node's parts, each at its centre, from the point where the parent's edge ends."""

    centres: dict[str, Point]
    extent: Extent
    entry: float  # how far along that edge goes on, to reach the first part


class Nodes:
    """The parts of the nodes at one size. No size depends on the answer."""

    def __init__(self, facts: Facts, detail: Detail) -> None:
        self.facts, self.detail, self.style = facts, detail, facts.style
        self.theme = facts.style.theme_for(facts.rules.players)
        self.boards = Boards(facts.boards.values(), facts.rules.players, self.style, detail.font)
        leaves = [visit for visit in facts.trace.visits if visit.kind]
        values = {value_text(leaf.value) for leaf in leaves if not leaf.unread} or {"0"}
        if facts.trace.walk.has_chance:  # averages are longer than any leaf
            values |= {
                value_text(n) for step in facts.trace.steps for n in step[2:5] if n is not None
            }
        bounds = (value if "∞" in value else f"≥ {value}" for value in values)
        least, height = detail.triangle
        self.triangle = max(least, 1.85 * self._widest(bounds, detail.font)), height
        self.window_font = max(detail.font - 2, 10)
        windows = (f"α {value}" for value in (*values, "−∞"))
        least, height = detail.window
        self.window = max(least, self._widest(windows, self.window_font, True) + 1), height
        self._asked = self._widest(values, detail.font) if self.style.asks_for("values") else 0
        workings = map(facts.working, leaves)
        self._asked_working = self._widest(workings, 10) if self._asked else 0
        self._parts: dict[tuple[Visit, str], dict[str, Part]] = {}

    def brief(self, text: str) -> str:
        return text.replace(" ", "") if self.detail.compact else text

    def shape_size(self, visit: Visit) -> Size:
        if not visit.kind and visit.turn == CHANCE:
            return (diameter := max(self.triangle[0] / 1.85 + 5, self.triangle[1])), diameter
        if not visit.kind:
            return self.triangle
        width = self._asked or text_size(visit.text, self.detail.font)[0]
        ring = 2 * RING if visit.kind == REPEAT else 0
        side = self.detail.leaf
        return max(side, width + side / 3 + ring), max(side, self.detail.font + 6 + ring)

    def parts(self, visit: Visit, status: str = PLAIN) -> dict[str, Part]:
        """Return what a node has besides its shape, α and β."""
        if (visit, status) not in self._parts:
            facts, theme = self.facts, self.theme
            ink = theme.muted if status == FADED else theme.ink
            name = facts.arc(visit)
            colour = theme.max_line if status == CHOSEN else theme.muted
            said = facts.working(visit)
            working = words(said if visit.repeats else self.brief(said), theme.muted)
            if self._asked_working and working.html and not visit.repeats:
                working = Part(self._asked_working, working.height)
            letter = facts.trace.letters[visit] if facts.has_letters else ""
            parts = {
                MOVE: words(name, colour, 10, "i", moves.WRAP),
                HEAD: self._head(visit, ink, status == FADED),
                WORKING: working,
                LETTER: words(letter, ink, self.detail.font - (self.detail.font > 10), "b"),
            }
            self._parts[visit, status] = {key: part for key, part in parts.items() if part.height}
        return self._parts[visit, status]

    def place(
        self, visit: Visit, direction: Direction, aside: bool, note: Part, is_last: bool
    ) -> Place:
        """The parts come before and after the shape, or stand `aside` to shorten a deep tree."""
        sizes: dict[str, Size] = {name: part.size for name, part in self.parts(visit).items()}
        sizes[SHAPE] = width, height = self.shape_size(visit)
        centres = {SHAPE: (0.0, 0.0)}
        sideways: Direction = "right" if direction == "down" else "down"
        way = sideways if aside else direction
        # Its own letter must not run on from that of the node which it repeats.
        after = (LETTER, WORKING) if visit.repeats or visit.reuses else (WORKING, LETTER)
        for names, sign in ((HEAD, MOVE), -1), (after if visit.kind else (), 1):
            out = turned(sizes[SHAPE], way)[1] / 2
            for name in filter(sizes.__contains__, names):
                depth = turned(sizes[name], way)[1]
                centres[name] = turned((0, sign * (out + APART + depth / 2)), way)
                out += APART + depth
        if not visit.kind and LETTER in sizes:  # in the corner that the triangle leaves free
            wide, high = sizes[LETTER]
            rise = (height - high) / 2 * (-1 if visit.turn == MAX else 1)
            centres[LETTER] = -width / 2 * high / height - wide / 2 - 1, rise
            if visit.turn == CHANCE:
                centres[LETTER] = -(width + wide) / 2 + 1, -(height - high) / 2 - 3
        if self.facts.has_window(visit):
            wide, high = sizes[ALPHA] = sizes[BETA] = self.window
            beside = (width + wide) / 2 + 2 * APART, -high / 2
            centres[ALPHA] = beside if direction == "down" else (0, (height + high) / 2 + 1)
            centres[BETA] = centres[ALPHA][0], centres[ALPHA][1] + high
        if note.height:
            sizes[NOTE], level = note.size, turned(note.size, direction)
            axis, sign = (1, 1) if is_last else (0, -1)  # after it, if no edge is in the way
            out = max(
                sign * turned(at, direction)[axis] + turned(sizes[name], direction)[axis] / 2
                for name, at in centres.items()
            )
            shift = sign * (out + 2 * APART + level[axis] / 2)
            centres[NOTE] = turned((0, shift) if axis else (shift, 0), direction)
        boxes = [(turned(at, direction), turned(sizes[n], direction)) for n, at in centres.items()]
        low, first = (min(at[axis] - size[axis] / 2 for at, size in boxes) for axis in (0, 1))
        high, last = (max(at[axis] + size[axis] / 2 for at, size in boxes) for axis in (0, 1))
        is_led = not aside and (MOVE in sizes or HEAD in sizes)
        first -= STEM if is_led else 0
        dx, dy = turned((0, -first), direction)
        centres = {name: (at[0] + dx, at[1] + dy) for name, at in centres.items()}
        reach = turned(sizes[SHAPE], direction)[1] / 2
        if direction == "right" and not visit.kind and visit.turn != CHANCE:
            reach /= 2
        entry = STEM - 1 if is_led else -first - reach
        return Place(centres, Extent((low, high), last - first, reach - first), entry)

    def _widest(self, texts: Iterable[str], font: int, spaced: bool = False) -> int:
        return max(text_size(text if spaced else self.brief(text), font)[0] for text in texts)

    def _head(self, visit: Visit, ink: str, faded: bool) -> Part:
        board, is_asked = self.facts.boards[visit], self.style.asks_for("boards") and visit.ply > 0
        if not board:
            title = words(self.facts.title(visit), ink, 10 if self.detail.compact else 11)
            return title.emptied() if is_asked else title
        tints = {}
        if visit.parent and not is_asked:
            changed = changed_cells(self.facts.boards[visit.parent], board)
            tints = dict.fromkeys(changed, self.boards.tint(visit.parent.turn))
        root = self.facts.boards[self.facts.trace.root]
        coordinates = not visit.parent or (turns_names(root) and not visit.kind)
        return self.boards.part(
            board, coordinates=coordinates, tints=tints, faded=faded, emptied=is_asked
        )
