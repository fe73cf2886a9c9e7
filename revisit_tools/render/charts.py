"""Charts made of text, which read without colour."""

from collections.abc import Sequence
from itertools import pairwise

_EIGHTHS = " ▏▎▍▌▋▊▉"
_MARKS = "●○▲◇■□✕+"


def bar(share: float, width: int) -> str:
    """A bar that fills `share` of `width` cells."""
    whole, part = divmod(round(max(0.0, min(share, 1.0)) * width * 8), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def curves(
    series: dict[str, Sequence[tuple[float, float]]], width: int = 56, height: int = 10
) -> list[str]:
    """The lines of a plot of each named series of (x, y) points, with a key."""
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)

    def cell(x: float, y: float) -> tuple[int, int]:
        row = round((top - y) / ((top - bottom) or 1) * (height - 1))
        return round((x - left) / ((right - left) or 1) * (width - 1)), row

    grid = [[" "] * width for _ in range(height)]
    paths = [[cell(*point) for point in sorted(points)] for points in series.values()]
    for path in paths:
        for (x0, y0), (x1, y1) in pairwise(path):
            for x in range(x0, x1):
                grid[round(y0 + (y1 - y0) * (x - x0) / (x1 - x0))][x] = "·"
    marks = [_MARKS[index % len(_MARKS)] for index in range(len(paths))]
    for mark, path in zip(marks, paths, strict=True):
        for x, y in path:
            grid[y][x] = mark
    ticks = {0: f"{top:.3f}", height - 1: f"{bottom:.3f}"}
    return [
        *(f"{ticks.get(row, ''):>6} │{''.join(cells)}".rstrip() for row, cells in enumerate(grid)),
        f"{'':6} └{'─' * width}",
        f"{'':8}{left:<{width // 2}g}{right:>{width - width // 2}g}",
        *(f"{'':8}{mark} {name}" for mark, name in zip(marks, series, strict=True)),
    ]
