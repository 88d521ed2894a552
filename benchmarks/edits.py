"""Shows how the server's work grows over a tenfold step, on the shapes that repositories grow into.

    python benchmarks/edits.py [SHAPE...] [--scale 0.1] [--server COMMAND]

Times are seconds by the clock. An edit lasts until its diagnostic shows and all else is bound again. The stall is the
longest wait, at any time after the handshake, for the answer to a request that needs no work.
"""

import argparse
import gc
import shlex
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import shapes
from client import Client
from editor import HEADWATER, milliseconds, position
from warehouses import write

SIZES = {
    "procedure": 60_000,
    "tenants": 2000,
    "migrations": 5000,
    "dump": 20_000,
    "dbt": 10_000,
    "readers": 10_000,
    "clutter": 300_000,
}


@contextmanager
def stalls(client: Client) -> Iterator[list[float]]:
    waits, done = [], threading.Event()

    def ping() -> None:
        while not done.wait(0.02):
            waits.append(milliseconds(lambda: client.request("$/ping") is None))

    thread = threading.Thread(target=ping, daemon=True)
    thread.start()
    yield waits
    done.set()
    thread.join()


def edit_and_undo(client: Client, file: Path, edit: shapes.Edit) -> float:
    def type_in(text: str, count: int) -> bool:
        client.change(file, text)
        client.wait(lambda: client.diagnostics.get(file.as_uri(), 0) == count)
        return client.request("headwater/unanalysed") is not None  # It waits for the whole index.

    text, count = file.read_text(), client.diagnostics.get(file.as_uri(), 0)
    client.open(file, text)
    type_in(text, count)
    took = milliseconds(lambda: type_in(text.replace(edit.old, edit.new, 1), count + 1))
    type_in(text, count)
    return took / 1000


def measure(command: list[str], scratch: Path, shape: shapes.Shape) -> dict[str, float]:
    folder = write(scratch / "folder", shape.files)
    client = Client(command, folder, scratch / "cache")
    with stalls(client) as waits:
        client.request("headwater/unanalysed")
        figures = {"index": time.perf_counter() - client.started}
        figures |= {name: edit_and_undo(client, folder / edit.file, edit) for name, edit in shape.edits.items()}
        name, word = shape.column
        place = {"textDocument": {"uri": (folder / name).as_uri()}}
        place["position"] = position(shape.files[name], shape.files[name].index(word))
        figures["dependents"] = milliseconds(lambda: client.request("headwater/dependents", **place)["groups"]) / 1000
        figures["rename"] = milliseconds(lambda: client.request("textDocument/rename", **place, newName="other")) / 1000
    figures |= {"stall, ms": max(waits), "MB": psutil.Process(client.process.pid).memory_info().rss / 2**20}
    client.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SIZES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes")
    parser.add_argument("--server", type=shlex.split, default=[*HEADWATER, "serve"], help="another way to start it")
    arguments = parser.parse_args()
    gc.disable()  # A pause of this process would count as the server's.
    for name in arguments.shapes or SIZES:
        for size in (round(SIZES[name] * arguments.scale * share) for share in (0.1, 1)):
            with tempfile.TemporaryDirectory() as scratch:
                figures = measure(arguments.server, Path(scratch).resolve(), getattr(shapes, name)(size))
            print(f"{name:<11}{size:>7}  " + "  ".join(f"{what} {n:.2f}" for what, n in figures.items()), flush=True)


if __name__ == "__main__":
    main()
