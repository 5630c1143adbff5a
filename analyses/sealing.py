"""An upload's way from the web process to a worker: through the database, encrypted.

A database keeps deleted bytes in its log, its free space and its backups. So each upload has a key
of its own, which is stored only wrapped with the secret key, and is destroyed when the import ends.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap
from django.db import connections
from django.utils.crypto import salted_hmac

from analyses import storage
from analyses.importing import Upload
from analyses.models import Dataset, writing
from analyses.spool import Spool, uploads_in
from stats_engine import Cancelled, InputError

PIECE_BYTES = 4 * 2**20
PIECES_IN_MEMORY = 8
NONCE_BYTES = 12


def seal(dataset: Dataset, spool: Spool) -> bytes:
    """Store the spool as pieces. Returns their wrapped key, without which they are noise."""
    key = AESGCM.generate_key(bit_length=256)
    cipher, plain = AESGCM(key), memoryview(bytearray(min(PIECE_BYTES, spool.size)))
    for index, start in enumerate(range(0, spool.size, PIECE_BYTES)):
        content = cipher.encrypt(_nonce(index), plain[: spool.read_into(plain, start)], None)
        with writing():
            dataset.upload_pieces.create(index=index, content=content)
    return aes_key_wrap(_wrapping_key(dataset), key)


@contextmanager
def opened(
    dataset: Dataset, patiently: Callable[[Callable[[], bytes]], bytes]
) -> Iterator[list[Upload]]:
    """The files as they were sent. `patiently` runs each read of the database.

    Parsers read from threads of their own, each of which would open a connection. One thread
    fetches for them all, a piece ahead.
    """
    cipher = AESGCM(_unwrapped_key(dataset))
    fetcher = ThreadPoolExecutor(1, "upload")

    def fetch(index: int) -> bytes:
        found = dataset.upload_pieces.filter(index=index).values_list("content", flat=True)
        for content in storage.fetch(found):
            return cipher.decrypt(_nonce(index), content, None)
        raise Cancelled  # the import has ended

    @lru_cache(PIECES_IN_MEMORY)
    def piece(index: int) -> Future[bytes]:
        return fetcher.submit(patiently, lambda: fetch(index))

    def read_into(buffer: memoryview, position: int) -> int:
        index, start = divmod(position, PIECE_BYTES)
        wanted, _ahead = piece(index), piece(index + 1)
        found = memoryview(wanted.result())[start : start + len(buffer)]
        buffer[: len(found)] = found
        return len(found)

    try:
        yield uploads_in(dataset.files, read_into)
    finally:
        fetcher.submit(connections.close_all)
        fetcher.shutdown()
        piece.cache_clear()


def _nonce(index: int) -> bytes:
    """A key seals each index once, so it never meets a nonce twice, and no piece can be moved."""
    return index.to_bytes(NONCE_BYTES)


def _wrapping_key(dataset: Dataset) -> bytes:
    return salted_hmac("analyses.sealing", dataset.pk.bytes, algorithm="sha256").digest()


def _unwrapped_key(dataset: Dataset) -> bytes:
    try:
        return aes_key_unwrap(_wrapping_key(dataset), bytes(dataset.upload_key or b""))
    except InvalidUnwrap:
        raise InputError(
            "The worker's secret key is not the one that this upload was received with. Send it"
            " again; if that fails too, ask an administrator to check ROCSERVICE_SECRET_KEY."
        ) from None
