"""The one thing that changes: a cell, which holds a value for each path that has written to it.

A list is a cell that holds a tuple, a set a cell that holds a frozenset, and so on. So aliases see
each other's changes, and nothing else has to know that paths differ.
"""

from ..logic.paths import Path, common_ancestor, conditions
from ..logic.trace import Trace, Value
from .kinds import Symbolic, Unbound
from .merging import pick

CHANGES_THE_RULES = (
    "this changes something that outlives the call. Work on a local copy, or use lru_cache."
)


class Cell(Symbolic):
    """A list, set, dict or object made by the rules, or with no `kind` a closure's variable."""

    __slots__ = "_history", "factory", "kind", "locked", "number", "upsets", "writes"

    def __init__(self, trace: Trace, kind: type | None, value: Value) -> None:
        self.kind = kind
        self.locked = False  # it stands for something that is shared between calls
        self.factory: Value = None  # of a defaultdict
        self.writes, self.number = 0, trace.cells
        self.upsets: list[Path] | None = None  # once a loop watches: where keys may have moved
        trace.cells += 1
        self._history = [(trace.path, value)]  # later entries override, where their paths apply

    def write(self, trace: Trace, value: Value, moves_keys: bool = True) -> None:
        if self.locked:
            trace.refuse(CHANGES_THE_RULES)
        if self.number < trace.sealed:
            trace.refuse()
        history, path = self._history, trace.path
        while history and path.contains(history[-1][0]):
            history.pop()
        history.append((path, value))
        self.writes += 1
        if moves_keys and self.upsets is not None:
            self.upsets.append(path)

    def versions(self) -> list[Value]:
        return [value for _, value in self._history]

    def read(self, trace: Trace) -> Value:
        history, here = self._history, trace.path
        base = len(history) - 1
        while base and not history[base][0].contains(here):
            base -= 1
        value, later = history[base][1], history[base + 1 :]
        if not later or all(path.excludes(here) for path, _ in later):
            return value
        paths = [path for path, _ in later]
        region = common_ancestor([here, *paths])
        for guard, (_, written) in zip(conditions(paths, region), later, strict=True):
            value = pick(trace.gates, guard, written, value)
        # The merged value is right wherever the base was, so it is kept for the next read.
        if base and history[base][0].widest().depth > region.depth:
            history.append((history[base][0], value))
        else:
            history[base + 1 :] = [(region, value)]
        return value


def own(trace: Trace, value: Value) -> Cell:
    """Return a container that the rules may change, since they made it in this call."""
    if type(value) is not Cell:
        trace.refuse(CHANGES_THE_RULES)
    return value


def bound(trace: Trace, value: Value, name: str) -> Value:
    """Return a variable's value, for the states where it has one."""
    if type(value) is not Unbound:
        return value
    trace.decline(value.missing, f"{name} may have no value here. Give it one first.")
    return value.value
