"""Room on Python's stack for a search along a very long line.

From Python 3.11, calls between Python functions take heap memory and no C stack, so only the
recursion limit stands in the way. A stack of generators would leave the limit alone, but makes
every search a third slower.
"""

import sys
import threading

_lock = threading.Lock()


def add_frames(count: int) -> None:
    """Raise the recursion limit, or lower it again. Searches in several threads add up."""
    if count:
        with _lock:
            sys.setrecursionlimit(sys.getrecursionlimit() + count)
