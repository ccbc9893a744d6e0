import pytest

import pgarcade
from pgarcade import paths
from pgarcade.errors import UsageError


@pytest.mark.parametrize(
    "command",
    [
        "train catch --config a.toml --trace ./a.toml",
        "train catch --config a.toml --out link.toml",
        "train catch --advantage my_advantage.py:next_reward --trace my_advantage.py",
        "train my_game:Chase-v0 --out my_game.py",
        "train my_game:Chase-v0 --env-arg map=a.toml --out a.toml",
        "train --resume run.csv --out new.safetensors --trace run.csv",
        "train --resume run.csv --trace run.csv",
        "train catch --out same --trace ./same",
        "export run.csv ./run.csv",
    ],
)
def test_no_output_may_be_an_input(cli, tmp_path, command):
    (tmp_path / "a.toml").write_text("steps = 1")
    (tmp_path / "link.toml").hardlink_to(tmp_path / "a.toml")
    (tmp_path / "run.csv").write_bytes((paths.SHIPPED / "catch.safetensors").read_bytes())
    for name in ("my_game.py", "my_advantage.py"):
        (tmp_path / name).write_bytes((paths.ASSETS / name).read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = cli(*command.split(), "--force")
    assert (status, "This command also" in err) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


def test_nor_from_python(tmp_path):
    run = tmp_path / "run.safetensors"
    pgarcade.train("catch", steps=1, out=run)
    with pytest.raises(UsageError, match="also reads"):
        pgarcade.train(resume=run, out=tmp_path / "on.safetensors", trace=run, overwrite=True)
