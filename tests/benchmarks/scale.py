"""Memory and time on long logs, many pages and one endless session. Needs 10 GB of disk."""

from tests.benchmarks.timing import FOLDER, made, once, row, site_log, site_visits, table

_STAGES = ("ingest", "sessionize", "trails", "predict st-fr", "score")
_FREEZE = "--freeze 2026-09-01"


def _stage_by_stage(lines):
    log = source = site_log(lines, visitors=lines // 20, pages=5_000)
    timings = {"ingest < LOG": once(f"cat {log} | ingest")}
    for number, stage in enumerate(_STAGES):
        timings[stage] = once(f"{stage} -i {source} > stage-{number % 2}")
        source = f"stage-{number % 2}"
    for name in ("stage-0", "stage-1"):
        (FOLDER / name).unlink()
    return timings


def long_logs():
    table("Long logs", "Stage", "2M lines, 100,000 visitors", "20M lines, 1M visitors", "Time")
    short, long = _stage_by_stage(2_000_000), _stage_by_stage(20_000_000)
    for stage, timing in short.items():
        row(f"`{stage}`", timing, long[stage], f"{long[stage].seconds / timing.seconds:.1f}×")


def naive_bayes():
    table(
        "`nb` on eleven months of 3M visits to 50,000 pages", "Work", "Time and memory", "Offers/s"
    )
    visits = site_visits(3_000_000, pages=50_000, days=365, drift=0.001)
    for command in ("predict nb", f"predict nb {_FREEZE}"):
        timing = once(f"{command} -i {visits} | grep -c offers > count")
        row(f"`{command}`", timing, f"{int((FOLDER / 'count').read_text()) / timing.seconds:,.0f}")
    row("`timeweights`", once(f"timeweights {visits}"), "")
    for size in (10_000, 100_000):
        # Ten visits a second from just before midnight, so that nb has a day to learn from.
        one_session = f'{{ts: (85900 + . / 10), user: "me", url: "/\\(. * . % {size // 3})"}}'
        session = made(f"session-{size}.jsonl", f"seq {size} | jq -c '{one_session}'")
        row(f"one session of {size:,} visits", once(f"predict nb -i {session} | score"), "")
