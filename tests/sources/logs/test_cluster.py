import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from distributed import Client, LocalCluster

from tests.support.folders import write_files
from tests.support.logs import as_csv, headwater

COLUMNS = ", ".join(f"a_column_with_a_long_name_that_fills_the_batches_{number}" for number in range(3))
LOG = as_csv("query calls", [[f"INSERT INTO t{n} SELECT {COLUMNS} FROM s WHERE d = 1", n + 1] for n in range(1200)])


def test_a_cluster_that_loses_a_worker_gives_the_local_result(tmp_path):
    write_files(tmp_path, {"log.csv": LOG})
    command = ("lineage", "log.csv", "--detail", "tables", "--format", "json")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        pids = {worker.worker_address: worker.pid for worker in cluster.workers.values()}
        with ThreadPoolExecutor(1) as background:
            remote = background.submit(headwater, tmp_path, *command, "--scheduler", cluster.scheduler_address)
            while not (busy := _parsing(client)):
                assert not remote.done(), remote.result()
                time.sleep(0.01)
            psutil.Process(pids[busy]).kill()
            assert remote.result() == headwater(tmp_path, *command)
        assert busy not in client.nthreads()


def _parsing(client):
    """A worker, once the statements have been shared out."""
    running = client.processing()
    return max(running, key=lambda worker: len(running[worker])) if sum(map(len, running.values())) > 1 else None
