from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import retrograph as rg


@dataclass(frozen=True)
class Sheet:
    drawn: tuple[bool, ...]
    scores: tuple[int, int] = (0, 0)
    player: int = rg.MAX

    @property
    def full(self) -> bool:
        return all(self.drawn)

    def draw(self, line: int) -> Sheet:
        return replace(self, drawn=(*self.drawn[:line], True, *self.drawn[line + 1 :]))

    def award(self, boxes: int) -> Sheet:
        if not boxes:
            return replace(self, player=1 - self.player)
        scores = list(self.scores)
        scores[self.player] += boxes
        return replace(self, scores=tuple(scores))


class DotsAndBoxes(rg.Game):
    scored = True

    def __init__(self, rows: int = 2, cols: int = 3) -> None:
        index: dict[tuple[str, int, int], int] = {}
        self.boxes_at: dict[int, list[list[int]]] = defaultdict(list)
        for r in range(rows):
            for c in range(cols):
                sides = [("h", r, c), ("h", r + 1, c), ("v", r, c), ("v", r, c + 1)]
                box = [index.setdefault(side, len(index)) for side in sides]
                for line in box:
                    self.boxes_at[line].append(box)
        self.names = ["{}{}{}".format(*side) for side in index]

    def start(self) -> Sheet:
        return Sheet(drawn=(False,) * len(self.names))

    def turn(self, state: Sheet) -> int:
        return state.player

    def evaluate(self, state: Sheet) -> int:
        return state.scores[0] - state.scores[1]

    def result(self, state: Sheet) -> int | None:
        return self.evaluate(state) if state.full else None

    def moves(self, state: Sheet) -> Iterator[tuple[str, Sheet]]:
        for line, name in enumerate(self.names):
            if not state.drawn[line]:
                after = state.draw(line)
                closed = sum(all(after.drawn[i] for i in box) for box in self.boxes_at[line])
                yield name, after.award(closed)
