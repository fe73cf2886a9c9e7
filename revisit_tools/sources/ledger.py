"""The account of a run: how far it is, and what became of every line."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

import orjson
import polars as pl

from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import REASONS
from revisit_tools.stream.replacing import replacing

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self) -> None:
        self.lines = self.visits = self.late = 0
        self.dropped = Counter(dict.fromkeys(REASONS, 0))
        self.skipped: list[str] = []
        self.warnings: dict[str, None] = {}
        self.first_malformed = ""
        self.bytes_read = self.bytes_known = 0
        self.when_read: Callable[[], None] = lambda: None
        self._rejects: BinaryIO | None = None

    @contextmanager
    def kept_for(self, options: Options) -> Iterator[None]:
        """Write --rejects and --summary, and sum up, if the block ends well."""
        with ExitStack() as files:
            summary = options.summary and files.enter_context(replacing(options.summary))
            if options.rejects:
                self._rejects = files.enter_context(replacing(options.rejects))
            yield
            counts = {"lines": self.lines, "visits": self.visits, "dropped": self.dropped}
            if self.late:
                counts["late"] = self.late
            if summary:
                summary.write(orjson.dumps(counts, option=orjson.OPT_APPEND_NEWLINE))
        log.info("%s", self.totals())

    def watching(self, file: BinaryIO, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Count how much of the file has gone into these blocks."""
        before = self.bytes_read
        for block in blocks:
            if file.seekable():
                self.bytes_read = before + os.lseek(file.fileno(), 0, os.SEEK_CUR)
            yield block

    def sift(self, rows: pl.DataFrame, reason: pl.Expr) -> pl.DataFrame:
        """The rows that have no reason to be dropped. The others are booked."""
        reasons = rows.with_columns(reason)["reason"]
        if reasons.null_count() == rows.height:
            return rows
        self.drop(
            rows.with_columns(reasons).filter(reasons.is_not_null(), pl.col("url").is_not_null())
        )
        return rows.filter(reasons.is_null())

    def drop(self, lines: pl.DataFrame) -> None:
        self.dropped.update(dict(lines["reason"].value_counts().iter_rows()))
        if self._rejects:
            rejects = lines.select("file", "line", "reason", "text")
            self._rejects.write(rejects.write_ndjson().encode())

    def warn(self) -> None:
        """Say once what the reading has turned up."""
        if count := self.dropped["malformed"]:
            lines = "1 malformed line was" if count == 1 else f"{count:,} malformed lines were"
            log.warning(
                "%s skipped, the first at %s; --rejects FILE lists them",
                lines,
                self.first_malformed,
            )
        if self.skipped:
            others = f" and {len(self.skipped) - 3:,} more" * (len(self.skipped) > 3)
            log.warning(
                "skipped for their unknown format: %s%s", ", ".join(self.skipped[:3]), others
            )
        for warning in self.warnings:
            log.warning("%s", warning)

    def totals(self) -> str:
        parts = [f"{self.lines:,} lines gave {self.visits:,} visits"]
        if reasons := [f"{count:,} {why}" for why, count in self.dropped.most_common() if count]:
            parts.append(f"dropped {', '.join(reasons)}")
        if self.late:
            parts.append(f"{self.late:,} came late and took the time of the visit before")
        return "; ".join(parts)
