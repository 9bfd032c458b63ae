"""The choices that a search offers. It is quick to import, for the command line."""

from typing import Literal, TypeAlias

Loops: TypeAlias = Literal["error", "mark"]
Order: TypeAlias = Literal["left", "right"]
Fail: TypeAlias = Literal["soft", "hard"]
Ties: TypeAlias = Literal["prune", "keep"]
RootWindow: TypeAlias = Literal["shared", "fresh"]
