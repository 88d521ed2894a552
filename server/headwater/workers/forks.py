"""Starts workers as copies of a command's process, which saves each a third of a second of imports."""

import os
import signal
from contextlib import suppress

from headwater.workers.process import main


class Fork:
    """As much of `subprocess.Popen` as a pool uses."""

    def __init__(self) -> None:
        # Whoever started us may have left it ignored, which discards the status of each child.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        (requests, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.dup2(requests, 0)
                os.dup2(replies, 1)
                os.close(to_worker)
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                main()
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self._status: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self._status is None and (ended := os.waitpid(self.pid, options))[0]:
            self._status = os.waitstatus_to_exitcode(ended[1])
        return self._status
