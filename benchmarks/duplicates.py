"""Finding duplicates among 250,000 entities, and how right the rules are on lists of real names."""

import csv
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.harness import Bench, BenchTenant
from benchmarks.palace import zipf_weights
from palazzo.duplicates import rules
from palazzo.entities.names import name_key

ENTITIES = 250_000
WORDS = 60_000
NEAR_COPIES = 0.03
KINDS = ["concept", "person", "org", "place", "project"]
PAGE = "/api/memory/duplicates"

_SCAN_TIMEOUT = 600

# The parts of a syllable, the most common first. The two leading commas make many syllables end on their vowel.
_SYLLABLE = (
    "t,s,r,n,l,m,d,c,p,b,h,g,k,f,v,w,j,z,st,ch,br,tr,sh,th,gr,cr,pl,cl,fr,pr,dr,bl,sp,fl,sc,gl,wh,qu,y,x",
    "a,e,i,o,u,ia,ea,ou,y,ee,ai,ie,oo,io,au,ei,oa,ue",
    ",,n,r,s,l,t,m,nd,ng,ck,nt,rt,d,ll,st,x,rd,ss,k,p",
)

_PLAIN_TRIGRAMS = """
    SELECT count(*), count(*) FILTER (WHERE a.entity = b.entity)
    FROM listed AS a JOIN listed AS b ON a.name % b.name AND a.line < b.line
"""


def generate(entities: int) -> list[str]:
    """Names of one to four invented words. Sounds and words are Zipf-skewed, and 3% are another name with a slip."""
    rng = random.Random(5)
    sounds = [(choices, zipf_weights(len(choices))) for choices in (part.split(",") for part in _SYLLABLE)]
    distinct: dict[str, None] = {}
    while len(distinct) < WORDS:
        distinct["".join(rng.choices(of, cum_weights=by)[0] for of, by in sounds * rng.randint(1, 3))] = None
    words, by_word = list(distinct), zipf_weights(WORDS)
    names: list[str] = []
    taken: set[str] = set()
    while len(names) < entities:
        if names and rng.random() < NEAR_COPIES:
            copied = rng.choice(names)
            name = rng.choice([copied + "s", copied[:-1], copied.replace(" ", "", 1), copied.replace(" ", "-", 1)])
        else:
            name = " ".join(rng.choices(words, cum_weights=by_word, k=rng.randint(1, 4)))
        if (name := name.strip()) and name not in taken:
            taken.add(name)
            names.append(name)
    return names


def load(bench: Bench, tenant: BenchTenant, names: list[str], kinds: list[str]) -> None:
    with bench.owner() as owner:
        owner.execute(
            "INSERT INTO entity (tenant, name, key, kind)"
            " SELECT %s, * FROM unnest(%s::text[], %s::text[], %s::text[]) ON CONFLICT DO NOTHING",
            [tenant.id, names, [name_key(name) for name in names], kinds],
        )


def listed_pairs(tenant: BenchTenant) -> Iterator[tuple[str, str, str]]:
    cursor = ""
    while cursor is not None:
        page = tenant.request("GET", f"{PAGE}?limit=200" + (f"&cursor={cursor}" if cursor else ""))
        yield from ((pair["a"]["name"], pair["b"]["name"], pair["reason"]) for pair in page["items"])
        cursor = page["nextCursor"]


def wait_for_scan(tenant: BenchTenant) -> None:
    """Asks the list, because `status` counts the whole backlog and would compete with the scan."""
    deadline = time.monotonic() + _SCAN_TIMEOUT
    while tenant.request("GET", f"{PAGE}?limit=1")["pending"]:
        if time.monotonic() > deadline:
            raise RuntimeError(f"the scan did not end: {tenant.status().failing_jobs}")
        time.sleep(0.2)


def time_scan_and_review(bench: Bench) -> None:
    tenant = bench.new_tenant("duplicates")
    names = generate(bench.scaled(ENTITIES))
    rng = random.Random(2)
    with bench.serving():
        with bench.owner() as owner:
            # The scan is held back until the load's other upkeep is done, so that it is timed alone.
            owner.execute("SELECT pg_advisory_lock(%s, hashtext(%s))", [tenant.id, rules.LOCK])
            load(bench, tenant, names, rng.choices(KINDS, weights=[6, 2, 1, 1, 1], k=len(names)))
            while tenant.status().backlog["mentions"]:
                time.sleep(1)
        started = time.perf_counter()
        wait_for_scan(tenant)
        bench.report(f"full scan of {len(names):,} entities", time.perf_counter() - started, "s", at_most=30)
        reasons = Counter(reason for *_, reason in listed_pairs(tenant))
        print("  " + ", ".join(f"{pairs:,} {reason}" for reason, pairs in reasons.items()))

        first_page = partial(tenant.request, "GET", PAGE)
        bench.time("the first page of duplicates", first_page, target_ms=20)
        cursor = None
        for _ in range(min(50, reasons.total() // 200 - 1)):
            cursor = tenant.post("memory_duplicates", limit=200, cursor=cursor)["nextCursor"]
        bench.time("a page far down the list", partial(tenant.post, "memory_duplicates", cursor=cursor), target_ms=20)

        numbers = count()

        def merge_and_undo() -> None:
            pair = pairs[next(numbers) % len(pairs)]
            tenant.request("POST", f"{PAGE}/merge", {"winnerId": pair["a"]["id"], "loserId": pair["b"]["id"]})
            tenant.request("POST", f"{PAGE}/unmerge", {"entity": pair["b"]["id"]})

        pairs = first_page()["items"]
        bench.time("a merge and its undoing", merge_and_undo, runs=30)


@dataclass
class Tally:
    true_pairs: int = 0
    flagged: int = 0
    correct: int = 0

    def add(self, true_pairs: int, flagged: int, correct: int) -> None:
        self.true_pairs += true_pairs
        self.flagged += flagged
        self.correct += correct

    def __str__(self) -> str:
        precision, recall = self.correct / max(1, self.flagged), self.correct / self.true_pairs
        return f"{self.correct:>3} of {self.flagged:>3}: precision {precision:.1%}, recall {recall:.1%}"


def plain_trigrams(bench: Bench, rows: list[dict[str, str]]) -> tuple[int, int]:
    """How many pairs pg_trgm alone flags at 0.85, and how many rightly."""
    with bench.owner() as owner:
        owner.execute("CREATE TEMP TABLE listed (line serial, entity text, name text)")
        with owner.cursor().copy("COPY listed (entity, name) FROM STDIN") as copy:
            for row in rows:
                copy.write_row((row["entity"], row["name"]))
        owner.execute("CREATE INDEX ON listed USING gin (name gin_trgm_ops)")
        owner.execute("SET pg_trgm.similarity_threshold = 0.85; SET enable_seqscan = off")
        ((flagged, correct),) = owner.execute(_PLAIN_TRIGRAMS).fetchall()
    return flagged, correct


def measure_quality(bench: Bench, folder: Path) -> None:
    """Each list is a tenant of concepts. Names with one key become one entity, and so are no pair that we flag."""
    totals = {"Palazzo": Tally(), "pg_trgm at 0.85": Tally()}
    flagged_by_reason, correct_by_reason = Counter[str](), Counter[str]()
    with bench.serving():
        for file in sorted(folder.glob("*.csv")):
            with file.open(encoding="utf-8", newline="") as lines:
                rows = list(csv.DictReader(lines))
            thing = {row["name"]: row["entity"] for row in rows}
            true_pairs = sum(size * (size - 1) // 2 for size in Counter(row["entity"] for row in rows).values())
            tenant = bench.new_tenant(file.stem)
            load(bench, tenant, list(thing), ["concept"] * len(thing))
            tenant.wait_for_jobs()
            verdicts = [(reason, thing[a] == thing[b]) for a, b, reason in listed_pairs(tenant)]
            flagged_by_reason.update(reason for reason, _ in verdicts)
            correct_by_reason.update(reason for reason, is_right in verdicts if is_right)
            ours = len(verdicts), sum(is_right for _, is_right in verdicts)
            for (method, total), counts in zip(totals.items(), (ours, plain_trigrams(bench, rows)), strict=True):
                total.add(true_pairs, *counts)
                print(f"  {file.stem:<12} {method:<16} {Tally(true_pairs, *counts)}")
    for method, total in totals.items():
        print(f"  {'all':<12} {method:<16} {total}")
    total = totals["Palazzo"]
    for reason, flagged in flagged_by_reason.items():
        print(f"  {'all':<12} {reason:<16} {Tally(total.true_pairs, flagged, correct_by_reason[reason])}")
    for method, total in totals.items():
        precision, recall = (60, 24) if method == "Palazzo" else (None, None)
        bench.report(f"precision on real names, {method}", 100 * total.correct / total.flagged, "%", at_least=precision)
        bench.report(f"recall on real names, {method}", 100 * total.correct / total.true_pairs, "%", at_least=recall)


def run(bench: Bench) -> None:
    time_scan_and_review(bench)
    if data := os.environ.get("PALAZZO_TEST_DATA"):
        measure_quality(bench, Path(data) / "names")
    else:
        print("  precision and recall are left out: PALAZZO_TEST_DATA does not name the folder of public data sets")
