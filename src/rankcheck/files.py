"""Reading and writing users' files."""

import gzip
import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path

from rankcheck.errors import InputError

StrPath = str | os.PathLike[str]

MAX_BYTES = 1 << 30
_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK = 1 << 22
_HELD_UNCHECKED = 1 << 26


@contextmanager
def opened(path: StrPath) -> Iterator[BufferedIOBase]:
    """The file as a stream of bytes, unpacked if it is gzipped."""
    try:
        with Path(path).open("rb") as raw:
            yield gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged ({error}). Fetch or pack the file again.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None


def blocks(stream: BufferedIOBase, path: StrPath, limit: int, size: int = _BLOCK) -> Iterator[bytes]:
    total = 0
    while block := stream.read(size):
        total += len(block)
        if total > limit:
            raise _too_large(path, limit)
        yield block


def read_bytes(path: StrPath, limit: int = MAX_BYTES) -> bytes:
    with opened(path) as stream:
        return read_stream(stream, path, limit)


def read_stream(stream: BufferedIOBase, path: StrPath, limit: int = MAX_BYTES, head: bytes = b"") -> bytes:
    """`head` and the rest of the stream. Until its size is known to be within the limit, it is not held in memory."""
    if isinstance(stream, BufferedReader) and stream.seekable() and (size := os.fstat(stream.fileno()).st_size):
        if size > limit:
            raise _too_large(path, limit)
        return head + stream.read()
    with tempfile.SpooledTemporaryFile(_HELD_UNCHECKED) as spool:
        for block in blocks(stream, path, limit):
            spool.write(block)
        spool.seek(0)
        return head + spool.read()


def _too_large(path: StrPath, limit: int) -> InputError:
    return InputError(f"{path}: holds more than the limit of {limit >> 20:,} MB. Split it.")


def decode(data: bytes, path: StrPath) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)


def read_text(path: StrPath, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def write_atomically(path: StrPath, data: bytes | Iterable[bytes]) -> None:
    """Readers see the old file or the new one, never a part. Missing folders are made."""
    parts = [data] if isinstance(data, bytes) else data
    try:
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as stream:  # a pipe or device must not be replaced
                stream.writelines(parts)
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, partial)
                stream.writelines(parts)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}. Choose another place.") from None
