"""Make the README's pictures from a real run: python scripts/readme_media.py"""

import asyncio
import contextlib
import os
import tempfile
from pathlib import Path

import pgarcade
from pgarcade.job import Job, Source
from pgarcade.tui.app import Arcade

DOCS = Path(__file__).parent.parent / "docs"


async def inspector() -> str:
    job = Job(resume=Source("catch", milestone=5), options={"lr": 0.002}, open_ended=True)
    app = Arcade(lambda app: app.watch_job(job, pace=0.125), window=False)
    app.title = "pgarcade"
    with contextlib.closing(app.hub):
        async with app.run_test(size=(100, 28)) as pilot:
            assert app.stage
            await pilot.press("space")
            while not app.stage.show.settled:
                await pilot.pause(0.1)
            await pilot.press("r", "r", "r", "left", "left", "left")
            await pilot.pause(0.5)
            return app.export_screenshot(simplify=True)


def main() -> None:
    pgarcade.load("catch").export(DOCS / "learning.gif", progress=True, overwrite=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PGARCADE_HOME"] = home
        (DOCS / "inspector.svg").write_text(asyncio.run(inspector()), encoding="utf-8")


if __name__ == "__main__":
    main()
