"""What a scene puts on stage. Reading one checks it, and `open` then starts it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pgarcade import paths
from pgarcade.app.modes.lab import LabMode
from pgarcade.app.modes.mode import Mode, StillMode
from pgarcade.app.modes.network_lab import INKS, NetworkLabMode, halfway_question
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.race import RaceMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.rewards import MAX_REWARD, MAX_STEPS, RewardsMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.talk.slides import read_slide
from pgarcade.credit.custom import CustomEstimator
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, Source, target_return
from pgarcade.data.settings.resolve import resolve, with_recipe
from pgarcade.data.settings.rules import between, one_of, pace, switch, words
from pgarcade.data.settings.spec import DEFAULT_MODEL, EnvSettings, RunSpec, Stops, clean, only
from pgarcade.envs.catalog import describe_env
from pgarcade.envs.games import GAMES, builtin
from pgarcade.envs.models import is_here
from pgarcade.envs.outside.registry import extra_for, is_installed
from pgarcade.errors import UsageError
from pgarcade.lab.mdp import FORMS
from pgarcade.lab.problems import load
from pgarcade.lab.study import EPISODES, Study
from pgarcade.runs.hub import Hub
from pgarcade.runs.races.plan import Race
from pgarcade.runs.store import library, opening
from pgarcade.text import label

SCORING_BATCHES = 80  # batches: enough to tell the estimators apart, in a few seconds
_RUN = ("env", "options", "pace", "fallback")
_SAVED = ("checkpoint", "milestone")
# For each kind of show: its class, and the keys that it takes.
SHOWS: dict[str, tuple[type[Mode], tuple[str, ...]]] = {
    "train": (TrainMode, (*_RUN, *_SAVED)),
    "replay": (ReplayMode, (*_RUN, *_SAVED)),
    "play": (PlayMode, (*_RUN, "checkpoint", "rematch")),
    "race": (RaceMode, (*_RUN, "recipes", "seeds", "vary", "labels")),
    "lab": (LabMode, ("mdp", "form", "options", "probs", "estimators", *_SAVED)),
    "slide": (StillMode, ("text", "maths", "image")),
    "rewards": (RewardsMode, ("rewards", "options")),
}
STAGING_KEYS = tuple({key: 0 for _, keys in SHOWS.values() for key in ("show", *keys)})


@dataclass(frozen=True)
class Staging:
    show: str
    open: Callable[[Hub, float], Mode]  # given the pace
    pace: float = 1.0
    info: EnvInfo | None = None
    spec: RunSpec | None = None
    source: Source | None = None
    rematch: bool = False  # play the volunteer's game again, beside the policy's
    fallback: str = "pong"  # the built-in game to show if all else fails
    stand_in: str = ""  # why something else has taken the place of what the script names
    lines: tuple[str, ...] = ()  # a slide's words

    @property
    def kind(self) -> type[Mode]:
        return NetworkLabMode if self.show == "lab" and self.source else SHOWS[self.show][0]

    def checked_change(self, table: object) -> dict[str, Any]:
        if self.show != "train" or not self.spec or not self.info or not isinstance(table, dict):
            raise UsageError("set changes a train scene's settings, as in: set = { gamma = 0.5 }")
        settings = clean(table)
        if only(RunSpec, settings) != settings:
            raise UsageError("set cannot change when a run stops.")
        self.spec.changed(0, 0, with_recipe(settings, self.spec, self.info))
        return settings


def listed(name: str, value: object, kind: Any, most: int = 100) -> list[Any]:
    if not isinstance(value, list) or not all(isinstance(each, kind) for each in value):
        noun = {str: "texts, in [square brackets]", dict: "tables"}.get(kind, "numbers")
        raise UsageError(f"{name} must be a list of {noun}.")
    if len(value) > most:
        raise UsageError(f"{name} has {len(value):,} entries, past the limit of {most}.")
    return value


def read_staging(table: dict[str, Any], folder: Path, seed: int = 0) -> Staging:
    if "show" not in table:
        raise UsageError("To put something new on stage, it needs a show.")
    show = one_of(*SHOWS)("show", table["show"])
    taken = ("show", "maths", *SHOWS[show][1])
    if misplaced := [key for key in STAGING_KEYS if key in table and key not in taken]:
        raise UsageError(f"A {show} scene takes no {misplaced[0]}.")
    if not isinstance(table.get("options", {}), dict):
        raise UsageError("options must be a table, as in: options = { gamma = 0.9 }")
    options = clean(table.get("options", {}))
    if seed and (show != "train" or not table.keys() & {*_SAVED}):  # a saved run keeps its own
        options["seed"] = (options.get("seed", 0) + seed) % 2**32
    if show == "slide":
        view = read_slide(table, folder)
        return Staging(show, lambda *_: StillMode(view), lines=view.lines)
    if show == "lab" and builtin(words("mdp", table.get("mdp", ""))):
        return _network_lab(table, options, folder)
    if show == "rewards":
        return _rewards(table, options)
    if show == "lab":
        return _lab(table, options)
    fallback = one_of(*GAMES)("fallback", table.get("fallback", Staging.fallback))
    staging = _game(show, {**table, "fallback": fallback}, options, folder)
    if show in ("train", "race") and staging.info and staging.info.is_text:
        staging = _with_understudy(staging, staging.info.name, options.get("model", DEFAULT_MODEL))
    return replace(staging, fallback=fallback, pace=pace("pace", table.get("pace", 1)))


def _with_understudy(staging: Staging, task: str, model: str) -> Staging:
    """Nothing is downloaded on stage."""
    if is_here(model):
        return staging
    source = Source(task if task in library.shipped_names() else "sums")
    why = f"The model is not on this machine, so this replays the shipped {source.checkpoint}."
    return replace(
        staging, open=lambda hub, pace: ReplayMode(hub, source, touring=True), stand_in=why
    )


def _rewards(table: dict[str, Any], options: dict[str, Any]) -> Staging:
    typed = listed("rewards", table.get("rewards", [8, -1, -2]), int | float, MAX_STEPS)
    rewards = [between(-MAX_REWARD, MAX_REWARD)("A reward", each) for each in typed or [0]]
    return Staging("rewards", lambda *_: RewardsMode(rewards, options.get("gamma", 0.5)))


def _lab(table: dict[str, Any], options: dict[str, Any]) -> Staging:
    form = one_of(*FORMS)("form", table["form"]) if "form" in table else None
    mdp = load(words("mdp", table.get("mdp", "corridor")), options.get("env_args"))
    mdp, seed = mdp.posed(form, options.get("gamma")), options.get("seed", 0)
    if misplaced := table.keys() & {"estimators", *_SAVED}:
        raise UsageError(f"Only the lab on catch takes {min(misplaced)}.")
    probs = listed("probs", table.get("probs", []), int | float)
    Study(mdp, seed, probs)  # refuses a form that is undefined
    return Staging("lab", lambda *_: LabMode(Study(mdp, seed, probs), EPISODES, seed))


def _network_lab(table: dict[str, Any], options: dict[str, Any], folder: Path) -> Staging:
    if misplaced := table.keys() & {"form", "probs"}:
        raise UsageError(f"The lab on catch takes no {min(misplaced)}.")
    source = _source("replay", table, table["mdp"], options, folder)
    assert source
    opening.open_run(source).info.check_solvable()
    names = listed("estimators", table.get("estimators", []), str)
    only = tuple(one_of(*INKS)("estimator", each) for each in names)
    if "yours" in only and not options.get("advantage"):
        raise UsageError('The estimator yours needs options = { advantage = "file.py:function" }.')
    asked = halfway_question(source)
    asked = replace(
        asked,
        milestone=source.milestone if table.keys() & {*_SAVED} else asked.milestone,
        gamma=options.get("gamma"),
        episodes=SCORING_BATCHES * asked.batch,
        only=only,
        seed=options.get("seed", 0),
        advantage=options.get("advantage", ""),
    )
    return Staging("lab", lambda hub, _: NetworkLabMode(hub, source, asked), source=source)


def _game(show: str, table: dict[str, Any], options: dict[str, Any], folder: Path) -> Staging:
    env = words("env", table["env"]) if "env" in table else options.get("env")
    source = _source(show, table, env, options, folder)
    saved = opening.open_run(source, to_train=show == "train") if source else None
    if not (env := saved.spec.env if saved else env):
        raise UsageError(f"A {show} scene needs an env or a checkpoint.")
    if (extra := extra_for(env)) and not is_installed(extra):
        fallback = table["fallback"]
        kept = {key: value for key, value in table.items() if key not in (*_RUN, *_SAVED)}
        if source and show != "play":
            kept |= {"checkpoint": fallback, "milestone": min(source.milestone, 0)}
        simple: dict[str, Any] = {key: options[key] for key in ("recipe", "seed") if key in options}
        staging = _game(show, {**kept, "env": fallback}, simple, folder)
        return replace(staging, stand_in=f"The extra '{extra}' is missing: {fallback} stands in.")

    stops, seed = Stops(**only(Stops, options)), options.get("seed", 0)
    settings = {**only(RunSpec, options), "env": env}
    if settings.get("advantage"):
        CustomEstimator(settings["advantage"])
    info = saved.info if saved else describe_env(EnvSettings(**only(EnvSettings, settings)))
    target_return(stops, info)
    if show == "race":
        recipes = tuple(listed("recipes", table.get("recipes", []), str))
        if not isinstance(vary := table.get("vary", {}), dict):
            raise UsageError("vary must be a table, as in: vary = { gamma = [0.9, 1] }")
        vary = {
            name: listed(f"vary's {name}", each, str | int | float) for name, each in vary.items()
        }
        race = Race(settings, recipes, table.get("seeds", 3), vary, stops, fresh=True)
        race.live_entrants(info)
        labels = list(map(label, listed("labels", table.get("labels", []), str)))
        if labels and not len(set(labels)) == len(labels) == len(race.variants(info)):
            raise UsageError(f"labels needs {len(race.variants(info))} different names.")
        return Staging(
            show, lambda hub, pace: RaceMode(hub, race, info, pace, (), labels), info=info
        )
    if show == "train":
        spec = resolve(settings, info) if not saved else saved.spec.at(saved.progress.updates)
        job = Job(settings, stops, source, open_ended=True, in_place=False)
        staging = Staging(show, lambda hub, speed: TrainMode(hub, job, speed), 1, info, spec)
        if saved:
            differing = {k: v for k, v in settings.items() if getattr(spec, k) != v}
            staging.checked_change(differing)
        return staging
    if show == "play":
        rematch = switch("rematch", table.get("rematch", False))
        opponent = source or settings
        staging = Staging(show, lambda hub, speed: PlayMode(hub, opponent, seed, speed), info=info)
        return replace(staging, source=source, rematch=rematch)
    if not source:
        raise UsageError("A replay scene needs a checkpoint.")
    return Staging(show, lambda hub, speed: ReplayMode(hub, source, seed, pace=speed), info=info)


def _source(
    show: str, table: dict[str, Any], env: str | None, options: dict[str, Any], folder: Path
) -> Source | None:
    """A script is its author's own word, so naming `env` there repeats a checkpoint's code."""
    name = words("checkpoint", table.get("checkpoint", ""))
    game = builtin(env or "")
    if not name and game and (show in ("play", "replay") or "milestone" in table):
        name = game.info.name
    if not name:
        return None
    beside = paths.typed(name, folder)
    milestone = between(-64, 63, int)("milestone", table.get("milestone", -1))
    return Source(
        str(beside) if paths.is_file(beside) else name, env, options.get("advantage"), milestone
    )
