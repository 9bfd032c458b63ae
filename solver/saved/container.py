"""The bytes of an `.rgs` file: a JSON header and flat arrays, all under checksums."""

import json
import mmap
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from ...graphs.errors import InputError
from ...graphs.kernels.arrays import Array, size_of
from ...graphs.support.output import PathLike, atomic_path

MAGIC = b"\x89RGS\r\n\x1a\n"
VERSION = 3
PREAMBLE = struct.Struct("<8sIIQQ")  # magic, version, checksum of the rest, body size, header size
PAGE = 1 << 16  # bytes under one checksum


def write_container(path: PathLike, header: dict[str, Any], body: Iterable[bytes]) -> None:
    """Write the preamble, the body, the header, and a checksum for each page of the body."""
    checksums: list[int] = []
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.seek(PREAMBLE.size)
        size = 0
        for chunk in body:
            file.write(chunk)
            rest = memoryview(chunk)
            while rest:
                room = PAGE - size % PAGE
                part, rest = rest[:room], rest[room:]
                checksums.append(zlib.crc32(part, checksums.pop() if size % PAGE else 0))
                size += len(part)
        text = json.dumps(header, allow_nan=False, separators=(",", ":")).encode()
        tail = text + struct.pack(f"<{len(checksums)}I", *checksums)
        file.write(tail)
        file.seek(0)
        file.write(PREAMBLE.pack(MAGIC, VERSION, zlib.crc32(tail), size, len(text)))


def _mapped(path: PathLike) -> mmap.mmap:
    try:
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise InputError(f"{path} is not a saved solution, or its start is damaged.")
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


class Container:
    """An open file. Nothing is returned from it before its checksum has been checked."""

    def __init__(self, path: PathLike, content: bytes | None = None) -> None:
        self.path = path
        self.content = _mapped(path) if content is None else content
        preamble = self.content[: PREAMBLE.size]
        if len(preamble) < PREAMBLE.size:
            raise self.damaged("truncated")
        _, version, checksum, size, header_size = PREAMBLE.unpack(preamble)
        if version > VERSION:
            raise InputError(
                f"{path} has format version {version}, which is newer than the {VERSION} that this "
                "release reads. Upgrade Retrograph."
            )
        pages, data = -(-size // PAGE), memoryview(self.content)
        self._body, tail = data[PREAMBLE.size :][:size], data[PREAMBLE.size :][size:]
        if len(tail) != header_size + 4 * pages:
            raise self.damaged("truncated or damaged")
        if version < 1 or zlib.crc32(tail) != checksum:
            raise self.damaged()
        self._header = bytes(tail[:header_size])
        self._unchecked = dict(enumerate(struct.unpack(f"<{pages}I", tail[header_size:])))
        self.version, self.size, self._taken = version, size, 0

    def header(self) -> Any:
        return json.loads(self._header)

    def next_array(self, count: int, code: str) -> "CheckedArray":
        """Return the array that follows those already taken."""
        start, self._taken = self._taken, self._taken + count * size_of(code)
        if not start < self._taken <= len(self._body):
            raise self.damaged()
        return CheckedArray(self, start, self._body[start : self._taken].cast(code))  # type: ignore[call-overload]

    def check(self, start: int, stop: int) -> None:
        for page in range(start // PAGE, -(-stop // PAGE)):
            if (checksum := self._unchecked.get(page)) is not None:
                if zlib.crc32(self._body[page * PAGE : (page + 1) * PAGE]) != checksum:
                    raise self.damaged()
                self._unchecked.pop(page, None)
                # Reading one number can map megabytes around it, so let go now and then.
                if len(self._unchecked) % 16 == 0:
                    self._let_go()

    def _let_go(self) -> None:
        if isinstance(self.content, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            self.content.madvise(mmap.MADV_DONTNEED)

    def damaged(self, how: str = "damaged") -> InputError:
        return InputError(f"{self.path} is {how}. Restore it from a copy, or solve the game again.")


class CheckedArray:
    def __init__(self, container: Container, start: int, items: Array) -> None:
        self._container, self._start, self._items = container, start, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            start, stop, _ = (end * self._items.itemsize for end in index.indices(len(self)))
            self._container.check(self._start + start, self._start + stop)
            return self._items[index]
        first = self._start + index * self._items.itemsize
        self._container.check(first, first + self._items.itemsize)
        return self._items[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self.whole())

    def whole(self) -> Array:
        self._container.check(self._start, self._start + self._items.nbytes)
        return self._items
