"""Output files: checked before the work, and written whole or not at all."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import InputError, RetrographError, brief

PathLike: TypeAlias = str | os.PathLike[str]
CROWDED = 2_000  # files, past which a folder is listed only once
_crowded: set[Path] = set()


def paths_in(given: PathLike | Iterable[PathLike] | None) -> list[Path]:
    """Return the distinct paths of an option that takes none, one or several."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    some: Any = given if several else [given] if given else []
    return list(dict.fromkeys(map(as_path, some)))


def as_path(given: PathLike) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"Expected the name of a file or a folder, not {brief(given)}.")
    return Path(given)


def check_output(path: PathLike, suffixes: Collection[str]) -> str:
    """Return the path's suffix in lower case, or raise `InputError` if it cannot be written."""
    path = as_path(path)
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"Cannot write {path}: its suffix must be one of {', '.join(suffixes)}.")
    target = Path(os.path.realpath(path))
    try:
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: create the folder {path.parent} first.")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is a folder or read-only. Choose another.")
        _try_to_write(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return suffix


def spare_inputs(outputs: Iterable[PathLike], *inputs: object, what: str = "the game") -> None:
    """Raise `InputError` if an output is one of the inputs, by whatever path."""
    for output, given in product(outputs, inputs):
        if isinstance(given, str | os.PathLike) and _are_one_file(output, given):
            raise InputError(
                f"Cannot write {output}: {what} is read from that file. Choose another name."
            )


def make_folder(path: PathLike) -> Path:
    """Return an output folder, created if need be, or raise `InputError`."""
    folder = as_path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _try_to_write(folder / "any")
    except FileExistsError:
        raise InputError(f"Cannot write in {path}: it is a file. Name a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write in {path}: {error.strerror}. Choose another.") from None
    return folder


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write. It replaces `path` only once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    draft = None
    try:
        _remove_old_drafts(target)
        with _claimed(draft := _draft_for(target)):
            draft.touch(exist_ok=False)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # there is no old file, or a share has no modes
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise RetrographError(f"Cannot write {path}: {reason}. It is left as it was.") from None
    finally:
        if draft:
            _discard(draft)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, atomically."""
    with atomic_path(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def _are_one_file(one: PathLike, other: PathLike) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):  # one of them is no file
        return False


@contextmanager
def _claimed(draft: Path) -> Iterator[bool]:
    """Yield whether this process has the claim to a draft. It ends with the process.

    The lock is on a file of its own, since on an SMB share a locked file cannot be written.
    """
    import filelock  # which a command that writes nothing can start without

    lock = filelock.FileLock(draft.with_suffix(".lock"))
    with suppress(OSError, NotImplementedError):  # it is taken, or the disk has no locks
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _discard(draft: Path) -> None:
    for path in draft, draft.with_suffix(".lock"):
        with suppress(OSError):
            path.unlink()


def _remove_old_drafts(target: Path) -> None:
    """Remove what a kill left behind."""
    if target.parent in _crowded:
        return
    with suppress(OSError):
        names = os.listdir(target.parent)
        if len(names) > CROWDED:
            _crowded.add(target.parent)
        # In a crowded folder this is the only look, so it is for the drafts of any file.
        stem = ".*" if len(names) > CROWDED else re.escape(target.name[:40])
        for name in filter(re.compile(rf"\.{stem}\.[0-9a-f]{{8}}\.part").fullmatch, names):
            with _claimed(draft := target.with_name(name)) as is_ours:
                pass
            if is_ours:
                _discard(draft)


def _draft_for(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")


def _try_to_write(target: Path) -> None:
    (draft := _draft_for(target)).touch(exist_ok=False)
    draft.unlink(missing_ok=True)
