import json
import re

import pytest

from pgarcade.errors import UsageError
from pgarcade.talk import script, staging
from pgarcade.tui import rehearsal

SCENE = '[[scene]]\ntitle = "Mine"\ncaption = "Look."\n'
FIRST = SCENE + 'show = "rewards"\n'


def read(tmp_path, text):
    (tmp_path / "talk.toml").write_bytes(text.encode())
    return script.read(tmp_path / "talk.toml")


def test_the_shipped_talk_rehearses_with_its_training_cut_short(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(rehearsal, "LONGEST_TRAINING_SECONDS", 0)
    text = script.SHIPPED_SCRIPT.read_text(encoding="utf-8")
    read(tmp_path, re.sub(r"steps = [\d_]+", "steps = 4000", text))
    status, out, err = cli("talk", "talk.toml", "--rehearse", "--json")
    assert status == 0, err
    assert [(s["scene"], s["error"]) for s in json.loads(out)["scenes"]] == [
        (n, "") for n in range(1, 13)
    ]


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
        ('show = "lab"\nseeds = 2', "takes no seeds"),
        ('show = "rewards"\nrewards = ["a"]', "list of numbers"),
        ('show = "rewards"\ncaptoin = ""', "Did you mean 'caption'"),
    ],
)
def test_a_mistake_is_reported_with_its_scene(tmp_path, body, message):
    with pytest.raises(UsageError, match=rf"scene 2 \(Mine\): .*{message}"):
        read(tmp_path, FIRST + SCENE + body)


def test_a_scene_whose_extra_is_missing_uses_a_built_in_game(monkeypatch):
    monkeypatch.setattr(staging, "is_installed", lambda extra: False)
    pong = script.read(script.SHIPPED_SCRIPT)[-1].cues[1].staging
    assert (pong.info.name, "'atari' is missing" in pong.stand_in) == ("pong", True)
