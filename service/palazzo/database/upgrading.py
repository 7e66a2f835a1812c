"""Running Alembic. Loading it takes a second, so only a database that needs it does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import NullPool, create_engine

from palazzo.errors import SetupError
from palazzo.files import MIGRATIONS


@contextmanager
def upgrading(driver: psycopg.Connection[Any], revision: str) -> Iterator[Callable[[], None]]:
    """A transaction on an idle connection, and the function that applies the missing migrations inside it."""
    engine = create_engine("postgresql+psycopg://", creator=lambda: driver, poolclass=NullPool)
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        with engine.begin() as config.attributes["connection"]:
            yield partial(command.upgrade, config, revision)
    except CommandError as error:
        raise SetupError(f"the database was migrated by a newer Palazzo or another program: {error}") from error
