"""Values in words, as the terminal, the pictures and the pages all say them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..graphs.game import MAX, MIN, Payoff
from ..graphs.rules import Rules
from ..graphs.support.text import counted, number_text

MOST_CUTS = 12  # that an answer lists


def verdict(rules: Rules, value: Payoff, distance: int | None) -> str:
    """Return who wins and in how many plies: "A wins in 3", "draw in 9" or "B wins".

    A relative game is told from the mover's side: "mover loses in 4".
    """
    return told(rules.players, rules.relative, value, distance)


def told(players: Sequence[str], relative: bool, value: Payoff, distance: int | None) -> str:
    if value == 0:
        words = "draw"
    elif relative:
        words = f"{players[MAX]} {'wins' if value > 0 else 'loses'}"
    else:
        words = f"{players[MAX if value > 0 else MIN]} wins"
    if distance is None:
        return f"{words} by endless play"
    return f"{words} in {distance:,}" if distance else words


def headline(words: str, value: Payoff, distance: int | None) -> str:
    """Return a verdict as a sentence: "A wins in 3 plies (value +1)."."""
    if distance:
        words += " ply" if distance == 1 else " plies"
    if words.startswith(("draw", "mover")):
        words = words.capitalize()
    return f"{words} (value {number_text(value, signed=True)})."


def census(summary: Mapping[str, Any], symmetry: bool) -> str:
    """Return the counts in a solution's summary, as two sentences."""
    states = counted(summary["states"], "state")
    if symmetry:
        states += " up to symmetry"
    return (
        f"{states} ({summary['terminal']:,} finished) and {counted(summary['moves'], 'move')}. "
        f"For the mover: {summary['wins']:,} won, {summary['losses']:,} lost, "
        f"{summary['draws']:,} drawn."
    )


def best_play(moves: Sequence[str], distance: int | None) -> str:
    """Return a line of best play, which goes on for ever if it has no distance."""
    return f"Best play: {shortened(moves)}{' and so on' if distance is None else ''}"


def search_answer(value: Payoff, summary: Mapping[str, Any], prunes: bool) -> list[str]:
    """Return what a search found, from its summary, as a few lines."""
    lines, letters = [f"Value {number_text(value)}."], summary.get("names")
    if summary["line"]:
        line = letters["line"] if letters else summary["line"]
        onward = f", to {line[1]}" if letters and line[1] != summary["move"] else ""
        lines.append(f"Move: {summary['move']}{onward}")
        lines.append(f"Line: {shortened(line)}")
        lines.append(f"Target leaf: {line[-1] if letters else summary['target']}")
    leaves = counted(summary["leaf_count"], "leaf", "leaves")
    lines.append(f"Visited {counted(summary['node_count'], 'node')}, with {leaves}.")
    if prunes:
        paths = [f"({' '.join(arc)})" for arc in summary["pruned"][: MOST_CUTS + 1]]
        arcs = letters["pruned"] if letters else paths
        listed = f": {shortened(arcs, MOST_CUTS)}" if arcs else "."
        lines.append(f"Cut {counted(len(summary['pruned']), 'arc')}{listed}")
    return lines


def shortened(words: Sequence[str], most: int = 40) -> str:
    return " ".join([*words[:most], "…"] if len(words) > most else words)
