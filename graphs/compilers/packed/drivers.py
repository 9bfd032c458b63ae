"""The loops that apply a game's rules to arrays of states. They are compiled, never run.

`rules` is a constant, so the tests of its attributes cost nothing.
"""

# mypy: ignore-errors

from ...game import CHANCE, MIN
from ...rules import MOST_MOVES, STUCK_PAYOFFS, TIER_BITS
from ..interface import DECLINED, PLAYING
from .primitives import (
    ask_each,
    ask_integer,
    ask_odds,
    ask_payoff,
    attempt,
    child_of,
    next_integer,
    payoff_bits,
    read,
    size,
    write,
)


def examine(rules, keys, results, turns, degrees, children, used):
    """Fill in a batch, and return the number of states done: fewer if `children` fills up.

    The one item of `used` counts the children.
    """
    for index in range(size(keys)):
        before = read(used, 0)
        answer = attempt(_examine_state, rules, read(keys, index), children, used)
        if answer is None:
            is_cramped = read(used, 0) == size(children) < before + MOST_MOVES
            write(used, 0, before)
            if is_cramped:
                return index
            answer = 0, 0, DECLINED
        result, turn, degree = answer
        write(results, index, result)
        write(turns, index, turn)
        write(degrees, index, degree)
    return size(keys)


def _examine_state(rules, state, children, used):
    result, turn = _standing(rules, state)
    if turn < 0 or turn > CHANCE or (rules.is_puzzle and turn == MIN):
        raise ValueError
    if result != PLAYING:
        return result, turn, 0
    first, stride = read(used, 0), 1
    if rules.has_odds and turn == CHANCE:
        stride = 2
        ask_each(rules.game.moves, state, (_add_outcome, (rules, state, (children, used))))
    else:
        ask_each(rules.game.moves, state, (_add_child, (children, used)))
    end = read(used, 0)
    if end - first >= MOST_MOVES or (end == first and turn == CHANCE):
        raise ValueError
    if end == first:
        return payoff_bits(STUCK_PAYOFFS[rules.stuck] * (1 - 2 * turn)), turn, 0
    if rules.symmetry:
        for place in range(first, end, stride):
            write(children, place, _representative(rules, read(children, place)))
    return result, turn, end - first


def _add_child(arrays, pair):
    _append(arrays, child_of(pair))


def _add_outcome(arguments, pair):
    rules, state, arrays = arguments
    _append(arrays, child_of(pair))
    _append(arrays, ask_odds(rules.game.odds, state, pair))


def _append(arrays, number):
    children, used = arrays
    count = read(used, 0)
    if count >= size(children):
        raise IndexError
    write(children, count, number)
    write(used, 0, count + 1)


def _representative(rules, state):
    image = ask_integer(rules.game.canonical, state)
    if image != state:
        result, turn = _standing(rules, state)
        image_result, image_turn = _standing(rules, image)
        if result != image_result or turn != image_turn:
            raise ValueError
    return image


def _standing(rules, state):
    result = ask_payoff(rules.game.result, state)
    return result, ask_integer(rules.game.turn, state) if rules.asks_turn else 0


def represent(rules, keys, declined):
    """Replace keys by their canonical forms. List the places of those declined, and count them."""
    return _replace(_representative, rules, keys, declined)


def classify(rules, keys, declined):
    """The same, with their tiers."""
    return _replace(_tier, rules, keys, declined)


def judge(rules, keys, declined):
    """The same, with their results."""
    return _replace(_result, rules, keys, declined)


def estimate(rules, keys, declined):
    """The same, with their estimates."""
    return _replace(_estimate, rules, keys, declined)


def _result(rules, state):
    return ask_payoff(rules.game.result, state)


def _estimate(rules, state):
    return ask_payoff(rules.evaluate, state)


def _tier(rules, state):
    tier = ask_integer(rules.game.tier, state)
    if abs(tier) >> TIER_BITS:
        raise ValueError
    return tier


def _replace(question, rules, keys, declined):
    count = 0
    for index in range(size(keys)):
        image = attempt(question, rules, read(keys, index))
        if image is None:
            write(declined, count, index)
            count += 1
        else:
            write(keys, index, image)
    return count


def fill_roots(rules, block, saved):
    """Put the next roots in a block, and return their number."""
    for index in range(size(block)):
        root = next_integer(rules.game.roots, saved)
        if root is None:
            return index
        write(block, index, root)
    return size(block)
