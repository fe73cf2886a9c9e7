"""Whole sessions, with the place of each model's first hit beside its offers."""

from heapq import nlargest
from math import inf

import numpy as np

from revisit_tools.evaluate.judge import Judge, Judged, first_hits
from revisit_tools.evaluate.sessions import Block
from revisit_tools.segment.columns import Bools, Ints, Records
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.record import Record, Visit
from revisit_tools.stream.streams import Visits


def show(
    stream: Visits,
    *,
    last: int = 5,
    user: str | None = None,
    session: int | None = None,
    since: float | None = None,
    until: float | None = None,
) -> list[Record]:
    """The `last` sessions that have visits which pass the filters, oldest first.

    A visit that is a case gets `hits`: by task and model, the place of the first hit, or None.
    """
    held: dict[int, Visit] = {}  # by line
    latest: list[tuple[int, Record]] = []

    def is_shown(visits: Records) -> Bools:
        shown = (visits["ts"] >= (-inf if since is None else since)) & (
            visits["ts"] < (inf if until is None else until)
        )
        shown &= session is None or visits["session"] == session
        return np.asarray(shown & (user is None or visits["user"] == judge.users.find(user)))

    def hold(batch: Batch, visits: Records) -> None:
        if len(rows := np.flatnonzero(is_shown(visits))):
            records = map(batch.records().__getitem__, rows.tolist())
            held.update(zip(visits["line"][rows].tolist(), records, strict=True))

    judge = Judge(stream, on_batch=hold)
    for block, judged in judge:
        rows = np.flatnonzero(is_shown(block.visits))
        lines, sessions = block.visits["line"][rows], block.firsts[rows]
        distinct, firsts = np.unique(sessions, return_index=True)
        for chosen in np.argsort(lines[firsts])[-last:]:
            record = _session(block, judged, rows[sessions == distinct[chosen]], held)
            latest.append((lines[firsts[chosen]], record))
        latest = nlargest(last, latest, key=lambda each: each[0])
        for line in lines.tolist():
            del held[line]
    return [record for _, record in reversed(latest)]


def _session(block: Block, judged: list[Judged], rows: Ints, held: dict[int, Visit]) -> Record:
    visits = [held[line] for line in block.visits["line"][rows].tolist()]
    for task, answers, _, by_label in judged:
        places = {label: first_hits(own, len(block.visits)) for label, own in by_label.items()}
        for row, visit in zip(rows, visits, strict=True):
            if answers.counts[row] and (labels := (visit.get("offers") or {}).get(task)):
                hits = {each: int(places[each][row]) or None for each in labels if each in places}
                visit.setdefault("hits", {})[task] = hits
    return {field: visits[0][field] for field in ("ts", "user", "session")} | {"visits": visits}
