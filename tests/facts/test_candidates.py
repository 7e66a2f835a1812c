"""The names that kg_query offers for one that has no facts, against a plain reference."""

import random

import pytest

from palazzo.entities.names import name_key
from palazzo.facts import reading

WORDS = "the of who running runs café cafe c++ 1.5 v1.5 a-b <b> o'neil 東京 東京都 Москва --- x@y.org &amp; İz".split()  # noqa: SIM905


@pytest.mark.parametrize("most_listed", [3, 2000])
def test_candidates_are_the_first_names_that_hold_the_words_whole(tenant, monkeypatch, most_listed):
    monkeypatch.setattr(reading, "MOST_NAMES_LISTED", most_listed)
    rng = random.Random(1)
    names = [" ".join(rng.choices(WORDS, k=rng.randint(3, 5))) for _ in range(150)]
    tenant.kg_add_many(facts=[{"subject": name, "predicate": "is", "object": "0"} for name in names])
    keys = sorted(set(map(name_key, names)))
    offered = 0
    for asked in [*(word for word in WORDS if len(word) >= 3), *(" ".join(rng.choices(WORDS, k=2)) for _ in range(40))]:
        expected = [key for key in keys if f" {name_key(asked)} " in f" {key} "][:5]
        reply = tenant.tool("mempalace_kg_query", entity=asked)
        found = (
            [reply["entity"]] if "resolved_from" in reply else [each["name"] for each in reply.get("candidates", [])]
        )
        assert list(map(name_key, found)) == expected, asked
        offered += len(found)
    assert offered > 100
