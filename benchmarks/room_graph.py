"""A palace of 271,000 drawers: its import, its room graph beside the peer's, and keyword search."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any

from benchmarks import palace
from benchmarks.figures import Measure
from benchmarks.harness import Bench, BenchTenant, peak_memory_mb, timed
from benchmarks.peer import agreement
from benchmarks.peer.running import Backend, Peer, loaded_peer
from benchmarks.search import time_searches

CHROMA_SHARE = 0.1
"""Chroma is slow to load, so it is compared on a smaller palace."""
TIMES_THE_COLD_PEER = {"traverse": 100, "find_tunnels": 100, "graph_stats": 100, "build_graph": 30}
_COLD_RUNS = 7
_CHECKED_WALKS = 5
_NOTES = count()

_PLAIN_GROUP_BY = """
    SELECT json_object_agg(room, json_build_object(
        'wings', wings, 'halls', halls, 'count', drawers, 'dates', days[cardinality(days) - 4:]
    ))
    FROM (
        SELECT room, array_agg(DISTINCT wing), array_agg(DISTINCT hall), count(*), array_agg(DISTINCT day)
        FROM drawer WHERE tenant = %s GROUP BY room
    ) AS rooms (room, wings, halls, drawers, days)
"""


class Workload:
    """The calls that are timed. Each side is given the same start rooms, in the same order."""

    def __init__(self, tenant: BenchTenant) -> None:
        self.tenant = tenant
        self.places = palace.places_of(tenant)
        self._wing_of = {room: wing for wing, room in self.places}
        self._by_room = palace.zipf_weights(len(palace.ROOMS))
        self._rng = random.Random(3)

    def write(self) -> None:
        (room,) = self._rng.choices(palace.ROOMS, cum_weights=self._by_room)
        wing = self._wing_of.get(room, palace.WINGS[0])
        self.tenant.post("add_drawer", wing=wing, room=room, content=f"Note {next(_NOTES)}")

    def arguments(self, read: str) -> Callable[[], dict[str, str]]:
        rng, rooms = random.Random(4), sorted(self._wing_of)
        return (lambda: {"start_room": rng.choice(rooms)}) if read == "traverse" else dict

    def start_rooms(self) -> list[str]:
        draw = self.arguments("traverse")
        return [self.places[0][1], *(draw()["start_room"] for _ in range(_CHECKED_WALKS))]

    def call(self, read: str, ask: Callable[..., Any] | None = None, **options: object) -> Callable[[], object]:
        arguments = self.arguments(read)
        return lambda: (ask or self.tenant.post)(read, **arguments(), **options)

    def time_after_writes(self, bench: Bench, state: str = "") -> dict[str, Measure]:
        time = partial(bench.time, before_each=self.write)
        return {
            "traverse": time(f"traverse, 2 hops{state}", self.call("traverse"), target_ms=20),
            "find_tunnels": time(f"find_tunnels{state}", self.call("find_tunnels"), target_ms=20),
            "graph_stats": time(f"graph_stats{state}", self.call("graph_stats"), target_ms=20),
            "build_graph": time(f"build_graph, compact{state}", self.call("build_graph", limit=0)),
        }


@dataclass(frozen=True)
class Pair:
    """One palace on both sides."""

    workload: Workload
    peer: Peer
    drawers: int
    import_rate: float
    new_tunnels: Iterator[dict[str, str]]


@contextmanager
def loaded_pair(bench: Bench, backend: Backend, share: float = 1) -> Iterator[Pair]:
    """Load both sides, and check that their answers agree."""
    tenant, size = bench.new_tenant(backend.replace("_", "-")), bench.scaled(round(palace.DRAWERS * share))
    drawers = palace.write_lines(bench.folder / "drawers.jsonl", palace.generate(size))
    rate = palace.import_file(tenant, drawers, size)
    workload = Workload(tenant)
    new_tunnels = palace.generate_tunnels(workload.places)
    stored = list(islice(new_tunnels, bench.scaled(round(palace.TUNNELS * share))))
    palace.import_tunnels(tenant, stored)
    tunnels = palace.write_lines(bench.folder / "tunnels.jsonl", stored)
    stats = tenant.graph_stats()
    print(f"  {size:,} drawers, {stats.total_rooms:,} rooms, {stats.total_edges:,} edges, {len(stored):,} tunnels")
    with loaded_peer(backend, "load_palace", drawers=drawers, tunnels=tunnels) as peer:
        agreement.check_room_graph(tenant, peer)
        agreement.check_room_reads(tenant, peer.ask, workload.start_rooms())
        if backend == "sqlite_exact":
            with peer.serving() as server:
                agreement.check_room_reads(tenant, server.tool, workload.start_rooms())
        agreement.check_new_tunnel(tenant, peer, next(new_tunnels))
        with bench.owner() as owner:
            ((plain,),) = owner.execute(_PLAIN_GROUP_BY, [tenant.id]).fetchall()
        agreement.agree("the plain GROUP BY", tenant.post("build_graph", limit=0)["nodes"], plain)
        print(f"  the answers agree with {backend}'s", flush=True)
        yield Pair(workload, peer, size, rate, new_tunnels)


def _time_warm_reads(bench: Bench, workload: Workload, peer: Peer) -> None:
    with peer.serving() as server:
        for read in ("traverse", "find_tunnels", "graph_stats"):
            ours = timed(workload.call(read, workload.tenant.tool))
            # The peer's tool for graph_stats has no cache.
            theirs = timed(workload.call(read, server.tool), runs=5 if read == "graph_stats" else 100)
            bench.compare(f"{read} repeated, over MCP", ours, "its MCP server", theirs, at_least=1)
    for read, options in (("traverse", {}), ("find_tunnels", {}), ("build_graph", {"limit": 0})):
        workload.write()  # Or the replies to the start rooms above would all have been kept.
        ours = timed(workload.call(read, None, **options))
        bench.compare(f"{read} repeated", ours, "its warm cache", peer.time(read, workload.arguments(read), runs=100))


def _time_new_tunnels(bench: Bench, pair: Pair) -> None:
    ours = timed(lambda: pair.workload.tenant.post("create_tunnel", **next(pair.new_tunnels)))
    theirs = pair.peer.time("create_tunnel", lambda: next(pair.new_tunnels), runs=20)
    bench.compare("create_tunnel", ours, "sqlite_exact", theirs, at_least=30)


def _time_cold_peer(pair: Pair, read: str) -> Measure:
    return pair.peer.time(read, pair.workload.arguments(read), runs=_COLD_RUNS, cold=True)


def _time_reads_after_writes(bench: Bench, pair: Pair) -> None:
    ours = pair.workload.time_after_writes(bench)
    for read, times in TIMES_THE_COLD_PEER.items():
        bench.compare(f"{read} after a write", ours[read], "sqlite_exact", _time_cold_peer(pair, read), at_least=times)
    with bench.owner() as owner:
        plain = timed(lambda: owner.execute(_PLAIN_GROUP_BY, [pair.workload.tenant.id]).fetchall(), runs=_COLD_RUNS)
    bench.compare("build_graph after a write", ours["build_graph"], "plain GROUP BY", plain, at_least=20)


def _time_beside_chroma(bench: Bench, pair: Pair) -> None:
    for read, ours in pair.workload.time_after_writes(bench, f", at {pair.drawers:,}").items():
        bench.compare(f"{read} after a write, {pair.drawers:,} drawers", ours, "Chroma", _time_cold_peer(pair, read))


def _time_other_calls(bench: Bench, workload: Workload) -> None:
    time, call = partial(bench.time, before_each=workload.write), workload.call
    time("traverse, 10 hops", call("traverse", max_hops=10), target_ms=20)
    two_wings = call("find_tunnels", wing_a=palace.WINGS[0], wing_b=palace.WINGS[1])
    time("find_tunnels between two wings", two_wings, target_ms=20)
    time("build_graph with 1,000 edges", call("build_graph"))
    for operation in ("status", "get_taxonomy", "grouped_counts", "list_drawers"):
        time(operation, call(operation), runs=30)
    bench.time("add_drawer", workload.write)


def check(bench: Bench) -> None:
    with bench.serving("--no-worker"), loaded_pair(bench, "sqlite_exact"), loaded_pair(bench, "chroma", CHROMA_SHARE):
        pass


def run(bench: Bench) -> None:
    with bench.serving() as service:
        with loaded_pair(bench, "sqlite_exact") as pair:
            bench.report("palazzo import, with the keyword index", pair.import_rate, "drawers/s", at_least=5000)
            workload = pair.workload
            bench.settle(workload.tenant)
            bench.report_storage("a drawer", pair.drawers)
            _time_warm_reads(bench, workload, pair.peer)
            _time_reads_after_writes(bench, pair)
            _time_new_tunnels(bench, pair)
        _time_other_calls(bench, workload)
        workload.tenant.wait_for_jobs()
        time_searches(bench, workload.tenant, "keyword")
        bench.report("the service's peak memory", peak_memory_mb(service), "MB", at_most=250)
        with loaded_pair(bench, "chroma", CHROMA_SHARE) as small:
            small.workload.tenant.wait_for_jobs()
            _time_beside_chroma(bench, small)
