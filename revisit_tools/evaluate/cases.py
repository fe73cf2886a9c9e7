"""One flat record per case and model."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from revisit_tools.evaluate.judge import Judge, Judged, first_hits
from revisit_tools.evaluate.sessions import Block
from revisit_tools.segment.columns import Records
from revisit_tools.stream.record import Record
from revisit_tools.stream.streams import Visits

_ROWS_AT_A_TIME = 2048


def cases(stream: Visits, *, since: float | None = None) -> Iterator[list[Record]]:
    """Batches of rows, a session at a time as each one ends."""
    judge = Judge(stream, since)
    for block, judged in judge:
        rows = _rows(judge, block, judged)
        while batch := list(islice(rows, _ROWS_AT_A_TIME)):
            yield batch
        if block.is_before_pause:
            yield []
    judge.roster.require_offers()


def _rows(judge: Judge, block: Block, judged: list[Judged]) -> Iterator[Record]:
    visits, urls, firsts = block.visits, judge.urls.names, block.firsts
    order = np.lexsort((visits["line"], visits["line"][firsts], block.closed_by))
    tasks = [
        (
            each,
            np.where(each.answers.counts, each.scored, 0).tolist(),
            [(label, *_by_row(offers, len(visits), urls)) for label, offers in each.offers.items()],
        )
        for each in judged
    ]
    columns = visits[["ts", "user", "session", "url"]][order].tolist()
    steps = (order - firsts[order] + 1).tolist()
    for row, step, (ts, user, session, url) in zip(order.tolist(), steps, columns, strict=True):
        for each, scored, models in tasks:
            answers = [urls[answer] for answer in each.answers.of(row)] if scored[row] else []
            for label, lists, ranks in models[: scored[row]]:
                yield {
                    "ts": int(ts) if ts.is_integer() else ts,
                    "user": judge.users.names[user],
                    "session": session,
                    "step": step,
                    "url": urls[url],
                    "task": each.task,
                    "model": label,
                    "offered": len(lists.get(row, ())),
                    "hit": ranks[row] > 0,
                    "rank": ranks[row] or None,
                    "answers": answers,
                    "offers": lists.get(row, []),
                }


def _by_row(
    offers: Records, visits: int, urls: list[str]
) -> tuple[dict[int, list[str]], list[int]]:
    lists: dict[int, list[str]] = {}
    for row, url in offers[["at", "url"]].tolist():
        lists.setdefault(row, []).append(urls[url])
    return lists, first_hits(offers, visits).tolist()
