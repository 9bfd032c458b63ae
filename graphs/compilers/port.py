"""Lets a kernel ask compiled rules about a few states at a time, mostly without leaving it.

    ask(port, MOVES, (keys, finishes, turns, degrees, children))  # gives the number of children
    ask(port, FINISHES, (keys, finishes))  # which may miss states that are stuck
    ask(port, ESTIMATES, (keys, floats))  # with NaN for any that is not compiled

Arrays are flat, and of int64 but for the floats. A finish is a place in `Examiner.payoffs`. The
reply is `ASK_AGAIN` if a payoff is new, if `children` is too short, or if there is a fault.
"""

import ctypes
import weakref
from collections.abc import Iterator

import numpy as np

from ..errors import CompileError
from ..kernels.arrays import Array
from ..kernels.native import address_of
from ..kernels.workers import compiled
from ..keys.arrays import padded, shaped, words_of
from ..rules import exact_float
from . import dispatch as at
from .codebook import Codebook
from .examiner import Examiner
from .interface import ASK_AGAIN, FINISHES, MOVES, Native, WidenedError

CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64)
MEMORY = ctypes.c_char * (1 << 46)  # one type for all arrays, since ctypes keeps each for good
FEW = 0.05  # the share of estimates that are worth interpreting


class Port:
    """For one thread, and keys of so many `words`. If it `must_estimate`, no estimate is NaN."""

    def __init__(self, examiner: Examiner, words: int, must_estimate: bool = False) -> None:
        self.examiner, self.words = examiner, words
        self.handle = np.zeros(at.SIZE, np.int64)  # for `ask`
        self.wanted = 0  # room for children
        self._fault: BaseException | None = None
        self._payoffs = 0  # that the kernel has been told of
        self._estimated = 0  # states, by the interpreter
        self._version: object = None
        self._columns: object = None
        self._native: Native | None = None
        self._spare: list[Array] = [()]
        next(answers := Port._answers(weakref.proxy(self)))
        self._callback = CALLBACK(answers.__next__)
        self.handle[0] = address_of(compiled(at.dispatch))
        self.handle[at.CALLBACK] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.handle[[at.WORDS, at.MUST_ESTIMATE]] = words, must_estimate
        self.handle[at.UNCHECKED] = 0 if examiner.is_past_first_checks else at.CHECKED
        self._refresh()

    @property
    def asked(self) -> int:
        """How many states' moves have been asked for."""
        return int(self.handle[at.ASKED])

    @property
    def mode(self) -> int:
        return int(self.handle[at.MODE])

    def prepare(self, payoffs: int, room: int) -> None:
        """Raise any fault. Hear how many payoffs the kernel knows, and states its arrays hold."""
        if fault := self._fault:
            self._fault = None
            raise fault
        self._payoffs = payoffs
        if len(self._spare[0]) < (size := 2 * room * self.words):
            self._spare = [np.empty(size, kind) for kind in (np.int64, np.uint8, np.int32)]
            self._place(at.SPARE, self._spare)
        self._refresh()

    def _answers(self) -> Iterator[int]:
        """Each call from machine code resumes this inside its `try`. A function would meet Ctrl-C
        before it got there, and ctypes would drop that."""
        while True:
            try:
                while True:
                    yield 0
                    reply = self._reply()
                    self._refresh()
                    is_news = len(self.examiner.payoffs) > self._payoffs
                    self.handle[at.REPLY] = ASK_AGAIN if is_news else reply
            except GeneratorExit:
                return
            except BaseException as fault:
                self._fault = fault

    def _reply(self) -> int:
        examiner, question = self.examiner, self.handle[at.QUESTION]
        keys, answers = shaped(self._array(at.KEYS), self.words), self._array(at.ANSWERS)
        if question == FINISHES:
            answers[: len(keys)] = examiner.finishes(keys)
            return 0
        if question != MOVES:
            answers[: len(keys)] = self._estimates(keys).view(np.int64)
            return 0
        is_due = self.handle[at.UNCHECKED] >= at.CHECKED
        found = examiner.examine(keys) if is_due else examiner.examine_few(keys)
        if is_due and examiner.is_past_first_checks:
            self.handle[at.UNCHECKED] = 0
        if words_of(found.children) > self.words:
            raise WidenedError
        children, room = padded(found.children, self.words).reshape(-1), self._array(at.CHILDREN)
        if len(children) > len(room):
            self.wanted = len(found.children)
            return ASK_AGAIN
        room[: len(children)], answers[: len(keys)] = children, found.finishes
        self._array(at.TURNS)[: len(keys)] = found.turns
        self._array(at.DEGREES)[: len(keys)] = found.degrees
        return len(found.children)

    def _estimates(self, keys: Array) -> Array:
        examiner, rules = self.examiner, self.examiner.rules
        estimates = examiner.compiled.estimates(keys)
        if self.handle[at.MUST_ESTIMATE]:
            with examiner.lock:
                places = np.flatnonzero(np.isnan(estimates))
                states = examiner.referee.states_of(keys[places])
                estimates[places] = [exact_float(rules.estimate(state)) for state in states]
            self._estimated += len(places)
            if np.isnan(estimates).any() or self._estimated > FEW * (1000 + self.asked):
                raise CompileError("The estimates do not compile.")
        return estimates

    def _refresh(self) -> None:
        """The rules may have been traced again, and may have met new results."""
        examiner = self.examiner
        with examiner.lock:
            rules, columns = examiner.compiled, examiner.results.columns
            if (rules, rules.traces) != self._version:
                self._version = rules, rules.traces
                self._native = native = (
                    None if examiner.rules.has_odds else rules.native(self.words)
                )
                self._place(at.PARTS, native.parts if native else [])
                mode = at.PYTHON if not native else at.PACKED if native.is_packed else at.CIRCUITS
                self.handle[at.MODE] = mode
            if len(examiner.payoffs) > self._payoffs:  # until the kernel has heard of them all
                columns = Codebook().columns
        if columns is not self._columns:
            self._columns = columns
            self._place(at.CODES, list(columns))

    def _place(self, place: int, parts: list[Array | int]) -> None:
        pairs = ((one,) if isinstance(one, int) else (one.ctypes.data, len(one)) for one in parts)
        words = [word for pair in pairs for word in pair]
        self.handle[place : place + len(words)] = words

    def _array(self, place: int) -> Array:
        address, count = self.handle[place : place + 2].tolist()
        return np.frombuffer(memoryview(MEMORY.from_address(address)), np.int64, count)
