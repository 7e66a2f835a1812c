-- name: number_changes
-- Gives feed positions to the changes that have committed. The caller holds the feed lock.
WITH numbered AS (
    SELECT
        id,
        row_number() OVER (ORDER BY id)
        + coalesce((SELECT last_position FROM change_feed WHERE tenant = :tenant), 0) AS position
    FROM change
    WHERE tenant = :tenant AND position IS NULL
),
stored AS (
    UPDATE change SET position = numbered.position
    FROM numbered
    WHERE change.tenant = :tenant AND change.id = numbered.id AND change.position IS NULL
)
INSERT INTO change_feed (tenant, last_position)
SELECT :tenant, max(position) FROM numbered
HAVING count(*) > 0
ON CONFLICT (tenant) DO UPDATE SET last_position = excluded.last_position;

-- name: tenant_version
-- A row that differs after any write that the caller can see. Ids do not follow the order of commits, hence the count;
-- an erasure may take as many rows as it adds, hence the id.
-- The times tell a restored database from the one that had reached the same numbers.
WITH feed AS (
    SELECT max(last_position) AS last_position FROM change_feed
    WHERE tenant = :tenant
),
unnumbered AS (
    SELECT count(*) AS changes, max(id) AS last_id, max(at) AS latest FROM change
    WHERE tenant = :tenant AND position IS NULL
)
SELECT
    last_position, (SELECT at FROM change WHERE tenant = :tenant AND position = last_position) AS numbered_at,
    changes, last_id, latest
FROM feed, unnumbered;

-- name: tenants_to_fold
-- Every write leaves a change, so these are the tenants with anything to fold.
SELECT tenant FROM change
WHERE position IS NULL
UNION
SELECT tenant FROM change_feed
WHERE folded_position < last_position;

-- name: mark_folded
UPDATE change_feed SET folded_position = :position
WHERE tenant = :tenant AND folded_position < :position;

-- name: tenants_with_expired_changes
SELECT id AS tenant FROM tenant
WHERE id IN (SELECT tenant FROM change WHERE at < now() - make_interval(days => :days));

-- name: expire_changes
WITH expired AS (
    DELETE FROM change
    WHERE tenant = :tenant AND position IS NOT NULL AND at < now() - make_interval(days => :days)
    RETURNING position
)
UPDATE change_feed SET expired_position = greatest(expired_position, (SELECT max(position) FROM expired))
WHERE tenant = :tenant;
