import pytest

from bus import broker
from bus.address import BrokerAddress


@pytest.fixture
def address():
    with BrokerAddress.embedded() as held:
        yield held


@pytest.fixture
async def served(address):
    server = await broker.start(address)
    yield server
    await server.shutdown()


@pytest.fixture
def embedded(address, served):
    return address
