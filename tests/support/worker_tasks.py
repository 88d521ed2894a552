"""Functions for workers to run, well and badly."""

import os
import time

from headwater.workers.process import deadline


def warm_up() -> None:
    print("stray output")


def fail_to_start() -> None:
    raise ImportError("no parser")


def process_id() -> int:
    return os.getpid()


def swap(pair: tuple[int, str]) -> tuple[str, int]:
    return pair[1], pair[0]


def crash() -> None:
    os._exit(9)


def complain() -> None:
    raise KeyError("complaint")


def spin() -> None:
    with deadline(0.1):
        while True:
            pass


def sleep(seconds: float) -> None:
    time.sleep(seconds)
