import contextlib

import pytest

from pgarcade.ipc.hub import Hub


@pytest.fixture
def hub():
    with contextlib.closing(Hub()) as hub:
        yield hub
