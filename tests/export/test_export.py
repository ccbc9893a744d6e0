import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageColor
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pgarcade
from pgarcade.render.palette import LIGHT
from tests.helpers import read_csv, same_weights, toy

COLUMNS = (
    "update episode step action action_name prob log_prob entropy reward paid_reward reward_to_go "
    "credit baseline weight ratio applied_weight end"
)


@pytest.fixture(scope="module")
def run():
    return pgarcade.train("catch", steps=900, envs=4)


def test_a_gif_has_a_frame_for_each_step(run, tmp_path):
    run.export(tmp_path / "play.GIF")
    with Image.open(tmp_path / "play.GIF") as gif:
        assert (gif.n_frames, gif.size) == (120, (640, 480))


def test_an_mp4_of_the_progress_covers_every_milestone(run, tmp_path):
    run.export(tmp_path / "play.mp4", progress=True)
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "play.mp4")[0] == 72 * len(
        run.milestones
    )


FFMPEG = imageio_ffmpeg.get_ffmpeg_exe()
HALF = 'for last; do :; done; cat >/dev/null; echo half >"$last"'
FAULTY_FFMPEGS = {
    "status 1: Unknown encoder": "echo Unknown encoder >&2; exit 1",
    "status 228: No space left": f"{HALF}; echo No space left >&2; exit 228",
    "no video that plays": HALF,
    "wrote 1 of 3 frames": f'head -c {1024 * 768 * 3} | "{FFMPEG}" "$@"',
}


@pytest.mark.parametrize("message", FAULTY_FFMPEGS)
def test_when_ffmpeg_fails_the_old_mp4_stays(cli, tmp_path, monkeypatch, message):
    ffmpeg, old = tmp_path / "ffmpeg", tmp_path / "videos" / "old.mp4"
    only_decodes = f'case "$*" in *rawvideo*) ;; *) exec "{FFMPEG}" "$@";; esac'
    ffmpeg.write_text(f"#!/bin/sh\n{only_decodes}\n{FAULTY_FFMPEGS[message]}\n")
    ffmpeg.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(ffmpeg))
    pgarcade.train(toy("Toy"), envs=1, steps=1, out="toy.safetensors")
    old.parent.mkdir()
    old.write_text("precious")
    status, _, err = cli("export", "toy.safetensors", old, "--env", toy("Toy"), "--force")
    assert (status, message in err) == (1, True), err
    assert (list(old.parent.iterdir()), old.read_text()) == ([old], "precious")


def test_a_choice_that_the_format_cannot_use_is_named(run, tmp_path):
    assert run.export(tmp_path / "a.toml") == ""
    assert run.export(tmp_path / "b.toml", milestone=0, greedy=True).endswith(
        ": --milestone, --greedy."
    )
    assert run.export(tmp_path / "c.csv", seed=1, progress=True).endswith(": --progress.")


def test_the_curve_is_drawn(run, tmp_path):
    run.export(tmp_path / "curve.png")
    run.export(tmp_path / "curve.svg")
    pixels = np.asarray(Image.open(tmp_path / "curve.png").convert("RGB"))
    _, columns = (pixels == ImageColor.getrgb(LIGHT.series[0])).all(axis=2).nonzero()
    assert len(set(columns)) > pixels.shape[1] / 4  # the curve's own colour, across the picture
    assert "goal" in (tmp_path / "curve.svg").read_text()


def test_the_csv_is_the_step_table(run, tmp_path):
    run.export(tmp_path / "steps.csv", seed=4)
    rows, table = read_csv(tmp_path / "steps.csv"), run.step_table(seed=4)
    assert list(rows[0]) == list(table) == COLUMNS.split()
    assert [float(row["weight"]) for row in rows] == table["weight"].tolist()
    to_go = pgarcade.credit.reward_to_go(table["reward"], run.settings["gamma"])
    assert table["reward_to_go"].tolist() == to_go.tolist()
    assert [row["end"] for row in rows[-2:]] == ["", "terminated"]


def test_exported_settings_rerun_the_run(run, cli, tmp_path):
    run.export(tmp_path / "run.toml")
    assert cli("train", "--config", "run.toml", "--out", "again.safetensors")[0] == 0
    assert same_weights(pgarcade.load(tmp_path / "again.safetensors").weights, run.weights)


def test_a_trace_has_every_step_and_no_guess_at_an_unfinished_sum(tmp_path):
    options = {"envs": 1, "rollout": 2, "gamma": 0.5, "steps": 4}
    pgarcade.train(toy("Toy"), trace=tmp_path / "trace.csv", **options)
    rows = [(r["update"], r["step"], r["reward_to_go"]) for r in read_csv(tmp_path / "trace.csv")]
    assert rows == [("0", "0", "1.75"), ("0", "1", "1.5"), ("1", "2", "1.0"), ("1", "0", "")]


def test_tensorboard_gets_the_curve(cli, tmp_path):
    cli("train", "catch", "--envs", 2, "--steps", 480, "--tensorboard", "logs")
    logged = EventAccumulator(str(tmp_path / "logs")).Reload().Scalars("mean_return")
    assert [each.step for each in logged] == [240, 480]
