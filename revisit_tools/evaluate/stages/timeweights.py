"""The `timeweights` records: one per interval and method."""

from collections.abc import Sequence

import numpy as np

from revisit_tools.evaluate.rates import Rates
from revisit_tools.evaluate.significance import LEVEL, holm
from revisit_tools.evaluate.stages.log import Log
from revisit_tools.evaluate.stages.methods import METHODS, Evidence
from revisit_tools.models.nb.fit import Fit
from revisit_tools.models.nb.model import SMOOTHING
from revisit_tools.models.nb.stages import Stages
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.record import Record, Stream
from revisit_tools.stream.times import DAY, format_date

_INTERVALS = (10, 20, 30, 40, 50, 60)
_SHORT_INTERVALS = (1, 2, 5)
_FEWEST_WEIGHTS = 3
_LONGEST_TRIAL = 30
_K = 3
_FITS_AT_ONCE = 32


def timeweights(
    stream: Stream,
    *,
    intervals: Sequence[int] = (),
    until: float | None = None,
    reference: int | None = None,
    top: int = 30,
    smoothing: float = SMOOTHING,
) -> list[Record]:
    """Weigh stages of each of `intervals` days by each method, try each, and mark the best.

    Stages are counted back from `until` (Unix seconds). The newest, of `reference` days or else
    one interval, is what the others are weighed against.
    """
    if (
        min([*intervals, 1 if reference is None else reference, top]) < 1
        or not 0 < smoothing < np.inf
    ):
        raise UsageError("--interval, --reference, --top and --smoothing must be above 0")
    study = _Study(Log(stream, until), reference, top, smoothing)
    records = [row for days in intervals or study.default_intervals() for row in study.rows(days)]
    _mark_best(records)
    return records


def trend(values: Sequence[float | None]) -> tuple[float | None, float | None]:
    """Pearson's r and p (equation 7) of values, newest first, against time. Skips a None."""
    from scipy.stats import pearsonr

    times = [-age for age, value in enumerate(values) if value is not None]
    known = [value for value in values if value is not None]
    if len(known) < _FEWEST_WEIGHTS or np.ptp(known) < 1e-9:
        return None, None
    r, p = pearsonr(times, known)
    return round(float(r), 6), round(float(p), 6)


class _Study:
    def __init__(self, log: Log, reference: int | None, top: int, smoothing: float) -> None:
        self._log, self._reference, self._top, self._smoothing = log, reference, top, smoothing
        self._days = log.end - log.begin
        self._trial_end = log.end - max(1, min(_LONGEST_TRIAL, self._days // 5))

    def default_intervals(self) -> list[int]:
        for intervals in (_INTERVALS, _SHORT_INTERVALS):
            if enough := [i for i in intervals if self._older(i, self._log.end) >= _FEWEST_WEIGHTS]:
                return enough
        needed = (self._reference or 1) + _FEWEST_WEIGHTS
        raise DataError(
            f"the log covers {self._days} day(s), and it takes {needed}; give more of it"
        )

    def rows(self, interval: int) -> list[Record]:
        log = self._log
        if self._older(interval, log.end) < 1:
            raise DataError(
                f"the log covers {self._days} day(s), too few for the reference and one stage of "
                f"{interval}; give a shorter --interval or --reference, or more of the log"
            )
        evidence = self._evidence(interval, log.end)
        if not evidence.usable:
            raise DataError(
                f"nothing to weigh by in stages of {interval} day(s): the newest needs sessions of "
                "three pages or more, and an older one needs visits; try a longer --interval or "
                "an --until before any outage"
            )
        reference, *older = self._described(evidence.stages)
        weighed = {method: evidence.weights(method) for method in METHODS}
        del evidence  # its tables are large, and the trial makes its own
        trials = self._trials(interval)
        rows = []
        for method, weights in weighed.items():
            r, p = trend(
                [w if stage["visits"] else None for w, stage in zip(weights, older, strict=True)]
            )
            row = {"interval": interval, "method": method, "until": self._date(log.end)}
            row |= {"weights": weights, "r": r, "p": p, "reference": reference, "stages": older}
            rows.append(row | trials[method])
        return rows

    def _older(self, interval: int, end: int) -> int:
        return (end - self._log.begin - (self._reference or interval)) // interval

    def _evidence(self, interval: int, end: int) -> Evidence:
        lengths = [self._reference or interval] + [interval] * self._older(interval, end)
        return Evidence(self._stages(end, lengths), self._top)

    def _stages(self, end: int, lengths: list[int]) -> Stages:
        return Stages(self._log.counts, end, lengths, self._smoothing)

    def _date(self, day: int) -> str:
        return format_date(self._log.counts.begin + day * DAY)

    def _described(self, stages: Stages) -> list[Record]:
        """Each stage's dates, visits, and precision on the reference when used alone (Table 1)."""
        edges, live = stages.edges, (np.flatnonzero(stages.visits[1:]) + 1).tolist()
        precision: dict[int, float] = {}
        for at in range(0, len(live), _FITS_AT_ONCE):
            fits = {str(t): Fit(stages.alone(t), [1.0]) for t in live[at : at + _FITS_AT_ONCE]}
            ledger = self._log.try_out(fits, edges[1], edges[0])
            sums = ledger.path_groups.precision_sums([_K])
            for (_, label, _), total in sums.items():
                precision[int(label)] = round(total / ledger.cases("path", label), 6)
        return [
            {
                "since": self._date(edges[t + 1]),
                "until": self._date(edges[t]),
                "visits": int(visits),
            }
            | (
                {"precision": precision.get(t, 0.0 if precision else None) if visits else None}
                if t
                else {}
            )
            for t, visits in enumerate(stages.visits)
        ]

    def _trials(self, interval: int) -> dict[str, Record]:
        """Everything fitted again on less of the log, and tried on the rest."""
        end = self._trial_end
        blank = dict.fromkeys(("trial_weights", "success", "unstaged", "gain", "gain_p"))
        trials = {method: {"trial_until": self._date(end), **blank} for method in METHODS}
        if self._older(interval, end) < 1 or not (evidence := self._evidence(interval, end)).usable:
            return trials
        weighed = {method: evidence.weights(method) for method in METHODS}
        del evidence
        in_use = self._stages(end, [interval] * self._older(interval, end))
        fits = {method: Fit(in_use, weights) for method, weights in weighed.items()}
        fits["unstaged"] = Fit(self._stages(end, [end]), [1.0])
        tallies = self._log.try_out(fits, end, self._log.end).tallies.get(("path", None))
        for method, trial in trials.items():
            trial["trial_weights"] = weighed[method]
            if tallies:
                trial["success"] = round(Rates(tallies, 0, method).mean, 6)
                trial["unstaged"] = round(Rates(tallies, 0, "unstaged").mean, 6)
            if tallies and method != "uniform":
                # Where traffic grows, large stages beat equal weights without any drift. One
                # stage of all the data does as well there, so a method has to beat that too.
                gains = [Rates(tallies, 0, method, less=rival) for rival in ("uniform", "unstaged")]
                trial["gain"] = round(min(gain.mean for gain in gains), 6)
                trial["gain_p"] = max(gain.p_value(4 * len(_INTERVALS)) for gain in gains)
        return trials


def _mark_best(records: list[Record]) -> None:
    tried = [record for record in records if record["gain_p"] is not None]
    for record, p in zip(tried, holm([record["gain_p"] for record in tried]), strict=True):
        record["gain_p"] = round(p, 6)
    better = [record for record in tried if record["gain"] > 0 and record["gain_p"] < LEVEL]
    uniform = [record for record in records if record["method"] == "uniform"]
    best = max(better or uniform, key=lambda record: record["success"] or 0)
    for record in records:
        record["best"] = record is best


def verdict(records: list[Record]) -> str:
    """The outcome, in one sentence."""
    best = next(record for record in records if record["best"])
    if best["success"] is None:
        return "The log is too short or too quiet to try the weights on, so they stay uniform."
    if best["method"] == "uniform":
        return "Weighting by time does not help here: no method is reliably better than none."
    return (
        f"Weighting by time helps here: {best['method']} weights on {best['interval']}-day "
        f"stages add {best['gain']:.3f} to success (p = {best['gain_p']:.3f})."
    )
