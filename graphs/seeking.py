"""Seeking a state among the labels, for a game that has no `parse` of its own."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from .errors import InputError, brief, option

MOST_SCANNED = 2_000_000  # states whose labels are compared


def labelled(text: str, states: Iterable[Hashable], label: Callable[..., str]) -> Hashable | None:
    """Return the one state that has this label, or None."""
    found = [state for state in states if str(label(state)).strip() == text.strip()]
    if len(found) > 1:
        raise InputError(
            f"The label {brief(text)} fits both {brief(found[0])} and {brief(found[1])}. "
            f"Give the moves that reach the state, with {option('after')}."
        )
    return found[0] if found else None


def reachable(
    roots: Iterable[Hashable], children: Callable[..., Iterable[Hashable]]
) -> Iterator[Hashable]:
    """Yield every state that the roots lead to, once."""
    seen = set()
    for root in roots:
        pending = [root]
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            if len(seen) > MOST_SCANNED:
                raise InputError(
                    f"The game has over {MOST_SCANNED:,} states to look for a label among. "
                    f"Give it a parse method, or reach the state with {option('after')}."
                )
            yield state
            pending += children(state)
