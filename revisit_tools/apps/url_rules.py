"""Telling from a URL alone that it should not be suggested, published or prefetched."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from revisit_tools.stream.urls import split_url


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


# These match a whole segment of the path, or a whole key or value of the query, in lower case and
# without punctuation. So /users/sign_out and ?do=logOut match, and /blog/how-to-log-out does not.
_SEARCH_KEYS = _any_of("q s k wd nkw query search(query|term|text|string|for)?s? keywords? terms?")
_SEARCH_PLACES = _any_of("search(results?)? results? find suche recherche buscar")
_SIGN_OUT = _any_of(r"\w{0,10}(log|sign)(ged|ed)?(out|off) endsession abmelden deconnexion")
_HANDSHAKES = _any_of(
    r"\w{0,10}callback o?auth2? authori[sz]e (signin)?oidc saml2? sso openid(connect)? magic(link)?"
    r" (password)?reset(password|pass)? (email)?(verif(y|ication)|confirm(ation)?)(email|account)?"
    r" activat(e|ion)(account)? unsubscribe (accept)?invit(e|ation)s? token otp orderreceived"
)
_SECRET_KEYS = _any_of(
    r"\w*(token|nonce|secret|signature|password|sessid|sessionid|apikey|verifier) sig sid key otp"
    r" jwt auth(code|key)? ticket pwd saml(request|response|art) redirecturi sessionstate"
)
_BACK_OFFICE = _any_of(
    r"(wp|user|account|customer|member|admin)?(log|sign)(in|on|up) (wp|site|phpmy)?admin(istrator)?"
    r" register (my)?accounts? (lost|forgot|change)?password cpanel backend dashboard"
    r" (view|my|shopping)?(cart|basket) checkout preview(id)? xmlrpc private internal drafts? inbox"
    r" warenkorb kasse (mein)?konto anmelden panier (mon)?compte connexion carrito (mi)?cuenta"
)
# Deeper in a path these are often public, as in /docs/settings.
_OWN_AREAS = _any_of(
    r"my(page|profile|orders|settings)? me settings preferences profile messages? notifications"
    r" orders? invoices? billing manage(ment|r)? shared?"
)
_CHANGES = _any_of(
    r"add(to\w+)? delete remove\w* cancel destroy trash purge edit toggle (en|dis)able reboot"
    r" (un|up|down)?(vote|like|follow|block) mark(all)?(as)?(un)?read shutdown"
    r" (set|switch|change)(lang(uage)?|locale|currency|theme)"
)
# A prefetch that acts does harm and one that is left out does none, so any word of the path counts.
_ACTIONS = _any_of(
    r"(add|delete|remove|cancel)\w* del destroy trash purge clear empty edit update save submit"
    r" toggle switch set (en|dis)able (un|up|down)?(vote|like|follow|subscribe|block|lock|publish)"
    r" approve accept reject decline mark flag archive buy pay purchase order book redeem apply"
    r" send join leave downloads? export import run start stop restart go out redirect track click"
    r" api lang(uage)? locale currency theme"
)
_HARMLESS_KEYS = _any_of("p pageid paged? id cat(egory)? tag sort")

_JWT_OR_MAIL = re.compile(r"eyJ[\w-]{10,}\.|;jsessionid=|\w@[\w-]{1,63}\.[a-z]{2}", re.IGNORECASE)
_ADDRESS = re.compile(
    r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[\da-f]{4}(?::[\da-f]{0,4}){2,7}", re.IGNORECASE
)
# As in a link for sharing, which anyone who has it can open.
_RANDOM_ID = re.compile(r"/(?:[\da-f]{32}|(?=[^/]*\d[^/]*\d)(?=[^/]*[a-z][A-Z])[A-Za-z\d]{16})")
_LANGUAGE = re.compile(r"(?!m[ey])[a-z]{2}|(?:en|de|es|fr|pt|zh)[a-z]{2}")
_EXTENSION = re.compile(r"\.(?:php\d?|[sx]?html?|as[ph]x?|jsp|cgi|do|action|srf)$")
_PUNCTUATION = re.compile(r"[\W_]+")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ROUTING_KEYS = ("action", "do", "op", "cmd", "mode", "task", "route", "controller", "view", "page")
_SHORTEST_CODE = 12


class _Parts(NamedTuple):
    places: list[str]  # the path's segments, and what the query names in their stead
    query: dict[str, str]


def is_search(url: str) -> bool:
    places, query = _parts(url)
    return _has(_SEARCH_KEYS, query) or _has(_SEARCH_PLACES, places if query else places[:-1])


def is_one_time(url: str) -> bool:
    """It signs out, is a step of signing in, or holds a token or someone's mail address."""
    places, query = _parts(url)
    has_code = "code" in query and ("state" in query or len(query["code"]) >= _SHORTEST_CODE)
    return (
        has_code
        or _has(_SIGN_OUT, [*places, *query])
        or _has(_SECRET_KEYS, query)
        or _has(_HANDSHAKES, places)
        or bool(_JWT_OR_MAIL.search(unquote(split_url(url)[1])))
    )


def acts(url: str) -> bool:
    """Opening it changes something."""
    places, query = _parts(url)
    return _has(_CHANGES, [*places, *query])


def is_revealing(url: str) -> bool:
    """The URL itself gives something away: what was searched for, a secret, or an address."""
    path = unquote(split_url(url)[1])
    return (
        bool(_RANDOM_ID.search(path) or _ADDRESS.search(path)) or is_one_time(url) or is_search(url)
    )


def is_publishable(url: str) -> bool:
    places, query = _parts(url)
    path = split_url(url)[1] or "/"
    # A browser reads //host and /\host as another site, and skips tabs and newlines in a URL.
    is_plain = path[0] == "/" and not re.search(r"^//|\\|/\.", unquote(path)) and path.isprintable()
    is_web = url.lower().startswith(("/", "http://", "https://"))
    area = [place for place in places[:2] if not _LANGUAGE.fullmatch(place)][:1]
    is_private = _has(_BACK_OFFICE, [*places, *query]) or _has(_OWN_AREAS, area)
    return is_web and is_plain and not (is_private or acts(url) or is_revealing(url))


def only_reads(url: str) -> bool:
    """Fetching it is not likely to do anything."""
    places, query = _parts(url)
    words = map(str.lower, _WORDS.findall(unquote(split_url(url)[1])))
    return all(map(_HARMLESS_KEYS.fullmatch, query)) and not _has(_ACTIONS, [*words, *places])


def _parts(url: str) -> _Parts:
    path, _, query = split_url(url)[1].lower().partition("?")
    pairs = {_PUNCTUATION.sub("", key): value for key, value in parse_qsl(query, True)}
    segments = "/".join([unquote(path), *(pairs.get(key, "") for key in _ROUTING_KEYS)]).split("/")
    places = (_PUNCTUATION.sub("", _EXTENSION.sub("", segment)) for segment in segments)
    return _Parts(list(filter(None, places)), pairs)


def _has(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    return any(map(pattern.fullmatch, texts))
