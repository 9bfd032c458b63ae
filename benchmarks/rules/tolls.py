"""Tolls, an invented game. Style: dicts frozen into sorted tuples, and a match statement.

Two carts race along a road. Advance 1-3 spaces, paying your rival 0, 1 or 3 coins, or take
a coin from your rival. Landing on the rival knocks them back two spaces. First to the end wins.
"""

import retrograph as rg

COST = {1: 0, 2: 1, 3: 3}


def freeze(d):
    return tuple(sorted(d.items()))


class Tolls(rg.Game):
    players = ("Ann", "Bob")

    def __init__(self, road: int = 12, coins: int = 3, komi: int = 0):
        self.road, self.coins, self.komi = road, coins, komi

    def start(self):
        return freeze(
            {"Ann": 0, "Bob": 0, "Ann$": self.coins, "Bob$": self.coins + self.komi, "turn": "Ann"}
        )

    def turn(self, state):
        return self.players.index(dict(state)["turn"])

    def result(self, state):
        s = dict(state)
        return 1 if s["Ann"] >= self.road else -1 if s["Bob"] >= self.road else None

    def moves(self, state):
        for action in ("rest", 1, 2, 3):
            s = dict(state)
            me = s["turn"]
            you = s["turn"] = "Bob" if me == "Ann" else "Ann"
            match action:
                case "rest" if s[you + "$"] > 0:
                    s[you + "$"] -= 1
                    s[me + "$"] += 1
                case int(n) if s[me + "$"] >= COST[n]:
                    s[me] += n
                    s[me + "$"] -= COST[n]
                    s[you + "$"] += COST[n]
                    if s[me] == s[you]:
                        s[you] = max(0, s[you] - 2)
                case _:
                    continue
            yield action, freeze(s)
