import contextlib

import pytest

from pgarcade.app.tui.app import Arcade


@pytest.fixture
def arcade():
    @contextlib.asynccontextmanager
    async def run(first=None, size=(80, 24)):
        app = Arcade(first, window=False)
        with contextlib.closing(app.hub):
            async with app.run_test(size=size) as pilot:
                yield app, pilot

    return run
