"""A YAML file is read an entry at a time: that gives what the whole gives, and an edit costs only its entry."""

import os
import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from headwater.sources.dbt import members, planner, properties
from headwater.templating.alternatives import shifted
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SCHEMA = """\
version: 2

sources:
  - name: raw
    schema: landed
    tables:
      - name: orders
        columns:
          - name: id
            meta: {pii: true}
          - name: paid
      # The second table
      - name: shops
        identifier: stores
        description: |
          - name: no table
  - name: spare
    tables:
    - name: orders
    loader: x
models:
  - name: sales
    description: "{{ doc('sales') }}"
    config:
      materialized: incremental
      unique_key: id
    columns:
      - name: id
        data_type: int
        tests:
          - relationships: {to: ref('totals'), field: total}

  - name: totals
    config:
      alias: sums
      post_hook: "update {{ this }} set total = 0"
    columns:
      - name: total
        tests: [not_null]
snapshots:
- name: history
  relation: ref('sales')
  config: {unique_key: id, strategy: timestamp, updated_at: paid, post_hook: "{{ cost('id') }}"}
exposures:
  - name: board
    depends_on: [ref('totals')]
"""
FILES = {
    "dbt_project.yml": "name: p\nmodels:\n  p:\n    totals: {+cluster_by: total}\n",
    "models/schema.yml": SCHEMA,
    "models/more.yml": "sources:\n  - name: raw\n    tables:\n      - name: shops\n      - name: late\n",
    "models/docs.md": "{% docs sales %}What was paid{% enddocs %}",
    "models/sales.sql": "select id, {{ cost('paid') }} as paid from {{ source('raw', 'orders') }}",
    "models/totals.sql": "select sum(paid) as total from {{ ref('sal' ~ 'es') }} join {{ shops() }} on true",
    "models/listed.sql": "select {{ model.columns | length }}, sums.id, {{ not extra }} from {{ ref('totals') }}",
    "macros/all.sql": (
        "{% macro cost(c) %}{{ c }} * 2{% endmacro %}{% macro shops() %}{{ source('raw', 'shops') }}{% endmacro %}"
    ),
}
WORDS = [
    *(("id", "key"), ("total", "sum"), ("totals", "listed"), ("shops", "late"), ("stores", "outlets"), ("int", "date")),
    *(("sums", "tally"), ("incremental", "view"), ("paid", "due"), ("cost", "extra"), ("spare", "raw"), ("\n", "\r\n")),
]
SCRAPS = [*"\"'[] \n#\t", "- ", ": ", "&a ", "*a", "|\n", "\n---\n", "\nmodels:\n", "\x01", "x"]


def edited(text, chance):
    lines = text.splitlines(keepends=True) or [""]
    here, there = chance.randrange(len(lines)), chance.randrange(len(lines))
    match chance.randrange(5):
        case 0:
            del lines[here]
        case 1:
            lines.insert(here, lines[there])
        case 2:
            at = chance.choice([0, len(lines[here]) - len(lines[here].lstrip()), lines[here].find(":") + 2])
            lines[here] = lines[here][:at] + chance.choice(SCRAPS) + lines[here][at:]
        case _:
            return text.replace(*chance.choice(WORDS), chance.choice([1, -1]))
    return "".join(lines)


@pytest.fixture(scope="module")
def lanes():
    lanes = Lanes.for_batch()
    yield lanes
    lanes.close()


def opened(root, lanes, cache=None):
    workspace = Workspace(lanes=lanes, cache=cache or Cache(None), dialect="duckdb")
    workspace.add_path(root)
    workspace.load()
    workspace.run(workspace.cache.flush())
    return workspace


def answers(workspace):
    """Each file as the index has it, with positions that do not depend on how it is cut."""
    files = map(workspace.load().file, sorted(workspace.index.paths))
    return [
        (replace(file, chunks=()), [shifted(block, each.start) for each in file.chunks for block in each.chunk.blocks])
        for file in files
    ]


def test_after_any_edits_the_parts_equal_a_fresh_reading_of_whole_files(tmp_path, lanes, monkeypatch):
    root, cache = write_files(tmp_path / "p", FILES), Cache(tmp_path / "cache.sqlite")
    workspace, chance = opened(root, lanes, cache), random.Random(1)
    for number in range(60):
        name = chance.choice([*FILES, *["models/schema.yml"] * 8])
        write_files(root, {name: edited(chance.choice([FILES[name], (root / name).read_text()]), chance).encode()})
        workspace.inventory.rescan([(root / name).as_posix()])
        if number % 3 == 0:  # The next edit comes while this one is being worked on.
            list(zip(range(chance.randrange(12)), workspace.complete(), strict=False))
            continue
        with monkeypatch.context() as patch:
            patch.setattr(members, "cuts_in", lambda text: None)
            expected = answers(opened(root, lanes))
        assert answers(workspace) == expected, (root / name).read_text()
        assert number % 5 or answers(opened(root, lanes, cache)) == expected
    cache.close()


def many(count, anchor=""):
    entries = "".join(f"  - name: m{n}\n    columns: [{{name: a{n}}}]\n" for n in range(count))
    tables = "".join(f"      - name: t{n}\n" for n in range(count))
    models = {f"models/m{n}.sql": f"select a{n} from {{{{ source('raw', 't{n}') }}}}" for n in range(count)}
    text = f"{anchor}models:\n{entries}sources:\n  - name: raw\n    tables:\n{tables}"
    return models | {"dbt_project.yml": "name: p", "models/all.yml": text}


def calls(monkeypatch, owner, name):
    found, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: found.append(args) or original(*args, **kwargs))
    return found


@pytest.mark.parametrize(("old", "new"), [("name: a3}", "name: b, data_type: int}"), ("name: t3\n", "name: other\n")])
def test_an_edit_reads_one_entry_and_plans_one_model(tmp_path, lanes, monkeypatch, old, new):
    files, path = many(30), (tmp_path / "models/all.yml").as_posix()
    workspace = opened(write_files(tmp_path, files), lanes)
    before = {id(each.chunk) for each in workspace.index.file(path).chunks}
    parsed, planned = calls(monkeypatch, properties, "parse_yaml"), calls(monkeypatch, planner, "template_plan")
    workspace.inventory.set_buffer(path, files["models/all.yml"].replace(old, new))
    assert sum(id(each.chunk) not in before for each in workspace.load().file(path).chunks) == 1
    assert [new in text for text, _ in parsed] == [True]
    assert [member.name for member, *_ in planned] == ["m3"]


def test_a_file_that_must_be_read_whole_is_read_in_steps():
    assert len(list(properties.properties_in(many(300, "a: &a 1\nb: *a\n")["models/all.yml"]))) > 600


def test_each_model_is_planned_once(tmp_path, lanes, monkeypatch):
    planned = calls(monkeypatch, planner, "template_plan")
    opened(write_files(tmp_path, many(5)), lanes)
    assert len(planned) == 5


SECOND_RUN = """
import sys
from headwater.workspace.workspace import Workspace
with Workspace(dialect="duckdb") as workspace:
    workspace.add_path(sys.argv[1])
    print(workspace.load().file(sys.argv[1] + "/models/sales.sql").borrowed, {"yaml", "jinja2"} & sys.modules.keys())
"""


def test_a_second_run_needs_neither_yaml_nor_jinja(tmp_path, lanes):
    project = "name: p\nmodels:\n  +enabled: '{{ var(\"on\", true) }}'\n  +post_hook: delete from {{ this }}\n"
    root = write_files(tmp_path / "p", FILES | {"dbt_project.yml": project}).as_posix()
    first = opened(root, lanes, Cache(tmp_path / "headwater" / "cache.sqlite"))
    first.cache.close()
    hooks = first.index.file(f"{root}/models/sales.sql").borrowed
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", SECOND_RUN, root], env=environment, text=True)
    assert hooks
    assert printed == f"{hooks} set()\n"
