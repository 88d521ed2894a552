"""Compares a folder with its state in a git revision."""

import os
from collections.abc import Callable

from headwater.features.comparison import Comparison, compare
from headwater.features.impact.answers import finished
from headwater.index.index import Index
from headwater.project import paths
from headwater.project.errors import InputError
from headwater.project.revisions import Revision
from headwater.project.surroundings import require_sql
from headwater.project.workspace import Progress, Workspace


def difference_from(
    revision_name: str, path: str, dialect: str | None, on_progress: Callable[[Progress], object] | None = None
) -> tuple[Index, Comparison]:
    """Also gives the index of the work tree. Raises `InputError` if the path or the revision cannot be used."""
    place = paths.normal(path)
    folder = place if os.path.isdir(place) else paths.parent(place)
    with Workspace(dialect=dialect) as now:
        now.add_path(path)
        revision = Revision(revision_name, folder)
        after = now.load(on_progress)
    with revision.laid_out(now.inventory.documents) as copy, Workspace(dialect=dialect) as then:
        earlier = paths.join(copy, paths.below(folder, place) or "")
        try:
            if os.path.lexists(earlier):
                then.add_path(earlier)
        except InputError as error:
            raise InputError(f'in "{revision_name}": {str(error).replace(copy + "/", "")}') from None
        before = then.load(on_progress)
    require_sql(path, now, then)
    return after, finished(compare(before, after, (copy + "/", folder.rstrip("/") + "/")))
