"""Times the questions of a coding agent on a generated warehouse, through the MCP SDK's own client.

    python benchmarks/agents.py [--views 10000] [--unused]

The baseline is the same on a warehouse of 100 views. Processor time is the server's own, without its workers.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil
from editor import HEADWATER
from mcp import Client, StdioServerParameters
from warehouses import LAYERS, layered, write

BASELINE_VIEWS = 100
RUNS = 9

Times = dict[str, list[tuple[float, float]]]


async def measure(views: int, scratch: Path, with_unused: bool) -> Times:
    """Each run asks about another view, so that no answer is remembered."""
    files, times = layered(views), defaultdict(list)
    root = write(scratch / str(views), files)
    environment = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}
    parameters = StdioServerParameters(command=HEADWATER[0], args=[*HEADWATER[1:], "mcp", str(root)], env=environment)

    def in_layer(layer: int) -> list[tuple[str, str]]:
        return [(path, Path(path).stem) for path, text in files.items() if f" AS out_{layer}_0," in text][:RUNS]

    start = time.perf_counter()
    async with Client(parameters) as client:
        [server] = psutil.Process().children()
        times["The handshake, from the start"].append((time.perf_counter() - start, sum(server.cpu_times()[:2])))

        async def ask(label: str, tool: str, *, fails: bool = False, **given: object) -> None:
            start, used = time.perf_counter(), sum(server.cpu_times()[:2])
            result = await client.call_tool(tool, given)
            times[label].append((time.perf_counter() - start, sum(server.cpu_times()[:2]) - used))
            assert result.is_error == fails, result.content

        async def until_idle() -> None:
            while await asyncio.to_thread(server.cpu_percent, 0.5) > 2:
                pass

        await ask("The first `check`, with no cache", "check")
        await until_idle()
        for (path, view), (last_path, last) in zip(in_layer(LAYERS // 2), in_layer(LAYERS - 1), strict=True):
            column = f"{view}.out_{LAYERS // 2}_1"
            await ask("`search`", "search", text=view[2:])
            await ask("`search` that every view fits", "search", text="pk")
            await ask("`describe`", "describe", name=view)
            await ask("`sources` of a column in the last layer", "sources", name=f"{last}.out_{LAYERS - 1}_1")
            await ask("`dependents` of a column in the middle layer", "dependents", name=column)
            await ask("`check` of a file", "check", path=path)
            await ask("`check` of everything", "check")
            await ask("A wrong name", "describe", name=column.replace("view", "veiw"), fails=True)
            await ask("A name that every view has", "describe", name="pk", fails=True)
            renamed = files[last_path].replace("_1,", "_one,")
            await ask("`what_if` that renames a column in the last layer", "what_if", files={last_path: renamed})
        for path, view in in_layer(LAYERS // 2):
            for tool, given in (("describe", {"name": view}), ("check", {"path": path})):
                (root / path).write_text(files[path].replace("> 0", f"> {len(tool)}"))
                await ask(f"`{tool}` right after a write", tool, **given)
                await until_idle()
        await ask("`dependents` of a column of the most-read view", "dependents", name="hub.fact_0_1")
        await ask("`dependents` of the most-read view", "dependents", name="hub")
        await ask("`audit`, with no tags", "audit")
        if with_unused:
            await ask("`unused`", "unused")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", type=int, default=10_000)
    parser.add_argument("--unused", action="store_true", help="also ask what is unused, which is slow")
    options = parser.parse_args()
    sizes = BASELINE_VIEWS, options.views
    with tempfile.TemporaryDirectory() as scratch:
        baseline, times = (asyncio.run(measure(size, Path(scratch), options.unused)) for size in sizes)
    print("| Question | Median, ms | Slowest | Processor | × baseline |\n|---|--:|--:|--:|--:|")
    for label, runs in times.items():
        walls, used = zip(*runs, strict=True)
        median, base = statistics.median(walls), statistics.median(wall for wall, _ in baseline[label])
        cells = (f"{1000 * each:,.0f}" for each in (median, max(walls), statistics.median(used)))
        print(f"| {label} | {' | '.join(cells)} | {median / base:.1f} |")


if __name__ == "__main__":
    main()
