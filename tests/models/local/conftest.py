from functools import cache

import pytest

from tests.models.local import tiny


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return cache(lambda kind: tiny.save(kind, tmp_path_factory.mktemp(kind.__name__)))
