"""The bytes of a model file: a prefix, a JSON document, raw arrays and a checksum."""

import hashlib
import os
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

lazy import numpy as np

from nltk_ext.core.errors import ModelFileError
from nltk_ext.core.files import StrPath, open_input, open_output
from nltk_ext.core.files.opening import read_pieces
lazy from nltk_ext.core.parallel import parallel_map

FORMAT_VERSION = 2
# As in PNG, a transfer that rewrites line ends or clears the high bit spoils the signature.
SIGNATURE = b"\x89nltk-ext\r\n\x1a"
PREFIX = struct.Struct("<12sIQQ")  # signature, version, bytes of document, bytes of arrays
CHECKSUM_SIZE = hashlib.sha256().digest_size
ALIGNMENT = 8
_PIECE = 1 << 24  # bytes


def write(path: StrPath, document: bytes, arrays: Sequence[memoryview | bytes]) -> None:
    """Replace `path` with a model file."""
    document += b" " * (-len(document) % ALIGNMENT)
    prefix = PREFIX.pack(SIGNATURE, FORMAT_VERSION, len(document), sum(map(len, arrays)))
    checksum = hashlib.sha256()
    with open_output(path) as file:
        for piece in (prefix, document, *arrays):
            checksum.update(piece)
            file.write(piece)
        file.write(checksum.digest())


def read(path: StrPath) -> tuple[int, bytes, memoryview]:
    """The format version, the document and the arrays of a file, once it is known to be whole."""
    with open_input(path, ModelFileError) as file:
        prefix = file.read(PREFIX.size)
        version, document_size, arrays_size = _unpacked_prefix(path, prefix)
        checksum = hashlib.sha256(prefix)
        rest = _read_rest(file, path, checksum, document_size + arrays_size)
    size, whole = PREFIX.size + len(rest), PREFIX.size + document_size + arrays_size + CHECKSUM_SIZE
    if size < whole:
        raise refusal(path, f"the file is cut short (truncated after {size} of {whole} bytes)")
    if size > whole:
        raise refusal(path, f"the file is damaged: {size - whole} bytes follow its end")
    if checksum.digest() != rest[-CHECKSUM_SIZE:]:
        raise refusal(path, "the file is damaged: its checksum does not match")
    return version, bytes(rest[:document_size]), rest[document_size:-CHECKSUM_SIZE]


def _read_rest(file: Any, path: StrPath, checksum: Any, summed: int) -> memoryview:
    """The rest of the file. Another thread adds its first `summed` bytes to `checksum`."""
    # Unlike a bytearray, NumPy's memory is not first filled with zeros, and has large pages.
    data, filled = np.empty(Path(path).stat().st_size, np.uint8).data, 0

    def pieces() -> Iterator[memoryview]:
        nonlocal filled
        while size := file.readinto(data[filled : filled + _PIECE]):
            yield data[:summed][filled : (filled := filled + size)]

    deque(parallel_map(checksum.update, pieces(), in_turn=True), maxlen=0)
    if not (beyond := b"".join(read_pieces(file, path, ModelFileError))):
        return data[:filled]
    checksum.update(memoryview(beyond)[: max(summed - filled, 0)])  # a pipe, or a packed file
    return memoryview(bytearray().join([data[:filled], beyond]))


def refusal(path: StrPath, cause: str) -> ModelFileError:
    """The error for a file that cannot be loaded."""
    return ModelFileError(f"cannot load {os.fspath(path)}: {cause}")


def too_new(version: int) -> str:
    """Why a model of a later format version is refused."""
    return (
        f"it has format version {version}, which is newer than the {FORMAT_VERSION} "
        "that this nltk-ext reads; upgrade nltk-ext"
    )


def _unpacked_prefix(path: StrPath, prefix: bytes) -> tuple[int, int, int]:
    if not prefix:
        raise refusal(path, "the file is empty")
    if not SIGNATURE.startswith(prefix[: len(SIGNATURE)]):
        hint = "; a pickle needs pickle.load, or load_old_pickle" if prefix[0] == 0x80 else ""
        raise refusal(path, f"it is not an nltk-ext model file{hint}")
    if len(prefix) < PREFIX.size:
        raise refusal(path, f"the file is cut short (truncated after {len(prefix)} bytes)")
    _, version, document_size, arrays_size = PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise refusal(path, too_new(version))
    return version, document_size, arrays_size
