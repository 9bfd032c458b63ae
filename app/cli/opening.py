"""From the GAME and the parameters on a command line to a game, a state of it, and a cluster."""

from contextlib import nullcontext
from typing import Any

import retrograph as rg
from retrograph.graphs.errors import brief, import_extra
from retrograph.graphs.game import State
from retrograph.loading.games import construct, find_class, is_saved_solution
from retrograph.loading.parameters import convert_all, split_assignments

CONNECTING = 10  # seconds


def chosen_state(game: rg.Game | rg.Solution, at: str | None, after: list[str] | None) -> State:
    """Return the state that --at and every --after name."""
    return rg.locate(game, at=at, after=" ".join(after or ()))


def chosen_side(mover: int, game: rg.Game, side: str) -> int:
    """Return the player that --side names. In a relative game, MAX is whoever moves first."""
    names = [str(name) for name in game.players]
    mover = rg.MAX if mover == rg.CHANCE else mover
    sides = {"max": rg.MAX, "min": rg.MIN, "first": mover, "second": 1 - mover}
    sides |= {name.lower(): turn for turn, name in enumerate(names)}
    if len(names) == 1 and sides.get(side.lower()) != rg.MAX:
        raise rg.InputError("A puzzle has only one side. Leave out --side.")
    if side.lower() not in sides:
        raise rg.InputError(
            f"--side cannot be {brief(side)}. Choose first, second, {' or '.join(names)}."
        )
    return sides[side.lower()]


def open_game(
    spec: str, assignments: list[str] | None, rules: str | None = None
) -> rg.Game | rg.Solution:
    """Return what a command line names. Any function that takes a game takes either."""
    pairs = split_assignments(assignments or ())
    texts = dict(pairs)
    if len(texts) < len(pairs):
        raise rg.InputError("A parameter is given twice. To try several values, use sweep.")
    if is_saved_solution(spec):
        if texts:
            raise rg.InputError(f"{spec} supplies the parameters, so leave out {', '.join(texts)}.")
        with rg.showing_progress():
            return rg.load_solution(spec, rules)
    if rules:
        raise rg.InputError("--rules goes with a saved solution. Name a rules file as the GAME.")
    if maker := find_class(spec):
        return construct(maker, spec, convert_all(maker, texts))
    return rg.load_game(spec, **convert_all(None, texts))


def connected(address: str | None) -> Any:
    if not address:
        return nullcontext()
    try:
        return import_extra("distributed", "dask").Client(
            address, timeout=CONNECTING, set_as_default=False
        )
    except rg.InputError:
        raise
    except (OSError, ValueError, TypeError, RuntimeError):  # the last two are for want of a key
        keyed = ", and Dask's settings for your key" if address.startswith("tls:") else ""
        raise rg.InputError(
            f"No Dask scheduler answers at {address}. Check the address{keyed}."
        ) from None
