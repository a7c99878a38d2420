import pytest
import tenacity

from tests.loopback import Server
from vbias.models.remote import client


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF", tenacity.wait_fixed(0.002))
