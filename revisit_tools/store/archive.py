"""The layout of a store, and reading one. `revisit_tools.store` changes them.

A store is a folder of Parquet files and a manifest that lists them. A change is prepared in a
folder of its own, becomes true when that is renamed to `COMMITTED`, and is then moved into place.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import orjson
import polars as pl

from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import ROW, to_microseconds, to_seconds
from revisit_tools.stream.errors import DataError, UsageError

FORMAT = 1
MANIFEST, LOCK, COMMITTED = "revisit-store.json", ".revisit-store.lock", ".committed"
UNPLACED = ".new"  # keeps a file from matching *.parquet before it is in place

_TIMES = ("ts", "file_start")

log = logging.getLogger(__name__)


class Segment(NamedTuple):
    rows: int
    first: int  # the range of its times, in microseconds
    last: int


@dataclass
class Manifest:
    folder: Path
    identity: dict[str, str | None]
    salt: str  # for the digests of forgotten visits
    segments: dict[str, Segment]

    @classmethod
    def of(cls, folder: Path) -> "Manifest":
        try:
            content = orjson.loads((folder / MANIFEST).read_bytes())
            if content["format"] > FORMAT:
                raise DataError(
                    f"{folder}: the store has format {content['format']}, and this version knows "
                    f"only format {FORMAT}; upgrade revisit-tools"
                )
            segments = {name: Segment(**segment) for name, segment in content["segments"].items()}
            return cls(folder, content["identity"], content["salt"], segments)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DataError(f"{folder / MANIFEST} is damaged; restore it from a backup") from None

    def encoded(self) -> bytes:
        segments = {name: segment._asdict() for name, segment in self.segments.items()}
        content = {"format": FORMAT, "identity": self.identity, "salt": self.salt}
        return orjson.dumps(content | {"segments": segments}, option=orjson.OPT_INDENT_2) + b"\n"

    def insist_on(self, identity: Mapping[str, str | None]) -> None:
        for flag, value in identity.items():
            if (stored := self.identity.get(flag)) != value:
                made = f"with {flag} {stored}" if stored else f"without {flag}"
                raise UsageError(
                    f"{self.folder} was made {made}, and anything else would tell visits apart "
                    "differently; do the same again, or use another store"
                )

    def load(self, name: str) -> pl.DataFrame:
        with self.reading(name) as content:
            return pl.read_parquet(content).with_columns(to_microseconds(pl.col(_TIMES))).cast(ROW)

    @contextmanager
    def reading(self, name: str) -> Iterator[bytes]:
        try:
            yield (self.folder / name).read_bytes()
        except (pl.exceptions.PolarsError, FileNotFoundError):
            raise DataError(
                f"{self.folder / name} is missing or damaged; restore it from a backup"
            ) from None


def as_stored(rows: pl.DataFrame) -> pl.DataFrame:
    """Plain text and Unix seconds, as in the record."""
    return rows.select(*ROW).with_columns(
        to_seconds(pl.col(_TIMES)), pl.col("transition", "kind").cast(pl.String)
    )


def is_store(folder: Path) -> bool:
    return folder.is_dir() and any((folder / name).exists() for name in (MANIFEST, LOCK))


def read(folder: Path, options: Options) -> Iterator[pl.DataFrame]:
    with locked(folder):
        if not (folder / MANIFEST).exists():  # the first run was cut short
            return
        manifest = Manifest.of(folder)
        manifest.insist_on(dict(options.identity.items() - Options().identity.items()))
        yield from map(manifest.load, manifest.segments)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other process, and finish a change that was committed but cut short."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        if os.access(folder, os.W_OK):  # a backup may be read-only, and then it holds still
            lock = FileLock(folder / LOCK, mode=0o600)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                log.info("waiting for another run to finish with %s", folder)
                held.enter_context(lock)
        put_in_place(folder)
        yield


def put_in_place(folder: Path) -> None:
    if (committed := folder / COMMITTED).exists():
        for file in sorted(committed.iterdir()):
            file.replace(folder / file.name.removesuffix(UNPLACED))
        committed.rmdir()
