"""The files of one game's work. Each has checksums, and says whose it is and what it is."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ...graphs.errors import RetrographError
from ...graphs.support.notes import note
from ...graphs.support.types import Fields
from ..saved.container import Container, DamagedError
from ..saved.shards import Shard, read_shards, write_shards

Facts: TypeAlias = Fields  # a file's header

ATTEMPT = "attempt"  # the file that says what keys mean
OUTSIDE = "outside"  # is there if the rules took input from outside, so that no run goes on
SOLUTION = "solution.rgs"
PATIENCE = 60  # seconds, for which NFS may by default remember that a file was absent
OUR_FOLDERS = re.compile(r"tier-?\d+")
OUR_FILES = re.compile(
    r"\.?(attempt|plan|roots|whole|search|waves"
    r"|(keys|moves|labels|near|onward|layer|links|sources|wave)-[0-9a-f]+)"
    r"(\.[0-9a-f]{8}\.(part|lock))?"
)


class Folder(NamedTuple):
    path: Path
    stamp: str  # of one attempt: files that carry another are not read
    run: str = ""  # of this go at it

    def write(self, name: str, facts: Facts, shards: Iterable[Shard] = ()) -> Facts:
        """Write a file, whole or not at all. The facts may be added to as the shards are made."""
        facts |= {"name": name, "stamp": self.stamp}
        try:
            (self.path / name).parent.mkdir(exist_ok=True)
            write_shards(self.path / name, facts, shards)
        except (OSError, RetrographError) as error:
            if not isinstance(cause := error.__context__ or error, OSError):
                raise
            raise RetrographError(
                f"Cannot write in {self.path}: {cause.strerror}. Mend that, and the same solve "
                "goes on from what is there."
            ) from None
        return facts

    def shards(self, name: str) -> list[Shard]:
        return self.opened(name)[1]

    def opened(self, name: str) -> tuple[Facts, list[Shard]]:
        wait_for(self.path / name, PATIENCE)
        container = Container(self.path / name)
        facts = container.header()
        if (facts.get("name"), facts.get("stamp")) != (name, self.stamp):
            raise container.damaged()
        return facts, read_shards(container, facts)

    def facts(self, name: str) -> Facts | None:
        """Return the header of a file, if it is there, whole, and of this attempt."""
        facts = sound_header(self.path / name) or {}
        return facts if (facts.get("name"), facts.get("stamp")) == (name, self.stamp) else None

    def is_ours(self) -> bool:
        return (self.facts(ATTEMPT) or {}).get("run") == self.run

    def require_ours(self) -> None:
        """Some mounts of NFS and SMB keep a lock to one machine."""
        if not self.is_ours():
            raise RetrographError(f"Another run has taken over {self.path}. Let that one finish.")

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def names_in(self, folder: str) -> list[str]:
        return [
            f"{folder}/{name}"
            for name in os.listdir(self.path / folder)
            if OUR_FILES.fullmatch(name)
        ]

    def clear(self) -> None:
        """Remove the work in progress, and nothing else."""
        tiers = [path for path in self.path.iterdir() if OUR_FOLDERS.fullmatch(path.name)]
        for folder in [*filter(Path.is_dir, tiers), self.path]:
            for name in filter(OUR_FILES.fullmatch, os.listdir(folder)):
                (folder / name).unlink(missing_ok=True)
        for folder in tiers:
            with suppress(OSError):
                folder.rmdir()


def sound_header(path: Path) -> Facts | None:
    """Return a file's header once all of it has been checked, or None if it must be made.

    Only a file that fails its checksums is given up. Any other trouble with it is raised.
    """
    if _is_absent(path):
        return None
    try:
        container = Container(path)
        container.check()
        return container.header()
    except DamagedError:
        if path.name == SOLUTION:
            note(f"{path} is damaged, so it is made again. It is kept as {set_aside(path).name}.")
        else:
            note(f"{path} is damaged, so it is made again.")
            path.unlink(missing_ok=True)
        return None


def set_aside(path: Path) -> Path:
    return path.rename(path.with_name(f"{path.name}.{os.urandom(4).hex()}.old"))


def wait_for(path: Path, seconds: float) -> None:
    """Wait to see a file that another machine has written."""
    deadline = time.monotonic() + seconds
    while _is_absent(path) and time.monotonic() < deadline:
        for folder in reversed(path.parents[:3]):
            with suppress(OSError):
                os.listdir(folder)  # which makes an NFS client ask the server again
        time.sleep(0.1 if _is_absent(path) else 0)


def _is_absent(path: Path) -> bool:
    """Unlike `Path.exists`, it does not take trouble with the disk for absence."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
