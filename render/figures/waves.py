"""The order in which retrograde analysis labels the states in view."""

from ...graphs.errors import InputError
from ...graphs.rules import Rules
from ...graphs.support.text import counted, number_text
from .view import Spot, Spots, View

FRESH = "4"  # the outline of a state that the wave on show has settled


def require_waves(view: View) -> None:
    if not view.worth_of:
        raise InputError("Only a solution or a search has steps. Solve the game first.")
    if view.stakes is not None:
        raise InputError("With chance, values do not spread in waves, so there are no frames.")


def waves(rules: Rules, spots: Spots) -> tuple[list[int], list[str]]:
    """Return the wave of each state, and a sentence for each wave.

    Finished states come first. Then come the payoffs farthest from `endless`, a ply at a time,
    and last the states that nothing forces away from `endless`.
    """

    def moment(spot: Spot) -> tuple[int, float, int]:
        assert spot.worth
        value, distance = spot.worth
        if distance is None or (distance and value == rules.endless):
            return 2, 0, 0
        return (1, -abs(float(value) - float(rules.endless)), distance) if distance else (0, 0, 0)

    groups: dict[tuple[int, float, int], list[Spot]] = {(0, 0, 0): [], (2, 0, 0): []}
    for spot in spots:
        groups.setdefault(moment(spot), []).append(spot)
    order = {key: number for number, key in enumerate(sorted(groups))}
    sentences = [_sentence(rules, key[0], key[2], groups[key]) for key in order]
    return [order[moment(spot)] for spot in spots], sentences


def _sentence(rules: Rules, stage: int, distance: int, spots: list[Spot]) -> str:
    states = counted(len(spots), "state")
    if stage == 0:
        return f"The rules give the value of {counted(len(spots), 'finished state')}."
    if stage == 1:
        values = sorted({spot.worth[0] for spot in spots if spot.worth}, reverse=True)
        worth = " or ".join(number_text(value, signed=True) for value in values)
        return (
            f"{counted(distance, 'ply', 'plies')} from the end: {states} worth {worth}. "
            "A win needs one such move, and a loss no better one."
        )
    if not spots:
        return "Every state is labelled, so none is left as a draw."
    left = "draws" if rules.endless == 0 else f"worth {number_text(rules.endless, signed=True)}"
    return f"No more labels spread. Neither side can force more in {states}, left as {left}."
