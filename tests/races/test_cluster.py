import distributed
import pytest

from pgarcade.races import cluster

pytestmark = pytest.mark.filterwarnings("ignore")
RACE = ("race", "catch", "--recipes", "to-go", "--seeds", 1, "--steps", 1, "--scheduler")
LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


def test_a_scheduler_with_no_workers_says_so(cli, monkeypatch):
    assert cluster.CONNECT_SECONDS + cluster.FIRST_WORKER_SECONDS < 30
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0)
    with distributed.LocalCluster(n_workers=0, **LOCAL) as empty:
        address = empty.scheduler_address
        status, _, err = cli(*RACE, address)
    assert status == 1
    assert f"has no workers. Start one with: dask worker {address}" in err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("import sys; sys.modules['pgarcade'] = None", "cannot import pgarcade"),
        ("import pgarcade; pgarcade.__version__ = '0.0.1'", "has pgarcade 0.0.1"),
        ("from pgarcade.races import kept; kept.OWN_SOURCE = ''", "whose code differs"),
    ],
)
def test_a_worker_without_this_pgarcade_is_named_with_the_remedy(cli, change, words):
    with distributed.LocalCluster(n_workers=1, **LOCAL) as one, one.get_client() as client:
        (worker,) = client.run(exec, change, {})
        status, _, err = cli(*RACE, one.scheduler_address)
    assert status == 1
    assert f"The Dask worker {worker}" in err
    assert words in err
    assert "pip install" in err
