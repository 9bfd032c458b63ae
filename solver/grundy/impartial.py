"""Which games have Grundy values."""

from collections.abc import Iterable

from ...graphs.errors import InputError
from ...graphs.game import Payoff
from ...graphs.rules import STUCK_PAYOFFS, Rules
from ...graphs.support.text import number_text
from ...graphs.traits import has_chance


def require_impartial(rules: Rules, results: Iterable[Payoff | None] = ()) -> None:
    """Raise `InputError` unless the rules, and the results seen so far, are of normal play."""
    if reason := obstacle_to_values(rules, results):
        raise InputError(f"The game has no Grundy values. {reason}")


def obstacle_to_values(rules: Rules, results: Iterable[Payoff | None] = ()) -> str:
    payoffs = {one for one in results if one is not None}
    payoffs |= {STUCK_PAYOFFS[rules.stuck]} if rules.stuck in ("win", "draw") else set()
    if has_chance(rules.game):
        return "It has chance. Use solve, for the chance of winning."
    if rules.is_puzzle:
        return "It is a puzzle, for one player. Use solve, for the shortest solution."
    if not rules.relative:
        return (
            "It is partisan: its states say whose turn it is. Use solve. Or, if both players have "
            "the same moves, leave the turn out of the state and make the game relative."
        )
    if len(sizes := {abs(one) for one in payoffs if one}) > 1:
        some = " and ".join(number_text(one) for one in (min(sizes), max(sizes)))
        return f"It is scored: it can be won by {some}. Use solve, for the best score."
    if 0 in payoffs:
        return "It can finish in a draw, where the mover would have to lose. Use solve."
    if any(one > 0 for one in payoffs):
        kind = "It is misère:" if len(payoffs) == 1 else "It is not normal play: at times"
        return f"{kind} the player who moves last loses. Use solve."
    return ""
