"""The work of the hot calls, whatever queries they run, and the indexes that keep it small."""

import random

from palazzo.changes.models import MemoryChanges
from palazzo.changes.replies import KeptReplies
from palazzo.database.owner import connect_as_owner
from palazzo.entities.models.graph import GetOverview, QueryGraph
from palazzo.facts.models.reading import KgQuery, KgTimeline
from palazzo.mnestome.models.walks import Walk
from palazzo.palace.models.graph import BuildGraph, FindTunnels, GraphStats, Traverse
from palazzo.palace.models.tunnels import CreateTunnel
from palazzo.search.models.searching import Search
from palazzo.service import HANDLERS
from tests.mnestome import graphs

MOST_WORK = 400
# Pages count too: a lookup by the wrong index passes over entries without returning them.
ROWS_AND_PAGES_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_blocks_fetched(oid))::bigint FROM pg_class
    WHERE relnamespace = 'public'::regnamespace
"""
LOG_DELETIONS = """
    INSERT INTO change (tenant, kind, action, ids)
    SELECT $1, 'tunnel', 'delete', ARRAY[n::text] FROM generate_series(1, $2) AS n RETURNING 1
"""
NEW_TUNNEL = CreateTunnel(source_wing="w6", source_room="r19", target_wing="w5", target_room="last")

# Each call, and how to take away the index that it rests on, unless an earlier line has.
HOT_CALLS = [
    (Traverse(start_room="r1"), "ALTER TABLE room_node DROP CONSTRAINT room_node_pkey"),
    (FindTunnels(wing_a="w1"), None),
    (GraphStats(), None),
    (BuildGraph(limit=0), None),
    (NEW_TUNNEL, "DROP INDEX drawer_by_wing, drawer_by_room"),
    (KgTimeline(entity="Hub", limit=10), "DROP INDEX fact_by_subject"),
    (KgQuery(entity="n7", as_of="2020"), None),
    (GetOverview(node_limit=10), "DROP INDEX linked_drawer_by_time, entity_tally_by_rank"),
    (
        QueryGraph(operation="neighbors", node="n7", depth=1),
        "ALTER TABLE mention DROP CONSTRAINT mention_pkey; DROP INDEX mention_by_entity",
    ),
    (Search(query="word7"), "DROP INDEX drawer_terms_by_posting"),
    (Walk(start="n7", max_depth=2), "DROP INDEX mnest_by_key"),
    (MemoryChanges(limit=10), "DROP INDEX change_by_position"),
]


def fill(tenant, size, rooms):
    rng, numbers = random.Random(1), range(size)
    tenant.sql(LOG_DELETIONS, tenant.id, size)
    drawers = [{"wing": f"w{n % 7}", "room": f"r{n % rooms}", "content": f"word{n} [[n{n // 2}]]"} for n in numbers]
    tenant.import_drawers(drawers=[*drawers, {"wing": "w5", "room": "last", "content": "The last"}])
    tenant.kg_add_many(
        facts=[
            {"subject": "Hub", "predicate": "p", "object": f"n{n // 2}", "valid_from": year, "valid_to": year}
            for n in numbers
            for year in [str(1000 + n % 1000)]
        ]
    )
    graphs.load(tenant, [graphs.edge(f"n{n}", f"n{(n + 1) % size}", rng.random()) for n in numbers])
    tenant.run_jobs("fold", "word_counts")


def work_of(tenant, request):
    async def measure(caller):
        connection = await caller.connection()
        async with caller.savepoint(keep=False):
            before = await connection.fetchval(ROWS_AND_PAGES_READ)
            handler = HANDLERS[type(request)]
            await (
                KeptReplies().answer(caller, request, handler) if request.keeps_replies else handler(caller, request)
            )
            return await connection.fetchval(ROWS_AND_PAGES_READ) - before

    return tenant.as_caller(measure)


def test_hot_calls_read_a_small_part_of_a_tenant_until_their_indexes_are_dropped(fresh_address, serve):
    service = serve(fresh_address)
    larger, tenant = service.new_tenant(), service.new_tenant()
    fill(larger, 1200, rooms=1200)
    fill(tenant, 800, rooms=20)
    with connect_as_owner(fresh_address) as owner:
        owner.autocommit = True
        owner.execute("VACUUM ANALYZE")
        for request, _ in HOT_CALLS:
            # PostgreSQL may switch to a generic plan after five executions.
            assert max(work_of(tenant, request) for _ in range(7)) < MOST_WORK, request
        for request, drop in HOT_CALLS:
            if drop:
                owner.execute(f"{drop} CASCADE")
            assert work_of(tenant, request) > MOST_WORK, request
