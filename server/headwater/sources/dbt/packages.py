"""Picks the nodes of installed packages that a project's lineage passes through. The rest are never rendered."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from headwater.sources.dbt.layout import FileRole
from headwater.sources.dbt.members import Member, MembersByRole
from headwater.templating.dbt.context import Topic

_RELATION = re.compile(r"\b(?:ref|source)\s*\(")


def readers_of_host(
    packages: Sequence[MembersByRole], host: MembersByRole, variables: Mapping[str, object]
) -> Iterator[str]:
    """All the nodes of each package that reads the project, directly or through a variable."""
    if not packages:
        return
    own = {(Topic.REF, member.name) for member in host.nodes}
    yamls = host[FileRole.PROPERTIES]
    own |= {(Topic.SOURCE, entry.table.name.text) for member in yamls for entry in member.properties.sources}
    given = [name for name, value in variables.items() if _RELATION.search(str(value))]

    def reads_host(member: Member) -> bool:
        read = ((call.question.topic, call.last.text) for call in member.outline.relations)
        return not own.isdisjoint(read) or any(name == member.layout.file.name or name in member.text for name in given)

    for members in packages:
        yield from (member.name for member in members.nodes) if any(map(reads_host, members.nodes)) else ()


def named_in(member: Member, installed: Collection[str]) -> set[str]:
    """For a file that is no template."""
    is_read = installed and member.role in (FileRole.PROPERTIES, FileRole.PYTHON_MODEL)
    return set(re.findall(r"\w+", member.text)).intersection(installed) if is_read else set()
