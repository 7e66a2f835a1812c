"""A kept reply is given again only while it is still true."""

import json

import pytest

from palazzo.changes import replies
from palazzo.database.owner import connect_as_owner
from palazzo.palace.models.graph import BuildGraph, GraphStats
from palazzo.service import HANDLERS
from tests.examples import seed_everything

FILE_BY_HAND = """
    WITH logged AS (
        INSERT INTO change (tenant, author, kind, action, ids) VALUES (%(tenant)s, 'a', 'drawer', 'add', '{}')
    )
    INSERT INTO drawer (tenant, id, wing, room, content, added_by, author)
    VALUES (%(tenant)s, 'slow', 'w', 'slow', 'x', 'a', 'a')
"""
SAME_ID_AGAIN = """
    WITH taken AS (DELETE FROM change RETURNING *)
    INSERT INTO change (tenant, id, at, author, kind, action, ids) OVERRIDING SYSTEM VALUE
    SELECT tenant, -1, at, author, kind, action, ids FROM taken
"""


@pytest.fixture
def computed(monkeypatch):
    """The tenants for which graph_stats was really computed."""
    tenants, handler = [], HANDLERS[GraphStats]

    async def counting(caller, request):
        tenants.append(caller.tenant)
        return await handler(caller, request)

    monkeypatch.setitem(HANDLERS, GraphStats, counting)
    return tenants


def test_a_read_is_computed_once_for_each_tenant_until_it_writes(tenant, other_tenant, computed):
    tenant.add_drawer("harbor", "tides", "One")
    assert [each.graph_stats().total_rooms for each in (tenant, other_tenant) * 2] == [1, 0, 1, 0]
    other_tenant.add_drawer("harbor", "cranes", "Two")
    assert [each.graph_stats().total_rooms for each in (tenant, other_tenant)] == [1, 1]
    assert computed == [tenant.id, other_tenant.id, other_tenant.id]


def test_no_write_leaves_a_stale_reply(tenant):
    requests = seed_everything(tenant)
    reads = [GraphStats(), BuildGraph()]

    def afresh(read):
        return json.loads(tenant.as_caller(lambda caller: HANDLERS[type(read)](caller, read)))

    seen = set()
    for write in (request for request in requests if not request.read_only):
        tenant.call(write)
        for read in reads:
            reply = tenant.call(read).model_dump_json()
            assert json.loads(reply) == afresh(read), write
            seen.add(reply)
    assert len(seen) > 10


def test_a_write_that_began_earlier_and_commits_later_is_seen(tenant):
    with connect_as_owner(tenant.service.address) as slow:
        slow.execute(FILE_BY_HAND, {"tenant": tenant.id})
        tenant.add_drawer("w", "quick", "x")
        assert tenant.graph_stats().total_rooms == 1
    assert tenant.graph_stats().total_rooms == 2


@pytest.mark.parametrize("is_folded", [False, True])
def test_a_restored_database_that_reaches_the_same_numbers_is_read_anew(tenant, is_folded):
    for room in ("before", "after"):
        for table in ("drawer", "cell_delta", "cell", "room_node", "change", "change_feed"):
            tenant.sql(f"DELETE FROM {table}")
        tenant.add_drawer("w", room, "x")
        tenant.sql(SAME_ID_AGAIN)
        if is_folded:
            tenant.run_jobs("fold")
        assert list(tenant.build_graph().nodes) == [room]


def test_an_erasure_that_leaves_as_many_changes_and_none_later_is_seen(tenant):
    tenant.add_drawer("secret", "plans", "x")
    tenant.add_drawer("open", "tides", "x")
    # As if that writer had begun after the erasure, and been admitted before it.
    tenant.sql("UPDATE change SET at = at + interval '1 hour'")
    assert list(tenant.build_graph().nodes) == ["plans", "tides"]
    tenant.memory_erase(wing="secret", dry_run=False)
    assert tenant.sql("SELECT count(*) FROM change") == [(2,)]
    assert list(tenant.build_graph().nodes) == ["tides"]


def test_agents_share_no_replies(tenant, computed):
    for agent in ("scout", "scribe", "scout"):
        tenant.with_key(agent=agent).graph_stats()
    assert len(computed) == 2


def test_a_large_reply_is_not_kept(tenant, other_tenant, computed, monkeypatch):
    monkeypatch.setattr(replies, "LARGEST_REPLY", 5000)
    tenant.import_drawers([{"wing": f"{wing:0100}", "room": "r", "content": "x"} for wing in range(50)])
    for each in (tenant, other_tenant) * 2:
        each.graph_stats()
    assert computed == [tenant.id, other_tenant.id, tenant.id]
