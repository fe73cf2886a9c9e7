"""The documented rules, done the slow and obvious way, for the real code to be checked against."""

from collections import Counter
from math import log


def situation(visits, at):
    """The user's earlier visits, and the session and the trail as (so far, still to come)."""
    here = visits[at]

    def split(*same):
        own = [i for i, v in enumerate(visits) if all(v[f] == here[f] for f in ("user", *same))]
        return tuple([visits[i]["url"] for i in own if (i > at) == later] for later in (0, 1))

    earlier = [visit for visit in visits[:at] if visit["user"] == here["user"]]
    return earlier, split("session"), split("trail")


def barred(visits, at, task):
    _, (session, _), (trail, _) = situation(visits, at)
    return set({"page": trail[-2:], "next": session[-1:], "path": session}.get(task, ()))


def answers(visits, at, task):
    """The hits for an offer at this visit. With none, it is not a case."""
    earlier, (_, ahead), (_, trail_ahead) = situation(visits, at)
    possible = {
        "start": {visits[at]["url"]}
        & {v["url"] for v in earlier if v["start"] and visits[at]["start"]},
        "page": set(trail_ahead) & {visit["url"] for visit in earlier},
        "next": set(ahead[:1]),
        "item": set(ahead[:1]),
        "path": set(ahead[1:]),
    }
    return possible[task] - barred(visits, at, task)


def latest_distinct(urls):
    return list(dict.fromkeys(reversed(urls)))[:50]


class NaiveBayes:
    """`stage_of` gives a training visit's stage, or None if it is in none."""

    def __init__(self, training, stage_of=lambda ts: 0, smoothing=50):
        self.pairs, self.visits, self.sizes, sessions = Counter(), Counter(), Counter(), {}
        for visit in training:
            path = sessions.setdefault((visit["user"], visit["session"]), [])
            stage, b = stage_of(visit["ts"]), visit["url"]
            self.pairs.update((stage, a, b) for a in latest_distinct(path[:-1]) if a != b)
            self.visits[stage, b] += 1
            self.sizes[stage] += 1
            path.append(b)
        self.shares = {a: n / len(training) for a, n in Counter(v["url"] for v in training).items()}
        self.mu = {stage: smoothing * n / len(training) for stage, n in self.sizes.items()}

    def likelihood(self, t, a, b):
        return (self.pairs[t, a, b] + self.mu[t] * self.shares[a]) / (
            self.visits[t, b] + self.mu[t]
        )

    def scores(self, session, weights=(1,)):
        live = {t: weight for t, weight in enumerate(weights) if self.sizes[t] and weight}
        live = {t: weight / sum(live.values()) for t, weight in live.items()}
        path = [a for a in latest_distinct(session) if a in self.shares]
        priors = {
            b: sum(weight * self.visits[t, b] / self.sizes[t] for t, weight in live.items())
            for b in self.shares
        }
        return {
            b: log(prior)
            + sum(log(sum(w * self.likelihood(t, a, b) for t, w in live.items())) for a in path)
            for b, prior in priors.items()
            if prior and b not in session
        }
