"""What a pull keeps between its steps: how far it has come, and the files that it has so far.

Files go to a spool, which has no name and ends with the step. If the server then says to wait, they
are parked in the database under a key of the pull's own, as `analyses.sealing` does with an upload.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec
from cryptography.fernet import InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from analyses import sealing, storage
from analyses.encryption import cipher
from analyses.models import Pull, writing
from analyses.pulling import limits
from analyses.pulling.errors import Failed
from analyses.pulling.plan import Progress
from analyses.services.sources.pulls import Dismissed, Turn
from analyses.spool import Spool

PURPOSE = "pulls"


class Parked(msgspec.Struct):
    name: str
    size: int
    turn: int
    pieces: list[int]


class Memory(msgspec.Struct):
    progress: Progress = msgspec.field(default_factory=Progress)
    parked: list[Parked] = []
    key: bytes = msgspec.field(default_factory=lambda: AESGCM.generate_key(bit_length=256))

    @classmethod
    def of(cls, pull: Pull) -> "Memory":
        if pull.memory is None:
            return cls()
        try:
            return msgspec.json.decode(cipher(PURPOSE).decrypt(bytes(pull.memory)), type=cls)
        except InvalidToken:
            raise Failed("no_key", "This server's secret key changed during the pull.") from None

    def sealed(self) -> bytes:
        return cipher(PURPOSE).encrypt(msgspec.json.encode(self))

    def without_files(self) -> "Memory":
        """With no key, the parked pieces are noise."""
        return Memory(Progress(status_url=self.progress.status_url))


class Downloads:
    """The sink of one step."""

    def __init__(self, turn: Turn, memory: Memory) -> None:
        self._turn, self._memory, self._spool = turn, memory, Spool()
        self._n_kept = sum(file.size for file in memory.parked)
        self._n_pending = 0

    @property
    def n_bytes(self) -> int:
        return self._n_kept + self._n_pending

    def write(self, chunk: bytes) -> None:
        self._n_pending += len(chunk)
        limits.fail_above(limits.MAX_BYTES, self.n_bytes, "bytes")
        self._spool.write(chunk)

    def end_file(self, name: str) -> None:
        self._spool.end_file(name)
        self._n_kept, self._n_pending = self.n_bytes, 0

    def drop_file(self) -> None:
        self._spool.drop_file()
        self._n_pending = 0

    def clear(self) -> None:
        self._spool.close()
        self._spool, self._memory.parked, self._n_kept = Spool(), [], 0
        self._turn.save(memory=self._memory.sealed())  # before the pieces that it named are gone
        delete_pieces(self._turn.pull)

    def close(self) -> None:
        self._spool.close()

    def park(self) -> None:
        """Once in a step, as its last deed. It counts when the memory has been saved."""
        pull, sealer, index = self._turn.pull, AESGCM(self._memory.key), 0
        for file, pieces in self._spool.in_pieces(sealing.PIECE_BYTES):
            first = index
            for plain in pieces:
                content = sealer.encrypt(_nonce(pull.turn, index), plain, None)
                with writing():
                    self._turn.save(bytes=self.n_bytes)
                    pull.pieces.create(turn=pull.turn, index=index, content=content)
                index += 1
            indexes = list(range(first, index))
            self._memory.parked.append(Parked(file["name"], file["bytes"], pull.turn, indexes))

    @contextmanager
    def everything(self) -> Iterator[Spool]:
        """All of the pull's files, in the order of their arrival."""
        if not self._memory.parked:
            yield self._spool
            return
        with closing(Spool()) as whole:
            for parked in self._memory.parked:
                for index in parked.pieces:
                    whole.write(self._unparked(parked.turn, index))
                whole.end_file(parked.name)
            for file, pieces in self._spool.in_pieces(sealing.PIECE_BYTES):
                for piece in pieces:
                    whole.write(piece)
                whole.end_file(file["name"])
            yield whole

    def _unparked(self, turn: int, index: int) -> bytes:
        found = self._turn.pull.pieces.filter(turn=turn, index=index)
        for content in storage.fetch(found.values_list("content", flat=True)):
            return AESGCM(self._memory.key).decrypt(_nonce(turn, index), content, None)
        raise Dismissed


def delete_pieces(pull: Pull) -> None:
    for pk in list(pull.pieces.values_list("pk", flat=True)):
        with writing():
            pull.pieces.filter(pk=pk).delete()


def _nonce(turn: int, index: int) -> bytes:
    """No two steps have the same turn."""
    return turn.to_bytes(6) + index.to_bytes(6)
