"""Digests of keys, which are the same whether a kernel runs compiled or as Python."""

from .arrays import Array
from .primitives import helper

POSITIVE, MIX = 2**63 - 1, 0x2545F4914F6CDD1D


@helper
def mixed(number: int) -> int:
    number = number * MIX & POSITIVE
    return number ^ number >> 32


@helper
def hashed(keys: Array, at: int, words: int) -> int:
    total = keys[at + words - 1]
    for word in range(words - 2, -1, -1):
        total = mixed(total) + keys[at + word]
    return mixed(mixed(total))
