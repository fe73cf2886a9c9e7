"""JSON lines as CSV."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from revisit_tools.render.text import printable
from revisit_tools.stream.jsonl import decode


def csv_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The header names every field of every record, so the records wait on disk until the end."""
    columns: dict[str, Any] = {}
    with tempfile.TemporaryFile() as spool:
        for chunk in chunks:
            spool.write(chunk)
            for line in chunk.splitlines():
                columns.update(orjson.loads(line))
        if columns:
            yield _csv([columns])
        spool.seek(0)
        for records in decode(iter(lambda: b"".join(spool.readlines(1 << 16)), b"")):
            yield _csv(map(record.get, columns) for record in records)


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = printable(value)
        # A spreadsheet would run these as formulas.
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    if isinstance(value, dict | list | bool):
        return printable(orjson.dumps(value).decode())
    return value
