"""Output files: checked before the work, and written whole or not at all."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import InputError, RetrographError, brief

PathLike: TypeAlias = str | os.PathLike[str]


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
    except OSError as error:
        raise InputError(f"Cannot write in {path}: {error.strerror}. Choose another.") from None
    return folder


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write. It replaces `path` only once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    draft = None
    try:
        draft = _new_draft(target)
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


def _new_draft(target: Path) -> Path:
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    draft.touch(exist_ok=False)
    return draft
