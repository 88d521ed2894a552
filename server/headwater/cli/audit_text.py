"""An audit as text: each tagged column with its destinations, and last what could not be followed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from headwater.cli.impact_text import places_text
from headwater.cli.output import Line, counted
from headwater.cli.places import Placer, placer
from headwater.impact.audit import Audit, Flow
from headwater.index.index import Index
from headwater.model.edges import Certainty, Form
from headwater.model.tags import as_pattern

_STYLES = {Form.READABLE: "bold red", Form.HASHED: "yellow", Form.AGGREGATED: "green"}


def audit_text(index: Index, audit: Audit, path: str) -> Iterator[Line]:
    place, flows = placer(index, path), defaultdict[tuple[str, str], list[Flow]](list)
    for flow in audit.flows:
        flows[flow.tag, flow.source].append(flow)
    origins = {(each.tag, each.column): each.origin for each in audit.tagged}
    for (tag, column), origin in sorted(origins.items()):
        yield [(f"{tag}: {column}", "bold"), (f"  tagged by {origin}", "dim")]
        yield from _flows(flows[tag, column], place)
    if not origins:
        yield from _suggestions(audit.suggestions)
    else:
        yield _summary(audit)
    if audit.gaps:
        yield [("Could not follow", "bold yellow")]
        yield from ([("  ", ""), *line] for line in places_text(audit.gaps, place))
    if audit.unread:
        places = counted(audit.unread, "place")
        yield [(f"In all, {places} not analysed in full may hide more: see headwater check --unanalysed.", "yellow")]


def _flows(flows: list[Flow], place: Placer) -> Iterator[Line]:
    width = max((len(flow.column) for flow in flows), default=0)
    for flow in flows:
        way = f"  (through {' -> '.join(flow.path[1:-1])})" if len(flow.path) > 2 else ""
        yield [
            (f"  {flow.form.label:10}  ", _STYLES[flow.form]),
            (f"{flow.column:{width}}  ", ""),
            (place(flow.location, None) if flow.location else "", "cyan"),
            (way, "dim"),
            ("" if flow.certainty is Certainty.PROVEN else f"  [{flow.certainty.label}]", "yellow"),
            ("  [forbidden]" if flow.is_forbidden else "", "bold red"),
        ]
    if not flows:
        yield [("  No flow from it was found.", "dim")]


def _summary(audit: Audit) -> Line:
    forms: dict[str, Form] = {}
    for flow in audit.flows:
        forms[flow.column] = min(flow.form, forms.get(flow.column, flow.form))
    counts = Counter(forms.values())
    sources = counted(len({each.column for each in audit.tagged}), "tagged column")
    arrivals = ", ".join(f"{counts[form]:,} {form.label}" for form in Form)
    return [(f"{sources}; {counted(len(forms), 'destination')}: {arrivals}.", "bold")]


def _suggestions(columns: list[str]) -> Iterator[Line]:
    if not columns:
        yield [
            (
                "No column is tagged, and no name suggests personal data. Name columns under [tags] in headwater.toml.",
                "",
            )
        ]
        return
    yield [("No column is tagged. By their names, these may be personal. To follow them, add to headwater.toml:", "")]
    yield from ([(line, "")] for line in ("", "[tags]", "pii = ["))
    yield from ([(f"    {json.dumps(as_pattern(name), ensure_ascii=False)},", "")] for name in columns)
    yield from ([(line, "")] for line in ("]", ""))
