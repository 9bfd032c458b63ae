"""Values in words, as the terminal, the pictures and the pages all say them."""

import math
from collections.abc import Sequence

from ..graphs.game import MAX, MIN, Payoff
from ..graphs.rules import Rules
from ..graphs.support.bounded import Bounded, bounds_of, is_unsettled, sign_of
from ..graphs.support.text import counted, number_text, short_text, spelling_of
from ..graphs.support.types import Fields
from .labels import Stakes

MOST_CUTS, MOST_ITERATIONS, LONGEST_SOLUTION = 12, 24, 2_000  # that an answer lists
UNREAD = "No unknown leaf is read, so the answer is the same whatever they are worth."


def verdict(rules: Rules, value: Payoff, distance: int | None, stakes: Stakes | None = None) -> str:
    """Return who wins and in how many plies: "A wins in 3", "draw in 9" or "B wins".

    A relative game is told from the mover's side: "mover loses in 4". A puzzle is "solved in 3
    moves", or "cannot be solved".
    """
    if stakes is not None:
        return prospect(rules.names, value, stakes)
    return told(rules.names, rules.relative, value, distance)


def win_chance(value: Payoff, stakes: Stakes | None) -> Payoff | None:
    """Return MAX's chance of winning, where a value tells that."""
    if stakes is None or stakes.loss is None or stakes.win is None:
        return None
    loss, span = stakes.loss, stakes.win - stakes.loss
    if not isinstance(value, Bounded):
        return (value - loss) / span
    low, high = (float((end - loss) / span) for end in (value.low, value.high))
    return Bounded(max(low - 2**-50, 0), min(high + 2**-50, 1))


def chance_text(chance: Payoff) -> str:
    """Return a probability as it was typed, as a short fraction, or else as a percentage.

    >>> from fractions import Fraction
    >>> chance_text(Fraction(4, 7)), chance_text(0.53059), chance_text(Bounded(0.4999999, 0.5))
    ('4/7', '53.06%', '50%')
    """
    if spelling := spelling_of(chance):
        return spelling
    if 1 < getattr(chance, "denominator", 0) < 1000:
        return str(chance)
    is_bounded = isinstance(chance, Bounded)
    percent = Bounded(100 * chance.low, 100 * chance.high) if is_bounded else 100.0 * chance  # type: ignore[attr-defined]
    low, high = bounds_of(percent)
    if high < 0.005 and low > 0:
        return "under 0.01%"
    if low > 99.995 and high < 100 - 1e-12:
        return "over 99.99%"
    return "0%" if high < 0.005 else f"{number_text(percent, digits=4)}%"


def prospect(players: Sequence[str], value: Payoff, stakes: Stakes) -> str:
    """Return what an expected payoff means: "A wins with chance 4/7", or "B is favoured"."""
    chance = win_chance(value, stakes)
    if len(players) == 1:
        if chance is None:
            return f"expected score {short_text(value, signed=True)}"
        is_hopeless = chance == 0 and not isinstance(chance, Bounded)
        return "cannot be solved" if is_hopeless else f"solved with chance {chance_text(chance)}"
    if chance is None:
        if is_unsettled(value):
            return "unsettled"
        sign = sign_of(value)
        return f"{players[MAX if sign > 0 else MIN]} is favoured" if sign else "even"
    if chance in (0, 1) and not isinstance(chance, Bounded):
        return f"{players[MAX if chance else MIN]} wins"
    return f"{players[MAX]} wins with chance {chance_text(chance)}"


def level_words(has_even: bool, has_unsettled: bool) -> str:
    """Return what a legend calls the states of a game with chance at which nobody is favoured."""
    if not has_unsettled:
        return "even"
    return "even or unsettled" if has_even else "unsettled"


def told(players: Sequence[str], relative: bool, value: Payoff, distance: int | None) -> str:
    if len(players) == 1:
        if value <= 0:
            return "cannot be solved"
        if distance:
            return f"solved in {counted(distance, 'move')}"
        words = "solved"
    elif value == 0:
        words = "draw"
    elif relative:
        words = f"{players[MAX]} {'wins' if value > 0 else 'loses'}"
    else:
        words = f"{players[MAX if value > 0 else MIN]} wins"
    if distance is None:
        return f"{words} by endless play"
    return f"{words} in {distance:,}" if distance else words


def established(rules: Rules, low: Payoff, high: Payoff, otherwise: str = "") -> str:
    """Return what two bounds on a value show, such as "at least a draw for X"."""
    first, second = rules.players
    if rules.is_puzzle:
        return "it can be solved" if low > 0 else "it cannot be solved" if high <= 0 else otherwise
    if low > 0 or high < 0:
        name, least, most = (first, low, high) if low > 0 else (second, -high, -low)
        if least == most:
            return f"{name} wins, by {number_text(least)}"
        limit = "" if most == math.inf else f" and at most {number_text(most)}"
        return f"{name} wins, by at least {number_text(least)}{limit}"
    if low == high:
        return "a draw"
    if low == 0 or high == 0:
        return f"at least a draw for {first if low == 0 else second}"
    return otherwise


def headline(rules: Rules, words: str, value: Payoff, distance: int | None) -> str:
    """Return a verdict as a sentence: "A wins in 3 plies (value +1)."."""
    if rules.is_puzzle:
        is_plain = value in (-1, 0, 1) or words.startswith(("expected", "solved with"))
        score = "" if is_plain else f" (value {short_text(value, signed=True, digits=10)})"
        return f"{words.capitalize()}{score}."
    if distance:
        words += " ply" if distance == 1 else " plies"
    if words.startswith(("draw", "mover", "opponent", "even", "unsettled")):
        words = words.capitalize()
    return f"{words} (value {short_text(value, signed=True, digits=10)})."


def census(rules: Rules, summary: Fields) -> str:
    """Return the counts in a solution's summary, as two sentences."""
    states = counted(summary["states"], "state")
    if rules.symmetry:
        states += " up to symmetry"
    size = f"{states} ({summary['terminal']:,} finished) and {counted(summary['moves'], 'move')}."
    if "bounds" in summary:
        low, high = summary["bounds"]
        proved = "exact" if "fraction" in summary else f"proved to lie from {low!r} to {high!r}"
        return f"{size} The value is {proved}."
    if rules.is_puzzle:
        others = summary["states"] - summary["wins"]
        return f"{size} {summary['wins']:,} of the states can be solved, and {others:,} cannot."
    return (
        f"{size} For the mover: {summary['wins']:,} won, {summary['losses']:,} lost, "
        f"{summary['draws']:,} drawn."
    )


def strategy_size(summary: Fields) -> str:
    return f"The strategy for {summary['player']} has {counted(summary['states'], 'state')}."


def best_play(rules: Rules, moves: Sequence[str], goes_on: bool) -> str:
    if rules.is_puzzle and not goes_on:
        return f"Solution: {shortened(moves, LONGEST_SOLUTION)}"
    return f"Best play: {shortened(moves)}{' and so on' if goes_on else ''}"


def search_answer(value: Payoff, summary: Fields, prunes: bool) -> list[str]:
    """Return what a search found, from its summary, as a few lines."""
    if "cases" in summary:
        return [case_line(case, prunes) for case in summary["cases"]]
    lines, letters = [f"Value {short_text(value, digits=10)}."], summary.get("names")
    if iterations := summary.get("iterations"):
        lines[0] = f"{lines[0][:-1]}, at depth {iterations[-1]['depth']}."
    if summary["line"]:
        line = letters["line"] if letters else summary["line"]
        onward = f", to {line[1]}" if letters and line[1] != summary["move"] else ""
        lines.append(f"Move: {summary['move']}{onward}")
        if others := [move for move in summary.get("best_moves", ()) if move != summary["move"]]:
            lines.append(f"Just as good: {shortened(others, apart=', ')}")
        if doubtful := summary.get("possible_ties"):
            lines.append(f"No better, but perhaps as good: {shortened(doubtful, apart=', ')}")
        lines.append(f"Line: {shortened(line)}")
        end = "Then chance, at" if summary.get("ends_by_chance") else "Target leaf"
        lines.append(f"{end}: {line[-1] if letters else summary['target']}")
    leaves = counted(summary["leaf_count"], "leaf", "leaves")
    if "table_hits" in summary:
        leaves += f" and {counted(summary['table_hits'], 'hit')} in the table"
    lines.append(f"Visited {counted(summary['node_count'], 'node')}, with {leaves}.")
    if prunes and "pruned" in summary:
        listed = f": {arcs}" if (arcs := _arcs(summary)) else "."
        lines.append(f"Cut {counted(len(summary['pruned']), 'arc')}{listed}")
    if "unknown_leaves" in summary:
        lines += [*summary["unknown_leaves"], UNREAD]
    if summary.get("ordered_by") == "true values":
        lines.append("The tree has no estimates, so its true values ranked it: the best case.")
    return lines + iteration_lines(iterations or ())


def case_line(case: Fields, prunes: bool) -> str:
    """Return what a search finds for one range of an unknown leaf."""
    value, letters = case["value_text"], case.get("names")
    move = "" if case["move"] is None else f", move {case['move']}"
    if letters and case["move"] is not None and letters["line"][1] != case["move"]:
        move += f" to {letters['line'][1]}"
    cuts = f", cut {_arcs(case) or 'nothing'}" if prunes else ""
    return f"For {case['range']}: value {value}{move}{cuts}."


def _arcs(summary: Fields) -> str:
    paths = [f"({' '.join(arc)})" for arc in summary["pruned"][: MOST_CUTS + 1]]
    return shortened(summary["names"]["pruned"] if "names" in summary else paths, MOST_CUTS)


def iteration_lines(iterations: Sequence[Fields]) -> list[str]:
    """Return a line for each iteration of a deepening search, or for those at both ends."""
    lines = []
    for one in iterations:
        value = number_text(float(one["value"]) if isinstance(one["value"], str) else one["value"])
        move = "" if one["move"] is None else f", move {one['move']}"
        nodes = counted(one["node_count"], "node")
        leaves = counted(one["leaf_count"], "leaf", "leaves")
        lines.append(f"Depth {one['depth']}: value {value}{move}, {nodes}, {leaves}.")
    return lines if len(lines) <= MOST_ITERATIONS else [*lines[:3], "…", *lines[-3:]]


def shortened(words: Sequence[str], most: int = 40, apart: str = " ") -> str:
    return apart.join([*words[:most], "…"] if len(words) > most else words)
