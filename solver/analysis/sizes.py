"""What a forecast knows of a game."""

from dataclasses import dataclass


@dataclass
class Size:
    low: float  # these three count states
    likely: float | None
    high: float | None
    branching: float  # moves for each state
    pace: float  # seconds for each state and each move, to expand it
    words: int | None  # of a key, or None where states are held as they are
    goes_back: bool  # whether a move can lead to a state that is no deeper
    is_compiled: bool = False
