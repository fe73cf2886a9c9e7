"""Making users' text harmless, and their URLs short."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from revisit_tools.stream.urls import host_of, split_url

# Control characters, and the marks that reorder or break a line of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOISE = re.compile(r"^https?://(?:www\.)?")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def href(url: str) -> str | None:
    """The URL as the target of a link, or None: any scheme but http and https could run code."""
    is_web = url.lower().startswith(("http://", "https://"))
    return quote(url, safe="%/:?#[]@!$&()*+,;=~", errors="replace") if is_web else None


def short_url(url: str) -> str:
    """The URL as people say it."""
    return _NOISE.sub("", url)


def short_steps(urls: list[str]) -> list[str]:
    """The URLs, with those on the first one's host as bare paths."""
    host = host_of(urls[0])
    rest = (
        split_url(url)[1] or "/" if host_of(url) == host else short_url(url) for url in urls[1:]
    )
    return [short_url(urls[0]), *rest]


def tab_separated(fields: Iterable[str]) -> bytes:
    return "\t".join(map(printable, fields)).encode() + b"\n"
