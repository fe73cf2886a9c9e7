import random

import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

from tests.histories import history, last_scores

URLS = "abcdefgh"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("support", [2, 4])
def test_rules_agree_with_mlxtend(seed, support):
    rng = random.Random(seed)
    sets = [rng.sample(URLS, rng.randint(1, 5)) for _ in range(30)]
    current = rng.sample(URLS, 3)

    table = pd.DataFrame([{url: url in members for url in URLS} for members in sets])
    frequent = apriori(table, (support - 0.5) / len(sets), use_colnames=True, max_len=3)
    expected = {}
    for rule in association_rules(frequent, min_threshold=0).itertuples():
        if rule.antecedents <= set(current) and len(rule.consequents) == 1:
            (url,) = rule.consequents
            expected[url] = max(expected.get(url, 0), rule.confidence)
    assert expected

    sessions = " | ".join(" ".join(members) for members in [*sets, current])
    starts = last_scores(history(f"{sessions} x".upper()), "st-rules", support=support)
    assert starts == pytest.approx(expected)
    pages = last_scores(history(sessions), "pp-rules", support=support)
    assert pages == pytest.approx({u: c for u, c in expected.items() if u not in current[-2:]})
