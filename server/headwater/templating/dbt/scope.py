"""The names that dbt gives a template. Nothing here reads the environment, a file or a warehouse."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import partial
from itertools import product

from jinja2 import Undefined

from headwater.dialects.table import get_dialect
from headwater.model.names import REF_SCHEMA
from headwater.templating.dbt import stand_ins
from headwater.templating.dbt.config import (
    NO_DEFAULT,
    Config,
    added_columns,
    hooks_of,
    is_incremental,
    may_be_ephemeral,
    model_keys,
    overridden_keys,
    reason_not_to_check,
    set_sql_header,
)
from headwater.templating.dbt.context import (
    DbtContext,
    DbtShape,
    Question,
    RefTarget,
    Topic,
    adapter_of,
    dispatch_names,
)
from headwater.templating.dbt.functions import FUNCTIONS
from headwater.templating.dbt.names import key_of, quote, spell, stored_name
from headwater.templating.dbt.postprocess import SCHEMA, SampleColumn, function_header, postprocess
from headwater.templating.dbt.relations import AdapterColumn, AdapterRelation, adapter_members, key_of_relation
from headwater.templating.dbt.stars import hold_owner, takes_star
from headwater.templating.jinja.compiler import compile_macro, context_of, render_untraced
from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.sandbox import run_macro, sandbox
from headwater.templating.jinja.scope import TemplateScope
from headwater.templating.jinja.values import LazyObject, Missing, Unknown, UnknownKind, first_unknown
from headwater.templating.mapped_sql import MappedSql
from headwater.templating.results import SEPARATOR

_SETTINGS = ["dbt_metadata_envs", "invocation_args_dict", "invocation_id", "run_started_at", "thread_id"]


class DbtScope(TemplateScope):
    def __init__(self, dbt: DbtContext, dialect: str, overrides: Mapping[str, object], asked: set[Question]) -> None:
        self._dbt = dbt
        self._rules = get_dialect(dialect)
        self._adapter = dbt.adapter or adapter_of(dialect)
        self.string_quotes = "'" if self._rules.quotes[0] != "`" else "'\""
        self._overrides = overrides
        self._asked = asked
        self._sources = {(macro.package, macro.name): macro.source for macro in dbt.macros}
        self._packages = list(dict.fromkeys([dbt.project, "dbt", *dbt.packages]))
        self._macros: dict[str, Callable[..., object]] = {}
        self._members: dict[tuple[str, str], Callable[..., object] | None] = {}
        self._targets = dict(dbt.targets)
        self._shapes = dict(dbt.shapes)
        self._aliases = {spell(self._rules, dbt.model): ""}
        self._samples: list[SampleColumn] = []
        self._starred: list[str] = []
        self._config = Config(dbt.config, self._rendered, self._enable_flags)
        self._has_read_variables = self._is_in_hook = False
        self._may_be_enabled = dbt.is_switchable
        self._false_flags: dict[str, bool] = {}
        """The variables that were found to be false, and whether each is now taken to be true."""
        super().__init__({**sandbox().globals, **FUNCTIONS, **self._project_names(), **self._warehouse_names()})

    def __missing__(self, name: str) -> object:
        self[name] = value = self._find(name)
        return value

    def postprocess(self, sql: str) -> MappedSql:
        function = self._dbt.function
        header = function_header(self._rules, function) if function else ""
        return postprocess(sql, self._rules, self._aliases, self._samples, self._starred, header)

    @property
    def is_disabled(self) -> bool:
        return self._dbt.is_foreign or self._config.get("enabled", self._dbt.is_enabled) is False

    def finish(self) -> None:
        if self._dbt.is_snapshot:
            self.added_columns = added_columns(self._config)
        self.model_keys = model_keys(self._config, is_snapshot=self._dbt.is_snapshot)
        self.may_be_ephemeral = may_be_ephemeral(self._config)
        self.overridden = overridden_keys(self._config, is_snapshot=self._dbt.is_snapshot)
        # A model that can never run is often stale, or written for another warehouse.
        is_stale = self.is_disabled and not self._may_be_enabled
        if reason := "this model is disabled" if is_stale else reason_not_to_check(self._config):
            CURRENT.get().gaps.insert(0, (0, f"names are not checked, as {reason}"))
        CURRENT.get().unbuilt += is_stale
        self.hooks = hooks_of(self._config, self._dbt.hooks)
        self["run_query"], self["statement"], self._is_in_hook = _run_query, _statement, True

    def _project_names(self) -> dict[str, object]:
        dbt, given = self._dbt, self._overrides.get("target")
        target = {"type": self._adapter, **(given if isinstance(given, dict) else {})}
        relations = {"ref": self._ref, "source": self._source, "function": self._function}
        model = {"name": dbt.model, "alias": dbt.model, "package_name": dbt.project, "resource_type": "model"}
        columns = {} if dbt.columns is None else {"columns": deepcopy(dbt.columns)}
        return {
            **{name: Unknown(name) for name in _SETTINGS},
            **relations,
            **dict.fromkeys(("after_commit", "before_begin", "in_transaction"), lambda sql: sql),
            "builtins": LazyObject("builtins", relations.__getitem__),
            "config": self._config,
            "context": _MacroContext(self),
            "dbt_version": "1.12.0",
            "env_var": self._env_var,
            "execute": True,
            "flags": LazyObject("flags", {"WHICH": "run"}.__getitem__),
            "is_incremental": lambda: is_incremental(self._config),
            "model": LazyObject("model", {**model, **columns, "config": self._config}.__getitem__),
            "project_name": dbt.project,
            "render": self._render,
            "set_sql_header": set_sql_header,
            "should_full_refresh": lambda: Unknown("flags.FULL_REFRESH", likely=False),
            "target": LazyObject("target", target.__getitem__),
            "this": AdapterRelation(self._rules, REF_SCHEMA, dbt.model) if dbt.model else Unknown("this"),
            "var": _Var(self._var, lambda name: name in self._overrides or name in dbt.variables),
        }

    def _warehouse_names(self) -> dict[str, object]:
        adapter = adapter_members(self._rules, self._adapter)
        adapter |= {"dispatch": self._dispatch, "get_columns_in_relation": self._columns_in}
        api = {
            "Relation": LazyObject("api.Relation", {"create": adapter["get_relation"]}.__getitem__),
            "Column": LazyObject("api.Column", {"translate_type": lambda name: name}.__getitem__, UnknownKind.DATA),
        }
        return {
            **{
                name: Unknown(name, UnknownKind.DATA)
                for name in ("graph", "load_result", "run_query", "selected_resources")
            },
            "adapter": LazyObject("adapter", adapter.__getitem__, UnknownKind.DATA),
            "api": LazyObject("api", api.__getitem__),
            "statement": _ask,
            "_known_columns": self._known_columns,
            "_known_types": self._known_types,
            "_spelt": lambda names: ", ".join(
                name if name[0] in '"`[' or name.isidentifier() else quote(self._rules, name)
                for name in map(str, names)
                if name
            ),
            "_stored_name": lambda name, sql: stored_name(self._rules, name, key_of(self._rules, sql)),
            "_may_be": lambda package, *version: self._dbt.ceilings.get(package, (*version, 1)) > (*version, 0),
            "_takes_star": lambda relation: takes_star(self._shape_of(relation), self._rules),
            "_owner_of": lambda relation: hold_owner(self._starred, relation),
            "_is_known": lambda value: first_unknown([value]) is None,
            "_unknown": lambda label: Unknown(label, UnknownKind.DATA),
            "_unknown_sql": lambda label: Unknown(label, UnknownKind.SQL),
        }

    # Macros

    def _find(self, name: str) -> object:
        if name in self._packages or name in stand_ins.PACKAGES:
            return LazyObject(name, partial(self._member, name), UnknownKind.NAME)
        return self._first(self._packages, [name]) or self._missing(name)

    def _member(self, package: str, name: str) -> object:
        if (package, name) not in self._members:
            self._members[package, name] = self._override(package, name) or self._first([package], [name])
        if macro := self._members[package, name]:
            return macro
        if package == "dbt" and dict.__contains__(self, name):
            return self[name]
        # dbt_utils once had the cross-database macros.
        if package == "dbt_utils" and (macro := self._first(["dbt"], [name])):
            return macro
        self._missing(name)
        raise KeyError(name)

    def _override(self, package: str, name: str) -> Callable[..., object] | None:
        """The project's own version of a macro that has a stand-in, to which the real one would dispatch."""
        project = self._dbt.project
        if (package, name) in self._sources or not stand_ins.can_be_overridden(package, name):
            return None
        if (project, name) in self._sources or project not in self._dbt.dispatch.get(package, [project]):
            return None
        return self._first([project], dispatch_names(name, self._adapter))

    def _missing(self, name: str) -> Missing:
        self._asked.add(Question(Topic.MACRO, (str(name),)))
        return Missing(name=name)

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None, packages: object = None) -> object:
        order = self._packages
        if isinstance(macro_namespace, str):
            order = self._dbt.dispatch.get(macro_namespace, [self._dbt.project, macro_namespace])
        self._asked.add(Question(Topic.MACRO, (str(macro_name),)))
        if macro := self._first(order, dispatch_names(macro_name, self._adapter)):
            return macro
        return self._stand_in(macro_namespace or "dbt", macro_name) or Missing(name=macro_name)

    def _first(self, packages: Iterable[str], names: list[str]) -> Callable[..., object] | None:
        for package, name in product(packages, names):
            source = self._sources.get((package, name))
            needs_stand_in = source is None or (package != self._dbt.project and name in stand_ins.ASK_THE_WAREHOUSE)
            if needs_stand_in and (macro := self._stand_in(package, name)):
                return macro
            if source:
                return self._callable(name, source)
        return None

    def _stand_in(self, package: str, name: str) -> Callable[..., object] | None:
        source = stand_ins.find(package, name)
        return self._callable(name, source, stands_in_for=f"{package}.{name}") if source else None

    def _callable(self, name: str, source: str, stands_in_for: str = "") -> Callable[..., object]:
        def call(*args: object, **kwargs: object) -> object:
            if stands_in_for:
                CURRENT.get().stand_ins.add(stands_in_for)
            if source not in self._macros:
                template = compile_macro(source)
                context = context_of(template, self)
                list(template.root_render_func(context))
                self._macros[source] = context.vars.pop(name)  # Left there, it would make a cycle.
            return run_macro(partial(self._macros[source], *args, **kwargs))

        call.__name__ = f"macro {name}"
        return call

    # Relations

    def _ref(self, *names: object, v: object = None, version: object = None, **_: object) -> object:
        *package, name = map(str, names)
        if "${" in name:
            return AdapterRelation(self._rules, None, name)
        pinned = version if v is None else v
        question = Question(Topic.REF, ("".join(package), name, "" if pinned is None else str(pinned)))
        return self._relation(question, REF_SCHEMA, name if pinned is None else f"{name}_v{pinned}")

    def _source(self, source_name: object, table_name: object) -> AdapterRelation:
        subject = str(source_name), str(table_name)
        return self._relation(Question(Topic.SOURCE, subject), *subject)

    def _function(self, *names: object) -> str:
        """With a schema, so that it is not taken for a built-in function."""
        return f"{SCHEMA}.{spell(self._rules, str(names[-1]))}"

    def _relation(self, question: Question, schema: str, identifier: str) -> AdapterRelation:
        self._asked.add(question)
        target = self._targets.get(question) or RefTarget(schema, identifier)
        if target.schema == REF_SCHEMA:
            self._aliases[spell(self._rules, target.identifier)] = target.alias
        return AdapterRelation(self._rules, target.schema, target.identifier, target.database)

    def _shape_of(self, relation: object) -> DbtShape:
        # A model's own columns would be an answer that depends on itself.
        if not isinstance(relation, AdapterRelation) or (self._dbt.model and relation == self["this"]):
            return DbtShape()
        question = Question(Topic.COLUMNS, key_of_relation(relation))
        # The columns that a hook loops over are not worth another rendering of the model.
        if not self._is_in_hook:
            self._asked.add(question)
        return self._shapes.get(question, DbtShape())

    def _columns_in(self, relation: object) -> list[object]:
        """Where there may be more columns than are known, one unknown column stands for them."""
        shape = self._shape_of(relation)
        columns = [AdapterColumn(self._rules, column) for column in shape.columns]
        if not shape.is_open:
            return [*columns]
        label = (
            re.sub(r"\W+", "_", str(relation.name) if isinstance(relation, AdapterRelation) else "relation")[-40:]
            + ".columns"
        )
        self._samples.append(SampleColumn(label, str(relation), tuple(column.quoted for column in columns)))
        return [*columns, Unknown(label, UnknownKind.ITEMS)]

    def _known_columns(self, relation: object) -> tuple[dict[str, tuple[str, str]], bool]:
        """For the stand-ins: each column's name and its SQL by its name in lower case, and whether there are more."""
        shape, rules, columns = self._shape_of(relation), self._rules, {}
        for column in shape.columns:
            is_plain = rules.spell(column.name, column.key) == column.name
            sql = column.name if is_plain else quote(rules, stored_name(rules, column.name, column.key))
            columns[column.name.lower()] = column.name, sql
        return columns, shape.is_open

    def _known_types(self, relation: object) -> dict[str, str]:
        return {column.name.lower(): column.type for column in self._shape_of(relation).columns if column.type}

    # Values

    def _var(self, name: str, default: object = NO_DEFAULT) -> object:
        self._has_read_variables = True
        if name in self._overrides:
            return self._rendered(self._overrides[name])
        value = self._rendered(self._dbt.variables[name]) if name in self._dbt.variables else default
        if value is NO_DEFAULT:
            return Unknown(str(name))
        return self._false_flags.setdefault(name, False) if value is False else value

    def _enable_flags(self) -> None:
        """Takes false variables as true. A model that they disable may be valid only when they are true."""
        self._false_flags = dict.fromkeys(self._false_flags, True)
        self._may_be_enabled |= self._has_read_variables

    def _rendered(self, value: object) -> object:
        """A copy of a variable, as templates change the lists that they are given."""
        if isinstance(value, dict):
            return {key: self._rendered(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._rendered(item) for item in value]
        if not isinstance(value, str) or ("{{" not in value and "{%" not in value):
            return value
        # A variable that is only a `ref` or a `source` is often used as a relation.
        if call := re.fullmatch(r"\s*\{\{\s*((?:ref|source)\s*\([^{}]*\))\s*\}\}\s*", value):
            return self._render(f"{{{{ return({call[1]}) }}}}")
        return self._render(value)

    def _render(self, text: str) -> object:
        return run_macro(partial(render_untraced, str(text), self))

    def _env_var(self, var: str, default: object = NO_DEFAULT) -> object:
        if var in self._overrides:
            return str(self._overrides[var])
        if default is NO_DEFAULT:
            return Unknown(str(var))
        CURRENT.get().defaulted.add(str(var))
        return default


def _run_query(sql: object, *_: object) -> Unknown:
    """In a hook, what a macro runs by itself counts as much as what it gives."""
    run = CURRENT.get()
    run.queries.append((run.position, f"{sql}{SEPARATOR}"))
    return Unknown("run_query", UnknownKind.DATA)


def _statement(*_: object, caller: Callable[[], str], **__: object) -> str:
    _run_query(caller())
    return ""


def _ask(*_: object, caller: Callable[[], str] = str, **__: object) -> str:
    """Outside a hook, a `statement` block is no part of the SQL."""
    run = CURRENT.get()
    run.asked.append((run.position, str(caller())))
    return ""


class _Var:
    def __init__(self, find: Callable[..., object], has: Callable[[str], bool]) -> None:
        self._find = find
        self.has_var = has

    def __call__(self, *args: object, **kwargs: object) -> object:
        return self._find(*args, **kwargs)


class _MacroContext(LazyObject):
    """`context[name]`, by which templates call a macro whose name they compute."""

    def __init__(self, scope: DbtScope) -> None:
        super().__init__("context", scope.__getitem__)

    def get(self, name: str, default: object = None) -> object:
        value = self[name]
        return default if isinstance(value, Undefined) else value
