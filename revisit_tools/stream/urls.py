"""The parts of a record's URL, which is absolute or a bare path."""

import re

_PARTS = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*://([^/?#]*))?(.*)", re.DOTALL)


def split_url(url: str) -> tuple[str, str]:
    """The host (empty for a bare path), and the path with its query. Never fails."""
    match = _PARTS.match(url)
    assert match
    return match[1] or "", match[2]


def host_of(url: str) -> str:
    return split_url(url)[0]
