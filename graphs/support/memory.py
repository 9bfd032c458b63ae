"""How much memory this process may still take."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .text import read_number

LIMIT_VARIABLE = "RETROGRAPH_MEMORY"  # gigabytes for the whole process
MARGIN = 64 << 20  # left over for the work between two checks, and for reporting the error
NUMBA_TAKES, NUMBA_MAPS = 250 << 20, 500 << 20
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def require_memory(size: int) -> None:
    """Raise `MemoryError` if taking `size` more bytes could mean swapping or being killed."""
    if size + MARGIN > available_memory():
        raise MemoryError


def room_for_numba() -> bool:
    """Return whether Numba can be loaded. Short of address space it hangs rather than fails."""
    return "numba" in sys.modules or available_memory(NUMBA_MAPS) > NUMBA_TAKES


def available_memory(mapping: int = 0) -> int:
    """Return the least room that the machine, a container, `ulimit` and the user leave.

    `mapping` is address space that is about to be taken without taking memory.
    """
    import psutil

    machine, process = psutil.virtual_memory(), psutil.Process().memory_info()
    room = [machine.available - machine.total // 20, *_container_room()]
    if sys.platform == "linux":
        import resource

        for kind, used in (resource.RLIMIT_AS, process.vms), (resource.RLIMIT_DATA, process.data):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(limit - used - mapping)
    if text := os.environ.get(LIMIT_VARIABLE):
        gigabytes = read_number(text)
        if gigabytes is None or not 0 < gigabytes < 1e9:
            raise InputError(f"{LIMIT_VARIABLE} is {text!r}; give gigabytes, such as 8 or 0.5.")
        room.append(int(gigabytes * 1e9) - process.rss)
    return min(room)


def _container_room() -> Iterator[int]:
    """Yield the room under each control group above this process, of either version."""
    try:
        groups = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, name in groups:
        if not controllers:
            top, cap, use, cache = CGROUPS, "max", "current", ""
        elif "memory" in controllers.split(","):
            top, cap, use, cache = CGROUPS / "memory", "limit_in_bytes", "usage_in_bytes", "total_"
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in (top / part for part in (group, *group.parents)):
            try:
                limit, used = (int((folder / f"memory.{end}").read_text()) for end in (cap, use))
                words = (folder / "memory.stat").read_text().split()
            except (OSError, ValueError):  # no such group here, or its limit is "max"
                continue
            figures = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            # The kernel drops cached files before it kills anything.
            files = sum(figures.get(f"{cache}{age}_file", 0) for age in ("active", "inactive"))
            yield limit - limit // 20 - used + files
