"""Every other command, output form and the Python API, against `jq -c .` on the same visits."""

from tests.benchmarks.timing import ROOT, made, once, person_visits, row, site_visits, table, timed

SIZES = (1_000, 100_000, 1_000_000)
_API = "import revisit_tools as r, sys; r.score(r.predict(r.read(sys.argv[1]), 'st-fr'))"


def _offers(model):
    return lambda size: made(f"{model}-{size}.jsonl", f"predict {model} -i {site_visits(size)}")


COMMANDS = {
    "ingest": site_visits,
    "sessionize": site_visits,
    "trails": site_visits,
    "trails --as csv": site_visits,
    "trails --as table": site_visits,
    "score": _offers("markov"),
    "score --cases": _offers("markov"),
    "score --by week": _offers("nb"),
    "timeweights": site_visits,
    "revisit stats": site_visits,
    "revisit paths": site_visits,
    "revisit show": _offers("markov"),
    "revisit suggest": person_visits,
    "revisit recommend": site_visits,
    "revisit report": site_visits,
    f'python -c "{_API}"': site_visits,
}


def main():
    table("Commands", "Command", *(f"{size:,} visits" for size in SIZES), "As fast as jq")
    peer = {}
    for command, visits_of in COMMANDS.items():
        once(f"{command} {visits_of(SIZES[0])}")
        timings = [timed(f"{command} {visits_of(size)}") for size in SIZES]
        largest = visits_of(SIZES[-1])
        jq = peer[largest] = peer.get(largest) or timed(f"jq -c . {largest}")
        name = "Python: `predict` and `score`" if _API in command else f"`{command}`"
        row(name, *timings, f"{jq.seconds / timings[-1].seconds:.2f}×")

    table("Start-up", "Work", "Time")
    four_stages = f"ingest {person_visits(1000)} | sessionize | predict st-fr | score"
    tab = f"source {ROOT}/completions/revisit.bash; COMP_WORDS=(predict s) COMP_CWORD=1; _revisit"
    row("Four stages on 1,000 visits", timed(four_stages))
    row("`predict --help`", timed("predict --help"))
    row("`revisit --help`", timed("revisit --help"))
    row("A Tab press in bash, with the shell's start", timed(tab))
    fresh_cache = "d=$(mktemp -d); trap 'rm -r $d' EXIT; NUMBA_CACHE_DIR=$d"
    row(
        "`blend`'s first run, which compiles",
        once(f"{fresh_cache} predict -i {person_visits(1000)}"),
    )
