"""Games written for other libraries. They are known by their methods, so none is imported."""

from typing import Any

from .aima import AimaGame
from .easyai import EasyAIGame
from .keyed import KeyedGame
from .openspiel import OpenSpielGame


def adapter_for(thing: Any) -> type[KeyedGame] | None:
    """Return the adapter that fits an object, if one does."""
    for adapter in OpenSpielGame, EasyAIGame, AimaGame:
        if all(hasattr(thing, name) for name in adapter.interface.split()):
            return adapter
    return None
