from pathlib import Path

import pytest

import pgarcade
from pgarcade.errors import UsageError
from pgarcade.runs.store.sharing import without_folder
from tests.runs.store.forging import forge
from tests.toy_envs import Toy

CODE = """
import torch

def weigh(episode):
    return episode.rewards

def network(space, outputs):
    inputs = torch.Size(space.shape).numel()
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(inputs, outputs))
"""


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("/home/me/my work/reward.py:pay", "<folder>/reward.py:pay"),
        ("/Users/me/model/", "<folder>/model"),
        ("~/work/prompts.txt", "<folder>/prompts.txt"),
        ("../../me/prompts.txt", "<folder>/prompts.txt"),
        ("work/../../me/prompts.txt", "<folder>/prompts.txt"),
        (r"C:\Users\me\reward.py:pay", "<folder>/reward.py:pay"),
        (r"\\server\me\data.csv", "<folder>/data.csv"),
        ("sqlite:////home/me/prices.db", "sqlite:<folder>/prices.db"),
        ("--level=/home/me/1.map", "--level=<folder>/1.map"),
        (str(Path.home()), "<folder>/home"),
    ],
)
def test_a_path_keeps_only_its_last_name(text, shared):
    assert without_folder(text) == shared
    assert without_folder(shared) == shared


@pytest.mark.parametrize(
    "text",
    [
        "ALE/Pong-v5",
        "org/model",
        "./model",
        "data/home/a.txt",
        "/camera/rgb",
        "https://a.org/tmp/b",
    ],
)
def test_what_names_no_folder_of_a_person_is_left_alone(text):
    assert without_folder(text) == text


class Reading(Toy):
    def __init__(self, level, others, **more):
        super().__init__(**more)
        Path(level).read_text()


def maker(**arguments):
    return Reading(**arguments)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "secret-project"
    folder.mkdir()
    (folder / "code.py").write_text(CODE)
    (folder / "level.txt").write_text("1")
    return folder


def test_code_and_arguments_name_no_folder_in_any_shared_file(project, tmp_path):
    out, trace = tmp_path / "run.safetensors", tmp_path / "trace.csv"
    arguments = {"level": str(project / "level.txt"), "others": [{"a": (project / "b",)}]}
    network = f"{project}/code.py:network"
    run = pgarcade.train(
        maker,
        env_args=arguments,
        advantage=f"{project}/code.py:weigh",
        network=network,
        changes=[
            {"update": 1, "step": 1, "advantage": f"{project}/../{project.name}/code.py:weigh"}
        ],
        envs=2,
        updates=2,
        out=out,
        trace=trace,
    )
    exports = [tmp_path / f"run.{suffix}" for suffix in ("toml", "html", "csv", "svg")]
    for path in exports:
        run.export(path)
    exports.append(tmp_path / "view.svg")
    run.export(exports[-1], view="game")
    for path in (out, trace, *exports):
        assert project.name.encode() not in path.read_bytes(), path.name
    assert pgarcade.load(out, env=maker, network=network).settings["env_args"] == arguments


def test_another_machine_is_asked_for_an_arguments_path(project, tmp_path, monkeypatch):
    out = tmp_path / "run.safetensors"
    arguments = {"level": project / "level.txt", "others": 1}
    pgarcade.train(maker, env_args=arguments, envs=2, updates=1, out=out)
    monkeypatch.setenv("PGARCADE_HOME", str(tmp_path / "somebody-else"))
    level = str(project.rename(tmp_path / "moved") / "level.txt")
    with pytest.raises(UsageError, match="--env-arg level=PATH"):
        pgarcade.load(out, env=maker)
    for changed in ({"level": level, "others": 2}, {"level": level + "2"}):
        with pytest.raises(UsageError, match="env_args cannot change"):
            pgarcade.train(maker, resume=out, env_args=changed)
    pgarcade.train(maker, resume=out, env_args={"level": level}, updates=2)
    assert pgarcade.load(out, env=maker).settings["env_args"] == {"level": level, "others": 1}


def test_a_note_never_runs_code_and_serves_only_its_own_run(project, tmp_path, home):
    out, advantage = tmp_path / "run.safetensors", f"{project}/code.py:weigh"
    pgarcade.train("catch", advantage=advantage, envs=2, updates=1, out=out)

    def asked_for(path):
        with pytest.raises(UsageError, match="repeat it: --advantage") as caught:
            pgarcade.train(resume=path)
        return str(caught.value).rpartition("--advantage ")[2]

    assert asked_for(out) == advantage
    other = tmp_path / "other.safetensors"
    forge(other, lambda about: about["spec"].update(advantage="<folder>/b.py:f"), source=out)
    assert asked_for(other) == "<folder>/b.py:f"
    forge(other, lambda about: about.update(path_note="../saved/a"), source=out)
    with pytest.raises(UsageError, match="malformed"):
        pgarcade.load(other)
    (note,) = (home / "paths").iterdir()
    note.write_text("[")
    assert asked_for(out) == "<folder>/code.py:weigh"
