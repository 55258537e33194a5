import pytest

from planboard.store.removal import ALL_TABLES
from tests.run.support import Bench
from tests.support.postgres import use_database

ABOUT_STORAGE = (
    "test_recovery",
    "test_people",
    "test_sleeping",
    "test_pruning",
    "test_repeats",
    "test_file_store",
    "test_stored_values",
    "test_growing",
)


def pytest_itemcollected(item):
    if "postgres" in item.name and item.path.stem not in ABOUT_STORAGE:
        item.add_marker(pytest.mark.long)


@pytest.fixture(params=["sqlite", "postgres"])
def bench(request, workspace):
    if request.param == "sqlite":
        return Bench(workspace)
    use_database(workspace, request.getfixturevalue("postgres").url())
    bench = Bench(workspace)
    bench.runner.journal.database.query(f"TRUNCATE {', '.join(ALL_TABLES)}")
    return bench
