"""The score records: one per task, group, k and model."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

from revisit_tools.evaluate.cases import NO_OFFER, Grouping, require_offers
from revisit_tools.evaluate.rates import Rates
from revisit_tools.evaluate.roster import Roster
from revisit_tools.evaluate.significance import holm
from revisit_tools.evaluate.tally import Ledger, Tally, tally
from revisit_tools.models.catalogue import parameters_of
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.listing import listed
from revisit_tools.stream.record import Record, Stream
from revisit_tools.tasks import TASKS

BASELINE = "recent"

log = logging.getLogger(__name__)


def score(
    stream: Stream,
    *,
    k: int | Sequence[int] = (),
    against: str | None = None,
    by: Grouping | None = None,
    since: float | None = None,
) -> list[Record]:
    """Score all offers in the stream, whatever wrote them, against answers found in the visits.

    `k` scores prefixes of the lists. Each model is compared with the one labelled `against`, by
    default `recent`. Only cases from `since` (Unix seconds) on count.
    """
    ks = listed(k)
    if min(ks, default=1) < 1:
        raise UsageError("-k must be 1 or more")
    return summarize(tally(stream, k=ks, by=by, since=since), against)


def summarize(ledger: Ledger, against: str | None = None) -> list[Record]:
    _check(ledger, against)
    records: list[Record] = []
    for task in filter(ledger.roster.labels.__contains__, TASKS):
        ks = ledger.ks or [ledger.roster.longest(task)]
        groups = sorted(group for each, group in ledger.tallies if each == task)
        if not groups:
            log.info("no visit is a case of the %s task (%s)", task, TASKS[task].question)
        _note_short_lists(ledger.roster, task, max(ks))
        precision = ledger.path_groups.precision_sums(ks) if task == "path" and ks[0] else {}
        for group in groups:
            for cutoff, k in enumerate(ks):
                rows = _compared(
                    ledger, task, group, cutoff, k, against or _baseline(ledger.roster, task)
                )
                for row in rows if task == "path" else ():
                    row["precision"] = precision.get((group, row["model"], k), 0) / row["cases"]
                records += rows
    return [{field: _rounded(value) for field, value in row.items()} for row in records]


def _baseline(roster: Roster, task: str) -> str:
    """The plainest label of `recent`, which a flag such as --no-fill changes too."""
    labels = [label for label in roster.labels[task] if label.partition(" ")[0] == BASELINE]
    return min(labels, key=len, default=BASELINE)


def _note_short_lists(roster: Roster, task: str, k: int) -> None:
    shortest = min(roster.labels[task], key=lambda label: roster.lengths[task, label])
    if 0 < (length := roster.lengths[task, shortest]) < k:
        log.info(
            "%s never offers more than %s; for a fair match, add -k %s", shortest, length, length
        )


def _check(ledger: Ledger, against: str | None) -> None:
    require_offers(ledger.roster)
    labels = list(dict.fromkeys(sum(ledger.roster.labels.values(), ())))
    if against is not None and against not in labels:
        raise UsageError(f"--against: no model is labelled {against!r}; choose from {labels}")
    for task in ledger.roster.labels:
        if max(ledger.ks, default=0) > (longest := ledger.roster.longest(task)):
            raise UsageError(
                f"-k {max(ledger.ks)} is beyond the longest {task} list, which has {longest}; "
                f"run predict with -k {max(ledger.ks)}"
            )
    if not ledger.tallies:
        questions = "; ".join(f"{t} asks {TASKS[t].question}" for t in ledger.roster.labels)
        raise DataError(
            f"no visit is a case ({questions}); give a longer history, or an earlier date"
        )


def _compared(
    ledger: Ledger, task: str, group: Any, cutoff: int, k: int, against: str
) -> list[Record]:
    """The rows of all the models of one task and group, at one k."""
    tallies = ledger.tallies[task, group]
    rows: list[Record] = []
    for label in ledger.roster.labels[task]:
        if own := [each for each in tallies if label in each.labels]:
            row: Record = {"task": task, "model": label, "params": parameters_of(label)}
            row |= {ledger.by: group} if ledger.by else {}
            rows.append(row | _measures(own, label, cutoff, k, ledger.visits[task, group, label]))
    rivals = [row for row in rows if row["model"] != against]
    if len(rivals) < len(rows):
        gains = [Rates(tallies, cutoff, row["model"], less=against) for row in rivals]
        p_values = holm([gain.p_value(len(rivals)) for gain in gains])
        for row, gain, p in zip(rivals, gains, p_values, strict=True):
            row |= {"against": against, "difference": gain.mean, "p": p}
    return rows


def _measures(tallies: list[Tally], label: str, cutoff: int, k: int, visits: int) -> Record:
    rates = Rates(tallies, cutoff, label)
    places: Counter[int] = Counter()
    choices: Counter[int | None] = Counter()
    for each in tallies:
        places.update(each.places[each.labels.index(label)])
        choices.update(each.choices)
    cases = places.total()
    low, high = rates.interval() or (None, None)
    return {
        "k": k,
        "cases": cases,
        "users": len(rates.cases),
        "success": rates.mean,
        "low": low,
        "high": high,
        "resampled": rates.resampled,
        "pooled": float(rates.hits.sum()) / cases,
        "mrr": sum(places[place] / place for place in range(1, k + 1)) / cases,
        "case_share": cases / visits,
        "empty": places[NO_OFFER] / cases,
        "trivial": sum(choices[count] for count in range(k + 1)) / cases,
    }


def _rounded(value: Any) -> Any:
    return round(value, 6) if isinstance(value, float) else value
