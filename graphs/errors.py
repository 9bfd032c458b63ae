"""The errors that Retrograph raises, and the phrases that they share."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

# None for a caller in Python. Under the command, the flags that are not spelt as their keywords.
_flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)


class RetrographError(Exception):
    """The base of every error that Retrograph raises."""


class InputError(RetrographError, ValueError):
    """A bad argument or file."""


class UnknownStateError(InputError, KeyError):
    """A state or label that is not in the game."""

    __str__ = Exception.__str__  # KeyError would quote the whole message


class UnknownLeafError(InputError):
    """The answer needs a leaf that was written as `?` or `?x`."""

    def __init__(self, label: str, name: str) -> None:
        super().__init__(label, name)
        self.label, self.name = label, name

    def __str__(self) -> str:
        remedy = "Give it a number, or write it as ?x and search the tree for each range of x."
        if self.name:
            remedy = "Give it a number. Only a search can go by ranges, and of just one unknown."
        return f"The leaf {self.label[:80]} has to be read, but it is ?{self.name}. {remedy}"


class LoopError(InputError):
    """A search met a state that is already on its path."""

    cycle: list[Hashable]
    """The states of the loop, in order."""

    def __init__(self, message: str, cycle: Sequence[Hashable] = ()) -> None:
        super().__init__(message)
        self.cycle = list(cycle)


class RulesError(RetrographError):
    """Rules that break the contract of `Game`. If they raised, `__cause__` is their error."""


class CompileError(RulesError):
    """Rules that do not compile, or that behave differently when compiled."""


class TooLargeError(RetrographError):
    """Work that outgrew its limit, or the memory available."""

    limit: int | None = None
    """The most states allowed, if that is the limit that was passed."""
    bounds: tuple[float, float] | None = None
    """The least and the most that the value can be, if the work had got far enough to say."""


class NeedsDiskError(TooLargeError):
    """A game that memory cannot hold, and that could be solved from disk."""


class RefusedError(InputError, TooLargeError):
    """A request that is refused for its size, before the work begins."""


class VerificationError(RetrographError):
    """A solution that `verify` finds wrong. The message names the state."""


@contextmanager
def naming_flags(**renamed: str) -> Iterator[None]:
    """Have errors name the command's flags. `renamed` has those that differ from their keywords."""
    token = _flags.set({**(_flags.get() or {}), **renamed})
    try:
        yield
    finally:
        _flags.reset(token)


def names_flags() -> bool:
    return _flags.get() is not None


def option(keyword: str, value: object = None) -> str:
    """Return an option as the caller would write it, with a value if one is given.

    >>> option("max_nodes"), option("loops", "mark")
    ('max_nodes', 'loops="mark"')
    >>> with naming_flags():
    ...     option("max_nodes"), option("loops", "mark"), option("overwrite", True)
    ('--max-nodes', '--loops mark', '--overwrite')
    """
    if (renamed := _flags.get()) is not None:
        flag = renamed.get(keyword, f"--{keyword.replace('_', '-')}")
        return flag if value is None or value is True else f"{flag} {value}"
    if value is None:
        return keyword
    return f'{keyword}="{value}"' if isinstance(value, str) else f"{keyword}={value}"


def no_such_label(text: str, example: str) -> UnknownStateError:
    return UnknownStateError(
        f"No state is labelled {brief(text)}. Labels look like {brief(example)}."
    )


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
    if not name.isdigit() and (nearest := difflib.get_close_matches(name.lower(), names, n=1)):
        return f"Did you mean {nearest[0]!r}?"
    if not names:
        return "There are none."
    shown = names if len(names) <= 20 else [*names[:20], "…"]
    return f"Choose from: {', '.join(shown)}."


def require_choice(keyword: str, value: object, choices: Sequence[str]) -> None:
    """Raise `InputError` unless an option has one of its allowed values."""
    if value not in choices:
        raise InputError(
            f"{option(keyword)} cannot be {brief(value)}. Choose from: {', '.join(choices)}."
        )


def require_count(name: str, value: object, least: int = 0, most: int | None = None) -> None:
    """Raise `InputError` unless a parameter or an `option` is a whole number within its bounds."""
    import numbers

    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):  # type: ignore[operator]
        bounds = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {bounds}, not {brief(value)}.")


def require_seconds(seconds: object) -> None:
    """Raise `InputError` unless that option is a length of time, or is not given."""
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < 1e9):
        raise InputError(f"{option('seconds')} must be above 0 and finite, not {brief(seconds)}.")


def import_extra(module: str, extra: str) -> Any:
    """Return an optional module, or raise `InputError` with the extra that installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"This needs {module.partition('.')[0]}. "
            f'In Retrograph\'s folder, run: pip install ".[{extra}]"'
        ) from None
