"""The work of a call must not grow with the tenant, whatever the planner knows. Work is counted in rows read."""

import pytest

from palazzo.database.owner import connect_as_owner
from palazzo.facts.models.reading import KgQuery, KgTimeline
from palazzo.facts.models.writing import KgAdd, KgAddMany, KgSupersede
from palazzo.palace.models.imports import ImportDrawers
from palazzo.service import HANDLERS

BATCH = 1000
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relname ~ '^(fact|entity|earlier_belief|drawer|mention)'
"""


def rows_read(tenant, request):
    async def work(caller):
        connection = await caller.connection()
        before = await connection.fetchval(ROWS_READ)
        await HANDLERS[type(request)](caller, request)
        return await connection.fetchval(ROWS_READ) - before

    return tenant.as_caller(work)


def chain(start):
    links = range(start, start + BATCH)
    return KgAddMany(
        facts=[{"subject": f"n{n}", "predicate": "p", "object": f"n{n + 1}", "source_file": "f"} for n in links]
    )


@pytest.mark.parametrize("statistics", ["none", "of a few rows", "of another tenant"])
def test_a_new_tenant_is_not_read_whole_for_each_fact(fresh_address, serve, statistics):
    service = serve(fresh_address)
    tenant = service.new_tenant()
    if statistics == "of another tenant":
        service.new_tenant().call(chain(0))
    else:
        for number in range(8):  # Enough to make the plans generic.
            tenant.kg_add("first", "p", f"value {number}", source_file="f")
    if statistics != "none":
        with connect_as_owner(fresh_address) as owner:
            owner.execute("ANALYZE entity, fact, fact_source, earlier_belief")

    # The last is a repeat. A plan that scans reads at least BATCH / 2 rows for each fact.
    for start in (0, BATCH, 0):
        assert rows_read(tenant, chain(start)) < 100 * BATCH
    tenant.run_jobs("fold")
    for request in (
        KgAdd(subject="n5", predicate="p", object="n9"),
        KgSupersede(subject="n7", predicate="p", old_object="n8", new_object="n9"),
        KgQuery(entity="n5", as_of="2024"),
        KgQuery(entity="nobody"),
        KgTimeline(entity="n5", known_at="2999"),
    ):
        assert rows_read(tenant, request) < BATCH / 2, request
    with connect_as_owner(fresh_address) as owner:
        owner.autocommit = True
        owner.execute("VACUUM ANALYZE fact")
    assert max(rows_read(tenant, KgQuery(entity="n5", as_of="2024")) for _ in range(8)) < BATCH / 2


def test_linked_drawers_and_then_facts_outgrow_the_statistics_of_a_few_rows(fresh_address, serve):
    tenant = serve(fresh_address).new_tenant()
    for number in range(8):
        tenant.add_drawer("wing", "room", f"[[first]] and [[value {number}]]")
    with connect_as_owner(fresh_address) as owner:
        owner.execute("ANALYZE")

    notes = ImportDrawers(drawers=[{"content": f"[[n{n}]] knows [[n{n + 1}]]"} for n in range(BATCH)])

    assert rows_read(tenant, notes) < 100 * BATCH
    assert rows_read(tenant, chain(0)) < 100 * BATCH
