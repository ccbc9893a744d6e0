"""A talk's script, read from TOML and checked in full before the talk starts."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pgarcade import paths
from pgarcade.app.modes.commands import commands_of
from pgarcade.app.modes.game import GameMode
from pgarcade.app.talk.claims import Claim, read_claim
from pgarcade.app.talk.slides import read_maths
from pgarcade.app.talk.staging import STAGING_KEYS, Staging, listed, read_staging
from pgarcade.data.settings.rules import between, one_of, words
from pgarcade.errors import UsageError, unknown
from pgarcade.inspector.views import VIEWS
from pgarcade.runs.store.config import read_toml
from pgarcade.runs.store.files import check_apart, check_writable, replacing
from pgarcade.text import label

SHIPPED_SCRIPT, THEOREM_SCRIPT = paths.ASSETS / "talk.toml", paths.ASSETS / "theorem.toml"
MAX_SCENES = 200
MAX_CAPTION = 240
CLAIM_KEYS = ("of", "at_least", "at_most")
CUE_KEYS = ("caption", "keys", "commands", "set", "view", "notes", "claims", "expect", "chart")
CHARTS = ("score", "entropy", "kl", "critic", "ratios")
WORDS_A_MINUTE, CLICK_SECONDS, LIVE_SECONDS = 130, 20, 40


@dataclass(frozen=True)
class Cue:
    """What one click does. A scene's first cue opens it."""

    caption: str
    staging: Staging | None = None  # something new to put on stage
    keys: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    view: str = ""
    notes: str = ""  # for the speaker
    claims: tuple[Claim, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # changes to the live run
    maths: tuple[str, ...] = ()  # under a picture. A slide holds its own
    chart: str = ""  # the one to fill the stage with
    expects_collapse: bool = False

    @property
    def minutes(self) -> float:
        """To say its words, to let the room look, and for anything live to play out."""
        said = " ".join((self.caption, self.notes, *(self.staging.lines if self.staging else ())))
        is_live = bool(self.staging and self.staging.show in ("train", "race", "play"))
        return len(said.split()) / WORDS_A_MINUTE + (CLICK_SECONDS + LIVE_SECONDS * is_live) / 60


@dataclass(frozen=True)
class Scene:
    title: str
    cues: tuple[Cue, ...]

    def since_opening(self, cue: int) -> tuple[Cue, ...]:
        """The cues up to this one, from the last that put something new on stage."""
        opening = max(index for index in range(cue + 1) if self.cues[index].staging)
        return self.cues[opening : cue + 1]


def read(path: Path, seed: int = 0) -> list[Scene]:
    """`seed` is added to each scene's own."""
    with _at(str(path)):
        script = _tidy(read_toml(path), ("scene",))
        tables = listed("[[scene]]", script.get("scene", []), dict, MAX_SCENES)
        if not tables:
            raise UsageError("A talk needs a [[scene]]. Start from: pgarcade talk --copy my.toml")
    scenes = []
    for number, table in enumerate(tables, 1):
        title = next((f" ({label(v)})" for key, v in table.items() if key.lower() == "title"), "")
        with _at(f"{path}, scene {number}{title}"):
            scenes.append(_scene(table, path.parent, seed))
    return scenes


def locate(typed: Path | None) -> Path:
    is_theorem = typed and str(typed).lower() == THEOREM_SCRIPT.stem and not typed.is_file()
    return THEOREM_SCRIPT if is_theorem else typed or SHIPPED_SCRIPT


def copy_shipped(path: Path, overwrite: bool = False, shipped: Path = SHIPPED_SCRIPT) -> None:
    if shipped not in (SHIPPED_SCRIPT, THEOREM_SCRIPT):
        raise UsageError("--copy writes the shipped script, or theorem, so it takes no other.")
    check_apart([path], [shipped])
    check_writable(path, overwrite)
    with replacing(path) as scratch:
        shutil.copyfile(shipped, scratch)


def _scene(table: dict[str, Any], folder: Path, seed: int) -> Scene:
    table = _tidy(table, ("title", "action", *CUE_KEYS, *STAGING_KEYS))
    for needed in ("title", "caption", "show"):
        if needed not in table and (needed, table.get("show")) != ("caption", "slide"):
            raise UsageError(f"It needs a {needed}.")
    staging = read_staging(table, folder, seed)
    cues = [_cue(table, staging, staging, "")]
    for number, action in enumerate(listed("[[scene.action]]", table.get("action", []), dict), 1):
        with _at(f"action {number}"):
            action = _tidy(action, (*CUE_KEYS, *STAGING_KEYS))
            opening_keys = {*STAGING_KEYS} - (set() if staging.show == "slide" else {"maths"})
            fresh = read_staging(action, folder, seed) if action.keys() & opening_keys else None
            staging = fresh or staging
            kept = "" if fresh and fresh.show == "slide" else cues[-1].caption
            cues.append(_cue(action, fresh, staging, kept))
    return Scene(label(words("title", table["title"]), MAX_CAPTION), tuple(cues))


def _cue(table: dict[str, Any], fresh: Staging | None, staging: Staging, caption: str) -> Cue:
    caption = label(words("caption", table.get("caption", caption)), MAX_CAPTION + 1)
    if len(caption) > MAX_CAPTION:
        raise UsageError(f"A caption of over {MAX_CAPTION} characters cannot be read from afar.")
    typed = listed("keys", table.get("keys", []), str)
    keys = tuple(key.lower() if len(key) > 1 else key for key in typed)
    known = {key for each in commands_of(staging.kind) for key in each.keys.split()}
    if strange := [key for key in keys if key not in known]:
        raise unknown(f"key for a {staging.show} scene", strange[0], sorted(known))
    orders = listed("commands", table.get("commands", []), str)
    view = one_of(*VIEWS)("view", table["view"]) if "view" in table else ""
    if view and not issubclass(staging.kind, GameMode):
        raise UsageError(f"A {staging.show} scene takes no view.")
    chart = one_of(*CHARTS)("chart", table["chart"]) if "chart" in table else ""
    expected = one_of("collapse")("expect", table["expect"]) if "expect" in table else ""
    if (expected or chart not in ("", "score", "kl")) and staging.show not in ("train", "race"):
        raise UsageError(
            f"Only a train or a race scene can show that {'collapse' if expected else 'chart'}."
        )
    if chart and staging.show not in ("train", "race", "replay"):
        raise UsageError(f"A {staging.show} scene has no chart to choose from.")
    if chart and staging.show != "replay" and not (staging.info and staging.info.is_text):
        view = "health"  # which has them all
    claims = listed("claims", table.get("claims", []), dict)
    cue = Cue(
        caption,
        fresh,
        keys,
        commands=tuple(_order(each, staging) for each in orders),
        view=view,
        maths=() if staging.show == "slide" else read_maths(table.get("maths", "")),
        chart=chart,
        expects_collapse=bool(expected),
        notes=label(words("notes", table.get("notes", "")), 1000),
        claims=tuple(read_claim(_tidy(each, CLAIM_KEYS), staging.kind) for each in claims),
    )
    return replace(cue, settings=staging.checked_change(table["set"])) if "set" in table else cue


def _order(typed: str, staging: Staging) -> str:
    name, _, number = " ".join(typed.lower().replace("_", "-").split()).partition(" ")
    known = {each.name: each for each in commands_of(staging.kind)}
    if name not in known:
        raise unknown(f"command for a {staging.show} scene", name, known)
    if number and not known[name].takes_number:
        raise UsageError(f"The command {name} takes nothing after it.")
    return f"{name} {between(0, 10**9, int)(name, number)}" if number else name


def _tidy(table: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    tidy = {key.strip().lower(): value for key, value in table.items()}
    if len(tidy) < len(table):
        raise UsageError("A key is given twice, in different letter case.")
    if strange := [key for key in tidy if key not in known]:
        raise unknown("key", strange[0], known)
    return tidy


@contextlib.contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        if place in str(error):
            raise
        raise UsageError(f"{place}: {error}") from error
