"""Reading a browser's SQLite database, even while the browser has it locked."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import polars as pl

from revisit_tools.sources.inputs import Input
from revisit_tools.stream.errors import DataError

MAGIC = b"SQLite format 3\0"

_SIDECARS = ("-wal", "-journal")
_ATTEMPTS = 20
_SEPARATOR, _EMPTY = "\x1f", "''"

_snapshots: WeakKeyDictionary[Input, sqlite3.Connection] = WeakKeyDictionary()


def tables_of(source: Input) -> set[str]:
    """Empty if the input is not a database."""
    if not source.head.startswith(MAGIC):
        return set()
    with _reading(source) as database:
        return {name for (name,) in database.execute("select name from sqlite_master")}


def read_table(source: Input, table: str, **columns: type[pl.DataType]) -> pl.DataFrame:
    """These columns, null where this version of the browser has none, and `line` from 1."""
    with _reading(source) as database:
        present = {row[1] for row in database.execute(f"pragma table_info({table})")}
        if not present:
            raise DataError(f"{source.name}: it has no table {table}; check --format")
        # A whole column crosses into Python as one value, which is several times faster than rows.
        joined = [
            f"cast(group_concat({_as_text(name, kind) if name in present else _EMPTY}, :s) as blob)"
            for name, kind in columns.items()
        ]
        query = f"select {', '.join(joined)} from {table} not indexed"
        values = database.execute(query, {"s": _SEPARATOR}).fetchone()
    return pl.DataFrame(
        _split(value).cast(kind, strict=False).alias(name)
        for (name, kind), value in zip(columns.items(), values, strict=True)
    ).with_columns(line=pl.int_range(1, pl.len() + 1, dtype=pl.Int64))


def _as_text(name: str, kind: type[pl.DataType]) -> str:
    return f"ifnull(replace({name}, :s, ' '), '')" if kind is pl.String else f"ifnull({name}, '')"


def _split(joined: bytes | None) -> pl.Series:
    texts = [] if joined is None else [joined.decode(errors="replace")]
    return pl.Series(texts, dtype=pl.String).str.split(_SEPARATOR).explode()


@contextmanager
def _reading(source: Input) -> Iterator[sqlite3.Connection]:
    try:
        if source not in _snapshots:
            _snapshots[source] = _snapshot(source)
        yield _snapshots[source]
    except sqlite3.Error as error:
        raise DataError(
            f"{source.name}: the database cannot be read ({error}); get a whole copy"
        ) from None


def _snapshot(source: Input) -> sqlite3.Connection:
    """A copy in memory. It goes by way of a private folder, where SQLite can apply the sidecars."""
    snapshot = sqlite3.connect(":memory:", check_same_thread=False)
    with tempfile.TemporaryDirectory(prefix="revisit-") as folder:
        copy = Path(folder, "history")
        if source.path and _is_unpacked(source.path):
            _copy_while_still(source.path.resolve(), copy)
        else:
            with copy.open("wb") as file:
                file.writelines(source.blocks())
        with closing(sqlite3.connect(copy)) as database:
            database.backup(snapshot)
    return snapshot


def _is_unpacked(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def _copy_while_still(original: Path, copy: Path) -> None:
    pairs = [(Path(f"{original}{end}"), Path(f"{copy}{end}")) for end in ("", *_SIDECARS)]
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt / 50)
        before = [_version(path) for path, _ in pairs]
        for path, target in pairs:
            target.unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(path, target)
        if before == [_version(path) for path, _ in pairs]:
            return
    raise DataError(f"{original}: it keeps changing while it is copied; close the browser")


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
