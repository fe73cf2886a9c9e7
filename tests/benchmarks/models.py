"""Each model through the command: its speed, whether that stays level, and its memory."""

from revisit_tools.models import MODELS
from tests.benchmarks.timing import once, person_visits, row, site_visits, table, timed

SMALL, LARGE = 100_000, 1_000_000


def _cells(command, visits_of):
    once(f"{command} {visits_of(1000)}")  # compiles, where that is needed
    start_up = timed(f"{command} {visits_of(1000)}").seconds
    small, large = (timed(f"{command} {visits_of(size)}") for size in (SMALL, LARGE))
    # Start-up is taken out, or it would flatter the large run.
    growth = (large.seconds - start_up) / LARGE / ((small.seconds - start_up) / SMALL)
    return f"{LARGE / large.seconds / 1000:,.0f}", f"{growth:.2f}", f"{large.megabytes:,.0f}"


def main():
    columns = ("1,000 visits/s", "growth", "MB")
    table("Models", "Model", *(f"{who}: {c}" for who in ("Person", "Site") for c in columns))
    for model in MODELS:
        command = f"predict {model} -i"
        row(f"`{model}`", *_cells(command, person_visits), *_cells(command, site_visits))
