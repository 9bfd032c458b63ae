"""Kernels that look a ply or two past some states, for quick wins and for a good order of moves."""

from typing import NamedTuple

from ...graphs.compilers.interface import ASK_AGAIN, FINISHES, MOVES
from ...graphs.game import CHANCE
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.primitives import ask, helper, prefetch
from .table import UNSURE, WORDS, Known, bucket_for, facts_of, winner_in, work_in

MET_CHANCE = -2
MOST_AHEAD = 1 << 18  # children in a later ply, past which it is left out
AHEAD = 32  # children for which the table is prefetched
LEVELS, COLUMNS = 3, 9  # each level also has two columns for every word of a key


class Level(NamedTuple):
    """Some states, and the children of them all. The next level has those that are unsure."""

    keys: Array
    children: Array
    sides: Array
    finishes: Array
    turns: Array  # as MAX's question has them
    degrees: Array
    winners: Array
    counts: Array  # of each state's children in the next level
    choices: Array  # of those that stay unsure
    places: Array  # of each state, among the children of the level before
    size: Array  # whose first item is the number of states


@helper
def level_in(numbers: Array, number: int, words: int) -> Level:
    size = len(numbers) // LEVELS
    own, room = numbers[number * size : (number + 1) * size], size // (COLUMNS + 2 * words)
    rest = own[2 * words * room :]
    return Level(
        own[: words * room],
        own[words * room : 2 * words * room],
        rest[:room],
        rest[room : 2 * room],
        rest[2 * room : 3 * room],
        rest[3 * room : 4 * room],
        rest[4 * room : 5 * room],
        rest[5 * room : 6 * room],
        rest[6 * room : 7 * room],
        rest[7 * room : 8 * room],
        rest[8 * room :],
    )


@helper
def look(known: Known, port: Array, levels: tuple[Level, ...], plies: int) -> int:
    """Find what winners can be for the first level's states. Return 0, or why it could not."""
    words = known.table[WORDS]
    for ply in range(plies):
        here, found = levels[ply], 0
        if ply and here.size[0] * here.size[0] > MOST_AHEAD * levels[ply - 1].size[0]:
            here.choices[: here.size[0]], plies = 1, ply
            break
        if here.size[0]:
            keys = here.keys[: here.size[0] * words]
            found = ask(port, MOVES, (keys, here.finishes, here.turns, here.degrees, here.children))
        if found < 0:
            return ASK_AGAIN
        if not _sift(known, here, levels[ply + 1], found):
            return MET_CHANCE
    last = levels[plies]
    if last.size[0] and ask(port, FINISHES, (last.keys[: last.size[0] * words], last.finishes)) < 0:
        return ASK_AGAIN
    for state in range(last.size[0]):
        last.winners[state] = known.outcomes[2 * last.finishes[state] + last.sides[state]]
    for ply in range(plies - 1, -1, -1):
        _back_up(levels[ply], levels[ply + 1].winners)
    return 0


@helper
def recall(known: Known, level: Level) -> None:
    """Add what the table has to a level's winners, and leave a grade of their work as `counts`."""
    facts = level.counts
    _look_up(known.table, level.keys, level.size[0], known.table[WORDS], facts)
    for state in range(level.size[0]):
        if level.winners[state] == UNSURE:
            level.winners[state] = winner_in(facts[state], known.thresholds, level.sides[state])
        level.counts[state] = work_in(facts[state])


@helper
def _sift(known: Known, here: Level, below: Level, children: int) -> bool:
    """Settle what states the rules and the table can, and list the others' unsure children."""
    words, relative, first, listed = known.table[WORDS], known.relative, 0, 0
    facts = below.winners  # for now
    if words == 1:  # as a constant, which is much quicker
        _look_up(known.table, here.children, children, 1, facts)
    else:
        _look_up(known.table, here.children, children, words, facts)
    for state in range(here.size[0]):
        side, end = here.sides[state], first + here.degrees[state]
        if here.turns[state] == CHANCE and not here.finishes[state]:
            return False
        turn = here.turns[state] = side if relative else here.turns[state]
        winner, before = known.outcomes[2 * here.finishes[state] + side], listed
        for child in range(first, end):
            sure = winner_in(facts[child], known.thresholds, side ^ relative)
            winner = turn if sure == turn else winner
            below.places[listed], below.sides[listed] = child, side ^ relative
            listed += sure == UNSURE
        listed = listed if winner == UNSURE else before
        here.winners[state], here.counts[state], first = winner, listed - before, end
    for word in range(words):
        for place in range(listed):
            below.keys[place * words + word] = here.children[below.places[place] * words + word]
    below.size[0] = listed
    return True


@helper
def _look_up(table: Array, keys: Array, count: int, words: int, facts: Array) -> None:
    for place in range(count):
        facts[place] = bucket_for(table, keys, place * words, words)
    for place in range(min(AHEAD, count)):
        prefetch(table, facts[place])
    for place in range(count):
        prefetch(table, facts[min(place + AHEAD, count - 1)])
        facts[place] = facts_of(table, facts[place], keys, place * words, words)


@helper
def _back_up(here: Level, below: Array) -> None:
    first = 0
    for state in range(here.size[0]):
        turn, left, is_won = here.turns[state], 0, False
        for child in range(first, first + here.counts[state]):
            left += below[child] == UNSURE
            is_won |= below[child] == turn
        first += here.counts[state]
        if here.winners[state] == UNSURE and (is_won or not left):
            here.winners[state] = turn if is_won else 1 - turn
        here.choices[state] = left if here.winners[state] == UNSURE else 0
