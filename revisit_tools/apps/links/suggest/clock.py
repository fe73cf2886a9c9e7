"""What time it is for a history, which may have a wrong date in it, or lie wholly in the future."""

from bisect import bisect_right

from revisit_tools.stream.times import DAY

LATEST_VISITS = 50  # among which wrong dates are looked for

_SKEW = DAY  # as from a time zone that was misread
_LEAP = 365 * DAY


def believable(times: list[float], now: float) -> int:
    """How many of a history's latest times to believe.

    A few in the future are wrong. If all are, it is the clock, and only those after a leap.
    """
    if past := bisect_right(times, now + _SKEW):
        return past
    leaps = (at for at in range(1, len(times)) if times[at] - times[at - 1] > _LEAP)
    return next(leaps, len(times))
