"""Pipes between stages, through which a part of a stream cannot pass for the whole.

A stage leaves its latest line unfinished until it has more, ends well, or its own input pauses.
Any other ending, even a kill, leaves a cut line, which the next stage and jq both refuse.
"""

import os
import select
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

# Among the chunks of a live stream, this says that the input has paused between two lines.
PAUSE = b""
# Records go straight to the descriptor. sys.stdout leads to stderr while a command runs, so that a
# print in a user's model cannot end up among them.
STDOUT, _STDERR = 1, 2

_PATIENCE = 0.03  # seconds without input that make a pause
_HELD_BACK = len(b"}\n")
_ATOMIC_BYTES = getattr(select, "PIPE_BUF", 512)  # a kill cannot interrupt a write this short


def gathered(file: BinaryIO, blocks: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Join the blocks that come from this file up to `size`, without holding up a live stream."""
    is_live = not file.seekable()
    held: list[bytes] = []
    length, deadline = 0, 0.0
    for block in blocks:
        if not held:
            length, deadline = 0, time.monotonic() + _PATIENCE
        held.append(block)
        length += len(block)
        is_idle = is_live and not _has_more(file)
        if is_idle or length >= size or (is_live and time.monotonic() > deadline):
            yield b"".join(held)
            held = []
        if is_idle and block.endswith(b"\n"):
            yield PAUSE
    if held:
        yield b"".join(held)


class Stdout:
    """The one writer of the process's standard output."""

    def __init__(self) -> None:
        self._is_mid_line = False

    def write(self, chunks: Iterable[bytes]) -> None:
        with os.fdopen(STDOUT, "wb", closefd=False) as file:
            for chunk in chunks:
                file.write(chunk)
                file.flush()

    def write_lines(self, chunks: Iterable[bytes]) -> None:
        """Write chunks of whole lines, keeping the end of the latest back from a pipe."""
        if not _leads_to_a_program():
            self.write(chunks)
            return
        _widen_pipe()
        ending = b""
        for chunk in chunks:
            if chunk == PAUSE:
                ending = self._finish_line(ending)
            else:
                self._write_cut(ending + chunk[:-_HELD_BACK])
                ending = chunk[-_HELD_BACK:]
        self._finish_line(ending)

    def mark_failure(self) -> None:
        """Leave a cut line, if there is none yet and it would not land among the messages."""
        with suppress(OSError):
            shares_stderr = os.path.sameopenfile(STDOUT, _STDERR)
            if _leads_to_a_program() and not (self._is_mid_line or shares_stderr):
                os.write(STDOUT, b"{")

    def _write_cut(self, content: bytes) -> None:
        """Write in pieces of which none ends with a whole line."""
        self._is_mid_line, start, view = True, 0, memoryview(content)
        while start < len(content):
            end = start + _ATOMIC_BYTES
            while b"\n" in content[end - 1 : end + 1] and end > start + _HELD_BACK:
                end -= 1
            start += os.write(STDOUT, view[start:end])

    def _finish_line(self, ending: bytes) -> bytes:
        if ending:
            os.write(STDOUT, ending)
        self._is_mid_line = False
        return b""


stdout = Stdout()


def _has_more(file: BinaryIO) -> bool:
    with suppress(OSError):  # Windows cannot wait on a pipe, so there each read is a pause
        return bool(select.select([file], [], [], _PATIENCE)[0])
    return False


def _leads_to_a_program() -> bool:
    mode = os.fstat(STDOUT).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def _widen_pipe() -> None:
    """A pipe holds little by default, so stages that share cores keep waiting for each other."""
    with suppress(ImportError, AttributeError, OSError):  # it is no pipe, or this is not Linux
        import fcntl

        fcntl.fcntl(STDOUT, fcntl.F_SETPIPE_SZ, 1 << 20)
