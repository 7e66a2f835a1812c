"""The room graph that SQL computes, held against one computed plainly from the drawers."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from itertools import combinations

import pytest

from palazzo.errors import NotFound
from tests.support.running import eventually

WINGS = ["Harbor", "harbor", "my-app", "my_app", "orchard", "zoo", "Étang", "quay", "mill"]
ROOMS = ["budget", "Budget", "general", "tides", "été", "a b", "ovens", "gears", "bells", "dives", "日誌", "z"]


@dataclass
class Filed:
    wing: str
    room: str
    hall: str
    day: date | None


def plain_nodes(drawers):
    return {
        room: {
            "wings": sorted({drawer.wing for drawer in here}),
            "halls": sorted({drawer.hall for drawer in here} - {""}),
            "count": len(here),
            "dates": sorted({drawer.day for drawer in here} - {None})[-5:],
        }
        for room in sorted({drawer.room for drawer in drawers})
        for here in [[drawer for drawer in drawers if drawer.room == room]]
    }


def plain_edges(nodes):
    return [
        {"room": room, "wing_a": a, "wing_b": b, "hall": hall, "count": node["count"]}
        for room, node in nodes.items()
        for a, b in combinations(node["wings"], 2)
        for hall in node["halls"] or [""]
    ]


def plain_walk(nodes, start, max_hops):
    found = {start: (0, None)}
    for hop in range(1, max_hops + 1):
        reach = {wing for room in found for wing in nodes[room]["wings"]}
        for room, node in nodes.items():
            if room not in found and (via := sorted(reach & set(node["wings"]))):
                found[room] = (hop, via)
    return sorted((hop, -nodes[room]["count"], room, via) for room, (hop, via) in found.items())


def wing_key(wing):
    return wing.lower().replace("-", "_")


def check(tenant, drawers, rng):
    nodes = plain_nodes(drawers)
    edges = plain_edges(nodes)
    offset, limit = rng.randint(0, len(edges)), rng.randint(1, 12)
    graph = tenant.build_graph(limit=limit, offset=offset).model_dump()
    assert list(graph["nodes"].items()) == list(nodes.items())
    assert (graph["edges"], graph["total_edges"]) == (edges[offset : offset + limit], len(edges))
    assert graph["next_offset"] == (offset + limit if offset + limit < len(edges) else None)
    compact = tenant.build_graph(limit=0)
    assert (compact.edges, compact.total_edges, compact.next_offset) == ([], len(edges), None)

    start, hops = rng.choice(ROOMS), rng.randint(1, 5)
    if start in nodes:
        walk = plain_walk(nodes, start, hops)
        for skip, size in [(0, 50), (rng.randint(0, len(walk)), rng.randint(1, 4))]:
            page = tenant.traverse(start, hops, limit=size, offset=skip)
            found = [(each.hop, -each.count, each.room, each.connected_via) for each in page.items]
            assert (found, page.total) == (walk[skip : skip + size], len(walk))
    else:
        with pytest.raises(NotFound):
            tenant.traverse(start)

    shared = {room: node for room, node in nodes.items() if len(node["wings"]) > 1}
    wanted = rng.sample(WINGS, rng.randint(0, 2))
    assert [(-each.count, each.room, each.recent) for each in tenant.find_tunnels(*wanted).items] == sorted(
        (-node["count"], room, str(max(node["dates"], default="")))
        for room, node in shared.items()
        if set(map(wing_key, wanted)) <= set(map(wing_key, node["wings"]))
    )

    stats = tenant.graph_stats()
    assert (stats.total_rooms, stats.tunnel_rooms, stats.total_edges) == (len(nodes), len(shared), len(edges))
    assert stats.rooms_per_wing == Counter(wing for node in nodes.values() for wing in node["wings"])
    assert [each.room for each in stats.top_tunnels] == sorted(shared, key=lambda room: -len(shared[room]["wings"]))[
        :10
    ]

    cells = tenant.grouped_counts().items
    assert {(c.room, c.wing, c.hall): c.count for c in cells} == Counter((d.room, d.wing, d.hall) for d in drawers)
    for cell in cells:
        days = [d.day for d in drawers if d.day and (d.room, d.wing, d.hall) == (cell.room, cell.wing, cell.hall)]
        assert cell.recent == max(days, default=None)
    status = tenant.status()
    assert (status.wings, status.rooms) == (Counter(d.wing for d in drawers), Counter(d.room for d in drawers))


@pytest.mark.parametrize("seed", range(6))
def test_the_graph_equals_a_plain_one_under_random_adds_moves_deletes_and_folds(tenant, seed):
    rng = random.Random(seed)
    # Few rooms crowd the dates; many leave the graph sparse enough for long walks.
    rooms = ROOMS[: rng.choice([2, 6, 12, 12])]
    private = tenant.with_key(agent="scout")
    reader = tenant.with_key("read", agent="reader")
    drawers = {}
    for step in range(30):
        action = rng.choice(["add", "add", "move", "delete", "fold", "hide"]) if drawers else "add"
        if action == "add":
            batch = {
                f"{step}-{n}": Filed(
                    rng.choice(WINGS),
                    rng.choice(rooms),
                    rng.choice(["", "", "facts", "events"]),
                    rng.choice([None, date(2025, 1, rng.randint(1, 20)), date(2024, 1, rng.randint(1, 20))]),
                )
                for n in range(rng.randint(1, 5))
            }
            tenant.import_drawers(
                [
                    {"id": name, "wing": d.wing, "room": d.room, "hall": d.hall, "date": d.day, "content": name}
                    for name, d in batch.items()
                ]
            )
            drawers |= batch
        elif action == "move":
            name = rng.choice(list(drawers))
            drawers[name].wing, drawers[name].room = rng.choice(WINGS), rng.choice(rooms)
            tenant.update_drawer(name, wing=drawers[name].wing, room=drawers[name].room)
        elif action == "delete":
            gone = rng.sample(list(drawers), rng.randint(1, min(4, len(drawers))))
            tenant.delete_drawers(gone)
            drawers = {name: drawer for name, drawer in drawers.items() if name not in gone}
        elif action == "hide":
            private.add_drawer(rng.choice(WINGS), rng.choice(rooms), f"{step}", scope="agent")
        else:
            tenant.invalidate_graph_cache()
            assert tenant.status().backlog["rollups"] == 0
        check(reader, list(drawers.values()), rng)


def test_a_walk_gives_both_the_peer_s_fields_and_the_published_ones(tenant):
    tenant.import_drawers(
        [
            {"wing": "b", "room": "start", "content": "x"},
            {"wing": "a", "room": "next", "content": "x", "hall": "facts"},
            {"wing": "b", "room": "next", "content": "x"},
        ]
    )
    start, reached = tenant.tool("mempalace_traverse", start_room="start")
    assert "connected_via" not in start
    assert (start["wing"], start["hall"], start["hop_distance"]) == ("b", "", 0)
    assert (reached["wing"], reached["hall"], reached["hop_distance"]) == ("b", "facts", 1)


def test_a_walk_past_fifty_rooms_is_paged_with_its_total(tenant):
    tenant.import_drawers([{"wing": "a", "room": f"r{n:03}", "content": "x"} for n in range(120)])
    pages = [tenant.traverse("r000", offset=offset) for offset in (0, 50, 100, 500)]
    assert [(page.total, page.next_offset) for page in pages] == [(120, 50), (120, 100), (120, None), (120, None)]
    assert [each.room for page in pages for each in page.items] == [f"r{n:03}" for n in range(120)]


def test_sixteen_writers_on_one_room_lose_nothing_and_never_deadlock(fresh_address, serve, caplog):
    service = serve(fresh_address, with_worker=True, pool_size=20)
    tenant = service.new_tenant()

    def write(writer):
        rng = random.Random(writer)
        with tenant.with_key() as client:
            common = [
                {"wing": "common", "room": "hot", "content": f"{n}", "entities": ["x", f"e{n}"]} for n in range(20)
            ]
            client.import_drawers(rng.sample(common, 20))
            repeat = client.add_drawer("common", "hot", "Everyone writes this.")
            ids = [client.add_drawer("first", "hot", f"{writer} {n}").drawer_id for n in range(10)]
            client.invalidate_graph_cache()
            client.update_drawer(ids[0], wing="second")
            client.delete_drawers(ids[1:3])
        return repeat.reason

    with ThreadPoolExecutor(16) as writers:
        assert Counter(writers.map(write, range(16))) == {None: 1, "already_exists": 15}
    expected = {"common": {"hot": 21}, "first": {"hot": 16 * 7}, "second": {"hot": 16}}
    assert tenant.get_taxonomy().taxonomy == expected
    eventually(lambda: tenant.status().backlog["rollups"] == 0)
    assert tenant.get_taxonomy().taxonomy == expected
    assert tenant.build_graph().nodes["hot"].count == 21 + 16 * 8
    assert "deadlock" not in caplog.text
