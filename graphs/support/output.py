"""Output files: checked before the work, and written whole or not at all."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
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
        _new_draft(target).unlink()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return suffix


def make_folder(path: PathLike) -> Path:
    """Return an output folder, created if need be, or raise `InputError`."""
    folder = as_path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _new_draft(folder / "any").unlink()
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
        draft = _new_draft(target)
        with _claimed(draft):
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise RetrographError(f"Cannot write {path}: {reason}. It is left as it was.") from None
    finally:
        if draft:
            draft.unlink(missing_ok=True)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, atomically."""
    with atomic_path(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def _claimed(draft: Path) -> Iterator[bool]:
    """Yield whether no living process has this draft. The claim ends with the process."""
    with draft.open("r+b") as file:
        is_free = True
        if sys.platform != "win32":  # where an open file cannot be removed anyway
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                is_free = False
        yield is_free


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
            with _claimed(draft := target.with_name(name)) as is_free:
                pass
            if is_free:
                draft.unlink()


def _new_draft(target: Path) -> Path:
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    draft.touch(exist_ok=False)
    return draft
