"""Times the language server on a generated warehouse, and checks every answer that it times.

    python benchmarks/editor.py [--views 10000] [--server COMMAND]

Indexing is given as a ratio to the floor: the time that one process takes to parse the same files with sqlglot.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import psutil
import sqlglot
from client import Client
from warehouses import layered, write

HEADWATER = [sys.executable, "-m", "headwater"]
PROBES = 40
LONG_FILE_LINES = 20_000
IDLE_SECONDS = 3


def milliseconds(action: Callable[[], object]) -> float:
    """The time that an action takes. It must give something true."""
    start = time.perf_counter()
    answer = action()
    took = 1000 * (time.perf_counter() - start)
    if not answer:
        raise SystemExit("the server gave a wrong answer")
    return took


def p95(times: list[float]) -> float:
    return sorted(times)[int(0.95 * (len(times) - 1))]


def position(text: str, offset: int) -> dict[str, int]:
    return {"line": text.count("\n", 0, offset), "character": offset - text.rfind("\n", 0, offset) - 1}


def key_offset(text: str) -> int:
    """Where a view's select list names the key of its main input."""
    return text.rindex("    m.pk,") + len("    m.")


def keystrokes(client: Client, file: Path, text: str) -> list[float]:
    """Makes a typo and takes it back, each time until the diagnostics say so."""

    def type_in(version: str) -> bool:
        client.change(file, version)
        client.wait(lambda: client.has_errors(file) == (version != text))
        return True

    offset = key_offset(text)
    return [milliseconds(lambda v=version: type_in(v)) for version in (f"{text[:offset]}zz{text[offset:]}", text)]


def probe(client: Client, file: Path, times: dict[str, list[float]]) -> None:
    text = file.read_text()
    key, last = position(text, key_offset(text)), position(text, text.index("\nFROM kept") - 1)
    client.open(file, text)
    time.sleep(0.05)
    requests = {
        "hover": lambda: "base_" in client.ask("hover", file, key)["contents"]["value"],
        "definition": lambda: client.ask("definition", file, key)[0]["uri"] != file.as_uri(),
        "references": lambda: client.ask("references", file, last, context={"includeDeclaration": True}),
        "completion": lambda: any(item["label"] == "pk" for item in completions(client, file, key)),
    }
    for name, request in requests.items():
        times[name].append(milliseconds(request))
    times["keystroke"] += keystrokes(client, file, text)
    client.notify("textDocument/didClose", textDocument={"uri": file.as_uri()})


def completions(client: Client, file: Path, at: dict[str, int]) -> list[dict]:
    answer = client.ask("completion", file, at)
    return answer["items"] if isinstance(answer, dict) else answer


def cold_start(client: Client, file: Path, planted: Path) -> dict[str, float]:
    text = file.read_text()
    at = position(text, key_offset(text))
    client.open(file, text)
    milliseconds(lambda: "base_" in client.ask("hover", file, at)["contents"]["value"])
    first_hover, meanwhile = time.perf_counter() - client.started, []
    while not client.indexed_at:
        meanwhile.append(milliseconds(lambda: client.ask("hover", file, at)))
        time.sleep(0.1)
    client.wait(lambda: client.has_errors(planted))
    return {
        "first hover": first_hover,
        "cold index": client.indexed_at - client.started,
        "slowest hover while indexing": max(meanwhile, default=0),
    }


def hub_edit(client: Client, folder: Path, files: dict[str, str]) -> float:
    readers = [folder / name for name, text in files.items() if "SELECT * FROM hub\n" in text]

    def rename() -> bool:
        client.change(folder / "hub.sql", files["hub.sql"].replace("fact_0_0,", "fact_0_0 AS renamed,"))
        client.wait(lambda: all(map(client.has_errors, readers)))
        return bool(readers)

    client.open(folder / "hub.sql", files["hub.sql"])
    took = milliseconds(rename)
    client.change(folder / "hub.sql", files["hub.sql"])
    client.wait(lambda: not any(map(client.has_errors, readers)))
    return took


def long_file_keystroke(client: Client, folder: Path, views: list[Path]) -> float:
    text = ""
    for view in views:
        if text.count("\n") < LONG_FILE_LINES:
            text += view.read_text().replace("CREATE VIEW ", "CREATE VIEW long_")
    client.open(folder / "long.sql", text)
    return p95([took for _ in range(11) for took in keystrokes(client, folder / "long.sql", text)][2:])


def resources(client: Client) -> dict[str, float]:
    def processes() -> list[psutil.Process]:
        server = psutil.Process(client.process.pid)
        return [server, *server.children(recursive=True)]

    time.sleep(IDLE_SECONDS)
    before = sum(sum(each.cpu_times()[:2]) for each in processes())
    time.sleep(IDLE_SECONDS)
    used = sum(sum(each.cpu_times()[:2]) for each in processes()) - before
    return {"memory, MB": sum(each.memory_info().rss for each in processes()) / 2**20, "idle processor, s": used}


def measure(command: list[str], scratch: Path, size: int) -> dict[str, float]:
    files = layered(size)
    folder = write(scratch / "warehouse", files | {"planted.sql": "SELECT typo FROM hub;"})
    floor = milliseconds(lambda: all(sqlglot.parse(text, read="postgres") for text in files.values())) / 1000
    views = [folder / name for name in files if "/" in name]
    random.Random(1).shuffle(views)

    client = Client(command, folder, scratch / "cache")
    start = cold_start(client, views[0], folder / "planted.sql")
    figures = {"floor, s": floor, "cold index / floor": start["cold index"] / floor}
    figures["first hover / floor"] = start["first hover"] / floor
    figures["slowest hover while indexing, ms"] = start["slowest hover while indexing"]
    times = defaultdict(list)
    for view in views[1 : PROBES + 1]:
        probe(client, view, times)
    figures |= {f"{name}, p95 ms": p95(own) for name, own in times.items()}
    figures["edit of the hub, ms"] = hub_edit(client, folder, files)
    figures["keystroke in 20,000 lines, p95 ms"] = long_file_keystroke(client, folder, views)
    figures |= resources(client)
    client.close()

    client = Client(command, folder, scratch / "cache")
    client.wait(lambda: client.indexed_at and client.has_errors(folder / "planted.sql"))
    figures["warm start / floor"] = (time.perf_counter() - client.started) / floor
    client.close()
    figures["--version, ms"] = milliseconds(
        lambda: subprocess.run([*HEADWATER, "--version"], capture_output=True).stdout
    )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--views", type=int, default=10_000)
    parser.add_argument("--server", type=shlex.split, default=[*HEADWATER, "serve"], help="another way to start it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, value in measure(arguments.server, Path(scratch).resolve(), arguments.views).items():
            print(f"{name:<36}{value:8.2f}")


if __name__ == "__main__":
    main()
