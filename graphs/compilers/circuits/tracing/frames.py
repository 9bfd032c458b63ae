"""One call of a function: its threads, which part at branches and merge where blocks begin."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..logic.gates import FALSE, TRUE, Bit
from ..logic.paths import Path, common_ancestor, conditions, join
from ..logic.trace import UNSEEN, DeadEnd, Trace, Value
from ..values import streams
from ..values.cases import ALL_TRIED, narrowed
from ..values.comparisons import truth
from ..values.kinds import Choice, Raised
from ..values.merging import alternatives, as_choice, merge
from ..values.streams import Pulled
from .code import Code
from .threads import UNBOUND, Thread

CHEAP_LAP = 60  # gates; a loop with such laps is followed further than any sample goes
BLIND_LAPS = 32
BLIND_STEPS = 100_000  # that no sample takes, beyond twice those that one does


class Calls:
    """What the frames of one trace share."""

    def __init__(self) -> None:
        self.running: list[Frame] = []
        self.allowance = BLIND_STEPS
        # States left at a `yield` inside `try`, whose handler Python runs at some later time.
        self.abandoned: dict[Frame, Bit] = {}


class Frame:
    def __init__(
        self,
        trace: Trace,
        calls: Calls,
        code: Code,
        namespace: dict[str, Any],
        variables: dict[str, Value],
    ) -> None:
        self.trace, self.calls, self.code, self.arguments = trace, calls, code, variables
        self.block = self.step = 0
        self.waiting = {0: [Thread(trace, namespace, trace.path, [], variables.copy())]}
        self.returns: list[tuple[Path, Value]] = []
        self.paused: tuple[Thread, Value] | None = None
        self.laps: dict[int, tuple[int, int]] = {}  # for each loop: blind laps, and gates so far

    def result(self) -> Value:
        """Run a function to its end."""
        trace = self.trace
        entry, mark = trace.path, len(trace.raised)
        self._run()
        returns = [each for each in self.returns if not each[0].dead]
        if not returns:
            trace.end(entry, mark)
        trace.rejoin(entry, mark)
        return _merged(trace, [path for path, _ in returns], [value for _, value in returns], [])

    def items(self) -> Iterator[Pulled]:
        """Run a generator, up to one `yield` of one thread at a time."""
        trace, base = self.trace, self.trace.path
        gates, abandoned, left = trace.gates, self.calls.abandoned, FALSE
        while self.waiting:
            entry, mark = trace.path, len(trace.raised)
            if entry is not base:  # the states that have left the loop go no further here
                self._rebase(base, entry)
            if self in abandoned:
                not_back = FALSE if entry is base else entry.whole() ^ 1
                left = abandoned[self] = gates.either(left, gates.both(abandoned[self], not_back))
            base, self.paused = entry, None
            streams.unstopped(trace, self._run)
            trace.rejoin(entry, mark)
            if self.paused:
                thread, item = self.paused
                is_alone = not self.waiting and thread.path.widest().parent.contains(entry)
                if self.step in self.code.handlers:
                    abandoned[self] = gates.either(left, thread.path.whole())
                    self.waiting.setdefault(self.step + 1, [])  # so that there is a next pull
                self._send(thread, self.step + 1)
                yield Pulled(thread.path.within(entry), item, is_alone)

    def _rebase(self, old: Path, new: Path) -> None:
        for threads in self.waiting.values():
            for thread in threads:
                thread.path = new if thread.path.contains(new) else thread.path.moved(old, new)

    def _run(self) -> None:
        trace, running = self.trace, self.calls.running
        if self.code.is_users and any(frame.code is self.code for frame in running):
            trace.require_samples()  # or recursion might never end
        running.append(self)
        try:
            while self.waiting and not self.paused:
                start = min(self.waiting, key=self.code.rank.__getitem__)
                if threads := [each for each in self.waiting.pop(start) if not each.path.dead]:
                    self._run_block(start, self._merged(start, threads))
        finally:
            running.pop()

    def _run_block(self, start: int, thread: Thread) -> None:
        trace, handler = self.trace, self.code.handlers.get(start)
        trace.path, mark = thread.path, len(trace.raised)
        self.block = self.step = start
        trace.catching += handler is not None
        try:
            self._mind_limits(start)
            for step in self.code.blocks[start]:
                self.step = step
                before = thread.fork(trace.path) if handler else thread
                action, argument, _ = self.code.steps[self.step]
                try:
                    if action in CONTROL:
                        CONTROL[action](self, thread, argument)
                        return
                    getattr(thread, action)(argument)
                finally:
                    if handler:
                        self._catch(before, mark)
            self._jump(thread, self.step + 1)
        except DeadEnd:
            pass
        except Exception as error:  # such as a call with the wrong arguments
            trace.mishaps.append(error)
            trace.path = thread.path
            with suppress(DeadEnd):
                trace.refuse()
        finally:
            trace.catching -= handler is not None

    def _mind_limits(self, start: int) -> None:
        trace, calls, size = self.trace, self.calls, len(self.code.blocks[start])
        trace.mind_limits()
        is_blind = trace.blind
        calls.allowance += -size if is_blind else 2 * size
        if is_blind and calls.allowance < 0:
            trace.refuse(UNSEEN)
        if start in self.code.loops:
            laps, gates = self.laps.get(start, (0, len(trace.gates)))
            self.laps[start] = laps + 1 if is_blind else 0, len(trace.gates)
            if is_blind and (laps >= BLIND_LAPS or len(trace.gates) - gates > CHEAP_LAP):
                trace.refuse(UNSEEN)

    def _merged(self, start: int, threads: list[Thread]) -> Thread:
        first, trace = threads[0], self.trace
        if len(threads) > 1:
            paths, guards = [thread.path for thread in threads], list[Bit]()
            stacks = zip(*(thread.stack for thread in threads), strict=True)
            first.stack = [_merged(trace, paths, values, guards) for values in stacks]
            first.variables = {
                name: _merged(
                    trace, paths, [t.variables.get(name, UNBOUND) for t in threads], guards
                )
                for name in self.code.live[start]
            }
            first.path = join(paths)
        return first

    def _catch(self, thread: Thread, mark: int) -> None:
        """Send what a step has raised to its handler."""
        raised, handler = self.trace.raised, self.code.handlers[self.step]
        for path, error in raised[mark:]:
            caught = thread.fork(path)
            caught.stack[handler.depth :] = [*[None] * handler.fillers, Raised(error)]
            self._send(caught, handler.step)
        del raised[mark:]

    def _send(self, thread: Thread, start: int) -> None:
        if start in self.laps and self.block not in self.code.loops[start]:
            del self.laps[start]
        if not thread.path.dead and not (self.code.is_generator and self.code.only_returns(start)):
            self.waiting.setdefault(start, []).append(thread)

    def _split(self, thread: Thread, bit: Bit) -> tuple[Thread | None, Thread | None]:
        """Return the threads of the states for which a bit holds, and of the others."""
        path, bit = self.trace.path, self.trace.decided(bit)
        other = thread.fork(path.branch(bit ^ 1)) if bit > TRUE else None
        thread.path = path.branch(bit) if bit > TRUE else path
        return (thread, other) if bit != FALSE else (None, thread)

    # Steps that end a block

    def _jump(self, thread: Thread, target: int) -> None:
        thread.path = self.trace.path
        self._send(thread, target)

    def _branch(self, thread: Thread, targets: tuple[int, int]) -> None:
        sides = self._split(thread, truth(self.trace, thread.stack.pop()))
        for side, target in zip(sides, targets, strict=True):
            if side:
                self._send(side, target)

    def _jump_if(self, thread: Thread, target: int) -> None:
        self._branch(thread, (target, self.step + 1))

    def _jump_unless(self, thread: Thread, target: int) -> None:
        self._branch(thread, (self.step + 1, target))

    def _next(self, thread: Thread, end: int, spent: tuple[Value, ...] = ()) -> None:
        trace, step = self.trace, self.step
        thread.stack[-1] = iterator = streams.stream(trace, thread.stack[-1])
        while (pulled := iterator.pull(trace)) and not pulled.last and pulled.there == FALSE:
            pass
        served, unserved = self._split(thread, pulled.there if pulled else FALSE)
        if served and pulled:
            served.stack.append(pulled.item)
            self._send(served, step + 1)
        if unserved and pulled and not pulled.last:
            unserved.stack += spent  # to be popped again
            self._send(unserved, step - len(spent))
        elif unserved:
            unserved.stack[-1:] = spent
            self._send(unserved, end)

    def _relay(self, thread: Thread, end: int) -> None:
        self._next(thread, end, (None,))

    def _pause(self, thread: Thread, _: Any) -> None:
        thread.path = self.trace.path
        self.paused = thread, thread.stack[-1]
        thread.stack[-1] = None

    def _finish(self, thread: Thread, _: None) -> None:
        if self.code.is_generator and thread.stack[-1] is not None:
            self.trace.refuse()
        self.returns.append((self.trace.path, thread.stack[-1]))


CONTROL = {
    name: getattr(Frame, f"_{name}")
    for name in ("jump", "jump_if", "jump_unless", "next", "relay", "pause", "finish")
}


def _merged(trace: Trace, paths: list[Path], values: Any, guards: list[Bit]) -> Value:
    """Merge what each path brings. The guards are worked out when they are first needed."""
    if all(value is values[0] for value in values):
        return values[0]
    guards[:] = guards or conditions(paths, common_ancestor(paths))
    values = [_on(trace, path, value) for path, value in zip(paths, values, strict=True)]
    return merge(trace.gates, list(zip(guards, values, strict=True)))


def _on(trace: Trace, path: Path, value: Value) -> Value:
    """Leave out what a path has ruled out, such as None in `piece or default`."""
    if type(value) is not Choice or value.kind is not None or len(value.guards) > ALL_TRIED:
        return value
    here, trace.path = trace.path, path
    cases = narrowed(trace, value)
    trace.path = here
    return as_choice(cases) if 0 < len(cases) < len(alternatives(trace.gates, value)) else value
