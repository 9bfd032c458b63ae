"""The bytes of an `.rgs` file: a JSON header and flat arrays, all under checksums."""

import json
import os
import struct
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from zlib_ng.zlib_ng import crc32  # the same as that of zlib, and ten times as fast

from ...graphs.errors import InputError
from ...graphs.kernels.arrays import Array, size_of
from ...graphs.support.output import PathLike, atomic_path
from ...graphs.support.types import Data, Fields

MAGIC = b"\x89RGS\r\n\x1a\n"
VERSION = 3
PREAMBLE = struct.Struct("<8sIIQQ")  # magic, version, checksum of the rest, body size, header size
PAGE = 1 << 16  # bytes under one checksum
GULP = 1 << 24  # bytes that are read at once
# Windows cannot replace or delete a file that is open, so there it is opened for each read.
STAYS_OPEN = os.name != "nt"


class DamagedError(InputError):
    """A file was read without trouble, and is not what its checksums say."""


def write_container(path: PathLike, header: Fields, body: Iterable[bytes]) -> None:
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
                checksums.append(crc32(part, checksums.pop() if size % PAGE else 0))
                size += len(part)
        text = json.dumps(header, allow_nan=False, separators=(",", ":")).encode()
        tail = text + struct.pack(f"<{len(checksums)}I", *checksums)
        file.write(tail)
        file.seek(0)
        file.write(PREAMBLE.pack(MAGIC, VERSION, crc32(tail), size, len(text)))


class Container:
    """A file, or its `content`. Nothing is returned from it before its checksum has been checked.

    It is read and not mapped, since a fault in a mapped file kills the process without a word.
    """

    def __init__(self, path: PathLike, content: bytes | None = None) -> None:
        self.path, self._content = path, content
        self._place, self._is_open = os.path.abspath(path), True
        self._lock = threading.Lock()  # so that no read meets a descriptor that is being closed
        if content is None:
            with self._reading():
                self._file = open(path, "rb", buffering=0)  # noqa: SIM115
                self._close = weakref.finalize(self, self._file.close)
                self._length = os.fstat(self._file.fileno()).st_size
            if not STAYS_OPEN:
                self._close()
        else:
            self._length = len(content)
        preamble = self._bytes(0, min(PREAMBLE.size, self._length))
        if preamble[: len(MAGIC)] != MAGIC:
            raise DamagedError(f"{path} is not a saved solution, or its start is damaged.")
        if len(preamble) < PREAMBLE.size:
            raise self.damaged("truncated")
        _, version, checksum, size, header_size = PREAMBLE.unpack(preamble)
        if version > VERSION:
            raise InputError(
                f"{path} has format version {version}, which is newer than the {VERSION} that this "
                "release reads. Upgrade Retrograph."
            )
        pages = -(-size // PAGE)
        if self._length != PREAMBLE.size + size + header_size + 4 * pages:
            raise self.damaged("truncated or damaged")
        tail = self._bytes(PREAMBLE.size + size, self._length)
        if version < 1 or crc32(tail) != checksum:
            raise self.damaged()
        self._header = bytes(tail[:header_size])
        self._checksums = struct.unpack(f"<{pages}I", tail[header_size:])
        self.version, self.size, self._taken, self._is_checked = version, size, 0, False

    def header(self) -> Data:
        return json.loads(self._header)

    def next_array(self, count: int, code: str) -> "CheckedArray":
        """Return the array that follows those already taken."""
        start, self._taken = self._taken, self._taken + count * size_of(code)
        if not start < self._taken <= self.size:
            raise self.damaged()
        return CheckedArray(self, start, count, code)

    def read(self, start: int, stop: int) -> memoryview:
        """Return a part of the body."""
        first, end = start - start % PAGE, min(stop + -stop % PAGE, self.size)
        pages = self._bytes(PREAMBLE.size + first, PREAMBLE.size + end)
        for place in () if self._is_checked else range(0, len(pages), PAGE):
            if crc32(pages[place : place + PAGE]) != self._checksums[(first + place) // PAGE]:
                raise self.damaged()
        return pages[start - first : stop - first]

    def check(self) -> None:
        for start in range(0, self.size, GULP):
            self.read(start, min(start + GULP, self.size))

    def load(self) -> None:
        """Read and check it all now, and let go of the file."""
        if self._content is None:
            self._content = self.content()
            self._close()
        self.check()
        self._is_checked = True

    def close(self) -> None:
        with self._lock:
            if self._content is None and self._is_open:
                self._close()
            self._content, self._is_open = None, False

    def require_open(self) -> None:
        if not self._is_open:
            raise InputError(f"{self.path} has been closed. Open it again with load_solution.")

    def content(self) -> bytes:
        return bytes(self._bytes(0, self._length))

    def damaged(self, how: str = "damaged") -> DamagedError:
        return DamagedError(
            f"{self.path} is {how}. Restore it from a copy, or solve the game again."
        )

    def _bytes(self, start: int, stop: int) -> memoryview:
        if (content := self._content) is not None:
            return memoryview(content)[start:stop]
        parts = []
        while start < stop:
            parts.append(part := self._part(start, stop - start))
            if not part:
                raise self.damaged("truncated")
            start += len(part)
        return memoryview(b"".join(parts))  # which does not copy a single one

    def _part(self, start: int, size: int) -> bytes:
        with self._lock, self._reading():
            self.require_open()
            if STAYS_OPEN:  # threads and forked processes share the file, so it has no position
                return os.pread(self._file.fileno(), size, start)
            with open(self._place, "rb") as file:
                file.seek(start)
                return file.read(size)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            is_absent = isinstance(error, FileNotFoundError)
            remedy = "Check the path." if is_absent else "Mend that, and try again."
            raise InputError(f"Cannot read {self.path}: {error.strerror}. {remedy}") from None


class CheckedArray:
    def __init__(self, container: Container, start: int, count: int, code: str) -> None:
        self._container, self._start, self._count, self._code = container, start, count, code

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int | slice) -> Data:
        if not isinstance(index, slice):
            return self[index : index + 1][0]
        start, stop, _ = (end * size_of(self._code) for end in index.indices(self._count))
        return self._container.read(self._start + start, self._start + stop).cast(self._code)  # type: ignore[call-overload]

    def __iter__(self) -> Iterator[int]:
        for first in range(0, self._count, PAGE):
            yield from self[first : first + PAGE]

    def whole(self) -> Array:
        return self[:]
