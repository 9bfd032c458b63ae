"""Finding a state by its label, or by the moves that reach it."""

import ast
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain

from .errors import InputError, UnknownStateError, brief, no_such_label, option, suggest
from .faults import no_equality
from .game import Game, Move, State, overrides
from .rules import Rules
from .seeking import MOST_SCANNED, labelled, reachable, too_many_labels
from .support.notes import note

SEPARATORS = str.maketrans(",[]'", "    ")
PUNCTUATION = str.maketrans("", "", " ()[]'\"")  # that a typed tuple may do without
MOST_KNOWN = 1_250_000_000  # states whose labels are compared: any that a graph in memory can have


def locate(
    game: Game, at: str | None = None, after: str | None = None, known: Collection[State] = ()
) -> State:
    """Return the state labelled `at`, or else the start, once the moves in `after` are played.

    `known` are the game's states, if it is already expanded.
    """
    for keyword, text in ("at", at), ("after", after):
        if text is not None and not isinstance(text, str):
            raise InputError(f"{keyword} takes a text, not {brief(text)}.")
    rules = Rules(game)
    state = rules.start
    if at is not None:
        state = _parsed(rules, at) if overrides(game, "parse") else _sought(rules, at, known)
        if state is None:
            raise no_such_label(at, rules.label(rules.start))
    if after and (line := line_named(rules, state, after)):
        state = line[-1][1]
    if known and state not in known:
        raise no_equality(state) or UnknownStateError(
            f"The game never reaches {brief(rules.label(state))}. Choose a state that it does."
        )
    return state


def place_of_move(
    rules: Rules,
    state: State,
    moves: Sequence[tuple[Move, State]],
    wanted: Move,
    typed: bool = False,
) -> int:
    """Return which of a state's moves is meant by a move or its label; if `typed`, by its label."""
    wanted = wanted.tolist() if hasattr(wanted, "tolist") else wanted  # one of NumPy's
    places = [place for place, (move, _) in enumerate(moves) if not typed and move == wanted]
    names = [] if places else [rules.move_label(state, move) for move, _ in moves]
    if not places and isinstance(wanted, str):
        places = [place for place, name in enumerate(names) if name.split() == wanted.split()]
        places = places or [place for place, (move, _) in enumerate(moves) if move == wanted]
        bare = wanted.translate(PUNCTUATION).rstrip(",")
        places = places or [place for place, (move, _) in enumerate(moves) if _bare(move) == bare]
    if len({moves[place][1] for place in places}) == 1:
        return places[0]
    where, shown = brief(rules.label(state)), brief(wanted)
    if not moves:
        raise InputError(f"The game is over at {where}, so {shown} cannot be played.")
    if places:
        raise InputError(
            f"Two moves at {where} are named {shown}. Name the state instead, with {option('at')}."
        )
    remedy = suggest(str(wanted), names)
    first, *rest = str(wanted).translate(SEPARATORS).split() or [""]
    if rest and first in names:
        apart = "with spaces between them" if typed else "as an argument each"
        remedy = f"Give several moves {apart}."
    raise InputError(f"{shown} is not a move at {where}. {remedy}")


def _bare(move: Move) -> str | None:
    """Return a move that is a tuple as it can be typed: (2, 3) as "2,3"."""
    if not isinstance(move, tuple | list):
        return None
    return ",".join(_bare(part) or str(part).translate(PUNCTUATION) for part in move)


def _sought(rules: Rules, text: str, known: Collection[State]) -> State:
    def children(state: State) -> list[State]:
        return [child for _, child in rules.examine(state)[2]]

    if len(known) > MOST_SCANNED:
        spelt = [state for state in spelt_by(rules, text.strip()) if state in known]
        if (state := labelled(text, spelt, rules.game, rules.label)) is not None:
            return state
        if len(known) > MOST_KNOWN:
            raise too_many_labels(MOST_KNOWN)
        note(
            f"Seeking the label among {len(known):,} states, which is slow. "
            f"A parse method, or {option('after')}, is quick."
        )
    if (state := labelled(text, known, rules.game, rules.label)) is not None:
        return state
    # With symmetry, the known states are only one orientation of each.
    states = reachable(chain([rules.start], rules.roots()), children)
    return labelled(text, states, rules.game, rules.label)


def spelt_by(rules: Rules, text: str) -> set[State]:
    """Return the plain values that a default label could stand for."""
    if overrides(rules.game, "label"):
        return set()
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return {text, rules.freeze(ast.literal_eval(text))}
    return {text}


def _parsed(rules: Rules, text: str) -> State:
    def parse() -> State:
        try:
            return rules.freeze(rules.game.parse(text.strip()))
        except InputError:
            raise
        except (ValueError, LookupError):  # how `parse` usually meets a mistyped label
            return None

    return rules.call(parse)


def line_named(rules: Rules, state: State, text: str) -> list[tuple[Move, State]]:
    """Return the moves whose labels a text has, each with where it leads."""
    words, line = text.split(), []
    while words:
        moves = rules.examine(state)[2]
        # A move's name may hold spaces, so the longest that fits is meant.
        names = [rules.move_label(state, move).split() for move, _ in moves]
        count = max((len(name) for name in names if name == words[: len(name)]), default=0)
        if not count:
            count = 1
            while count < len(words) and words[count - 1].endswith(","):  # as in "2, 3"
                count += 1
        line.append(moves[place_of_move(rules, state, moves, " ".join(words[:count]), typed=True)])
        state = line[-1][1]
        del words[:count]
    return line
