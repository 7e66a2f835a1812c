-- name: facts_about
-- A page of an entity's facts, outgoing before incoming, with the number of each. Like the queries below, it takes
-- the facts that start by :starts_by and end after :ends_after, as believed at :known_at, and gives only their numbers.
WITH outgoing AS NOT MATERIALIZED (
    SELECT number, valid_from FROM belief
    WHERE tenant = :tenant AND subject = :entity AND :outgoing::boolean
        AND valid_from <= :starts_by AND valid_to > :ends_after
        AND NOT retracted AND recorded_at <= :known_at AND replaced_at > :known_at
),
incoming AS NOT MATERIALIZED (
    SELECT number, valid_from FROM belief
    WHERE tenant = :tenant AND object = :entity AND :incoming::boolean
        AND valid_from <= :starts_by AND valid_to > :ends_after
        AND NOT retracted AND recorded_at <= :known_at AND replaced_at > :known_at
),
-- Counted in the tables: through the view the planner expects a tiny tenant, and may read all of it.
counted AS MATERIALIZED (
    SELECT
        (
            SELECT count(*) FROM live_fact
            WHERE tenant = :tenant AND subject = :entity AND :outgoing
                AND valid_from <= :starts_by AND valid_to > :ends_after AND recorded_at <= :known_at
        ) + (
            SELECT count(*) FROM earlier_belief
            WHERE tenant = :tenant AND subject = :entity AND :outgoing AND replaced_at > :known_at
                AND valid_from <= :starts_by AND valid_to > :ends_after AND recorded_at <= :known_at
        ) AS outgoing_total,
        (
            SELECT count(*) FROM live_fact
            WHERE tenant = :tenant AND object = :entity AND :incoming
                AND valid_from <= :starts_by AND valid_to > :ends_after AND recorded_at <= :known_at
        ) + (
            SELECT count(*) FROM earlier_belief
            WHERE tenant = :tenant AND object = :entity AND :incoming AND replaced_at > :known_at
                AND valid_from <= :starts_by AND valid_to > :ends_after AND recorded_at <= :known_at
        ) AS incoming_total
)
SELECT
    outgoing_total + incoming_total AS total,
    ARRAY((SELECT number FROM outgoing ORDER BY valid_from, number LIMIT :size OFFSET :skip)) AS outgoing,
    ARRAY((
        SELECT number FROM incoming ORDER BY valid_from, number
        LIMIT least(:size, greatest(0, :skip + :size - outgoing_total)) OFFSET greatest(0, :skip - outgoing_total)
    )) AS incoming
FROM counted;

-- name: timeline_of_entity
-- Facts without a start come last, so each index is read in two stretches. The tally counts only what is believed now.
WITH ends AS NOT MATERIALIZED (
    SELECT tenant, subject AS entity, true AS is_first_end, number, valid_from, retracted, recorded_at, replaced_at
    FROM belief
    UNION ALL
    SELECT tenant, object, object <> subject, number, valid_from, retracted, recorded_at, replaced_at FROM belief
),
believed AS NOT MATERIALIZED (
    SELECT number, valid_from FROM ends
    WHERE tenant = :tenant AND entity = :entity AND is_first_end
        AND NOT retracted AND recorded_at <= :known_at AND replaced_at > :known_at
)
SELECT
    ARRAY(
        (SELECT number FROM believed WHERE valid_from > '-infinity' ORDER BY valid_from, number LIMIT :reach)
        UNION ALL
        (SELECT number FROM believed WHERE valid_from <= '-infinity' ORDER BY valid_from, number LIMIT :reach)
        LIMIT :size OFFSET :skip
    ) AS numbers,
    CASE WHEN :is_past THEN (SELECT count(*) FROM believed) ELSE
        coalesce((SELECT facts FROM entity_fact_tally WHERE tenant = :tenant AND entity = :entity), 0) + (
            SELECT coalesce(sum(step), 0) FROM fact_delta
            WHERE tenant = :tenant AND :entity IN (subject, object) AND predicate IS NOT NULL
        )
    END AS total;

-- name: timeline_of_tenant
-- Every number is positive; saying so admits the index by time.
WITH believed AS NOT MATERIALIZED (
    SELECT number, valid_from FROM belief
    WHERE tenant = :tenant AND number > 0 AND NOT retracted AND recorded_at <= :known_at AND replaced_at > :known_at
)
SELECT
    ARRAY(
        (SELECT number FROM believed WHERE valid_from > '-infinity' ORDER BY valid_from, number LIMIT :reach)
        UNION ALL
        (SELECT number FROM believed WHERE valid_from <= '-infinity' ORDER BY valid_from, number LIMIT :reach)
        LIMIT :size OFFSET :skip
    ) AS numbers,
    CASE
        WHEN :is_past THEN (SELECT count(*) FROM believed)
        ELSE (SELECT coalesce(sum(facts), 0)::bigint FROM live_predicate WHERE tenant = :tenant)
    END AS total;

-- name: facts_with_predicate
WITH believed AS NOT MATERIALIZED (
    SELECT number, valid_from FROM belief
    WHERE tenant = :tenant AND predicate = :predicate AND valid_from <= :starts_by AND valid_to > :ends_after
        AND NOT retracted AND recorded_at <= :known_at AND replaced_at > :known_at
)
SELECT
    ARRAY(
        (SELECT number FROM believed WHERE valid_from > '-infinity' ORDER BY valid_from, number LIMIT :reach)
        UNION ALL
        (SELECT number FROM believed WHERE valid_from <= '-infinity' ORDER BY valid_from, number LIMIT :reach)
        LIMIT :size OFFSET :skip
    ) AS numbers,
    (SELECT count(*) FROM believed) AS total;

-- name: entities_with_words
-- The knowledge graph's other entities whose names hold a key as whole words.
-- The index of stems narrows them down, unless the key has no stem or very common ones. Then every name is read.
WITH listed AS MATERIALIZED (
    SELECT entity FROM entities_with_words(nullif(tsvector_to_array(searchable_words(:key)), '{}'), :most_listed)
),
extent AS (
    SELECT length(searchable_words(:key)) > 0 AND count(*) < :most_listed AS is_whole FROM listed
),
possible AS (
    SELECT named.* FROM listed
    CROSS JOIN LATERAL (SELECT id, key, name FROM entity WHERE tenant = :tenant AND id = listed.entity LIMIT 1) AS named
    WHERE (SELECT is_whole FROM extent)
    UNION ALL
    SELECT id, key, name FROM entity
    WHERE tenant = :tenant AND strpos(key, :key) > 0 AND NOT (SELECT is_whole FROM extent)
)
SELECT id, key, name FROM (
    SELECT id, key, name FROM possible
    WHERE key <> :key AND strpos(' ' || key || ' ', ' ' || :key || ' ') > 0
    ORDER BY key OFFSET 0
) AS e
WHERE coalesce(
    (SELECT true FROM declared_entity WHERE tenant = :tenant AND entity = e.id),
    (SELECT true FROM live_fact WHERE tenant = :tenant AND subject = e.id ORDER BY valid_from, number LIMIT 1),
    (SELECT true FROM live_fact WHERE tenant = :tenant AND object = e.id ORDER BY valid_from, number LIMIT 1)
)
ORDER BY key LIMIT :size;
