"""Finding a state by its label, or by the moves that reach it."""

from collections.abc import Collection, Iterator
from itertools import chain

from .errors import InputError, UnknownStateError, brief, suggest
from .game import Game, State, overrides
from .rules import Rules

MOST_SCANNED = 2_000_000  # states whose labels are compared, in a game that has no `parse`


def locate(
    game: Game, at: str | None = None, after: str | None = None, known: Collection[State] = ()
) -> State:
    """Return the state labelled `at`, or else the start, once the moves in `after` are played.

    `known` are the game's states, if it is already expanded.
    """
    rules = Rules(game)
    if at is None:
        state = rules.start
    elif overrides(game, "parse"):
        state = _parsed(rules, at)
    else:
        state = find_label(game, at, known)
    state = _played(rules, state, after) if after else state
    if known and state not in known:
        raise UnknownStateError(
            f"The game never reaches {brief(rules.label(state))}. Choose a state that it does."
        )
    return state


def find_label(game: Game, text: str, known: Collection[State] = ()) -> State:
    """Return the one state with this label, among the `known` ones or else the reachable."""
    rules = Rules(game)
    for states in known, _reachable(rules):
        found = [state for state in states if rules.label(state).strip() == text.strip()]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"The label {brief(text)} fits both {brief(found[0])} and {brief(found[1])}. "
                "Give the moves that reach the state, with --after."
            )
    raise _no_such_label(rules, text)


def _reachable(rules: Rules) -> Iterator[State]:
    seen = set()
    for root in chain([rules.start], rules.roots()):
        pending = [root]
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            if len(seen) > MOST_SCANNED:
                raise InputError(
                    f"The game has over {MOST_SCANNED:,} states to look for a label among. "
                    "Give it a parse method, or reach the state with --after."
                )
            yield state
            pending += [child for _, child in rules.examine(state)[2]]


def _parsed(rules: Rules, text: str) -> State:
    def parse() -> State:
        try:
            return rules.game.parse(text.strip())
        except InputError:
            raise
        except (ValueError, LookupError):  # how `parse` usually meets a mistyped label
            return None

    if (state := rules.call(parse)) is None:
        raise _no_such_label(rules, text)
    return state


def _no_such_label(rules: Rules, text: str) -> UnknownStateError:
    example = brief(rules.label(rules.start))
    return UnknownStateError(f"No state is labelled {brief(text)}. Labels look like {example}.")


def _played(rules: Rules, state: State, moves: str) -> State:
    words = moves.split()
    while words:
        where = brief(rules.label(state))
        options = [(rules.move_label(state, move), to) for move, to in rules.examine(state)[2]]
        if not options:
            raise InputError(f"The game is over at {where}, so {words[0]!r} cannot be played.")
        # A move's name may hold spaces, so the longest that fits is meant.
        fits = [(name.split(), to) for name, to in options]
        fits = [(name, to) for name, to in fits if name and name == words[: len(name)]]
        if not fits:
            names = [name for name, _ in options]
            raise InputError(f"{words[0]!r} is not a move at {where}. {suggest(words[0], names)}")
        longest = max((name for name, _ in fits), key=len)
        state, *others = {to: None for name, to in fits if name == longest}
        if others:
            raise InputError(f"Two moves at {where} are named {words[0]!r}. Use --at instead.")
        del words[: len(longest)]
    return state
