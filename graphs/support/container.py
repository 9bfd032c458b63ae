"""The limits that Linux's control groups, of either version, put on this process."""

import math
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def memory_room() -> Iterator[int]:
    """Yield the bytes left under each limit. Past `memory.high`, work all but stops."""
    for folder, is_unified in _groups("memory"):
        caps = ("max", "high") if is_unified else ("limit_in_bytes",)
        limits = [limit for cap in caps for limit in _numbers(folder / f"memory.{cap}")]
        used = _numbers(folder / f"memory.{'current' if is_unified else 'usage_in_bytes'}")
        if limits and used:
            words = _words(folder / "memory.stat")
            figures = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            # The kernel drops cached files before it kills anything.
            prefix = "" if is_unified else "total_"
            files = sum(figures.get(f"{prefix}{age}_file", 0) for age in ("active", "inactive"))
            yield min(limits) - min(limits) // 20 - used[0] + files


def core_quotas() -> Iterator[int]:
    """Yield the cores that each quota is worth, rounded up."""
    for folder, is_unified in _groups("cpu"):
        names = ("max",) if is_unified else ("cfs_quota_us", "cfs_period_us")
        numbers = [number for name in names for number in _numbers(folder / f"cpu.{name}")]
        if len(numbers) == 2:
            yield math.ceil(numbers[0] / numbers[1])


def _groups(controller: str) -> Iterator[tuple[Path, bool]]:
    """Yield the folder of each group above this process, and whether it is of version 2."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            top, group = CGROUPS / (controller if controllers else ""), Path(name.lstrip("/"))
            yield from ((top / part, not controllers) for part in (group, *group.parents))


def _numbers(path: Path) -> list[int]:
    """No limit is written as "max" or -1."""
    return [int(word) for word in _words(path) if word.isdigit()]


def _words(path: Path) -> list[str]:
    return _text(path).split()


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:  # no such group here
        return ""
