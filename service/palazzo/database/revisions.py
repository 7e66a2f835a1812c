"""The versions of the schema: the database's own, and those that this program knows."""

from palazzo.database.address import Address
from palazzo.database.owner import Owner, owner_transaction
from palazzo.database.queries import queries
from palazzo.files import MIGRATIONS

EXTENSIONS = ("vector", "pg_trgm", "btree_gin")
"""What the schema needs of the server."""


def current_revision(address: Address) -> str | None:
    with owner_transaction(address) as owner:
        return revision_of(owner)


def revision_of(owner: Owner) -> str | None:
    if not owner.rows(queries.database.has_revisions)[0]["found"]:
        return None
    return next((row["revision"] for row in owner.rows(queries.database.revision)), None)


def known_revisions() -> list[str]:
    """The newest first. A migration's file name starts with its revision."""
    return sorted((file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py")), reverse=True)
