"""Arguments that take one value or several."""

from collections.abc import Iterable
from typing import Any


def listed(values: Any) -> list[Any]:
    """Text is one value, and NumPy's numbers become Python's."""
    values = values.tolist() if hasattr(values, "tolist") else values
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)
