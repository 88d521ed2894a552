"""Keeps the outcome of each timeline, and picks how to bring it up to date: by a whole walk, or by a replay."""

from __future__ import annotations

from headwater.base.work import Work
from headwater.index.definitions import Timeline
from headwater.index.replay import Replay, can_replay, is_worth_replaying
from headwater.index.scripts import Script
from headwater.index.timeline import run_timeline

_EMPTY = Timeline()


class Outcomes:
    def __init__(self) -> None:
        self._walked: dict[str, Timeline] = {}
        self._replays: dict[str, Replay] = {}
        self._restarts: set[str] = set()
        """The replays that a file has left and come back to, so that the index may no longer hold what they gave."""

    def copy(self) -> Outcomes:
        other = Outcomes()
        other._walked, other._restarts = self._walked.copy(), self._restarts.copy()
        other._replays = {name: replay.copy() for name, replay in self._replays.items()}
        return other

    def note_arrival(self, name: str, path: str) -> None:
        """A file has joined a timeline."""
        if name in self._replays and path in self._replays[name]:
            self._restarts.add(name)

    def renew(self, name: str, scripts: list[Script], *, expects_edits: bool) -> Work[tuple[Timeline, Timeline]]:
        """The outcome as it was and as it is: all of it, or the parts that differ."""
        old = self._walked.pop(name, _EMPTY)
        if replay := self._replays.get(name):
            if scripts and name not in self._restarts and all(map(can_replay, replay.edited(scripts))):
                return (yield from replay.advance(scripts))
            self._restarts.discard(name)
            old = self._replays.pop(name).whole()
        if not scripts:
            return old, _EMPTY
        if expects_edits and is_worth_replaying(scripts):
            self._replays[name] = replay = Replay(name)
            return old, (yield from replay.advance(scripts))[1]
        self._walked[name] = new = yield from run_timeline(name, scripts)
        return old, new
