"""Values in words, as the terminal, the pictures and the pages all say them."""

from ..graphs.game import Payoff
from ..graphs.rules import Rules
from ..graphs.support.text import number_text


def verdict(rules: Rules, value: Payoff, distance: int | None) -> str:
    """Return who wins and in how many plies: "A wins in 3", "draw in 9" or "B wins".

    A relative game is told from the mover's side: "mover loses in 4".
    """
    if value == 0:
        words = "draw"
    elif rules.relative:
        words = f"{rules.players[0]} {'wins' if value > 0 else 'loses'}"
    else:
        words = f"{rules.players[value < 0]} wins"
    if distance is None:
        return f"{words} by endless play"
    return f"{words} in {distance:,}" if distance else words


def headline(rules: Rules, value: Payoff, distance: int | None) -> str:
    """Return the verdict as a sentence: "A wins in 3 plies (value +1)."."""
    words = verdict(rules, value, distance)
    if distance:
        words += " ply" if distance == 1 else " plies"
    if words.startswith(("draw", "mover")):
        words = words.capitalize()
    return f"{words} (value {number_text(value, signed=True)})."
