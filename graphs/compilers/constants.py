"""What a function can return, where its bytecode shows that beyond doubt."""

from collections import defaultdict
from collections.abc import Callable
from inspect import isfunction
from math import inf
from typing import Any

from ..game import Payoff
from ..rules import STUCK_PAYOFFS, Rules, as_payoff
from .bytecode import JUMPS, STOPS, read


def evident_range(rules: Rules) -> tuple[Payoff, Payoff]:
    """Return the least and the most that any play can pay, as far as `result` shows that."""
    if (constants := returned_constants(rules.game.result)) is None:
        return -inf, inf
    stuck = STUCK_PAYOFFS[rules.stuck or "draw"]
    numbers = (payoff for payoff in map(as_payoff, constants) if payoff is not None)
    payoffs = [*numbers, stuck, -stuck, rules.endless]
    payoffs += [0 - payoff for payoff in payoffs if rules.relative]
    return min(payoffs), max(payoffs)


def returned_constants(method: Callable[..., object]) -> list[Any] | None:
    """Return all that a method can return, or None unless each `return` is of a constant.

    >>> sorted(returned_constants(lambda n: 1 if n > 0 else -1 if n else 0))
    [-1, 0, 1]
    >>> returned_constants(lambda n: n or 1) is None
    True
    """
    function = getattr(method, "__func__", method)
    if not isfunction(function):
        return None
    steps = read(function.__code__)[0]
    if any(step.action in ("refuse", "pause") for step in steps):
        return None
    before = defaultdict(list)
    for number, step in enumerate(steps):
        if step.action in JUMPS:
            before[step.argument].append(number)
        if step.action not in STOPS:
            before[number + 1].append(number)
    constants = []
    # Going backwards from each return: a step, and how deep in the stack the value lies before it.
    trail = [(number, 1) for number, step in enumerate(steps) if step.action == "finish"]
    for after, depth in trail:
        for number in before[after]:
            action, argument, _ = steps[number]
            if action == "constant" and depth == 1:
                constants.append(argument)
            elif action == "jump" and number < after:
                trail.append((number, depth))
            elif action == "pop":  # as of a loop's iterator
                trail.append((number, depth + 1))
            elif action == "swap":
                trail.append((number, {1: argument, argument: 1}.get(depth, depth)))
            else:
                return None
    return constants
