import pytest

from rankcheck import Cluster
from tests.trial.platform import Platform
from tests.trial.shop import ENGLISH, SHOP, scratch_indices


@pytest.fixture(autouse=True)
def _leaves_nothing(server):
    yield
    assert not scratch_indices(server)


@pytest.fixture
def shop(make_index):
    return make_index(SHOP, ENGLISH)


@pytest.fixture
def platform(server):
    """A proxy that replays what another platform does, with `.cluster` connected through it."""
    with Platform(server) as platform, Cluster(platform.url) as platform.cluster:
        yield platform
