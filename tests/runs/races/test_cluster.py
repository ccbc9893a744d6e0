import distributed
import pytest

from pgarcade.runs.races import cluster
from tests.helpers import wait

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
RACE = ("race", "catch", "--recipes", "to-go", "--seeds", 1, "--steps", 1, "--scheduler")
LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
NO_PGARCADE = "import sys; sys.modules['pgarcade'] = None"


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
        (NO_PGARCADE, "cannot import pgarcade"),
        ("import pgarcade; pgarcade.__version__ = '0.0.1'", "has pgarcade 0.0.1"),
        ("from pgarcade.runs.races import kept; kept.OWN_SOURCE = ''", "whose code differs"),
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


def test_a_worker_that_gets_a_run_before_it_is_checked_survives_to_be_named(cli, monkeypatch):
    submit = distributed.Client.submit

    def submit_and_wait(client, *arguments, **options):
        future = submit(client, *arguments, **options)
        wait(lambda: future.done() or not client.nthreads())
        return future

    monkeypatch.setattr(distributed.Client, "submit", submit_and_wait)
    with distributed.LocalCluster(n_workers=1, **LOCAL) as one, one.get_client() as client:
        (worker,) = client.run(exec, NO_PGARCADE, {})
        _, _, err = cli(*RACE, one.scheduler_address)
        assert list(client.nthreads()) == [worker]
    assert f"The Dask worker {worker} cannot import pgarcade" in err
