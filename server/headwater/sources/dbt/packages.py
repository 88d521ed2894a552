"""Picks the nodes of installed packages that a project's lineage passes through. The rest are never rendered."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from headwater.sources.dbt.layout import NODES, FileRole
from headwater.sources.dbt.members import Member
from headwater.templating.dbt.context import Topic

_RELATION = re.compile(r"\b(?:ref|source)\s*\(")


def readers_of_host(
    packages: Iterable[list[Member]], host: list[Member], variables: Mapping[str, object]
) -> Iterator[str]:
    """All the nodes of each package that reads the project, directly or through a variable."""
    own = {(Topic.REF, member.name) for member in host if member.role in NODES}
    yamls = (member for member in host if member.role is FileRole.PROPERTIES)
    own |= {(Topic.SOURCE, entry.table.name.text) for member in yamls for entry in member.properties.sources}
    given = [name for name, value in variables.items() if _RELATION.search(str(value))]

    def reads_host(member: Member) -> bool:
        read = ((call.question.topic, call.last.text) for call in member.uses.relations)
        return not own.isdisjoint(read) or any(name == member.layout.file.name or name in member.text for name in given)

    for members in packages:
        nodes = [member for member in members if member.role in NODES]
        yield from (member.name for member in nodes) if any(map(reads_host, nodes)) else ()


def named_in(member: Member, installed: Collection[str]) -> set[str]:
    """For a file that is no template."""
    is_read = installed and member.role in (FileRole.PROPERTIES, FileRole.PYTHON_MODEL)
    return set(re.findall(r"\w+", member.text)).intersection(installed) if is_read else set()
