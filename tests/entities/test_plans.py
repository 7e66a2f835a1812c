import random
from itertools import product

import pytest

from palazzo.database.owner import connect_as_owner
from palazzo.entities import graph, rollups
from palazzo.entities.models.entries import ListEntries, WriteEntry
from palazzo.entities.models.graph import DrawDiagram, QueryGraph
from palazzo.service import HANDLERS

TABLES = ["drawer", "entity", "mention", "linked_drawer", "entity_tally", "hub_pair", "hallway"]
# Index entries count too: a lookup by the wrong index passes over them without fetching a row.
PAGES_READ = """
    SELECT sum(pg_stat_get_xact_blocks_fetched(indexrelid)) + sum(DISTINCT pg_stat_get_xact_blocks_fetched(indrelid))
    FROM pg_index WHERE indrelid = ANY($1::text[]::regclass[])
"""


def pages_read(tenant, work):
    async def measure(caller):
        connection = await caller.connection()
        before = await connection.fetchval(PAGES_READ, TABLES)
        await work(caller)
        return await connection.fetchval(PAGES_READ, TABLES) - before

    return tenant.as_caller(measure)


def load(tenant, entries):
    """Every entry names the hub, and two of as many other entities as there are entries."""
    rng = random.Random(1)
    texts = [f"[[Hub]] [[n{number}]] [[n{rng.randrange(entries)}]]" for number in range(entries)]
    tenant.import_drawers(drawers=[{"wing": "w", "room": "r", "content": text} for text in texts])
    tenant.run_jobs("hallways")


def test_a_hub_of_a_tenant_that_the_statistics_do_not_know_is_never_read_whole(fresh_address, serve, monkeypatch):
    monkeypatch.setattr(graph, "MAX_CLUSTER_NODES", 20)
    service = serve(fresh_address, hub_mentions=50)
    known, new = service.new_tenant(), service.new_tenant()
    load(known, 100)
    with connect_as_owner(fresh_address) as owner:
        for table in TABLES:
            owner.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = off); ANALYZE {table}")
    load(new, 1000)
    for request in [
        WriteEntry(content="[[Hub]] [[n1]] [[n2]] [[New]]"),
        QueryGraph(operation="neighbors", node="Hub", node_limit=10, limit=5),
        QueryGraph(operation="neighbors", node="n1", depth=1),
        QueryGraph(operation="path", from_="Hub", to="n7"),
        DrawDiagram(node="n1", node_limit=10),
        ListEntries(entity="Hub", limit=5),
    ]:
        assert pages_read(new, lambda caller, request=request: HANDLERS[type(request)](caller, request)) < 700, request
    assert pages_read(new, rollups.fold_batch) < 700


def test_a_cluster_whose_page_is_full_is_counted_only_up_to_its_bound(tenant, monkeypatch):
    monkeypatch.setattr(graph, "MAX_CLUSTER_NODES", 300)
    texts = ["[[Hub]] " + " ".join(f"[[n{number}-{link}]]" for link in range(9)) for number in range(200)]
    tenant.import_drawers(drawers=[{"wing": "w", "room": "r", "content": text} for text in texts])
    cluster = tenant.memory_cluster(node="Hub", node_limit=10)
    assert not cluster.total_is_exact
    assert 300 < cluster.total_nodes <= 1 + 200 + 2 * 300


@pytest.mark.parametrize("seed", range(3))
def test_a_short_page_of_a_cluster_agrees_with_a_long_one(tenant, monkeypatch, seed):
    rng, names = random.Random(seed), [f"[[n{number}]]" for number in range(14)]
    texts = [f"{number} {' '.join(rng.sample(names, 7))}" for number in range(25)]
    texts += [f"[[n0]] [[rare{number}]]" for number in range(3)]
    rng.shuffle(texts)
    tenant.import_drawers(drawers=[{"wing": "w", "room": "r", "content": text} for text in texts])
    for most_nodes, depth in product(range(20, 48, 3), (2, 4)):
        monkeypatch.setattr(graph, "MAX_CLUSTER_NODES", most_nodes)
        short, long = (tenant.memory_cluster(node="n0", depth=depth, node_limit=limit) for limit in (3, 100))
        assert short.nodes == long.nodes[:3]
        assert short.total_is_exact == long.total_is_exact
        assert short.total_nodes == long.total_nodes if long.total_is_exact else short.total_nodes > most_nodes
