"""Whatever a script holds, reading it gives scenes or a message."""

import contextlib
import copy

import tomli_w
from hypothesis import HealthCheck, example, given, settings

from pgarcade.app.talk import script
from pgarcade.errors import UsageError
from tests.fuzz import edits, put

CUES = [
    {"show": "rewards", "rewards": [1, 2], "options": {"gamma": 0.5}},
    {"show": "lab", "mdp": "corridor", "form": "start-state", "options": {"gamma": 0.9}},
    {"show": "race", "env": "catch", "vary": {"lr": [1]}, "seeds": 1, "options": {"until": 1}},
    {"show": "slide", "text": "a", "maths": ["x"], "image": "", "notes": "b"},
    {"show": "play", "env": "catch", "checkpoint": "", "rematch": True, "fallback": "pong"},
    {
        "show": "replay",
        "checkpoint": "catch",
        "milestone": 0,
        "pace": 2,
        "view": "credit",
        "commands": ["go-to 1"],
        "claims": [{"of": "score", "at_most": 1}],
    },
    {
        "show": "train",
        "env": "catch",
        "options": {"advantage": "", "env_args": {}, "changes": [{"update": 1, "lr": 0.1}]},
        "action": [
            {"caption": "Now.", "keys": ["space"], "set": {"recipe": "ppo"}},
            {"set": {"frozen": True, "env_args": {"mirror": True}}},
        ],
    },
]
SCRIPTS = {cue["show"]: {"scene": [{"title": "Mine", "caption": "Look.", **cue}]} for cue in CUES}


def read(tmp_path, document):
    (tmp_path / "talk.toml").write_text(tomli_w.dumps(document), "utf-8")
    return script.read(tmp_path / "talk.toml")


def test_the_scripts_are_sound_before_they_are_spoiled(tmp_path):
    assert [read(tmp_path, each)[0].cues[0].staging.show for each in SCRIPTS.values()] == [*SCRIPTS]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(edits(SCRIPTS).filter(lambda edit: len(edit[0]) > 1))
@example((("replay", "scene", 0, "checkpoint"), "~nobody-at-all/a"))
@example((("replay", "scene", 0, "checkpoint"), "x" * 300))
def test_any_value_in_a_script(tmp_path, edit):
    place, value = edit
    with contextlib.suppress(UsageError):
        read(tmp_path, put(copy.deepcopy(SCRIPTS), place, value)[place[0]])
