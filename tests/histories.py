"""Small histories, written by hand or drawn at random, and ways to run models on them."""

import random

from revisit_tools import batched, predict, trails, visits_of

T0 = 1_700_006_400  # a UTC midnight
DAY = 86400


def history(text, user="me", begin=T0, pause=3600):
    """`A b c | B` is two sessions. A capital is typed, so it starts a trail; the URL is /a."""
    return [
        {
            "ts": begin + number * pause + step,
            "user": user,
            "url": f"/{word.lower()}",
            "transition": "typed" if word[0].isupper() else "link",
        }
        for number, session in enumerate(text.split("|"))
        for step, word in enumerate(session.split())
    ]


def crowd(*sessions, begin=T0):
    """Each session by a user of its own, a minute after the one before."""
    return [
        visit
        for number, text in enumerate(sessions)
        for visit in history(text, f"user {begin} {number}", begin + 60 * number)
    ]


def random_history(seed, visits=300, users=3, urls=12):
    """With repeats, equal times, interleaved tabs and pauses of up to days."""
    rng, ts, made = random.Random(seed), T0, []
    pages = [f"https://{'ab'[n % 2]}.example/{n}" for n in range(urls)]
    for _ in range(visits):
        ts += rng.choices((0, 5, 100, 2000, 100_000), (10, 60, 20, 7, 2))[0]
        visit = {"ts": ts, "user": f"u{rng.randrange(users)}"}
        visit["url"] = pages[int(urls * rng.random() ** 2)]
        visit["transition"] = rng.choices(("link", "typed", "reload"), (12, 4, 1))[0]
        made.append(visit | ({"referrer": rng.choice(pages)} if rng.random() < 0.3 else {}))
    return made


def with_trails(visits):
    return list(visits_of(trails(batched(visits))))


def predicted(visits, *models, batch=1024, **options):
    return list(visits_of(predict(batched(visits, batch), *models, **options)))


def only(by_task):
    """What the one model of a visit's `offers`, `scores` or `reasons` has."""
    ((values,),) = (by_model.values() for by_model in by_task.values())
    return values


def last_scores(text, model, **options):
    """The model's own ranking at the last visit, by URL without its slash, best first."""
    visits = history(text) if isinstance(text, str) else text
    last = predicted(visits, model, **{"k": 9, "scores": True, "fill": False} | options)[-1]
    urls = [url.removeprefix("/") for url in only(last["offers"])]
    return dict(zip(urls, only(last["scores"]), strict=True))
