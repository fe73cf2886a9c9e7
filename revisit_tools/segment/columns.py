"""Visits as an array of numbers, which is what models and scores work on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from revisit_tools.segment.sessions import Places
from revisit_tools.segment.trails import Trails
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.numbering import Numbering

Records: TypeAlias = NDArray[Any]  # a structured array
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]

NONE = -1  # in place of an id


def record_type(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


VISIT = record_type(
    ts="f8",
    line="i8",  # its place in the stream, from 1
    user="i8",
    url="i8",
    nth="i8",  # which of the user's sessions it is in, from 1
    session="i8",  # the number that the record gives it
    trail="i8",
    opens="?",  # whether it is its session's first
    start="?",
)


def paired(high: Ints, low: Ints) -> Ints:
    """One number for two ids, either of which may be NONE."""
    return (high + 1) << 32 | (low + 1)


def session_keys(visits: Records) -> Ints:
    return paired(visits["user"], visits["nth"])


class Columns:
    """Turns the batches of one stream into arrays of VISIT, deriving what they lack."""

    def __init__(self) -> None:
        self._trails = Trails()
        self.sessions = self._trails.sessions
        self.users, self.urls = self.sessions.users, Numbering()
        self.lines = 0

    def of(self, batch: Batch) -> tuple[Records, Places]:
        places, visits = self._trails.place(batch), np.zeros(len(batch), VISIT)
        visits["line"] = np.arange(self.lines, self.lines + len(batch)) + 1
        columns = {field: batch.column(field) for field in ("ts", "session", "trail", "start")}
        columns |= {"user": places.users, "nth": places.nths, "opens": places.opens}
        for field, values in (columns | {"url": self.urls.ids_of(batch.column("url"))}).items():
            visits[field] = np.fromiter(values, VISIT[field], len(batch))
        self.lines += len(batch)
        return visits, places
