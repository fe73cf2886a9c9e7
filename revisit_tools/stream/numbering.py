"""Small whole numbers for users and URLs."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice


class Numbering:
    """Gives each name the next free id when it is first seen."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names: list[str] = []
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        self.ids_of(names)

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[type["Numbering"], tuple[list[str]]]:
        return Numbering, (self.names,)

    def ids_of(self, names: Iterable[str]) -> list[int]:
        ids = list(map(self._ids.__getitem__, names))
        if new := len(self._ids) - len(self.names):
            self.names += reversed(list(islice(reversed(self._ids), new)))
        return ids

    def find(self, name: str) -> int | None:
        return self._ids.get(name)
