"""A function's steps, in the blocks that are compiled one at a time.

Handlers of exceptions are never reached, since whatever would raise declines the state.
"""

import inspect
from itertools import pairwise
from types import CodeType
from typing import Any

from ..bytecode import ENDS, JUMPS, STOPS, Step, read

SINK = ".sink"  # a generator's hidden variable: the function that takes what it yields, or None
COPIED = {"load_cell": "load", "store_cell": "store"}  # closures copy their variables
CONSTRUCTS = {
    ("store_attribute",): "changing an attribute. Keep it in the state",
    ("dict_merge",): "** in a call. List the arguments",
    ("unpack_starred",): "a starred list. Use indices",
    ("match_class", "match_sequence", "match_mapping"): "this pattern. Use `if`",
    ("import_name",): "an import. Move it to the top of the file",
    ("call_super",): "`super()`. Call the method by its class",
}


class Source:
    """A function's steps, cut into blocks that are entered only at the top."""

    def __init__(self, code: CodeType, namespace: dict[str, Any]) -> None:
        self.code, self.namespace = code, namespace
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.steps = _steps(code)
        starts = {0, len(self.steps)}
        for index, step in enumerate(self.steps):
            if step.action in JUMPS:
                starts.add(step.argument)
            if step.action in ENDS:
                starts.add(index + 1)
        self.blocks = {start: range(start, end) for start, end in pairwise(sorted(starts))}
        self.live = self._live_variables()

    def _live_variables(self) -> dict[int, list[str]]:
        """Return, for each block, the variables whose values on entering it may yet be read."""
        live: dict[int, set[str]] = {start: set() for start in self.blocks}
        changed = True
        while changed:
            changed = False
            for start, block in reversed(self.blocks.items()):
                last = self.steps[block[-1]]
                names = set() if last.action in STOPS else set(live.get(block.stop, ()))
                if last.action in JUMPS:
                    names |= live[last.argument]
                for action, name, _ in reversed(self.steps[start : block.stop]):
                    if action == "store":
                        names.discard(name)
                    elif action in ("load", "capture", "set_aside", "delete", "pause"):
                        names.add(name)
                changed |= names != live[start]
                live[start] = names
        return {start: sorted(names) for start, names in live.items()}


def _steps(code: CodeType) -> list[Step]:
    steps, handlers = read(code)
    if handlers and code.co_flags & inspect.CO_GENERATOR:
        # Its handlers would also run when a loop leaves it unfinished.
        problem = "`try` in a generator is not compiled. Move it to a helper."
        return [Step("refuse", problem, code.co_firstlineno)]
    return [_adapted(step) for step in steps]


def _adapted(step: Step) -> Step:
    for actions, text in CONSTRUCTS.items():
        if step.action in actions:
            construct, _, remedy = text.partition(". ")
            return Step("refuse", f"{construct} is not compiled. {remedy}.", step.line)
    if step.action == "pause":
        return step._replace(argument=SINK)
    return step._replace(action=COPIED.get(step.action, step.action))
