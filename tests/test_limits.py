from dataclasses import replace

import pytest
import torch

from pgarcade.data.settings.limits import check_limits, parameters
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games import GAMES
from pgarcade.errors import UsageError
from pgarcade.learn.build import build_policy

CATCH = GAMES["catch"].info
PICTURE = replace(CATCH, family="picture", builtin=False, shape=(40, 18, 2))
STATE = replace(CATCH, family="state", builtin=False, shape=(7,))


@pytest.mark.parametrize("info", [CATCH, PICTURE, STATE], ids=lambda info: info.family)
@pytest.mark.parametrize("conv", ["8:3:1", "4:4:2,6:3:2"])
@pytest.mark.parametrize("pool", [0, 2, 6])
def test_the_count_is_the_real_networks(info, conv, pool):
    spec = RunSpec(conv=conv, pool=pool, hidden=24)
    network = build_policy(spec, info, torch.device("cpu"))
    assert parameters(spec, info) == sum(each.numel() for each in network.parameters())


def test_pooling_brings_a_wide_network_within_the_limit():
    wide = RunSpec(conv="128:1:1", pool=0, hidden=512)
    with pytest.raises(UsageError, match="past the limit"):
        check_limits(wide, CATCH)
    check_limits(replace(wide, pool=2), CATCH)
