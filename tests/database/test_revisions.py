import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.script import ScriptDirectory

from palazzo.database.migrate import migrate
from palazzo.database.owner import connect_as_owner
from palazzo.database.queries import queries
from palazzo.database.revisions import known_revisions
from palazzo.errors import SetupError
from palazzo.files import MIGRATIONS
from tests.support.running import eventually

MIGRATE = """
import sys
from palazzo.database.address import Address
from palazzo.database.migrate import migrate
migrate(Address(sys.argv[1], sys.argv[1]))
print("alembic" in sys.modules)
"""


def test_the_names_of_the_files_give_the_revisions_as_alembic_orders_them():
    assert known_revisions() == [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]


def test_a_database_that_is_up_to_date_gets_its_grants_without_alembic(fresh_address):
    with connect_as_owner(fresh_address) as owner:
        owner.execute("REVOKE ALL ON drawer FROM palazzo_service")
    assert subprocess.check_output([sys.executable, "-c", MIGRATE, fresh_address.owner], text=True) == "False\n"
    with connect_as_owner(fresh_address) as owner:
        assert owner.execute("SELECT has_table_privilege('palazzo_service', 'drawer', 'SELECT')").fetchone() == (True,)


def test_a_database_of_a_later_release_is_refused(fresh_address):
    with connect_as_owner(fresh_address) as owner:
        owner.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Palazzo"):
        migrate(fresh_address)


def test_so_is_one_that_a_later_release_was_migrating_at_the_start(fresh_address):
    with ThreadPoolExecutor() as threads, connect_as_owner(fresh_address) as later:
        later.execute(queries.database.lock_migrations.sql)
        later.execute("UPDATE alembic_version SET version_num = '9999'")
        starting = threads.submit(migrate, fresh_address)
        eventually(lambda: later.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0])
    with pytest.raises(SetupError, match="newer Palazzo"):
        starting.result()
