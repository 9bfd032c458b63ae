"""The table of keys, held to a dict."""

import random

import numpy as np
import pytest

from retrograph.graphs.kernels.workers import Workers
from retrograph.graphs.keys.arrays import as_array, as_integers
from retrograph.graphs.store import probing
from retrograph.graphs.store.keyed_states import KeyedStates
from retrograph.graphs.store.table import KeyTable

WORD = 2**64
FIRST, SECOND = map(int, probing.MIXERS)


class Identity:
    find = decode = staticmethod(lambda key: key)


def unstirred(mixed):
    """Return the word that the table's last round of hashing turns into `mixed`."""
    word = mixed * pow(SECOND, -1, WORD) % WORD
    return (word ^ (word >> 32)) * pow(FIRST, -1, WORD) % WORD


def signed(word):
    return word - WORD * (word >= WORD // 2)


def inserted(table, lookup):
    table.insert(lookup, lambda: None)
    lookup.write_numbers(numbers := np.empty_like(lookup.places))
    return numbers.tolist()


def colliding(chance, words):
    """Return a key with the same bucket and tag as all the others, or if wide the same hash."""
    if words == 1:
        return signed(unstirred((0xFFFFFFFF_ABCD << 16) | chance.randrange(1 << 12)))
    low = chance.randrange(300)
    mixed = low * FIRST % WORD
    return low | ((mixed ^ (mixed >> 29)) << 64)


def scattered(chance, words):
    key = chance.randrange(3000) << (64 * chance.randrange(words))
    return key if words > 1 else key * chance.choice([1, -1, 2**50])


def test_the_colliding_keys_do_collide():
    chance, slots = random.Random(0), np.zeros(1 << 13, np.uint32)
    for words in 1, 2:
        keys = as_array([colliding(chance, words) for _ in range(50)], words)
        with np.errstate(over="ignore"):
            assert len({probing.home(keys, item, slots) for item in range(50)}) == 1


@pytest.mark.parametrize("widths", [[1], [2], [3], [1, 2, 4]])
@pytest.mark.parametrize("make", [colliding, scattered])
def test_keys_are_numbered_as_a_dict_would(make, widths):
    chance, table, numbers = random.Random(1), KeyTable(Workers(10**9, 2)), {}
    waiting = []  # lookups are made some time before they are inserted, as workers make them
    for words in [width for width in widths for _ in range(12)]:
        keys = [make(chance, words) for _ in range(chance.choice([0, 1, 700]))]
        if len(widths) > 1:
            keys = [abs(key) >> 1 for key in keys]
        table.widen(words, lambda: None)
        waiting.append((keys, table.look_up(as_array(keys, words))))
        if len(waiting) > 2:
            keys, lookup = waiting.pop(0)
            expected = [numbers.setdefault(key, len(numbers)) for key in keys]
            assert inserted(table, lookup) == expected
    assert as_integers(table.keys) == list(numbers) and len(numbers) > 250

    states = KeyedStates(table.keys, Identity())
    for key in [*list(numbers)[::7], *(make(chance, widths[-1]) for _ in range(200))]:
        assert states.find(key) == numbers.get(key)
        assert key not in numbers or states[numbers[key]] == key


@pytest.mark.parametrize("words", [1, 2])
def test_keys_keep_their_numbers_as_the_table_doubles(words):
    chance, table, numbers = random.Random(2), KeyTable(Workers(10**9, 2)), {}
    for size in [900] * 20 + [60_000, 5]:
        keys = [chance.randrange(10**5) << (64 * words - 20) for _ in range(size)]
        keys += [colliding(chance, words) for _ in range(9)]
        table.widen(words, lambda: None)
        expected = [numbers.setdefault(key, len(numbers)) for key in keys]
        assert inserted(table, table.look_up(as_array(keys, words))) == expected
    assert len(table.slots) >= 1 << 17
    assert table.look_up(table.keys).found.tolist() == list(range(len(numbers)))
