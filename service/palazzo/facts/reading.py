"""Reading facts. One query chooses and counts a page from the indexes, and a second describes it."""

from typing import Any

from asyncpg import Record
from pydantic_core import to_json

from palazzo.caller import Caller
from palazzo.database.planning import planned_for_any_tenant
from palazzo.database.queries import Query, queries
from palazzo.entities.names import entity_number, name_key
from palazzo.entities.resolution import find
from palazzo.errors import NotFound
from palazzo.facts import stored
from palazzo.facts.describing import describe
from palazzo.facts.models.reading import (
    MAX_PREDICATES_SHOWN,
    Belief,
    EntityFacts,
    Fact,
    FactHistory,
    FactStats,
    KgHistory,
    KgQuery,
    KgQueryRelationship,
    KgStats,
    KgTimeline,
    Source,
    Timeline,
)
from palazzo.facts.models.terms import predicate_key, slug
from palazzo.facts.times import Viewpoint, start_of
from palazzo.operation import Encoded, Page, next_offset

_SHORTEST_PARTIAL_NAME = 3
_CANDIDATES = 5
MOST_NAMES_LISTED = 2000


@planned_for_any_tenant
async def kg_query(caller: Caller, request: KgQuery) -> Encoded[EntityFacts]:
    viewpoint = Viewpoint(request.as_of, request.known_at)
    reply: dict[str, Any] = {"entity": request.entity, "as_of": request.as_of}
    entity, spelling = await _entity_called(caller, request.entity)
    facts, total = await _facts_about(caller, request, viewpoint, entity, spelling)
    candidates = [] if total else await _candidates(caller, request.entity)
    if entity is None and len(candidates) == 1:
        (only,) = candidates
        reply |= {"entity": only["name"], "resolved_from": request.entity}
        facts, total = await _facts_about(caller, request, viewpoint, only["id"], only["name"])
    if candidates and not total:
        reply["candidates"] = [{"id": slug(other["key"]), "name": other["name"]} for other in candidates]
    reply |= {"facts": facts, "active_facts": [], "historical_facts": [], "future_facts": []}
    for fact in facts:
        reply[_tense(fact, viewpoint)].append(fact)
    return Encoded(to_json(reply | _paging(request, len(facts), total)).decode())


@planned_for_any_tenant
async def kg_timeline(caller: Caller, request: KgTimeline) -> Encoded[Timeline]:
    viewpoint = Viewpoint(known_at=request.known_at)
    if request.entity is None:
        facts, total = await _in_time_order(caller, queries.facts.timeline_of_tenant, request, viewpoint)
    else:
        entity, _ = await _entity_called(caller, request.entity)
        facts, total = await _in_time_order(caller, queries.facts.timeline_of_entity, request, viewpoint, entity=entity)
    reply = {"entity": request.entity or "all", "timeline": facts}
    return Encoded(to_json(reply | _paging(request, len(facts), total)).decode())


async def kg_query_relationship(caller: Caller, request: KgQueryRelationship) -> Page[Fact]:
    viewpoint = Viewpoint(request.as_of, request.known_at)
    facts, total = await _in_time_order(
        caller, queries.facts.facts_with_predicate, request, viewpoint, predicate=predicate_key(request.predicate)
    )
    return Page[Fact].at(request.offset, facts, total)


async def kg_history(caller: Caller, request: KgHistory) -> FactHistory:
    found = await stored.with_ids(caller, [request.triple_id])
    if not found:
        raise NotFound(f"no fact has the id {request.triple_id!r}")
    (fact,) = found
    page = {"number": fact.number, "size": request.limit, "skip": request.offset}
    subject, value = await caller.rows(queries.facts.describe_entities, entities=[fact.subject, fact.object])
    beliefs = await caller.rows(queries.facts.beliefs_about_fact, **page)
    sources = await caller.rows(queries.facts.sources_of_fact, **page)
    totals = await caller.one(queries.facts.size_of_history, **page)
    return FactHistory(
        id=fact.id,
        subject=subject["name"],
        predicate=fact.predicate,
        object=value["name"],
        beliefs=Page[Belief].at(request.offset, [Belief(**row) for row in beliefs], totals["beliefs"]),
        sources=Page[Source].at(request.offset, [Source(**row) for row in sources], totals["sources"]),
    )


async def kg_stats(caller: Caller, request: KgStats) -> FactStats:
    return FactStats(**await caller.one(queries.facts.stats, size=MAX_PREDICATES_SHOWN))


async def _entity_called(caller: Caller, name: str) -> tuple[int | None, str]:
    """The entity that has a name or an id, and how its facts spell it: as it was asked for, unless by its id."""
    if number := entity_number(name):
        for entity in await caller.rows(queries.facts.describe_entities, entities=[number]):
            return number, entity["name"]
    return await find(caller, name), name


async def _facts_about(
    caller: Caller, request: KgQuery, viewpoint: Viewpoint, entity: int | None, spelling: str
) -> tuple[list[dict[str, Any]], int]:
    if entity is None:
        return [], 0
    page = await caller.one(
        queries.facts.facts_about,
        entity=entity,
        outgoing=request.direction != "incoming",
        incoming=request.direction != "outgoing",
        size=request.limit,
        skip=request.offset,
        **viewpoint.arguments(),
    )
    facts = await describe(caller, page["outgoing"] + page["incoming"], viewpoint, about=entity)
    outgoing = len(page["outgoing"])
    for place, fact in enumerate(facts):
        fact["direction"], side = ("outgoing", "subject") if place < outgoing else ("incoming", "object")
        fact[side] = spelling
        closets = [source["closet"] for source in fact["sources"] if source["closet"]]
        fact["source_closet"] = closets[0] if closets else None
    return facts, page["total"]


async def _candidates(caller: Caller, name: str) -> list[Record]:
    if len(name) < _SHORTEST_PARTIAL_NAME:
        return []
    return await caller.rows(
        queries.facts.entities_with_words, key=name_key(name), size=_CANDIDATES, most_listed=MOST_NAMES_LISTED
    )


def _tense(fact: dict[str, Any], viewpoint: Viewpoint) -> str:
    if fact["active"]:
        return "active_facts"
    start = start_of(fact["valid_from"])
    return "future_facts" if start and start > viewpoint.now else "historical_facts"


async def _in_time_order(
    caller: Caller, query: Query, request: KgTimeline | KgQueryRelationship, viewpoint: Viewpoint, **filters: Any
) -> tuple[list[dict[str, Any]], int]:
    reach = request.offset + request.limit
    page = await caller.one(
        query, size=request.limit, skip=request.offset, reach=reach, **filters, **viewpoint.arguments()
    )
    return await describe(caller, page["numbers"], viewpoint, about=filters.get("entity")), page["total"]


def _paging(request: KgQuery | KgTimeline, count: int, total: int) -> dict[str, Any]:
    return {
        "count": count,
        "total": total,
        "offset": request.offset,
        "limit": request.limit,
        "next_offset": next_offset(request.offset, count, total),
    } | ({"known_at": request.known_at} if request.known_at else {})
