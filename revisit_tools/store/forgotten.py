"""What is left of forgotten rows: digests, by which they are known if they come again."""

import io
from hashlib import blake2b

import polars as pl

from revisit_tools.sources.frames import index_of
from revisit_tools.sources.rows import IDENTITY
from revisit_tools.store.archive import Manifest
from revisit_tools.store.change import Change

_FILE = "forgotten.arrow"


def digests_of(rows: pl.DataFrame, manifest: Manifest) -> pl.Series:
    """Not Polars' own hash, which may change from one version to the next."""
    salt = bytes.fromhex(manifest.salt)
    keys = rows.select(
        pl.concat_str(IDENTITY, separator="\n", ignore_nulls=True).cast(pl.Binary)
    ).to_series()
    digests = [int.from_bytes(blake2b(key, salt=salt, digest_size=8).digest()) for key in keys]
    return pl.Series("digest", digests, pl.UInt64)


def among(digests: pl.Series, rows: pl.DataFrame, manifest: Manifest) -> pl.Series:
    """Which rows were forgotten. The digests are sorted, so it hardly matters how many they are."""
    if digests.is_empty():
        return pl.repeat(False, rows.height, eager=True)
    return index_of(digests_of(rows, manifest), digests).is_not_null()


def load(manifest: Manifest) -> pl.Series:
    if not (manifest.folder / _FILE).exists():
        return pl.Series("digest", [], pl.UInt64)
    with manifest.reading(_FILE) as content:
        return pl.read_ipc(content).to_series()


def save(digests: pl.Series, change: Change) -> None:
    buffer = io.BytesIO()
    digests.sort().to_frame().write_ipc(buffer)  # in order of time they would tell something
    change.write(_FILE, buffer.getvalue())
