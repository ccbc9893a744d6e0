import contextlib
import functools

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import need


@pytest.fixture
def firefox():
    return need("firefox-esr", "firefox")


@pytest.fixture
def browse():
    """Opens a file in a real browser. It must ask for nothing else, and raise no error."""
    program = need("chromium", "chromium-browser", "chrome")
    troubles = []
    with contextlib.ExitStack() as closing:

        @functools.cache
        def launch():
            """Only when wanted: no other event loop can run beside Playwright's."""
            playwright = closing.enter_context(sync_playwright())
            return closing.enter_context(playwright.chromium.launch(executable_path=program))

        def open_page(path, place="", **options):
            page = launch().new_page(**{"reduced_motion": "reduce", "offline": True, **options})
            page.on("pageerror", lambda error: troubles.append(str(error)))
            page.on("console", lambda message: troubles.append(message.text))
            own = (path.as_uri(), "data:")
            page.on("request", lambda r: r.url.startswith(own) or troubles.append(r.url))
            page.goto(path.as_uri() + place)
            if options.get("java_script_enabled", True):
                page.wait_for_selector("body[data-ready]")
            return page

        yield open_page
    assert troubles == []
