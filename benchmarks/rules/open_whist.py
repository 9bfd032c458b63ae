"""Two-handed whist with the cards on the table. Follow suit; most tricks wins."""

import random
from dataclasses import dataclass
from enum import IntEnum
from typing import Optional

import retrograph as rg


class Suit(IntEnum):
    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3


@dataclass(frozen=True, order=True)
class Card:
    suit: Suit
    rank: int

    def beats(self, led, trumps):
        if self.suit == led.suit:
            return self.rank > led.rank
        return self.suit == trumps

    def __repr__(self):
        return "23456789TJQKA"[self.rank - 2] + self.suit.name[0]


@dataclass(frozen=True)
class Table:
    hands: tuple
    to_play: int = 0
    led: Optional[Card] = None
    margin: int = 0


class OpenWhist(rg.Game):
    players = ("West", "East")

    def __init__(self, cards=10, seed=7, trumps="SPADES"):
        deck = [Card(suit, rank) for suit in Suit for rank in range(2, 15)]
        random.Random(seed).shuffle(deck)
        self.deal = tuple(tuple(sorted(deck[i : 2 * cards : 2])) for i in (0, 1))
        self.trumps = Suit[trumps]

    def start(self):
        return Table(self.deal)

    def turn(self, table):
        return table.to_play

    def result(self, table):
        if not any(table.hands):
            return table.margin

    def moves(self, table):
        me, led = table.to_play, table.led
        hand = table.hands[me]
        following = [c for c in hand if led and c.suit is led.suit]
        for card in following or hand:
            hands = tuple(tuple(c for c in h if c != card) for h in table.hands)
            if led is None:
                yield card, Table(hands, 1 - me, led=card, margin=table.margin)
            else:
                winner = me if card.beats(led, self.trumps) else 1 - me
                yield card, Table(hands, winner, margin=table.margin + (-1) ** winner)
