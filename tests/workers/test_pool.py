import subprocess
import sys

import psutil
import pytest

from headwater.workers.pool import OverdueError, WorkerError, WorkerPool
from tests.support import errands


@pytest.fixture
def pool():
    with WorkerPool(1, errands.warm_up, resident=1) as pool:
        yield pool


def test_arguments_and_results_keep_their_types(pool):
    assert list(pool.map(errands.swap, [(1, "a"), (2, "b")])) == [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (errands.crash, WorkerError, "status 9"),
        (errands.complain, WorkerError, "complaint"),
        (errands.spin, OverdueError, "too long"),
    ],
)
def test_a_fault_costs_one_call(pool, task, error, message):
    bad, good = pool.submit(task), pool.submit(errands.swap, (1, "a"))
    with pytest.raises(error, match=message):
        bad.result()
    assert good.result() == ("a", 1)


def test_a_spare_worker_retires():
    with WorkerPool(1, errands.warm_up) as pool:
        first = psutil.Process(pool.submit(errands.process_id).result())
        first.wait(20)
        assert pool.submit(errands.process_id).result() != first.pid


def test_workers_that_cannot_start_say_why():
    with WorkerPool(1, errands.fail_to_start) as pool, pytest.raises(WorkerError, match="no parser"):
        pool.submit(errands.process_id).result()


def test_a_busy_worker_dies_with_an_isolated_parent_that_has_no_main_guard(pytestconfig):
    script = f"""
import sys, time
sys.path.insert(0, {str(pytestconfig.rootpath)!r})
from headwater.project.pool import WorkerPool
from tests.support import errands
pool = WorkerPool(1, errands.warm_up)
worker = pool.submit(errands.process_id).result()
call = pool.submit(errands.sleep, 60.0)
time.sleep(0.1)
print(worker, flush=True)
call.result()
"""
    with subprocess.Popen([sys.executable, "-I", "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    left = psutil.wait_procs([worker], timeout=3)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
