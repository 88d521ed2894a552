"""What the path of a file says: whether it is a migration, a rollback or a test, and what its queries are called."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from headwater.base.work import Work
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.index.scripts import Script
from headwater.model.files import OtherStep, SourceFile
from headwater.model.statements import Alter, Create, Kind

_VERSIONED = re.compile(r"(?:^|/)[vVuU]?\d+(?=[._\- /]|$)")
_UNDO = re.compile(
    r"""(?:^|/)(?:down|rollbacks?|revert|undo)(?:/|\.\w+$)
    | \.(?:down|rollback|undo)\.(?:[^/]*\.)?\w+$
    | (?:^|/)v?\d[^/]*[_-](?:rollback|undo)\.\w+$
    | (?:^|/)(?!v[\d._]+__)v?\d[^/]*[_-]down\.\w+$  # Flyway's `V3__scale_down` goes forward.
    | (?:^|/)u\d[\d._]*__[^/]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|fixtures|expected)/", re.IGNORECASE)
_DATED = re.compile(
    r"""(?<![\d.])(?:(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|[0-3]\d[-_.][0-3]\d[-_.](?:19|20)\d\d(?!\d))
    | (?<![a-z])v\d+[._]\d | (?<![\d.])\d+\.\d+(?:\.\d|[-_]+(?:to[-_]+)?v?\d+\.\d) | ^v\d+__""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BE_DATED = re.compile(r"\d(?:[-_.]\d|\d{7}|__)")
_DIGIT = re.compile(r"\d")
"""These are quick tests."""
_UPGRADE_WORDS = word_set(
    "changelog changelogs changes deltas hotfix hotfixes migrate migration migrations patches updates upgrade upgrades"
)
_RETIRED_WORDS = word_set(
    "archive archived archives attic backup backups deprecated historical legacy obsolete old retired"
)
_PLAIN_WORDS = word_set("code data database db etl files queries reports schema script scripts sql tables views")
"""What may stand beside those in the name of a folder. With any other word, it is about something else."""
_RELEASE = re.compile(r"\d+\.\d+")
_UPGRADE_SCRIPT = re.compile(
    r"(?:upgrade|migrate|migration|patch|hotfix)[-_ .]*(?:to|from)?[-_ .]*v?\d|update[-_]v?\d+[-_.]\d", re.IGNORECASE
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_FRAGMENT_ENDINGS = word_set("fragment snippet template tmpl")
_HOLDS_FRAGMENTS = word_set("fragments partials snippets")
_HOLDS_PROJECTS = word_set("apps examples modules packages products projects samples services")
_HOLDS_ANYTHING = word_set("bigquery bq database datasets db etl models queries scripts sql sqls src tables views")
_HOLDS_OBJECTS = word_set("ddl dml functions procedures procs schema sql tables triggers views")
NAMED_BY_FOLDER = ("query", "view")


def timeline_of(file: SourceFile) -> str:
    """The file's own path, or for a migration a name that its whole series shares."""
    relative = file.relative_path
    version = _VERSIONED.search(relative)
    if version is None or file.dbt_node or file.logged or is_undo(file):
        return file.path
    below = relative[version.end() :].split("/")[1:]
    if len(below) > 1 and not _VERSIONED.match(below[-1]):
        return file.path  # Deep in a folder such as `v2/`, it is part of a release, not a step of a migration.
    return f"{_root(file)}{relative[: version.start()]}\0{get_dialect(file.dialect).family or file.dialect}"


def is_versioned(name: str) -> bool:
    return _VERSIONED.match(name) is not None


def is_undo(file: SourceFile) -> bool:
    return file.dbt_node is None and not file.logged and _UNDO.search(file.relative_path) is not None


def version_folder(file: SourceFile) -> str:
    """The versioned folder that holds the file, if any."""
    version = _VERSIONED.search(file.relative_path)
    end = file.relative_path.find("/", version.end()) if version else -1
    return _root(file) + file.relative_path[: end + 1] if end >= 0 else ""


def test_folder(file: SourceFile) -> str:
    """The outermost folder of tests that holds the file, if any."""
    folder = _outermost_tests(file.relative_path.rpartition("/")[0])
    return folder and _root(file) + folder


@lru_cache(maxsize=1024)
def _outermost_tests(folder: str) -> str:
    found = _TEST_FOLDER.search(f"{folder}/")
    return found.string[: found.end()] if found else ""


def era_of(file: SourceFile) -> str:
    """The innermost file or folder that is dated, versioned or retired, or else the folder of upgrades, if any."""
    if file.dbt_node or file.logged or file.is_fallback or file.options.dbt_project:
        return ""
    folder, _, name = file.relative_path.rpartition("/")
    if _DIGIT.search(name) and (_UPGRADE_SCRIPT.search(name) or (_MAY_BE_DATED.search(name) and _DATED.search(name))):
        return _root(file) + file.relative_path
    return _root(file) + era if (era := _era_around(folder)) else ""


@lru_cache(maxsize=1024)
def _era_around(folder: str) -> str:
    parts = folder.split("/")
    for depth in range(len(parts), 0, -1):
        name = parts[depth - 1]
        words = _words_of(name) - _PLAIN_WORDS
        if _RELEASE.fullmatch(name) or (words and words <= _UPGRADE_WORDS | _RETIRED_WORDS) or _DATED.search(name):
            return "/".join(parts[:depth]) + "/"
    return ""


def is_retired(era: str) -> bool:
    return era.endswith("/") and not _RETIRED_WORDS.isdisjoint(_words_of(era.split("/")[-2]))


def _words_of(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def sibling_project(path: str, other: str) -> str:
    """The project of the `other` file, if the two are in a folder of projects, or in folders of like layout."""
    return _sibling_project(path.rpartition("/")[0], other.rpartition("/")[0])


@lru_cache(maxsize=4096)
def _sibling_project(folder: str, other: str) -> str:
    depth = shared_depth(folder, other)
    own, theirs = folder.lower().split("/"), other.lower().split("/")
    if not (folder and other) or min(len(own), len(theirs)) <= depth:
        return ""
    if not _HOLDS_OBJECTS.isdisjoint((own[depth], theirs[depth])):
        return ""
    is_alike = (
        len(own) > depth + 1 and own[depth + 1] in _HOLDS_ANYTHING and own[depth + 1] in theirs[depth + 1 : depth + 2]
    )
    return other.split("/")[depth] if is_alike or own[depth - 1] in _HOLDS_PROJECTS else ""


def is_fragment(file: SourceFile) -> bool:
    """Whether its ending or its folder says that it is not whole SQL. A folder of templates mostly holds whole SQL."""
    *folders, name = file.relative_path.lower().split("/")
    is_named_so = _FRAGMENT_ENDINGS.intersection(name.split(".")[1:]) or _HOLDS_FRAGMENTS.intersection(folders)
    return bool(is_named_so) and not file.options.dbt_project


def is_named_by_folder(path: str) -> bool:
    return path.rpartition("/")[2].rpartition(".")[0].lower() in NAMED_BY_FOLDER


def is_qualifier(folder: str) -> bool:
    """Whether a folder above a `query.sql` may be named after a schema or a project."""
    return folder.lower() not in _HOLDS_ANYTHING


class Turn(NamedTuple):
    """A script, with what its place in a series says."""

    script: Script
    is_in_series: bool = False
    is_tied: bool = False
    """Whether another has the same version."""
    unordered: frozenset[str] = frozenset()
    """The tables that later ones with the same version make or change."""
    other_steps: tuple[OtherStep, ...] = ()
    """Those that are not SQL, between it and the next."""


def turns(scripts: Sequence[Script]) -> Work[list[Turn]]:
    """In the order in which they run."""
    if len(scripts) == 1:
        return [Turn(scripts[0], other_steps=_steps_after(scripts[0], None))]
    keys = {}
    for script in scripts:
        keys[script] = _order(script)
        yield
    found: list[Turn] = []
    for version, group in groupby(sorted(keys, key=keys.__getitem__)[::-1], _version):
        alike, changed = list(group), frozenset[str]()
        for script in alike:
            others = _steps_after(script, found[-1].script if found else None)
            found.append(Turn(script, True, len(alike) > 1, changed, others))
            if len(alike) > 1:
                changed |= _changed_tables(script, has_version=bool(version[1]))
            yield
    return found[::-1]


def keeps_turn(turn: Turn, script: Script) -> bool:
    """Whether a new version of a script leaves all the turns of its timeline as they are."""
    old, has_version = turn.script, bool(_version(script)[1])
    if (old.file.relative_path, old.file.options) != (script.file.relative_path, script.file.options):
        return False
    if turn.is_in_series and _order(old) != _order(script):
        return False
    return not turn.is_tied or _changed_tables(old, has_version=has_version) == _changed_tables(
        script, has_version=has_version
    )


def in_order(scripts: Iterable[Script]) -> list[Script]:
    return sorted(scripts, key=_order)


def _order(script: Script) -> list[tuple[int, list[int], list[str | int], str]]:
    """Natural order. Among files without a version of their own, those that make tables go first."""
    *folders, name = script.file.relative_path.split("/")
    stage = 0 if _VERSIONED.match(name) else _stage(script)
    return [*((0, *_natural(folder)) for folder in folders), (stage, *_natural(name))]


def _steps_after(script: Script, following: Script | None) -> tuple[OtherStep, ...]:
    if not script.file.options.other_steps or timeline_of(script.file) == script.file.path:
        return ()
    folder, _, name = script.file.relative_path.rpartition("/")
    next_folder, _, next_name = following.file.relative_path.rpartition("/") if following else (None, "", "")
    later = (each for each in script.file.options.other_steps if _natural(each.name) > _natural(name))
    return tuple([each for each in later if next_folder != folder or _natural(each.name) < _natural(next_name)])


def query_name(file: SourceFile) -> tuple[str, ...]:
    """The folders that may qualify the file's bare query, and then its name."""
    *folders, name = file.relative_path.split("/")
    stem = name.rpartition(".")[0] or name
    if stem.lower() not in NAMED_BY_FOLDER:
        return (*folders, stem)
    return tuple(folders) or tuple(file.path.split("/")[-2:-1]) or (stem,)


def shared_depth(path: str, other: str) -> int:
    """How many leading parts two paths share. A file shares the most with itself."""
    depth = 0
    for own, theirs in zip(path.split("/"), other.split("/"), strict=False):
        if own != theirs:
            break
        depth += 1
    return depth


def _root(file: SourceFile) -> str:
    return file.path.removesuffix(file.relative_path)


def _version(script: Script) -> tuple[str, list[int]]:
    folder, _, name = script.file.relative_path.rpartition("/")
    return folder, _natural(name)[0]


def _changed_tables(script: Script, *, has_version: bool) -> set[str]:
    """Files with no version of their own were ordered so that tables are made first."""
    effects = (step.statement.effect for step in script.offsets)
    return {
        effect.name.last.key
        for effect in effects
        if (has_version and isinstance(effect, Create)) or (isinstance(effect, Alter) and effect.changes_columns)
    }


def _stage(script: Script) -> int:
    effects = [step.statement.effect for step in script.offsets]
    if any(isinstance(effect, Create) and effect.kind is Kind.TABLE for effect in effects):
        return 0
    return 1 if any(isinstance(effect, Alter) for effect in effects) else 2


@lru_cache(maxsize=16384)
def _natural(name: str) -> tuple[list[int], list[str | int], str]:
    # The version is compared first, so that `V1__a` comes before `V1.1__b` and `V1_1__b`.
    version = re.match(r"[vV]?(\d+(?:[._-]\d+(?=[._-]|$))*)", name)
    numbers = [int(number) for number in re.findall(r"\d+", version[1])] if version else []
    pieces = re.split(r"(\d+)", name.lower())
    return numbers, [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
