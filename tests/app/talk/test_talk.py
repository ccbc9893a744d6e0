import contextlib
import json
import re

import pytest
from PIL import Image

from pgarcade.app.modes import lab
from pgarcade.app.talk import script, staging
from pgarcade.app.talk.legibility import legibility_warnings
from pgarcade.app.tui import rehearsal
from pgarcade.errors import UsageError
from pgarcade.export import handout
from pgarcade.render import fonts
from pgarcade.render.collisions import collisions
from pgarcade.render.figure import Figure
from pgarcade.render.figures import CriticBoards, MazeMapFigure
from pgarcade.render.figures.trick import Trick
from pgarcade.render.layout import lay_out
from pgarcade.render.painters import pdf
from pgarcade.render.shapes import Text
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from tests.helpers import ROOT, play_until

SCENE = '[[scene]]\ntitle = "Mine"\ncaption = "Look."\n'
FIRST = SCENE + 'show = "rewards"\n'


def read(tmp_path, text):
    (tmp_path / "talk.toml").write_bytes(text.encode())
    return script.read(tmp_path / "talk.toml")


@pytest.mark.slow
@pytest.mark.usefixtures("hurried")
def test_the_shipped_talk_plays_through_with_its_work_cut_short(cli, tmp_path, monkeypatch):
    """No warning means that no text overlaps or leaves its box, on projectors and on phones.

    Its claims need the whole of each run: `talk --rehearse` checks those.
    """
    monkeypatch.setattr(staging, "SCORING_BATCHES", 2)
    monkeypatch.setattr(lab, "UPDATES", 5)
    monkeypatch.setattr(staging, "is_here", lambda model: False)
    both = (each.read_text("utf-8") for each in (script.SHIPPED_SCRIPT, script.THEOREM_SCRIPT))
    shortened = re.sub(r"(?<!0.5, )(steps|claims_after) = [\d_]+", r"\1 = 4000", "".join(both))
    scenes = read(tmp_path, shortened)
    timings = rehearsal.rehearse_all(scenes, 0, lambda timing: None)
    assert [(each.error, each.warnings) for each in timings] == [("", [])] * len(scenes)
    pages = [each.still for timing in timings for each in timing.clicks]
    assert len(pages) == sum(len(scene.cues) for scene in scenes)
    assert sum(claim["value"] is not None for each in timings for claim in each.claims) >= 12
    drawn = {type(page.figure) for page in pages}
    assert drawn >= {Trick, MazeMapFigure, CriticBoards}


def test_the_shipped_talk_takes_about_25_minutes():
    minutes = sum(scene.minutes for scene in script.read(script.SHIPPED_SCRIPT))
    assert 23 < minutes < 26


def test_a_false_claim_fails_the_rehearsal_and_is_named(cli, tmp_path):
    claims = '[{ of = "weight.0", at_least = 5 }, { Of = "weight.0 - weight.1", at_least = 1 }]'
    (tmp_path / "talk.toml").write_text(FIRST + f'keys = ["e"]\nclaims = {claims}\n' + FIRST)
    status, out, err = cli("talk", "talk.toml", "--rehearse", "--json")
    first, second = json.loads(out)["scenes"]
    assert [(c["value"], c["holds"]) for c in first["claims"]] == [(5, True), (0, False)]
    assert (status, second["claims"]) == (1, [])
    assert "weight.0 - weight.1 is 0, not at least 1" in err


@pytest.mark.parametrize("of", ["weight.9", "weight.first", "weight.0 - weight.9"])
def test_a_claim_about_a_number_that_does_not_exist_is_false(tmp_path, of):
    (scene,) = read(tmp_path, FIRST + f'claims = [{{ of = "{of}", at_least = -1e9 }}]')
    (cue,) = scene.cues
    checked = cue.claims[0].check(cue.staging.open(None, 1))
    assert checked["value"] is None
    assert checked["holds"] is False


def test_the_seed_reaches_every_scene(tmp_path):
    read(tmp_path, SCENE + 'show = "train"\nenv = "catch"\noptions = { seed = 2 }')
    assert script.read(tmp_path / "talk.toml", seed=5)[0].cues[0].staging.spec.seed == 7


def test_a_handout_has_a_page_for_each_click_and_no_notes(cli, tmp_path, monkeypatch):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "a.png")
    slide = (
        'show = "slide"\ntext = "# Hi\\n- a **b** <i>"\nmaths = \'\\frac{a}{b}\'\nimage = "a.png"\n'
    )
    notes = 'notes = "Secret"\n[[scene.action]]\ncaption = "Next"\n'
    (tmp_path / "talk.toml").write_text(SCENE + slide + notes + FIRST)
    drawn, write = [], pdf.write_pdf
    monkeypatch.setattr(handout, "write_pdf", lambda to, p: (drawn.extend(p), write(to, drawn)))
    assert cli("talk", "talk.toml", "--export", "talk.pdf")[0] == 0
    assert b"/Count 3" in (tmp_path / "talk.pdf").read_bytes()
    words = "".join(shape.text for shape in drawn[0].shapes if isinstance(shape, Text))
    assert "Hi•a b <i>" in words and "Secret" not in words
    assert cli("talk", "talk.toml", "--export", "talk.pdf")[0] == 2


class CrampedWhenUpright(Figure):
    def lay_out(self, page, view, box):
        page.text("one", box.at(), 30, page.colours.text)
        if page.upright:
            page.text("other", box.at(), 30, page.colours.text)


def test_a_rehearsal_names_the_text_that_a_screen_cannot_hold():
    warnings = legibility_warnings([View(), View(figure=CrampedWhenUpright())])
    assert warnings == ["Click 2, on a phone or a small phone: “one” overprints “other”."]


def test_letters_that_no_font_has_get_a_warning(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    (tmp_path / "talk.toml").write_text(FIRST.replace("Look.", "策略梯度 γ"), "utf-8")
    status, out, _ = cli("talk", "talk.toml", "--rehearse")
    assert (status, "No font here has 策略梯度," in out) == (0, True)


def test_another_font_stands_in_where_ours_lacks_a_letter(monkeypatch):
    other = fonts.MONO.with_name("STIXGeneral.ttf")
    monkeypatch.setattr(fonts, "_installed", lambda: [other])
    fonts._font_for.cache_clear()
    assert [font for _, font, _ in fonts.runs_of("a γ∇𝒜")] == [fonts.PLAIN, fonts.SYMBOLS, other]


def test_a_rehearsal_fails_if_a_scene_does(cli, tmp_path):
    wrecked = 'show = "train"\nenv = "catch"\noptions = { lr = 1e30 }\n'
    idle_key = 'show = "train"\nenv = "catch"\nkeys = ["space", "a"]\n'
    (tmp_path / "talk.toml").write_text(FIRST + SCENE + wrecked + SCENE + idle_key)
    status, out, err = cli("talk", "talk.toml", "--rehearse")
    assert (status, "These scenes failed: 2, 3." in err) == (1, True)
    assert "learning rate" in out


def test_a_copy_is_a_script_even_as_windows_saves_it(cli, tmp_path):
    assert cli("talk", "--copy", "mine.toml")[0] == 0
    text = (tmp_path / "mine.toml").read_text(encoding="utf-8")
    scenes = read(tmp_path, "\ufeff" + text.replace("\n", "\r\n").replace("title =", "Title ="))
    assert [s.title for s in scenes] == [s.title for s in script.read(script.SHIPPED_SCRIPT)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "needs a show"),
        ('show = "trian"', "Did you mean 'train'"),
        ('show = "train"', "needs an env or a checkpoint"),
        ('show = "train"\nenv = "cach"', "Did you mean 'catch'"),
        ('show = "train"\nenv = "catch"\noptions = { gamma = 2 }', "from 0 to 1"),
        ('show = "train"\nenv = "dodge"\noptions = { recipe = "to-go" }', "never ends"),
        ('show = "train"\nenv = "catch"\nkeys = "space"', "must be a list"),
        ('show = "train"\nenv = "catch"\n[[scene.action]]\nkeys = ["spcae"]', "action 1.*'space'"),
        ('show = "train"\nenv = "catch"\n[[scene.action]]\nset = { envs = 2 }', "cannot change"),
        ('show = "train"\ncheckpoint = "catch"\noptions = { seed = 9 }', "cannot change"),
        ('show = "replay"\ncheckpoint = "gone.safetensors"', "No such file"),
        ('show = "replay"\ncheckpoint = "catch"\nmilestone = 50', "milestone must be"),
        ('show = "race"\nenv = "catch"\nrecipes = ["pop"]', "Did you mean 'ppo'"),
        ('show = "lab"\nmdp = "gridworld"\noptions = { gamma = 1 }', "undefined"),
        ('show = "slide"', "needs text, maths or an image"),
        ("show = 'slide'\nmaths = '\\frac{a'", "cannot be typeset"),
        ('show = "slide"\nimage = "talk.toml"', "Cannot show the image"),
        ('show = "rewards"\nview = "credit"', "takes no view"),
        ('show = "rewards"\nclaims = [{ of = "cosine.x", at_most = 1 }]', "Unknown quantity"),
        ('show = "rewards"\nclaims = [{ of = "weight.0" }]', "A claim is written"),
        ('show = "race"\nenv = "catch"\nvary = { gamma = 0.5 }', "must be a list"),
        ('show = "lab"\nprobs = [0.5, 0.6]', "sum to 1"),
        ('show = "lab"\nseeds = 2', "takes no seeds"),
        ('show = "rewards"\nrewards = ["a"]', "list of numbers"),
        ('show = "rewards"\ncaptoin = ""', "Did you mean 'caption'"),
    ],
)
def test_a_mistake_is_reported_with_its_scene(tmp_path, body, message):
    with pytest.raises(UsageError, match=rf"scene 2 \(Mine\): .*{message}"):
        read(tmp_path, FIRST + SCENE + body)


def test_a_scene_whose_extra_is_missing_uses_a_built_in_game(monkeypatch, tmp_path):
    monkeypatch.setattr(staging, "is_installed", lambda extra: False)
    pong = read(tmp_path, SCENE + 'show = "replay"\ncheckpoint = "atari-pong"')[0].cues[0].staging
    assert (pong.info.name, "'atari' is missing" in pong.stand_in) == ("pong", True)


def test_the_first_releases_talk_is_still_a_script():
    scenes = script.read((ROOT / "tests") / "fixtures" / "first-talk.toml")
    assert [cue.keys for cue in scenes[3].cues] == [(), ("space",), ("home", "r")]


def rehearse(tmp_path, text):
    return rehearsal.rehearse_all(read(tmp_path, text), 0, lambda timing: None)


@pytest.mark.slow
def test_a_collapse_that_is_the_lesson_is_no_failure_and_its_absence_is_one(tmp_path):
    train = SCENE + 'show = "train"\nenv = "catch"\noptions = {{ steps = 20_000, lr = {} }}\n'
    expected, later = 'expect = "collapse"\n', "[[scene.action]]\nset = { lr = 0.9 }\n"
    scenes = [train.format(0.9), train.format(0.9) + expected, train.format(0.001) + expected]
    scenes += [train.format(0.001).replace("20_", "90_") + expected + later]
    unplanned, planned, absent, caused = rehearse(tmp_path, "".join(scenes))
    assert "collapsed" in unplanned.error and "did not" in absent.error
    assert (planned.error, planned.clicks[0].still.failure, caused.error) == ("", "", "")


def test_a_rehearsal_does_not_wait_for_a_game_at_a_persons_pace(tmp_path, monkeypatch):
    monkeypatch.setattr("pgarcade.app.tui.app.LONGEST_TICK_SECONDS", 0)  # no real time counts
    (timing,) = rehearse(tmp_path, SCENE + 'show = "play"\nenv = "catch"\n')
    assert timing.error == ""
    assert timing.clicks[0].still.panels[0].step > 50


def test_one_chart_fills_the_stage_and_maths_goes_under_a_picture(tmp_path):
    train = SCENE + 'show = "train"\nenv = "catch"\noptions = { steps = 6000 }\nchart = "Entropy"\n'
    (timing,) = rehearse(tmp_path, train + "[[scene.action]]\nview = 'game'\nmaths = 'w = R'\n")
    first, second = (each.still for each in timing.clicks)
    assert [each.measure[:7] for each in first.figure.charts] == ["entropy"]
    assert (second.figure, second.maths, first.maths) == (None, ("w = R",), ())
    assert "next: Look." in first.speaker and "next: the end" in second.speaker


def test_the_length_is_estimated_from_the_words_and_the_clicks(cli, tmp_path):
    (tmp_path / "talk.toml").write_text(FIRST + f'notes = "{"word " * 129}"\n' + FIRST)
    assert json.loads(cli("talk", "talk.toml", "--rehearse", "--json")[1])["minutes"] == 1.7


def test_with_no_model_a_text_scene_replays_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "is_here", lambda model: False)
    (timing,) = rehearse(tmp_path, SCENE + 'show = "train"\nenv = "sums"\n')
    still = timing.clicks[0].still
    assert still.panels[0].answers and "replays the shipped sums" in still.note


@pytest.mark.slow
def test_a_talks_dial_never_shows_an_angle_that_it_takes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "SCORING_BATCHES", 30)
    scenes = read(tmp_path, SCENE + 'show = "lab"\nmdp = "catch"\nestimators = ["to-go"]\n')
    with contextlib.closing(Hub()) as hub:
        mode, seen = scenes[0].cues[0].staging.open(hub, 1), set()
        hear = mode._hear
        hub._hosted[0] = hub._hosted[0][0], lambda e: (hear(e), seen.add(mode.view().table))
        play_until(hub, mode, lambda: mode.complete)
    assert len(seen - {None}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('show = "lab"\nmdp = "catch"\nestimators = ["yours"]', "needs options"),
        ('show = "rewards"\nexpect = "collapse"', "Only a train or a race"),
        ('show = "rewards"\nchart = "score"', "no chart"),
        ('show = "slide"\nmaths = "\\nabla_\\theta J"', "single quotes"),
        ('show = "race"\nenv = "catch"\nlabels = ["a"]', "4 different names"),
    ],
)
def test_what_a_scene_cannot_show_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, SCENE + text)


def test_a_slide_keeps_its_lists_tables_code_maths_and_long_title(tmp_path):
    title = "A title that goes on " * 5 + "to its end"
    text = "1. one $\\hat{A}$\n   - inner\n2. two\n\n|a|b|\n|-|-|\n|1|2|\n\n```\n\tγ − 1\n```"
    slide = f"[[scene]]\ntitle = '{title}'\nshow = 'slide'\ntext = '''\n{{}}\n'''\n"
    neat, crowded = rehearse(tmp_path, slide.format(text) + slide.format("- line\n" * 40))
    still = neat.clicks[0].still
    shape = [(each.style, each.mark, each.depth, len(each.cells)) for each in still.figure.blocks]
    listed = [("paragraph", "1.", 1, 1), ("paragraph", "•", 2, 1), ("paragraph", "2.", 1, 1)]
    assert shape == [*listed, ("row", "", 0, 2), ("row", "", 0, 2), ("code", "", 0, 1)]
    page = lay_out(still, (1280, 720))
    texts = {each.text: each.font for each in page.shapes if isinstance(each, Text)}
    assert texts["    γ − 1"] == fonts.MONO and any(each.endswith("its end") for each in texts)
    assert not any("$" in each for each in texts) and collisions(page) == []
    assert (neat.warnings, "too small" in crowded.warnings[0]) == ([], True)


def test_a_picture_is_shown_as_any_viewer_shows_it(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "phone.jpg", exif=turned)
    Image.new("I;16", (4, 4), 0x4000).save(tmp_path / "deep.png")
    slides = "".join(f'{SCENE}show = "slide"\nimage = "{n}"\n' for n in ("phone.jpg", "deep.png"))
    phone, deep = (
        s.cues[0].staging.open(None, 1).view().figure.image for s in read(tmp_path, slides)
    )
    assert (phone.shape, deep[0, 0, 0]) == ((40, 20, 3), 0x40)
