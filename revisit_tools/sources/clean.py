"""Step 1 of 3: one source to rows, by the rules that need only the line itself."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from revisit_tools.sources import archive
from revisit_tools.sources.cleaning.proxies import proxy_warning
from revisit_tools.sources.cleaning.requests import clean_requests
from revisit_tools.sources.cleaning.visits import clean_visits
from revisit_tools.sources.formats import Format
from revisit_tools.sources.frames import in_threads
from revisit_tools.sources.inputs import Input, Job
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.opening import Place, open_inputs, places_of
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import IS_PAGE, ROW, Cleaned
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN, Source

_ENOUGH_TO_JUDGE = 1000  # lines


def clean(source: Source, options: Options, ledger: Ledger | None = None) -> Iterator[pl.DataFrame]:
    """Frames of `ROW`, in the order of the input."""
    for place in places_of(source):
        yield from clean_place(place, options, ledger or Ledger())


def clean_place(
    place: Place, options: Options, ledger: Ledger, live: bool = False
) -> Iterator[pl.DataFrame]:
    if place.path != STDIN and archive.is_store(Path(place.path)):
        for rows in archive.read(Path(place.path), options):
            ledger.lines += rows["url"].count()
            yield (
                rows.with_columns(text="url", file=pl.lit(place.path)) if options.rejects else rows
            )
    else:
        for source, found in open_inputs(place, options, ledger, live):
            yield from _clean_input(source, found, ledger)


def _clean_input(source: Input, found: Format, ledger: Ledger) -> Iterator[pl.DataFrame]:
    options, is_log = source.options, found.family == "logs"

    def work(numbered: tuple[int, Job]) -> tuple[int | None, Cleaned]:
        number, job = numbered
        parsed = job()
        if is_log and number == 0:
            source.warnings += proxy_warning(parsed)
        first_time = parsed["ts"].first(ignore_nulls=True)
        cleaned = (clean_requests if is_log else clean_visits)(parsed, options)
        return first_time if isinstance(first_time, int) else None, cleaned

    file_start, lines, malformed = None, 0, 0
    jobs = enumerate(found.reader.read(source))
    for first_time, (rows, dropped) in (map if source.live else in_threads)(work, jobs):
        file_start = first_time if file_start is None else file_start
        read = rows.select(IS_PAGE.sum()).item() + dropped.height
        ledger.lines += read
        ledger.drop(dropped.with_columns(file=pl.lit(source.name)))
        lines += read
        malformed += _note_malformed(dropped, source, ledger)
        if lines >= _ENOUGH_TO_JUDGE and malformed == lines:
            break
        rows = rows.with_columns(file_start=pl.lit(file_start, pl.Int64), file=pl.lit(source.name))
        yield rows.select(*ROW, *["text", "file"] * bool(options.rejects))
    if 2 * malformed > lines:
        way_out = "--log-format" if is_log else "--time-format or --column"
        raise DataError(
            f"{source.name}: {malformed:,} of {lines:,} lines are malformed. Its first line is\n"
            f"  {source.first_line}\nSay how they are written with {way_out}"
        )
    ledger.warnings |= dict.fromkeys(source.warnings)


def _note_malformed(dropped: pl.DataFrame, source: Input, ledger: Ledger) -> int:
    malformed = dropped.filter(reason="malformed")
    for line, text in malformed.select("line", "text").head(1).iter_rows():
        ledger.first_malformed = ledger.first_malformed or f"{source.name}, line {line}"
        if source.options.strict:
            raise DataError(
                f"{source.name}, line {line} is malformed:\n  {text[:300]}\n"
                "Without --strict such lines are skipped"
            )
    return malformed.height
