"""A language run's model, prompts and reward are files of their own, which move and change."""

import shutil
from pathlib import Path

import pytest
import safetensors.numpy

import pgarcade
from pgarcade.errors import RunError, UsageError
from tests import tiny_model
from tests.helpers import same_weights
from tests.runs.store.forging import forge

SMALL = {"tokens": 3, "envs": 4, "group": 2}
REWARD = "def pay(prompt, answer):\n    return len(set(answer))\n"


@pytest.fixture
def project(tiny, tmp_path, monkeypatch):
    """A folder with a model, prompts and a reward. It is also the working folder."""
    folder = tmp_path / "secret-project"
    shutil.copytree(tiny, folder / "model")
    (folder / "prompts.txt").write_text("\n".join(tiny_model.PROMPTS))
    (folder / "reward.py").write_text(REWARD)
    monkeypatch.chdir(folder)
    return folder


def files_in(folder):
    return {
        "model": str(folder / "model"),
        "prompts": str(folder / "prompts.txt"),
        "reward": f"{folder / 'reward.py'}:pay",
    }


def train_in(folder, out, updates=1):
    return pgarcade.train("text", **files_in(folder), **SMALL, updates=updates, out=out)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run.safetensors"


def save_over(model):
    weights = safetensors.numpy.load((model / "model.safetensors").read_bytes())
    name = max(weights)
    weights[name] = weights[name].copy()
    weights[name].flat[0] += 1
    safetensors.numpy.save_file(weights, model / "model.safetensors", {"format": "pt"})


def test_a_run_resumes_from_another_folder_as_if_it_had_never_stopped(project, out, monkeypatch):
    unbroken = train_in(Path(), None, updates=2)
    train_in(Path(), out)
    monkeypatch.chdir(project.parent)
    there = files_in(Path(project.name))
    with pytest.raises(UsageError, match=r"not in model\. Say where it is: --model"):
        pgarcade.train(resume=out, reward=there["reward"])
    with pytest.raises(UsageError, match=r"not in prompts\.txt\. Say where they are: --prompts"):
        pgarcade.train(resume=out, reward=there["reward"], model=there["model"])
    assert same_weights(pgarcade.train(resume=out, **there, updates=2).weights, unbroken.weights)


def test_a_run_with_absolute_paths_needs_them_only_on_another_machine(
    project, out, cli, monkeypatch, tmp_path
):
    expected = train_in(project, out).evaluate(4)
    reward = files_in(project)["reward"]
    assert pgarcade.load(out, reward=reward).evaluate(4) == expected

    monkeypatch.setenv("PGARCADE_HOME", str(tmp_path / "somebody-else"))
    moved = project.rename(tmp_path / "moved")
    status, _, err = cli("eval", out)
    assert (status, "<folder>/model. Say where it is: --model" in err) == (2, True)
    assert pgarcade.load(out, **files_in(moved)).evaluate(4) == expected
    flags = [f"--{name}={value}" for name, value in files_in(moved).items()]
    assert cli("eval", out, "--episodes", 4, *flags)[0] == 0
    assert cli("export", out, "page.html")[0] == 0


def test_no_shared_file_names_the_project_or_the_folders_above_it(project, out, tmp_path):
    run = train_in(project, out)
    shared = [out, *(tmp_path / f"run.{suffix}" for suffix in ("toml", "html", "csv", "svg"))]
    for path in shared[1:]:
        run.export(path)
    for path in shared:
        for folder in (project, tmp_path):
            assert folder.name.encode() not in path.read_bytes()


def test_exported_settings_rerun_beside_the_files(project, tmp_path, cli, monkeypatch):
    run = train_in(project, None)
    assert "no folders in model, prompts, reward" in run.export(tmp_path / "run.toml")
    monkeypatch.chdir(project)
    assert cli("train", "--config", tmp_path / "run.toml", "--out", "again.safetensors")[0] == 0
    assert same_weights(pgarcade.load("again.safetensors").weights, run.weights)


def test_a_model_that_was_saved_over_is_refused_wherever_it_would_be_used(project, out):
    run, reward = train_in(project, out), files_in(project)["reward"]
    before = out.read_bytes()
    save_over(project / "model")
    for use in (
        lambda: run.evaluate(2),
        lambda: run.policy,
        lambda: pgarcade.load(out, reward=reward).evaluate(2),
        lambda: pgarcade.train(resume=out, reward=reward, updates=2),
    ):
        with pytest.raises(UsageError, match=r"model in .* has changed"):
            use()
    assert out.read_bytes() == before


def test_a_model_that_is_saved_over_in_mid_run_is_noticed_later(project, out):
    options = files_in(project) | SMALL
    pgarcade.train(
        "text", **options, updates=1, out=out, on_update=lambda _: save_over(project / "model")
    )
    with pytest.raises(UsageError, match="has changed"):
        pgarcade.load(out, reward=options["reward"]).evaluate(2)


def test_other_files_beside_the_model_and_other_line_endings_change_nothing(project):
    run = train_in(project, project / "model" / "run.safetensors")
    expected = run.evaluate(4)
    (project / "model" / "README.md").write_text("Mine")
    for path in (project / "prompts.txt", project / "model" / "config.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run.evaluate(4) == expected


def test_edited_prompts_are_named(project, out):
    run = train_in(project, out)
    (project / "prompts.txt").write_text("a\nthe dog")
    with pytest.raises(UsageError, match=r"prompts\.txt have been edited"):
        pgarcade.train(resume=out, reward=files_in(project)["reward"], updates=2)
    with pytest.raises(UsageError, match=r"prompts\.txt have been edited"):
        run.evaluate(2)


def test_a_run_of_format_3_has_no_fingerprints_and_gains_them(project, out, tmp_path):
    def as_format_3(about):
        del about["fingerprints"], about["path_note"]
        about["spec"].update(files_in(Path("gone")))

    train_in(project, out)
    old = forge(tmp_path / "old.safetensors", as_format_3, source=out, format_version="3")
    pgarcade.train(resume=old, **files_in(project), updates=2)
    save_over(project / "model")
    with pytest.raises(UsageError, match="has changed"):
        pgarcade.load(old, reward=files_in(project)["reward"]).evaluate(2)


@pytest.mark.parametrize(
    ("name", "flag", "message"),
    [
        ("catch", "--model", "no language model"),
        ("sums", "--model", "model cannot change"),
        ("sums", "--prompts", "Leave out prompts"),
    ],
)
def test_a_path_that_a_run_has_no_use_for_is_refused(cli, name, flag, message):
    status, _, err = cli("eval", name, flag, "other")
    assert (status, message in err) == (2, True)


def test_a_run_is_kept_when_its_reward_raises(tiny, home):
    updates = []

    def fragile(prompt, answer):
        assert len(updates) != 1
        return len(set(answer))

    task = tiny_model.task(tiny, reward=fragile, **SMALL)
    with pytest.raises(RunError, match="AssertionError") as caught:
        pgarcade.train(**task, updates=2, on_update=updates.append)
    (kept,) = (home / "autosaves").iterdir()
    assert str(kept) in str(caught.value)
    updates.clear()
    with pytest.raises(UsageError, match="Give it again: reward=fragile"):
        pgarcade.train(resume=kept)
    carried_on = pgarcade.train(resume=kept, reward=fragile, updates=2)
    assert same_weights(carried_on.weights, pgarcade.train(**task, updates=2).weights)
