"""Noticing a log that names a proxy where it should name the visitors."""

import polars as pl

from revisit_tools.sources.cleaning.visitors import addresses

_FEW_ADDRESSES, _NEARLY_ALL = 3, 0.9
# One person at one address has a browser or two; a proxy passes on everyone's.
_ENOUGH_REQUESTS, _MANY_AGENTS = 20, 5


def proxy_warning(requests: pl.DataFrame) -> list[str]:
    if requests.height < _ENOUGH_REQUESTS or "agent" not in requests.columns:
        return []
    clients = addresses(requests["client"])
    busiest = clients.drop_nulls().value_counts(sort=True).head(_FEW_ADDRESSES)
    from_them = clients.is_in(busiest["client"].implode())
    agents = requests["agent"].filter(from_them).n_unique()
    if (
        from_them.sum() < _NEARLY_ALL * requests.height
        or agents < _MANY_AGENTS + busiest.height - 1
    ):
        return []
    return [
        "nearly all requests come from a few addresses, most likely a proxy or CDN, so visitors "
        "are run together; log X-Forwarded-For, or name the right field with --client-field"
    ]
