"""The oracle for compiled rules."""

from collections.abc import Sequence

import numpy as np

from ...graphs.compilers.dispatch import CIRCUITS, PACKED, PYTHON
from ...graphs.compilers.examiner import Examiner
from ...graphs.compilers.interface import WidenedError
from ...graphs.compilers.port import Port
from ...graphs.game import State
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import words_of

WIDTHS = {
    PACKED: (1, 8),
    CIRCUITS: (8, 96),
    PYTHON: (64, 256),
}  # the more that asking costs, the wider


class CompiledOracle:
    plies, is_interpreted = 2, False
    kernel, adopt = staticmethod(compiled), staticmethod(np.asarray)

    def __init__(self, examiner: Examiner, asked: int) -> None:
        self.examiner, self.rules, self.payoffs = examiner, examiner.rules, examiner.payoffs
        self.words, self._earlier = examiner.codec.words, asked
        self._ports: dict[int, Port] = {}

    @property
    def asked(self) -> int:
        return self._earlier + sum(port.asked for port in self._ports.values())

    @property
    def widths(self) -> tuple[int, int]:
        return WIDTHS[self.port(0).mode]

    def port(self, thread: int) -> Port:
        if thread not in self._ports:
            self._ports[thread] = Port(self.examiner, self.words)
        return self._ports[thread]

    def keys_of(self, states: Sequence[State]) -> list[int]:
        with self.examiner.lock:
            keys = self.examiner.referee.keys_of(map(self.rules.representative, states))
        if words_of(keys) > self.words:
            raise WidenedError
        return keys.reshape(-1).tolist()
