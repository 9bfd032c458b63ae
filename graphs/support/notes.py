"""Notes: what the user should know of an answer, though it is no error."""

import logging
from functools import lru_cache


def note(text: str) -> None:
    logging.getLogger("retrograph").warning("%s", text)


@lru_cache(maxsize=1000)
def note_once(text: str) -> None:
    """For what a program may do in a loop."""
    note(text)
