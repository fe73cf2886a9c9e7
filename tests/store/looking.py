"""Two views of a store: what `ingest` makes of it, and what is on the disk."""

from revisit_tools.store.ingest import ingest
from revisit_tools.stream.streams import visits_of


def visits_in(*sources, **options):
    return list(visits_of(ingest(*sources, **options)))


def files_in(store):
    return {path.name: path.read_bytes() for path in store.iterdir() if path.stat().st_size}
