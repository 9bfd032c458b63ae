"""The errors that Retrograph raises, and the phrases that they share."""

from collections.abc import Hashable, Iterable, Sequence
from importlib import import_module
from typing import Any


class RetrographError(Exception):
    """The base of every error that Retrograph raises."""


class InputError(RetrographError, ValueError):
    """A bad argument or file."""


class UnknownStateError(InputError, KeyError):
    """A state or label that is not in the game."""

    __str__ = Exception.__str__  # KeyError would quote the whole message


class LoopError(InputError):
    """A search met a state that is already on its path. `cycle` lists the states."""

    def __init__(self, message: str, cycle: Sequence[Hashable] = ()) -> None:
        super().__init__(message)
        self.cycle = list(cycle)


class RulesError(RetrographError):
    """Rules that break the contract of `Game`. If they raised, `__cause__` is their error."""


class CompileError(RulesError):
    """Rules that do not compile, or that behave differently when compiled."""


class TooLargeError(RetrographError):
    """Work that outgrew its limit, or the memory available."""

    limit: int | None = None  # the number of states, if that is what was passed


class RefusedError(InputError, TooLargeError):
    """A request that is refused for its size, before the work begins."""


class VerificationError(RetrographError):
    """A label that the verifier rejects."""


def brief(thing: object, width: int = 120) -> str:
    """Return a `repr` short enough for a message."""
    try:
        text = repr(thing)
    except (ValueError, RecursionError):  # an integer or a nesting too long to print
        text = f"<a very large {type(thing).__name__}>"
    return text if len(text) <= width else text[: width - 1] + "…"


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence with the nearest of the known names, or else with some of them.

    >>> suggest("nym", ["line", "nim"])
    "Did you mean 'nim'?"
    """
    import difflib

    names = list(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:20])}{', …' * (len(names) > 20)}."


def require_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Raise `InputError` unless an option has one of its allowed values."""
    if value not in choices:
        raise InputError(f"{name} cannot be {brief(value)}. Choose from: {', '.join(choices)}.")


def require_count(name: str, value: object, least: int = 0, most: int | None = None) -> None:
    """Raise `InputError` unless an option is a whole number within its bounds."""
    import numbers

    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):  # type: ignore[operator]
        bounds = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {bounds}, not {brief(value)}.")


def import_extra(module: str, extra: str) -> Any:
    """Return an optional module, or raise `InputError` with the extra that installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"This needs {module.partition('.')[0]}. "
            f'In Retrograph\'s folder, run: pip install ".[{extra}]"'
        ) from None
