from tests.check.conftest import catalog

__all__ = ["catalog"]
