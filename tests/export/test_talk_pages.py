import subprocess
import sys

import pytest
from PIL import Image
from playwright.sync_api import expect

from pgarcade.app.tui import rehearsal
from pgarcade.cli import main
from tests.export.phone import PHONE, least_text

WITH_NOTES = """
[[scene]]
title = "</title>"
caption = "</script><b>One"
show = "rewards"
notes = "Secret"
[[scene]]
title = "B"
caption = "Two"
show = "replay"
checkpoint = "catch"
"""
WITH_EMPHASIS = """
[[scene]]
title = "A"
show = "slide"
text = "An *episode* ends"
"""
WITH_MATHS = r"""
[[scene]]
title = "A"
show = "slide"
maths = '\mathbb{E}[w]'
text = "Words"
[[scene]]
title = "B"
caption = "Two"
show = "replay"
checkpoint = "pong"
[[scene.action]]
caption = "Three"
view = "credit"
"""

# A frame that stays open holds the load event back. A page that drew with no error turns green.
HOLD_LOAD = """<iframe id="held" hidden></iframe><script>
const held = $("held").contentDocument;
held.open();
addEventListener("error", () => (window.failed = true));
addEventListener("unhandledrejection", () => (window.failed = true));
let tries = 0;
setInterval(() => {
  const drawn = document.querySelector("main svg text");
  const green = make("div", {style: "position:fixed;inset:0;background:#0f0"});
  if (drawn && !window.failed) document.body.append(green);
  if (drawn || ++tries > 600) held.close();
}, 100);
</script></html>"""


def export_talk(script, page, *flags):
    source = page.with_suffix(".toml")
    source.write_text(script)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rehearsal, "ENCORE_SECONDS", 1)
        patch.setattr(sys, "argv", ["pgarcade", "talk", str(source), "--export", str(page), *flags])
        main()  # if it fails, it raises SystemExit


@pytest.fixture(scope="module", autouse=True)
def talks(tmp_path_factory):
    """A folder of pages. They come before the browser, since a rehearsal needs an event loop."""
    folder = tmp_path_factory.mktemp("talks")
    export_talk(WITH_NOTES, folder / "notes-left-out.html")
    export_talk(WITH_NOTES, folder / "notes-kept.html", "--notes")
    export_talk(WITH_EMPHASIS, folder / "emphasis.html")
    export_talk(WITH_MATHS, folder / "maths.html")
    return folder


def test_a_talk_moves_on_plays_and_keeps_its_notes_to_itself(browse, talks):
    page = browse(talks / "notes-left-out.html", reduced_motion="no-preference", **PHONE)
    expect(page.locator("#scene")).to_contain_text("</script><b>One")
    assert page.title() == "</title>"
    assert "Secret" not in page.evaluate("JSON.stringify(data)") + page.content()
    page.tap("#scene")
    expect(page.locator("#words")).to_have_text("Two")
    seen = page.locator("#scene").text_content()
    expect(page.locator("#scene")).not_to_have_text(seen)
    page.keyboard.press("PageUp")
    expect(page.locator("#scenes")).to_have_value("1")

    mine = browse(talks / "notes-kept.html")
    expect(mine.locator("#notes")).to_be_hidden()
    mine.keyboard.press("n")
    expect(mine.get_by_text("Secret", exact=True)).to_be_visible()


def test_a_browser_keeps_the_space_after_an_emphasised_word(browse, talks):
    word = browse(talks / "emphasis.html").locator("#scene text", has_text="ends")
    assert word.text_content() == " ends"
    assert word.evaluate("text => text.getNumberOfChars()") == len(" ends")


def test_a_talk_is_laid_out_again_on_a_phone_and_keeps_its_place(browse, talks):
    talk = talks / "maths.html"
    page = browse(talk, "#2.2", reduced_motion="no-preference", **PHONE)
    expect(page.locator("#words")).to_have_text("Three")
    assert least_text(page, "#scene text") >= 11
    page.tap("#back")
    assert page.url.endswith("#2") and least_text(page, "#scene text") >= 11
    page.tap("#play")
    frame = page.evaluate("at.frame")
    page.keyboard.press("t")
    assert page.evaluate("at.frame") == frame and page.url.endswith(("#2/light", "#2/dark"))
    page.keyboard.press(" ")  # with the focus on a button
    assert page.evaluate("[at.click, at.playing]") == [2, False]
    page.select_option("#scenes", "1")
    assert "mathbb" not in page.text_content("#scene") and page.locator("#scene use").count() == 4
    assert page.evaluate("[...document.fonts].some(each => each.status === 'loaded')")
    stills = browse(talk, java_script_enabled=False, **PHONE)
    expect(stills.locator("#stills figure")).to_contain_text(["Words", "Two", "Three"])


def test_firefox_runs_both_pages(firefox, talks, shipped_page, tmp_path):
    """Playwright drives only its own build, so this one is asked for pictures."""
    profile = tmp_path / "profile"
    profile.mkdir()
    for page in (talks / "maths.html", shipped_page("sums")):
        # It takes its picture at the load event, so the page is made to finish before that.
        held = tmp_path / page.name
        held.write_text(page.read_text("utf-8").replace("</html>", HOLD_LOAD), encoding="utf-8")
        picture = held.with_suffix(".png")
        command = [firefox, "--headless", "--profile", profile, "--window-size=390,720"]
        command += ["--screenshot", picture, f"{held.as_uri()}#2/dark"]
        subprocess.run(command, check=True, capture_output=True)
        assert Image.open(picture).convert("RGB").getpixel((2, 2)) == (0, 255, 0)
