"""Finding pages by a few words, whatever their case or accents, and despite a slip of the hand."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

_WORD = re.compile(r"\w+")
_ALIKE = 0.75


def matches(words: Sequence[str], titles: Mapping[str, str]) -> list[str]:
    """The URLs, in their order, that have every word in them or in their title."""
    if not words:
        return list(titles)
    texts = [_plain(f"{url} {title}") for url, title in titles.items()]
    found = list(zip(titles, texts, strict=True))
    for word in map(_plain, words):
        exact = [each for each in found if word in each[1]]
        found = exact or _near(word, found)
    return [url for url, _ in found]


def _near(word: str, found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    known = set(_WORD.findall(" ".join(text for _, text in found)))
    alike = [each for each in known if abs(len(each) - len(word)) <= 2 and not each.isdigit()]
    closest = get_close_matches(word, alike, 1, _ALIKE)
    return [each for each in found if closest[0] in each[1]] if closest else []


def _plain(text: str) -> str:
    text = unquote(text)
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return text.casefold()
