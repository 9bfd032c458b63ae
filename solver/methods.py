"""Which method solves a graph."""

from ..graphs.errors import InputError, brief, option
from ..graphs.rules import as_payoff
from ..graphs.store.store import Store, too_large
from .labels import GraphLabelling, Worths
from .retrograde import retrograde

TOLERANCE = 1e-9


def labelled(store: Store, tolerance: float) -> GraphLabelling:
    """Raises `TooLargeError` rather than let the machine swap."""
    try:
        return GraphLabelling(store, _worths(store, tolerance))
    except MemoryError:
        raise too_large(None, len(store), store.layers, store.rules) from None


def _worths(store: Store, tolerance: float) -> Worths:
    if not store.has_chance:
        return retrograde(store)
    from .chance.solving import solve_chance  # which a game without chance can start without

    return solve_chance(store, tolerance, is_rough=tolerance > TOLERANCE)


def require_tolerance(tolerance: float) -> None:
    if not 0 < (as_payoff(tolerance) or 0) <= 1:
        raise InputError(
            f"{option('tolerance')} must be above 0 and at most 1, not {brief(tolerance)}."
        )
