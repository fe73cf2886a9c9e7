"""The pipeline against GoAccess, DuckDB and jq, each run beside it on the same file."""

import shlex

from tests.benchmarks.timing import FOLDER, made, row, site_log, table, timed

PIPELINE = "ingest {} | sessionize | predict st-fr | score"
GOACCESS = "goaccess {} --log-format=COMBINED --no-progress -o goaccess.json 2>/dev/null"

# It only parses, drops assets, sessionizes and writes JSON.
_QUERY = r"""
COPY (
  WITH visits AS (
    SELECT epoch(strptime(c3[2:], '%d/%b/%Y:%H:%M:%S'))::BIGINT AS ts,
           c0 || ' ' || hash(c9) AS user, split_part(c5, ' ', 2) AS url, c8 AS referrer
    FROM read_csv('LOG', delim = ' ', quote = '"', header = false, auto_detect = false, columns = {
      c0: TEXT, c1: TEXT, c2: TEXT, c3: TEXT, c4: TEXT,
      c5: TEXT, c6: INT, c7: TEXT, c8: TEXT, c9: TEXT})
    WHERE c6 < 400 AND NOT regexp_matches(c5, '\.(css|js|png|jpg|woff2|txt)[? ]')
  ), marked AS (
    SELECT *, coalesce(ts - lag(ts) OVER (PARTITION BY user ORDER BY ts) > 1800, true) AS opens
    FROM visits
  )
  SELECT * EXCLUDE opens, sum(opens::INT) OVER (PARTITION BY user ORDER BY ts) AS session
  FROM marked ORDER BY ts
) TO 'duckdb.jsonl' (FORMAT json)
"""
SHAPES = {
    "usual": {"visitors": 100_000, "pages": 5_000},
    "few users and pages": {"visitors": 20, "pages": 30},
    "many users and pages": {"visitors": 1_000_000, "pages": 200_000},
    "long sessions": {"visitors": 2_000, "pages": 5_000, "session_pages": 300},
}


def _compare(work, ours, name, theirs):
    timing = timed(ours)
    row(work, timing, name, theirs, f"{theirs.seconds / timing.seconds:.1f}×")


def _duckdb(log):
    query = _QUERY.replace("LOG", log)
    program = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false;' + sys.argv[1])"
    return timed(f"python -c {shlex.quote(program)} {shlex.quote(query)}")


def main():
    table("Against peers", "Work", "revisit", "Peer", "Its time", "Ours is as fast")
    for lines in (2_000_000, 200_000, 2_000):
        log = site_log(lines, visitors=lines // 20, pages=5_000)
        goaccess = timed(GOACCESS.format(log))
        _compare(f"`ingest`, {lines:,} lines", f"ingest {log}", "GoAccess", goaccess)
        _compare("the pipeline, the same", PIPELINE.format(log), "GoAccess", goaccess)

    log = site_log(2_000_000, **SHAPES["usual"])
    packed = made(f"{log}.gz", f"gzip -c {log}")
    goaccess = timed(f"zcat {packed} | {GOACCESS.format('-')}")
    _compare("`ingest`, 2,000,000 lines, gzip", f"ingest {packed}", "zcat, GoAccess", goaccess)
    for name, shape in list(SHAPES.items())[1:]:
        other = site_log(2_000_000, **shape)
        goaccess = timed(GOACCESS.format(other))
        _compare(f"`ingest`, {name}", f"ingest {other}", "GoAccess", goaccess)
        _compare("the pipeline, the same", PIPELINE.format(other), "GoAccess", goaccess)

    sessionized = f"ingest {log} | sessionize > ours.jsonl"
    _compare("`ingest | sessionize`, 2,000,000 lines", sessionized, "DuckDB", _duckdb(log))
    visits = made(f"{log}.ingested", f"ingest {log}")
    _compare("`sessionize`, their visits", f"sessionize {visits}", "jq", timed(f"jq -c . {visits}"))
    for name in ("ours.jsonl", "duckdb.jsonl", "goaccess.json"):
        (FOLDER / name).unlink()
