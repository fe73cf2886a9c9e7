"""CSV and its kin, with commas, semicolons, tabs or bars, and perhaps a title above the header."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple

import polars as pl

from revisit_tools.sources.frames import read_cells, rewrite
from revisit_tools.sources.reading.inputs import Input, Job
from revisit_tools.sources.tables.columns import find_columns, needed_columns
from revisit_tools.sources.tables.table import read_table
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import LONGEST_LINE

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30


class _Header(NamedTuple):
    text: str
    separator: str
    names: list[str]


def recognises(source: Input) -> bool:
    return any(find_columns(header.names, source) for header in _headers(source))


def read(source: Input) -> Iterator[Job]:
    headers = list(_headers(source)) or [_Header("", ",", [])]
    widest = max(headers[: len(_SEPARATORS)], key=lambda header: len(header.names))
    header = next((each for each in headers if find_columns(each.names, source)), widest)
    columns = needed_columns(header.names, source)
    loads = (partial(_load, *block, header, columns, source) for block in _records(header, source))
    return read_table(loads, columns, source)


def _headers(source: Input) -> Iterator[_Header]:
    for line, separator in product(source.sample[:_TITLE_LINES], _SEPARATORS):
        with suppress(csv.Error):
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield _Header(line, separator, [name.strip() for name in names])


def _records(header: _Header, source: Input) -> Iterator[tuple[int, bytes]]:
    """What follows the header, in blocks that do not end inside quotes, with their first lines."""
    line, held, below_header = 1, b"", False
    for block in source.whole_lines():
        held += block
        while held and not below_header:
            text, _, held = held.partition(b"\n")
            below_header = text.decode(errors="replace").strip("\r\0") == header.text
            line += 1
        if header.separator == "\t" or held.count(b'"') % 2 == 0 or len(held) > 2 * LONGEST_LINE:
            yield line, held
            line, held = line + held.count(b"\n"), b""
    yield line, held


def _load(
    line: int, block: bytes, header: _Header, columns: dict[str, str], source: Input
) -> pl.DataFrame:
    schema = dict.fromkeys([*map(str, range(len(header.names))), "surplus"], pl.String)
    try:
        cells = read_cells(
            block,
            separator=header.separator,
            # Between tabs, a quote is more often a part of a title.
            quote_char=None if header.separator == "\t" else '"',
            schema=schema,
            truncate_ragged_lines=True,
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        raise DataError(_quoting_fault(line, block, header, source)) from None
    fields = {f: _bare(cells.to_series(header.names.index(name))) for f, name in columns.items()}
    if any(cells.str.contains("\ufffd", literal=True).any() for cells in fields.values()):
        source.warnings.append(
            f"{source.name} is not UTF-8, so some letters are lost; "
            "name its encoding, such as --encoding cp1252"
        )
    url = pl.col("url")
    return (
        cells.select(pl.row_index("line").cast(pl.Int64) + line, "surplus", **fields)
        .filter(pl.any_horizontal(pl.col(list(fields)) != ""), url.ne_missing(columns["url"]))
        # A separator too many has moved the cells, so none of them can be trusted.
        .with_columns(
            url=pl.when(pl.col("surplus").fill_null("").str.strip_chars() == "").then(url)
        )
    )


def _bare(cells: pl.Series) -> pl.Series:
    """Without padding, or the quotes that padding or tabs have hidden from the parser."""
    cells = cells.str.strip_chars()
    return rewrite(
        cells,
        cells.str.starts_with('"') & cells.str.contains('^"(?:[^"]|"")*"$'),
        lambda quoted: quoted.str.head(-1).str.slice(1).str.replace_all('""', '"', literal=True),
    )


def _quoting_fault(line: int, block: bytes, header: _Header, source: Input) -> str:
    texts = pl.Series(block.decode(errors="replace").split("\n")).str.strip_chars_end()
    between = pl.escape_regex(header.separator)
    cell = f'(?:"(?:[^"]|"")*"|[^"{between}]*)'
    index = (~texts.str.contains(f"^{cell}(?:{between}{cell})*$")).arg_max() or 0
    return (
        f"{source.name}, line {line + index}: a quote is out of place; "
        'put such a cell in quotes and double those inside it: "a 5"" disk"'
    )
