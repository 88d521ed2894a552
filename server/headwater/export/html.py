"""The graph view as one page that works offline."""

import gzip
from base64 import b64encode
from collections import defaultdict
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import count

import msgspec
from msgspec.structs import replace

from headwater.features.graph_view import best_matches, graph_view, is_whole_name
from headwater.index.index import Index
from headwater.model.cards import Card, CardSource, Focus, GraphAnswer, Subject
from headwater.model.files import Location
from headwater.project.errors import unknown
from headwater.text.lines import Encoding

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>The lineage graph needs JavaScript.</noscript>
<script id="lineage" type="text/plain">{data}</script>
<script>{script}</script>
<template id="notices">{notices}</template>
</body>
</html>
"""


def to_html(index: Index, focus: str | None = None, title: str = "Lineage") -> str:
    """A page over a settled index, with its SQL. It opens on `focus`, the name of a relation or of a column."""
    view, packer = graph_view(index), _Packer(index)
    start = _focus_on(index, focus) if focus else view.opening()
    cards = [packer.renumbered(view.card(relation, packer.locate)) for relation in view.ids]
    opening = GraphAnswer(packer.focus(start)) if start else GraphAnswer(cards=cards)
    data = msgspec.json.encode({"opening": opening, "cards": cards, "files": packer.texts})
    script, style = _asset("graph.js"), _asset("graph.css")
    return _PAGE.format(
        policy=f"default-src 'none'; base-uri 'none'; script-src {_digest(script)}; style-src {_digest(style)}",
        title=escape(title),
        style=style,
        data=b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode(),
        script=script,
        notices=escape(_asset("graph.notices.txt"), quote=False),
    )


class _Packer:
    """Keeps absolute paths, which both ids and locations hold, out of a page that is sent to others."""

    def __init__(self, index: Index) -> None:
        self.texts: dict[str, str] = {}
        self._index = index
        self._ids: defaultdict[str, str] = defaultdict(map(str, count()).__next__)

    def locate(self, location: Location) -> object:
        file = self._index.file(location.path)
        if file is None:
            return None
        self.texts[file.relative_path] = file.text
        start, end = (file.lines.position(offset, Encoding.UTF16) for offset in (location.start, location.end))
        ends = {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}
        return {"uri": file.relative_path, "range": ends}

    def focus(self, focus: Focus) -> Focus:
        chosen = focus.chosen and Subject(self._ids[focus.chosen.relation], focus.chosen.column)
        return Focus(self._ids[focus.centre], chosen)

    def renumbered(self, card: Card) -> Card:
        columns = [
            replace(each, sources=self._sources(each.sources), readers=self._all(each.readers)) for each in card.columns
        ]
        return replace(
            card,
            id=self._ids[card.id],
            columns=columns,
            rows=self._sources(card.rows),
            inputs=self._all(card.inputs),
            readers=self._all(card.readers),
            steps=list(map(self.renumbered, card.steps)),
        )

    def _all(self, relations: list[str]) -> list[str]:
        return [self._ids[relation] for relation in relations]

    def _sources(self, sources: list[CardSource]) -> list[CardSource]:
        return [replace(source, relation=self._ids[source.relation]) for source in sources]


def _focus_on(index: Index, name: str) -> Focus:
    """Where a name fits several, the search's first is as good a place to open on as any."""
    names = list(graph_view(index).names())
    best = next(iter(best_matches(names, name)), None)
    if best is None or not is_whole_name(best, name):
        raise unknown("relation or column", name, {match.label for match in names}, lists_all=False)
    return Focus(best.relation, None if best.column is None else best)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
