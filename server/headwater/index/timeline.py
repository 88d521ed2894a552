"""Walks a script, or a series of migrations, from start to end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from headwater.base.work import Work, finish
from headwater.index import layout
from headwater.index.catalog import Catalog
from headwater.index.definitions import Place, Timeline
from headwater.index.hindsight import apply_hindsight, conclude
from headwater.index.scripts import Script
from headwater.index.walk import ScriptWalk
from headwater.model.files import PlacedChunk

_NOTHING: dict[Any, Any] = {}
Pause = tuple[Script, PlacedChunk | None, Place]


def run_timeline(name: str, scripts: Sequence[Script]) -> Work[Timeline]:
    timeline, is_series = Timeline(), len(scripts) > 1
    catalog = Catalog(timeline)
    for turn in (yield from layout.turns(scripts)):
        # A lone statement can remove no view.
        follows_views = is_series or len(turn.script.offsets) > 1
        walk, routines = ScriptWalk(catalog, name, turn, follows_views=follows_views), {}
        walk.start()
        for number in range(len(turn.script.steps)):
            if deferred := (yield from walk.chunk(number)):
                routines[number] = deferred
        walk.end()
        for number, deferred in routines.items():
            yield from walk.routines(deferred, number)
        walk.other_steps()
    yield from apply_hindsight(catalog, timeline.contexts, is_series=is_series)
    conclude(catalog, name, is_series=is_series)
    # It is kept, and most of its parts are empty.
    return Timeline(*[part or _NOTHING for part in structs.astuple(timeline)])


def walk_chunks(catalog: Catalog, name: str, scripts: Sequence[Script]) -> Iterator[Pause]:
    """Fills a catalog. It pauses before each chunk, and with None after the last of each file."""
    for turn in finish(layout.turns(scripts)):
        script, walk, routines = turn.script, ScriptWalk(catalog, name, turn), []
        walk.start()
        for number, placed in enumerate(script.file.chunks):
            yield script, placed, walk.session[0]
            routines.append(finish(walk.chunk(number)))
        walk.end()
        yield script, None, walk.session[0]
        for number, deferred in enumerate(routines):
            finish(walk.routines(deferred, number))
        walk.other_steps()
