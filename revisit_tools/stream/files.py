"""Plain or compressed input, in whole lines."""

import codecs
import os
import sys
from collections.abc import Iterator
from io import BufferedIOBase
from typing import BinaryIO, TypeAlias, cast

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.pipes import PAUSE, gathered

Source: TypeAlias = str | os.PathLike[str]

STDIN = "-"
LONGEST_LINE = 16 << 20


def name_of(source: Source) -> str:
    return "stdin" if source == STDIN else os.fspath(source)


def read_blocks(source: Source, size: int) -> Iterator[bytes]:
    """The unpacked bytes of a file or stdin, about `size` at a time or as they come."""
    with open_packed(source) as packed:
        yield from gathered(packed, unpack(packed, name_of(source), size), size)


def open_packed(source: Source) -> BinaryIO:
    # A bare descriptor has no name, so the content alone tells the compression.
    descriptor = os.dup(sys.stdin.fileno()) if source == STDIN else os.open(source, os.O_RDONLY)
    try:
        return os.fdopen(descriptor, "rb")
    except OSError as error:
        os.close(descriptor)
        raise DataError(f"{name_of(source)}: {error.strerror}") from error


def unpack(packed: BinaryIO, name: str, size: int) -> Iterator[bytes]:
    from xopen import xopen

    try:
        with xopen(packed, "rb", threads=0) as unpacked:
            while block := cast(BufferedIOBase, unpacked).read1(size):
                yield block
    except Exception as error:  # every codec has an error class of its own
        cause = error.strerror if isinstance(error, OSError) and error.strerror else None
        cause = cause or f"the archive is cut off or damaged ({error}); get a whole copy"
        raise DataError(f"{name}: {cause}") from error


def whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Recut blocks to end with a newline; only the last may lack one. Drops a UTF-8 mark."""
    unfinished, mark = b"", codecs.BOM_UTF8
    for block in blocks:
        end = block.rfind(b"\n") + 1
        if len(unfinished) + (block.find(b"\n") if end else len(block)) > LONGEST_LINE:
            raise DataError(
                f"{name}: a line is longer than the limit of {LONGEST_LINE >> 20} MiB; "
                "the input must hold one record a line"
            )
        if end:
            yield (unfinished + memoryview(block)[:end]).removeprefix(mark)
            unfinished, mark = block[end:], b""
        elif block == PAUSE:
            yield PAUSE
        else:
            unfinished += block
    if unfinished:
        yield unfinished.removeprefix(mark)
