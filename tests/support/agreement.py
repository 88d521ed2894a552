"""`dependents` searches the graph from each node's readers. `downstream` walks the reported edges. They must agree."""

from collections import Counter

from headwater import Analysis
from headwater.base.work import finish
from headwater.impact.dependents import dependents
from headwater.impact.subjects import subject_of
from headwater.lineage.edge_list import Labels
from headwater.lineage.graph import Node, graph_of
from headwater.lineage.listing import Listing
from headwater.lineage.report import summary
from headwater.model.settings import Settings

SUBJECTS = 5


def check_agreement(index, rng):
    graph, analysis = graph_of(index), Analysis(index, summary(index), [], Settings())
    listing = Listing(graph)
    reported = {each: listing.relation(each) for each in listing.ids}
    labels = Labels(list(reported.values()))
    label = {each: labels.of(relation) for each, relation in reported.items()}
    # `dependents` passes through what is dropped, and does not list all of it.
    lasting = {label[each] for each, relation in reported.items() if not relation.dropped}
    columns = {(column.relation, column.name) for column in analysis.columns() if column.relation in lasting}
    namesakes = Counter(relation.name for relation in reported.values())
    nodes = [node for each in listing.ids for node in (Node(each), *graph.columns(each))]
    for node in rng.sample(nodes, min(SUBJECTS, len(nodes))):
        own = reported[node.relation]
        ending = graph.name(node).removeprefix(own.name)
        starts = {ending[1:]} if ending else {"", *(column.name for column in own.columns)}
        starts = {(label[node.relation], column) for column in starts}
        name = (own.id if "@" in own.id else own.name) + ending
        if namesakes[own.name] > 1 and "@" not in own.id:
            continue  # The name also means other relations.
        if (subject := subject_of(graph, [node])).step:
            continue  # No edge joins two fields of one LookML view.
        items = finish(dependents(index, subject)).items
        by_edges = affected(analysis.downstream(name), starts)
        listed = {
            (label[item.relation], column_in(item.name, reported[item.relation]))
            for item in items
            if item.consequence in ("values", "rows", "star") and item.relation in label
        }
        comparable = (columns | {(each, "") for each in lasting}) - starts
        assert listed & comparable == by_edges & comparable, name


def column_in(name, relation):
    """The column that a name is, or is a field of. Empty for the relation itself."""
    fitting = (each.name for each in relation.columns if f"{name}.".startswith(f"{relation.name}.{each.name}."))
    return max(fitting, key=len, default=name.removeprefix(relation.name))


def affected(edges, starts):
    """Pairs of a relation and a column, which is empty for the rows. Changed rows change those of every reader."""
    found, size = set(starts), 0
    while size < (size := len(found)):
        found |= {(e.target_relation, e.target_column) for e in edges if (e.source_relation, e.source_column) in found}
        found |= {(e.target_relation, "") for e in edges if (e.source_relation, "") in found}
    return found
