"""Renames in dbt's YAML: the names that no statement reads, and the quotes that a new name needs."""

import re
from collections.abc import Iterator, Sequence

from headwater.base.lines import Span
from headwater.base.paths import is_yaml
from headwater.base.work import Work
from headwater.dialects.table import get_dialect
from headwater.ide.rename.refusal import RefusedError
from headwater.index.definitions import DBT_KINDS
from headwater.index.index import Index
from headwater.lineage.graph import ROWS, Node
from headwater.model.edits import Edit
from headwater.model.files import Location, SourceFile
from headwater.model.names import REF_SCHEMA
from headwater.templating.dbt.yaml_tree import YamlNode, parse_yaml

_REF = re.compile(r"""\bref\(\s*['"](\w+)['"]\s*\)""")


def places_in_yaml(index: Index, nodes: Sequence[Node], name: str) -> Work[list[Location]]:
    """`nodes` are the relations, or the columns, that have the name."""
    definitions = index.registry.definitions
    models = {each.relation for each in nodes if each.relation in definitions and not each.field}
    models = {each for each in models if definitions[each].kind in DBT_KINDS}
    if not models:
        return []
    is_relation, name = nodes[0].column == ROWS, name.lower()
    find = _refs if is_relation else _relationship_fields
    # Reading YAML is slow, so a file must first show a sign of the name. A field may also be an alias or have a tag.
    before = r"""ref\(\s*['"]""" if is_relation else r"""field['"]?\s*:\s*['"]?"""
    sign = re.compile(rf"{before}(?:{re.escape(name)}|[*&!#])")
    places = []
    for script in filter(None, map(index.script, filter(is_yaml, index.paths))):
        file, found = script.file, set[tuple[str, Span]]()
        for node in (yield from _nodes_in(file)) if sign.search(script.lowered_text) else ():
            found.update(find(file.text, node))
            yield
        for model, (start, end) in sorted(found):
            if file.text[start:end].lower() == name:
                meant = index.definitions_named((REF_SCHEMA, get_dialect(file.dialect).key(model)), file.path)
                places += [Location(file.path, start, end)] if any(each.id in models for each in meant) else []
                yield
    return places


def yaml_quotes(file: SourceFile, edits: Sequence[Edit]) -> Work[list[Edit]]:
    """More edits, which put a value in single quotes where YAML would take a name's quotes for its own."""
    quoted = [each for each in edits if each.text[0] in '"`['] if is_yaml(file.path) else []
    added: list[Edit] = []
    for node in (yield from _nodes_in(file)) if quoted else ():
        yield
        first = next((each for each in quoted if node.start <= each.location.start < node.end), None)
        if first is None:
            continue
        is_double = node.is_quoted and file.text[node.start - 1] == '"'
        is_first = first.location.start == node.start
        if first.text[0] == '"' if is_double else not node.is_quoted and (is_first or first.text[0] == "["):
            if "'" in node.text:
                place = f"{file.relative_path}:{file.lines.line_at(node.start) + 1}"
                raise RefusedError(
                    f"The name needs quotes, and the value at {place} has others. Use a `|` block there."
                )
            ends = ((node.start - is_double, node.start), (node.end, node.end + is_double))
            added += (Edit(Location(file.path, *span), "'") for span in ends)
    return added


def _nodes_in(file: SourceFile) -> Work[set[YamlNode]]:
    root, _ = yield from parse_yaml(file.text)
    return root.walk()


def _refs(text: str, node: YamlNode) -> Iterator[tuple[str, Span]]:
    return ((ref[1], ref.span(1)) for ref in _REF.finditer(text, node.start, node.end))


def _relationship_fields(_: str, node: YamlNode) -> Iterator[tuple[str, Span]]:
    """Each after the model that its `to` names."""
    if ref := _REF.search(node["to"].text):
        yield ref[1], (node["field"].start, node["field"].end)
