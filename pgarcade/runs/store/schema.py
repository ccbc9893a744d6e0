"""What a checkpoint's JSON must hold. msgspec checks each type and range."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from pgarcade.envs.outside.actions import MAX_ACTIONS

MAX_COUNT = 10**15
MAX_REAL = 1e300

Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
Real = Annotated[float, Meta(ge=-MAX_REAL, le=MAX_REAL)]
Side = Annotated[int, Meta(ge=1, le=2**20)]
Digest = Annotated[str, Meta(pattern=r"\A([0-9a-f]{64})?\Z")]
NoteId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]


class SavedEnv(Struct):
    name: str
    title: str
    kind: Literal["builtin", "atari", "picture", "state", "language"]
    gymnasium_id: str
    description: str
    sees: str
    actions: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MAX_ACTIONS)]
    shape: Annotated[tuple[Side, ...], Meta(min_length=1, max_length=3)]
    goal: Real | None
    rules: Count
    frames: Side = 1
    beside: Annotated[int, Meta(ge=0, le=2**20)] = 0
    masked: bool = False
    has_playfield: bool = False
    bounds: Annotated[tuple[tuple[float, float], ...], Meta(max_length=MAX_ACTIONS)] = ()


class SavedProgress(Struct):
    steps: Count
    updates: Count
    episodes: Count
    seconds: Annotated[float, Meta(ge=0, le=MAX_REAL)]
    rho: Real
    steps_to_goal: Count | None
    recent: list[Real]
    reward_scale: Annotated[float, Meta(ge=1 / MAX_REAL, le=MAX_REAL)] | None = None
    episode_length: Annotated[float, Meta(ge=0, le=MAX_COUNT)] = 0.0
    waiting_since: Count | None = None


class SavedMilestone(Struct):
    updates: Count
    steps: Count
    episodes: Count
    mean_return: Real | None
    healthy: bool


class SavedFingerprints(Struct, frozen=True):
    model: Digest = ""
    prompts: Digest = ""
    eval_prompts: Digest = ""


class SavedRun(Struct):
    spec: dict[str, Any]  # RunSpec is its own record
    env: SavedEnv
    progress: SavedProgress
    milestones: Annotated[list[SavedMilestone], Meta(min_length=1, max_length=64)]
    generators: list[dict[str, Any]]  # NumPy checks these, on a resume
    fingerprints: SavedFingerprints = SavedFingerprints()
    path_note: NoteId | None = None
