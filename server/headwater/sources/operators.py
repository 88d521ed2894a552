"""The `params` that Airflow's operators give to the SQL files that they name."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from headwater.model.settings import Variable
from headwater.sources.relatives import Relatives
from headwater.templating.render import RenderOptions

Params = dict[str, Variable]


class SqlFiles(NamedTuple):
    """The facts of a DAG: each name as it is written, with its `params`."""

    named: tuple[tuple[str, Params], ...]


def params_for(path: str, relatives: Relatives) -> Params:
    """Those on which all operators agree. A name may start from any folder, as Airflow's search path is not known."""
    named = relatives.summary(SqlFiles, _by_file_name).get(posixpath.basename(path), ())
    given = [(dag, name, params) for dag, name, params in named if f"/{path}".endswith(f"/{name}")]
    beside = [params for dag, name, params in given if posixpath.join(posixpath.dirname(dag), name) == path]
    first, *others = beside or [params for _, _, params in given] or [{}]
    return {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}


def with_params(options: RenderOptions, params: Params) -> RenderOptions:
    """The settings win."""
    stated = options.variables.get("params")
    both: dict[str, object] = {**params, **(stated if isinstance(stated, dict) else {})}
    return replace(options, variables=options.variables | {"params": both}) if params else options


def _by_file_name(dags: Mapping[str, SqlFiles]) -> Mapping[str, list[tuple[str, str, Params]]]:
    found = defaultdict(list)
    for dag, files in dags.items():
        for name, params in files.named:
            found[posixpath.basename(name)].append((dag, posixpath.normpath(name).lstrip("./"), params))
    return found
