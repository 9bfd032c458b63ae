"""Drives a search over a game or its graph: its leaves, loops, counts and limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import takewhile
from math import inf
from time import perf_counter
from typing import Any, NamedTuple

from ...graphs.compilers.later import LaterExaminer
from ...graphs.errors import InputError, LoopError, RulesError, TooLargeError, brief, option
from ...graphs.game import CHANCE, Payoff, State
from ...graphs.support.progress import report
from ...graphs.traits import has_estimates, traits_of
from .algorithms import (
    Answer,
    Children,
    Conventions,
    Edge,
    Node,
    alphabeta_value,
    expected_value,
    minimax_value,
)
from .haste import HIGHEST, LOWEST, NEVER, Timed, later
from .ordering import Ordering
from .spaces import OnRules
from .stack_room import add_frames
from .table import Capacity, Entry, TranspositionTable

FINISHED, ESTIMATE, REPEAT, REUSED = "finished", "estimate", "repeat", "table"  # kinds of leaf
LONGEST_LINE, STRETCH = 100_000, 100  # plies: at most, and between two raises of the stack
STRIDE, TIMED_STRIDE = 20_000, 16  # nodes between two reports, and two looks at the clock
GLANCES = 4096  # that are remembered, so that a leaf that was ranked is not estimated again


class OutOfTimeError(Exception):
    pass


class MetMutableError(Exception):
    """States proved to need freezing, so the search has to begin again."""


class MetChanceError(Exception):
    """A walk that was not told of chance has met it, and must begin again."""


class CompiledError(Exception):
    """The rules are compiled, so the search begins again. Its argument is their `Examiner`."""


class NoHasteError(InputError):
    """A quick win is asked for in a game with chance."""


class Run(NamedTuple):
    answer: Answer
    nodes: int
    leaves: int
    hits: int
    returns: list[tuple[Edge, Payoff]]  # by the root's moves, in minimax


class Observer:
    """Is told what a walk does, in terms of its nodes and moves."""

    def leaf(self, move: Edge, node: Node, turn: int, value: Payoff, kind: str) -> None: ...
    def reuse(self, move: Edge, node: Node, entry: Entry) -> None: ...
    def enter(self, move: Edge, node: Node, turn: int, alpha: Payoff, beta: Payoff) -> None: ...
    def leave(self, value: Payoff, unvisited: Children) -> None: ...


@dataclass
class Walk:
    """One search, with all its options. It can be run again, to be observed."""

    space: OnRules
    root: Node
    conventions: Conventions | None  # None for minimax
    depth: int | None
    symmetry: bool
    mark_loops: bool
    must_end: bool  # whether nothing but the game's own end will stop it
    from_right: bool
    evaluate: Callable[[State], Payoff] | None
    max_nodes: float
    quick: bool = False
    table_capacity: Capacity | None = None
    ordering: Ordering | None = None
    has_chance: bool = False
    spent: int = 0  # nodes, by earlier iterations
    later: LaterExaminer | None = None  # if the rules may be compiled
    compiled: Callable[["Walk", float | None], Run] | None = None  # once they are

    def __post_init__(self) -> None:
        game = self.space.rules.game
        self.traits = traits_of(game)
        self.has_estimates = bool(self.evaluate or has_estimates(game))
        self.wins_outrank = self.has_estimates and not (game.scored or self.has_chance)
        self.wins_are_infinite = self.depth is not None and self.wins_outrank
        if self.has_chance and self.quick:
            raise NoHasteError(f"With chance no win is quickest. Leave out {option('prefer')}.")
        self.window: tuple[Any, Any] = (LOWEST, HIGHEST) if self.quick else (-inf, inf)
        self.met_limit = False  # whether some state was estimated
        self.lacked_estimate = False  # whether one of those had no estimate
        self._glance = lru_cache(GLANCES)(self._judge) if self.ordering else self._judge

    def run(self, observer: Observer | None = None, deadline: float | None = None) -> Run:
        if self.compiled and self.depth and not observer and self.space.examine(self.root)[2]:
            return self.compiled(self, deadline)
        conventions, examine, mark_loops = self.conventions, self.space.examine, self.mark_loops
        value_of = alphabeta_value if conventions else minimax_value
        root_value_of = minimax_value if conventions and conventions.fresh_root else value_of
        followed, rules, ordering = conventions or Conventions(), self.space.rules, self.ordering
        table = self.table_capacity and TranspositionTable(
            self.table_capacity, followed, rules.endless
        )
        remembers = bool(table or ordering)
        has_extras = self.symmetry or self.from_right or self.quick or remembers or self.has_chance
        plain = self.depth is None and not (rules.relative or has_extras)
        watch_loops = mark_loops or self.must_end
        path: dict[Node, None] = {}
        returns: list[tuple[Edge, Payoff]] = []
        nodes = leaves = hits = ply = 0
        next_pause, deepest = self.pause(0, deadline), STRETCH

        def visit(move: Edge, node: Node, alpha: Payoff, beta: Payoff) -> Answer:
            nonlocal nodes, leaves, hits, ply, next_pause, deepest
            turn: Any
            moves: Any
            nodes += 1
            if nodes == next_pause:
                next_pause = self.pause(nodes, deadline)
            if plain and node not in path:  # most nodes of most searches need no more than this
                turn, value, moves = examine(node, False)
                kind = FINISHED
            else:
                entered, repeats = nodes, node in path
                if repeats and (not mark_loops or self._has_dice_on_loop(path, node)):
                    raise self._loop_error(list(path), node)
                if table and mark_loops:
                    table.meet(node, ply, nodes, repeats)
                if table and ply != self.depth and not repeats:
                    key = node, ply if self.depth else rules.relative and ply % 2
                    if entry := table.recall(key, ply, alpha, beta):
                        hits += 1
                        if observer:
                            observer.reuse(move, node, entry)
                        return entry.value, entry.line
                turn, value, moves, kind = self.look_at(node, ply, repeats)
            if value is not None:
                leaves += 1
                if observer:
                    observer.leaf(move, node, turn, value, kind)
                return value, None

            if ply == deepest:
                self._lengthen(ply)
                deepest += STRETCH
            if observer:
                observer.enter(move, node, turn, alpha, beta)
            if watch_loops:
                path[node] = None
            search: Any = value_of if ply else root_value_of
            if turn == CHANCE:  # which goes by the outcomes' probabilities, and by no player
                search, turn = expected_value, self.chances(node, moves := list(moves))
            elif remembers and ordering:
                moves = ordering.sort(node, turn, moves, partial(self._merit, ply=ply + 1))
            children = iter(moves) if observer else moves  # it is shown what is left of them
            ply += 1
            answer = search(
                turn, children, visit if ply > 1 else first_visit, alpha, beta, followed
            )
            ply -= 1
            if watch_loops:
                path.popitem()
            if remembers:
                if table:
                    table.store(key, ply, (alpha, beta), answer, entered, nodes)
                if ordering and answer[1]:
                    ordering.remember(node, answer[1][1])
            if observer:
                observer.leave(answer[0], children)
            return answer

        def first_visit(move: Edge, node: Node, alpha: Payoff, beta: Payoff) -> Answer:
            answer = visit(move, node, alpha, beta)
            returns.append((move, answer[0]))
            return answer

        try:
            return Run(visit(None, self.root, *self.window), nodes, leaves, hits, returns)
        except (TypeError, ValueError, RulesError) as error:
            if not isinstance(error, InputError):
                freezer = rules.freezer
                for node in path:
                    examine(node)  # thoroughly this time, to name any fault in the moves
                if rules.freezer is not freezer:
                    raise MetMutableError from None
            raise
        finally:
            add_frames(2 * (STRETCH - deepest))
            table = None  # `visit` refers to itself, and would keep it until the next collection

    def look_at(self, node: Node, ply: int, repeats: bool) -> tuple[int, Any, Any, str]:
        """Return who moves at a node, its value if it is a leaf, its moves, and its kind."""
        space, rules = self.space, self.space.rules
        value: Any
        moves: Any
        if ply == self.depth and not repeats:
            (turn, value, kind), moves = self._glance(node), []
            if kind is ESTIMATE:
                self.met_limit = True
                if not value and not self.evaluate:
                    is_lacking = self.traits.lacks_estimate(space.state(node))
                    self.lacked_estimate |= is_lacking or not self.has_estimates
        else:
            (turn, value, moves), kind = space.examine(node), FINISHED
            if repeats:
                value, kind = rules.endless, REPEAT
        if turn == CHANCE and not self.has_chance:
            raise MetChanceError
        if self.has_chance and value is not None:
            self._check_leaf(node, value)
        if value and self.wins_are_infinite and kind is not ESTIMATE:
            value = inf if value > 0 else -inf
        if rules.relative and ply % 2:  # the root's mover is MAX throughout
            turn, value = 1 - turn, None if value is None else 0 - value
        if self.quick and value is not None:
            value = later(Timed(value, 0), ply if kind is FINISHED else NEVER, rules.endless)
        if value is None and self.symmetry and turn != CHANCE:
            classes: dict[State, Any] = {}
            for pair in moves:
                classes.setdefault(rules.canonical(space.state(pair[1])), pair)
            moves = list(classes.values())
        return turn, value, list(moves)[::-1] if self.from_right else moves, kind

    def chances(self, node: Node, outcomes: list[tuple[Edge, Node]]) -> list[Payoff]:
        if not self.has_chance:
            raise MetChanceError
        moves = (self.space.move(node, edge) for edge, _ in outcomes)
        return self.space.rules.chances(self.space.state(node), moves)

    def _check_leaf(self, node: Node, value: Payoff) -> None:
        low, high = (self.conventions and self.conventions.payoff_range) or (-inf, inf)
        if abs(value) == inf or not low <= value <= high:
            found = f"{brief(self.space.state(node))} is worth {value}"
            if abs(value) == inf:
                raise RulesError(f"{found}, but with chance values are averaged. Make it finite.")
            raise InputError(f"{found}, outside {option('payoff_range')}. Widen that.")

    def _has_dice_on_loop(self, path: dict[Node, None], node: Node) -> bool:
        """Such a loop need not go on for ever, so a leaf at the repeat would be wrong."""
        if not self.has_chance:
            return False
        loop = [node, *takewhile(lambda step: step != node, reversed(path))]
        return any(self.space.examine(step, True, 1)[0] == CHANCE for step in loop)

    def _judge(self, node: Node) -> tuple[int, Payoff, str]:
        """Return who moves at a node, its result or else its estimate, and which of them it is."""
        turn, result, _ = self.space.examine(node, True, 1)
        if result is not None:
            return turn, result, FINISHED
        return turn, self.space.rules.estimate(self.space.state(node), self.evaluate), ESTIMATE

    def _merit(self, node: Node, ply: int) -> Payoff:
        _, value, kind = self._glance(node)
        if value and kind is FINISHED and self.wins_outrank:
            value = inf if value > 0 else -inf
        return 0 - value if self.space.rules.relative and ply % 2 else value

    def pause(self, nodes: int, deadline: float | None, stride: int = 0) -> float:
        """Mind the limits, and return the count of nodes at which to do so again."""
        if self.spent + nodes > self.max_nodes:
            raise TooLargeError(
                f"The search passed {self.max_nodes:,} nodes. Limit it with the option "
                f"{option('depth')}, use prove for the value alone, use solve, "
                f"which visits each state once, or raise {option('max_nodes')}."
            )
        if deadline is not None and perf_counter() > deadline:
            raise OutOfTimeError
        if self.spent + nodes >= STRIDE:
            report("searching", self.spent + nodes, unit="nodes")
        if self.later and (examiner := self.later.if_due(deadline or inf)):
            raise CompiledError(examiner)
        stride = stride or (min(50 + nodes // 4, STRIDE) if deadline is None else TIMED_STRIDE)
        return min(nodes + stride, self.max_nodes - self.spent + 1)

    def _lengthen(self, ply: int) -> None:
        if ply >= LONGEST_LINE:
            raise TooLargeError(
                f"A line of play passed {LONGEST_LINE:,} plies. Limit the search with the option "
                f"{option('depth')}, or use solve."
            )
        add_frames(2 * STRETCH)

    def _loop_error(self, path: list[Node], node: Node) -> LoopError:
        cycle = [self.space.state(step) for step in path[path.index(node) :]]
        labels = [
            brief(self.space.rules.label(state), 50)[1:-1] for state in (*cycle[:8], cycle[0])
        ]
        if len(cycle) > 8:
            labels.insert(8, f"… ({len(cycle):,} states)")
        remedy = f"Use {option('loops', 'mark')} to stop at repeats, or solve"
        if self._has_dice_on_loop(dict.fromkeys(path), node):
            remedy = f"The loop has dice, so give a {option('depth')} and mark nothing, or solve"
        return LoopError(
            f"The search would never end, because play can loop: {' → '.join(labels)}.\n"
            f"{remedy} for the exact value of every state.",
            cycle,
        )
