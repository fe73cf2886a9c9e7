"""Changing a store all at once or not at all."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from revisit_tools.store import archive
from revisit_tools.store.archive import Manifest, Segment

_DRAFT = ".draft"


class Change:
    """Files that will replace those of the same names."""

    def __init__(self, manifest: Manifest, draft: Path) -> None:
        self.manifest, self._draft = manifest, draft

    def write_segment(self, name: str, rows: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        archive.as_stored(rows).write_parquet(buffer)
        self.write(name, buffer.getvalue())
        first, last = rows.select(first=pl.min("ts"), last=pl.max("ts")).fill_null(0).row(0)
        self.manifest.segments[name] = Segment(rows.height, first, last)

    def write(self, name: str, content: bytes) -> None:
        with open(self._draft / f"{name}{archive.UNPLACED}", "wb", opener=_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def changing(manifest: Manifest) -> Iterator[Change]:
    """The caller holds the lock. The change is made if the block ends well."""
    folder, draft = manifest.folder, manifest.folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
    draft.mkdir(mode=0o700)
    try:
        change = Change(manifest, draft)
        yield change
        if any(draft.iterdir()) or not (folder / archive.MANIFEST).exists():
            change.write(archive.MANIFEST, manifest.encoded())
            _sync(draft)
            draft.rename(folder / archive.COMMITTED)
            _sync(folder)
            archive.put_in_place(folder)
    except OSError as error:
        error.filename = error.filename or str(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync(folder: Path) -> None:
    """Make its list of names outlast a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
