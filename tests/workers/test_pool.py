import subprocess
import sys

import psutil
import pytest

from headwater.workers.pool import OverdueError, WorkerError, WorkerPool
from tests.support import worker_tasks


@pytest.fixture
def pool():
    with WorkerPool(1, worker_tasks.warm_up, resident=1) as pool:
        yield pool


def test_arguments_and_results_keep_their_types(pool):
    assert list(pool.map(worker_tasks.swap, [(1, "a"), (2, "b")])) == [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (worker_tasks.crash, WorkerError, "status 9"),
        (worker_tasks.complain, WorkerError, "complaint"),
        (worker_tasks.spin, OverdueError, "too long"),
    ],
)
def test_a_fault_costs_one_call(pool, task, error, message):
    bad, good = pool.submit(task), pool.submit(worker_tasks.swap, (1, "a"))
    with pytest.raises(error, match=message):
        bad.result()
    assert good.result() == ("a", 1)


def test_a_spare_worker_retires():
    with WorkerPool(1, worker_tasks.warm_up) as pool:
        first = psutil.Process(pool.submit(worker_tasks.process_id).result())
        first.wait(20)
        assert pool.submit(worker_tasks.process_id).result() != first.pid


def test_workers_that_cannot_start_say_why():
    with WorkerPool(1, worker_tasks.fail_to_start) as pool, pytest.raises(WorkerError, match="no parser"):
        pool.submit(worker_tasks.process_id).result()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("inherited", ["SIG_DFL", "SIG_IGN"])
def test_forks_have_what_their_parent_imported_and_are_replaced_like_others(pytestconfig, inherited):
    script = f"""
import psutil, signal
from headwater.workers.pool import OverdueError, WorkerPool
from tests.support import worker_tasks
signal.signal(signal.SIGCHLD, signal.{inherited})
with WorkerPool(2, worker_tasks.warm_up, may_fork=True) as pool:
    assert psutil.Process(pool.submit(worker_tasks.process_id).result()).cmdline() == psutil.Process().cmdline()
    assert isinstance(pool.submit(worker_tasks.spin).exception(), OverdueError)
    assert "status 9" in str(pool.submit(worker_tasks.crash).exception())
    assert pool.submit(worker_tasks.swap, (1, "a")).result() == ("a", 1)
assert not psutil.Process().children()
"""
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True)


@pytest.mark.parametrize("may_fork", [False, sys.platform == "linux"])
def test_a_busy_worker_dies_with_an_isolated_parent_that_has_no_main_guard(pytestconfig, may_fork):
    script = f"""
import sys, time
sys.path.insert(0, {str(pytestconfig.rootpath)!r})
from headwater.workers.pool import WorkerPool
from tests.support import worker_tasks
pool = WorkerPool(2, worker_tasks.warm_up, may_fork={may_fork})
worker = pool.submit(worker_tasks.process_id).result()
call = pool.submit(worker_tasks.sleep, 60.0)
time.sleep(0.1)
print(worker, flush=True)
call.result()
"""
    with subprocess.Popen([sys.executable, "-I", "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(next(line for line in parent.stdout if line.strip().isdigit())))
        parent.kill()
    left = psutil.wait_procs([worker], timeout=3)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
