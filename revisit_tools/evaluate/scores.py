"""The score records: one per task, group, k and model."""

import logging
from collections.abc import Sequence
from typing import Any, get_args

from revisit_tools.evaluate.judge import Roster
from revisit_tools.evaluate.significance import holm
from revisit_tools.evaluate.standings import Standings
from revisit_tools.evaluate.tally import A_MONDAY, WEEK, Grouping, Measure, Tallies
from revisit_tools.models.catalogue import parameters_of
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.listing import listed
from revisit_tools.stream.record import Record
from revisit_tools.stream.streams import Visits
from revisit_tools.stream.times import format_day
from revisit_tools.tasks import TASKS

BASELINE = "recent"

log = logging.getLogger(__name__)


def score(
    stream: Visits,
    *,
    k: int | Sequence[int] = (),
    against: str | None = None,
    measure: Measure = "success",
    by: Grouping | None = None,
    since: float | None = None,
) -> list[Record]:
    """Score all offers in the stream, whatever wrote them, against answers found in the visits.

    `k` scores prefixes of the lists. Each model's `measure` is compared with that of the one
    labelled `against`, by default `recent`. Only cases from `since` (Unix seconds) on count.
    """
    ks = listed(k)
    if min(ks, default=1) < 1:
        raise UsageError("-k must be 1 or more")
    for flag, value, kind in (("--measure", measure, Measure), ("--by", by or "user", Grouping)):
        if value not in get_args(kind):
            raise UsageError(f"{flag} cannot be {value!r}; choose from {', '.join(get_args(kind))}")
    return summarize(Tallies(by, ks, measure).count(stream, since), against)


def summarize(tallies: Tallies, against: str | None = None) -> list[Record]:
    _check(tallies, against)
    records: list[Record] = []
    for task in tallies.roster.tasks:
        ks, groups = tallies.ks or [tallies.roster.longest(task)], _groups(tallies, task)
        if not groups:
            log.info("no visit is a case of the %s task (%s)", task, TASKS[task].question)
        _note_short_lists(tallies.roster, task, max(ks))
        precision = tallies.path_groups.precision_sums(ks) if task == "path" else {}
        for name, group in groups:
            for cutoff, k in enumerate(ks):
                standings = Standings(tallies, task, group, cutoff)
                rows: list[Record] = [
                    {"task": task, "model": label, "params": parameters_of(label)}
                    | ({tallies.by: name} if tallies.by else {})
                    | standings.measures(label)
                    for label in filter(standings.has_cases, tallies.roster.labels(task))
                ]
                _compare(rows, standings, against or _baseline(tallies.roster, task))
                for row in rows if task == "path" else ():
                    row["precision"] = precision.get((group, row["model"], k), 0) / row["cases"]
                records += rows
    if not records:
        asks = "; ".join(f"{task} asks {TASKS[task].question}" for task in tallies.roster.tasks)
        raise DataError(f"no visit is a case ({asks}); give a longer history, or an earlier date")
    return [{field: _rounded(value) for field, value in row.items()} for row in records]


def _groups(tallies: Tallies, task: str) -> list[tuple[str, int]]:
    """Those that have cases, each with its name and in the order of the names."""

    def name_of(group: int) -> str:
        if tallies.by == "user":
            return tallies.users.names[group]
        if tallies.by == "week":
            return format_day(group * WEEK + A_MONDAY)
        return "later" if group else "first"

    own = (each.totals.total() for each in tallies.tallies.values() if each.task == task)
    return sorted({(name_of(group), group) for keys, _ in own for group in set(keys[0].tolist())})


def _compare(rows: list[Record], standings: Standings, against: str) -> None:
    rivals = [
        row
        for row in rows
        if row["model"] != against and standings.has_cases(row["model"], against)
    ]
    gains = [standings.rates(row["model"], row["measure"], less=against) for row in rivals]
    p_values = holm([gain.p_value(len(rivals)) for gain in gains])
    for row, gain, p in zip(rivals, gains, p_values, strict=True):
        row |= {"against": against, "difference": gain.rate, "p": p}


def _baseline(roster: Roster, task: str) -> str:
    """The plainest label of `recent`, which a flag such as --no-fill changes too."""
    labels = [label for label in roster.labels(task) if label.partition(" ")[0] == BASELINE]
    return min(labels, key=len, default=BASELINE)


def _note_short_lists(roster: Roster, task: str, k: int) -> None:
    shortest = min(roster.labels(task), key=lambda label: roster.lengths[task, label])
    if 0 < (length := roster.lengths[task, shortest]) < k:
        log.info(
            "%s never offers more than %s; for a fair match, add -k %s", shortest, length, length
        )


def _check(tallies: Tallies, against: str | None) -> None:
    tallies.roster.require_offers()
    labels = list(dict.fromkeys(label for _, label in tallies.roster.first_lines))
    if against is not None and against not in labels:
        raise UsageError(f"--against: no model is labelled {against!r}; choose from {labels}")
    for task in tallies.roster.tasks:
        if max(tallies.ks, default=0) > (longest := tallies.roster.longest(task)):
            raise UsageError(
                f"-k {max(tallies.ks)} is beyond the longest {task} list, which has {longest}; "
                f"run predict with -k {max(tallies.ks)}"
            )


def _rounded(value: Any) -> Any:
    return round(value, 6) if isinstance(value, float) else value
