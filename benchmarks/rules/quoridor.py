"""Quoridor. Style: NamedTuple with _replace, deque BFS, lru_cache."""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

import retrograph as rg


class State(NamedTuple):
    pawns: tuple[tuple[int, int], tuple[int, int]]
    walls: frozenset[tuple[str, int, int]]
    left: tuple[int, int]
    player: int


def with_item(pair, index, value):
    return tuple(value if i == index else x for i, x in enumerate(pair))


class Quoridor(rg.Game):
    players = ("South", "North")
    stuck = "loss"

    def __init__(self, size: int = 3, walls: int = 1):
        self.size, self.walls = size, walls
        self.goals = (size - 1, 0)

    def start(self):
        mid = self.size // 2
        return State(((0, mid), (self.size - 1, mid)), frozenset(), (self.walls, self.walls), 0)

    def turn(self, s):
        return s.player

    def result(self, s):
        if s.pawns[0][0] == self.goals[0]:
            return 1
        if s.pawns[1][0] == self.goals[1]:
            return -1

    @lru_cache(maxsize=None)
    def steps(self, cell, walls):
        r, c = cell
        out = []
        for r2, c2 in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
            if not (0 <= r2 < self.size and 0 <= c2 < self.size):
                continue
            if c == c2:
                blockers = {("h", min(r, r2), c), ("h", min(r, r2), c - 1)}
            else:
                blockers = {("v", r, min(c, c2)), ("v", r - 1, min(c, c2))}
            if walls.isdisjoint(blockers):
                out.append((r2, c2))
        return out

    def reaches(self, cell, row, walls):
        queue, seen = deque([cell]), {cell}
        while queue:
            cell = queue.popleft()
            if cell[0] == row:
                return True
            for step in self.steps(cell, walls):
                if step not in seen:
                    seen.add(step)
                    queue.append(step)
        return False

    def moves(self, s):
        me, you = s.pawns[s.player], s.pawns[1 - s.player]
        targets = []
        for step in self.steps(me, s.walls):
            if step != you:
                targets.append(step)
                continue
            beyond = (2 * you[0] - me[0], 2 * you[1] - me[1])
            onward = [x for x in self.steps(you, s.walls) if x != me]
            targets += [beyond] if beyond in onward else onward
        for r, c in targets:
            yield (
                f"{chr(97 + c)}{r + 1}",
                s._replace(pawns=with_item(s.pawns, s.player, (r, c)), player=1 - s.player),
            )
        if s.left[s.player]:
            for r in range(self.size - 1):
                for c in range(self.size - 1):
                    for kind, clashes in (
                        ("h", {("h", r, c - 1), ("h", r, c + 1)}),
                        ("v", {("v", r - 1, c), ("v", r + 1, c)}),
                    ):
                        if s.walls & (clashes | {("h", r, c), ("v", r, c)}):
                            continue
                        walls = s.walls | {(kind, r, c)}
                        if all(
                            self.reaches(p, goal, walls) for p, goal in zip(s.pawns, self.goals)
                        ):
                            yield (
                                f"{chr(97 + c)}{r + 1}{kind}",
                                State(
                                    s.pawns,
                                    walls,
                                    with_item(s.left, s.player, s.left[s.player] - 1),
                                    1 - s.player,
                                ),
                            )
