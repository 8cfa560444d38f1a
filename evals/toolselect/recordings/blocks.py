"""Leaves the lines of a large recording on the disk, since they would be a quarter of a replay's memory."""

import io
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

_BLOCK_BYTES = 32 << 10


class Block(Struct, frozen=True, eq=False, kw_only=True):
    """Some consecutive lines of an open file. While that is open, deleting the file takes nothing away."""

    stream: io.BufferedIOBase
    offset: int
    size: int
    first_number: int

    def line(self, number: int) -> bytes:
        """The line with this number in the file."""
        return _read(self)[number - self.first_number]


# Answers are scored in nearly the order in which they were recorded, so most blocks are read once.
@lru_cache(maxsize=16)
def _read(block: Block) -> list[bytes]:
    block.stream.seek(block.offset)
    return io.BytesIO(block.stream.read(block.size)).readlines()


def blocks_of(stream: io.BufferedIOBase, longest_line: int) -> Iterator[tuple[Block, list[bytes]]]:
    """Each block, with its lines. Of a line that is over the limit, it reads only enough to show that."""
    offset = stream.seek(0)
    number = 1
    while text := stream.read(_BLOCK_BYTES):
        text += stream.readline(longest_line + 1)
        lines = io.BytesIO(text).readlines()
        yield Block(stream=stream, offset=offset, size=len(text), first_number=number), lines
        offset += len(text)
        number += len(lines)
