"""Wizard Duel: a diceless combat system for my tabletop campaign."""

import math
from types import SimpleNamespace
from typing import NamedTuple

import retrograph as rg

SPELLBOOK = {
    "staff": {"cost": 0, "damage": 10},
    "meditate": {"cost": 0, "mana": 3},
    "fireball": {"cost": 4, "damage": 60, "curse": "burning"},
    "frost": {"cost": 2, "damage": 20, "curse": "chilled"},
    "mend": {"cost": 3, "heal": 40},
    "ward": {"cost": 1, "ward": True},
}


class Wizard(NamedTuple):
    health: int
    mana: int = 2
    warded: bool = False
    curse: str | None = None


class WizardDuel(rg.Game):
    relative = True

    def __init__(self, health=200, max_mana=5):
        self.rules = SimpleNamespace(health=health, max_mana=max_mana, burn=10)

    def start(self):
        return Wizard(self.rules.health), Wizard(self.rules.health, warded=True)

    def result(self, state):
        caster, target = state
        if caster.health <= 0:
            return -math.inf
        if target.health <= 0:
            return math.inf

    def cast(self, caster, target, cost, damage=0, heal=0, mana=0, ward=False, curse=None):
        me, foe = caster._asdict(), target._asdict()
        if caster.curse == "chilled":
            damage = 10 * math.ceil(damage / 20)
        if damage and foe["warded"]:
            foe["warded"] = False
        else:
            foe["health"] = max(0, foe["health"] - damage)
            foe["curse"] = curse or foe["curse"]
        me["health"] = min(self.rules.health, me["health"] + heal)
        me["mana"] = min(self.rules.max_mana, me["mana"] - cost + mana)
        me["warded"] |= ward
        if me.pop("curse") == "burning":
            me["health"] -= self.rules.burn
        return Wizard(**foe), Wizard(**me)

    def moves(self, state):
        for name, spell in SPELLBOOK.items():
            if spell["cost"] <= state[0].mana:
                yield name, self.cast(*state, **spell)

    def evaluate(self, state):
        return math.tanh((state[0].health - state[1].health) / 100)
