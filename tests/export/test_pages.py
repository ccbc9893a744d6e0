import pytest
from playwright.sync_api import expect

import pgarcade
from pgarcade.app.tui import rehearsal
from pgarcade.export.views import Replayed
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.working import Working
from pgarcade.text import number
from tests.helpers import parsed_sum

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


def facts(page):
    names = ("log-prob", "reward", "reward-to-go", "weight", "what-if weight")
    pairs = zip(
        *(page.locator(f"#facts {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True
    )
    return [value for name, value in pairs if name in names]


def assert_shares_are_pythons(page, reading, steps):
    for step in steps:
        assert page.evaluate("step => reading().sums[step]", step) == Working(reading, step).sum(3)


def test_a_run_by_keyboard_alone_shows_pythons_numbers(browse, tmp_path):
    run = pgarcade.load("catch")
    run.export(tmp_path / "run.html", milestone=2)
    assert (tmp_path / "run.html").stat().st_size < 3e6
    page = browse(tmp_path / "run.html")
    for key in ["]", *["ArrowRight"] * 25, "ArrowLeft"]:
        page.keyboard.press(key)
    table, episode = run.step_table(milestone=3), Replayed.once(run._saved, 3, 0, False)
    log_prob, to_go, weight = (
        number(table[n][24], 3) for n in ("log_prob", "reward_to_go", "weight")
    )
    assert facts(page) == [log_prob, "0", to_go, weight]
    assert page.locator("#formula b").all_inner_texts()[-1] == weight
    assert number(episode.truth().q[24, 0], 3) in page.inner_text("#choice")
    assert_shares_are_pythons(page, episode.reading, (0, 14, 24, 119))

    inspection = Inspection(episode.run)
    for key, what_if in ((",", {"gamma": 0.8}), ("e", {"recipe": "reinforce"})):
        page.keyboard.press(key)
        inspection.suppose(what_if)
        assert facts(page)[-1] == number(inspection.reading.steps.weight[24], 3) != weight
        assert "what-if" in page.inner_text("#facts")
        assert_shares_are_pythons(page, inspection.reading, (24,))

    colours = [page.evaluate("getComputedStyle(document.body).color")]
    page.keyboard.press("t")
    assert page.evaluate("getComputedStyle(document.body).color") not in colours
    page.keyboard.press(" ")
    expect(page.locator("#where")).not_to_contain_text("Step 24 ")


def test_a_phone_fits_it_a_finger_moves_it_and_names_stay_text(browse, tmp_path):
    run = pgarcade.train("tests.export.hostile:Hostile", rollout=4, envs=2, steps=30)
    run.export(tmp_path / "run.html", milestone=1)
    page = browse(tmp_path / "run.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "</script><b>$data" in page.inner_text("#choice")
    page.tap("#on")
    expect(page.locator("#where")).to_contain_text("Step 1 ")
    page.locator("#flow").tap(position={"x": 280, "y": 90})
    expect(page.locator("#where")).to_contain_text("Step 9 ")
    assert_shares_are_pythons(page, Replayed.once(run._saved, 1, 0, False).reading, range(10))


def test_a_talk_moves_on_plays_and_keeps_its_notes_to_itself(browse, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(rehearsal, "ENCORE_SECONDS", 1)
    (tmp_path / "talk.toml").write_text(
        '[[scene]]\ntitle = "</title>"\ncaption = "</script><b>One"\nshow = "rewards"\n'
        'notes = "Secret"\n[[scene]]\ntitle = "B"\ncaption = "Two"\nshow = "replay"\n'
        'checkpoint = "catch"\n'
    )
    assert cli("talk", "talk.toml", "--export", "talk.html")[0] == 0
    assert cli("talk", "talk.toml", "--export", "mine.html", "--notes")[0] == 0
    page = browse(tmp_path / "talk.html", reduced_motion="no-preference", **PHONE)
    expect(page.locator("#scene")).to_contain_text("</script><b>One")
    assert page.title() == "</title>"
    assert "Secret" not in page.evaluate("JSON.stringify([data, film])")
    page.tap("#scene")
    expect(page.locator("#words")).to_have_text("Two")
    seen = page.locator("#scene").text_content()
    expect(page.locator("#scene")).not_to_have_text(seen)
    page.keyboard.press("PageUp")
    expect(page.locator("#place")).to_have_text("1 of 2")

    expect(browse(tmp_path / "mine.html").locator("#notes")).to_have_text("Secret")


def test_a_fractional_reward_fits_its_marker_sign_and_all(browse, tmp_path):
    pgarcade.load("slalom").export(tmp_path / "run.html")
    page = browse(tmp_path / "run.html", **PHONE)
    margins = page.locator("#flow text[fill]").evaluate_all(
        "texts => texts.map(t => t.previousSibling.getBBox().width - t.getBBox().width)"
    )
    assert min(margins) > 0


def test_a_browser_keeps_the_space_after_an_emphasised_word(browse, cli, tmp_path):
    (tmp_path / "talk.toml").write_text(
        '[[scene]]\ntitle = "A"\nshow = "slide"\ntext = "An *episode* ends"\n'
    )
    assert cli("talk", "talk.toml", "--export", "talk.html")[0] == 0
    word = browse(tmp_path / "talk.html").locator("#scene text", has_text="ends")
    assert word.text_content() == " ends"
    assert word.evaluate("text => text.getNumberOfChars()") == len(" ends")


def test_with_a_critic_the_sum_on_the_page_adds_up_to_its_credit(browse, tmp_path):
    run = pgarcade.load("slalom")
    run.export(tmp_path / "run.html", milestone=3, greedy=True)
    page = browse(tmp_path / "run.html")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    total, terms = parsed_sum(page.inner_text("#sum"))
    assert total == pytest.approx(run.step_table(milestone=3, greedy=True)["credit"][5], abs=1e-3)
    assert len(terms) > 1 and sum(terms) == pytest.approx(total, abs=0.02)
    assert "greedy" in page.inner_text("#where")
    assert "w = (Gλ − V − μ)/σ, times π/π′" in page.inner_text("#lesson")


def test_a_caption_gives_the_formula_that_was_used(browse, tmp_path):
    def backwards(episode):
        return episode.rewards[::-1]

    pgarcade.train("catch", advantage=backwards, steps=1).export(tmp_path / "own.html")
    assert (
        browse(tmp_path / "own.html").inner_text("#lesson") == "Weighed by w = backwards(episode)."
    )
    pgarcade.record(lambda _: [0.2, 0.3, 0.5], "catch").export(tmp_path / "guest.html")
    assert browse(tmp_path / "guest.html").inner_text("#lesson") == "Weighed by w = Σ γᵏr."
