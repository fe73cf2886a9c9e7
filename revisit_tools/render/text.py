"""Making users' text harmless on a terminal."""

import re

# Control characters, and the marks that reorder or break a line of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)
