"""Runs `include` and `import`, over the texts that came with a template."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from jinja2 import TemplateSyntaxError
from jinja2.runtime import Context

from headwater.base.source_map import Origin, Segment, SourceMap
from headwater.model.files import IncludedFile
from headwater.templating.includes import Includes, Request
from headwater.templating.jinja.compiler import CompiledTemplate, compile_macro, compile_traced
from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.scope import TemplateScope
from headwater.templating.jinja.values import LazyObject, Unknown, UnknownKind, first_unknown
from headwater.templating.mapped_sql import MappedSql


class _InnerScope(TemplateScope):
    """The names at a tag, over those of the whole rendering."""

    def __init__(self, context: Context | None) -> None:
        super().__init__(context.get_all() if context else {})
        self._outer = CURRENT.get().scope

    def __missing__(self, name: str) -> object:
        return self._outer[name]


class Library:
    """Serves all the renderings of one template. `rewrite` turns the text of a file into what Jinja reads."""

    def __init__(self, includes: Includes, rewrite: Callable[[str], MappedSql]) -> None:
        self.path = includes.path
        self.requests: set[Request] = set()
        self.included: dict[str, IncludedFile] = {}
        self._paths = {file.request: file.path for file in includes.files}
        self._texts = {file.path: file.text for file in includes.files}
        self._sources = {path: rewrite(text) for path, text in self._texts.items()}
        self._compiled: dict[str, CompiledTemplate] = {}
        self._open = [includes.path]

    def include(
        self, names: object, origin: str, context: Context | None, *, is_optional: bool, is_traced: bool
    ) -> str:
        """Where the tag's output is traced, the SQL goes straight to the run. Otherwise it is returned."""
        run, path = CURRENT.get(), self._find(names, origin)
        is_known = first_unknown([names]) is None and "${" not in str(names)
        if path is None and is_optional and is_known:
            return ""
        if path is None or path in self._open:
            reason = f'"{path}" includes itself' if path else f'"{names}" is not a file of the workspace'
            run.notes.append((run.position, f"the included SQL is not known: {reason}"))
            return str(Unknown("include", UnknownKind.SQL))
        compiled, first = self._compile(path), len(run.parts)
        with self._inside(path):
            if compiled.error:
                run.failures.append((0, f'invalid Jinja in "{path}": {compiled.error[1]}'))
            for sql in compiled.render(_InnerScope(context)):
                run.parts.append((run.position, str(sql)))
            for number in range(first, len(run.parts)):
                if number not in run.included_parts:
                    run.included_parts[number] = self._mapped(path, *run.parts[number])
        if is_traced:
            return ""
        sql = "".join(run.included_parts.pop(number).sql for number in range(first, len(run.parts)))
        del run.parts[first:]
        return sql

    def module(self, name: object, origin: str, context: Context | None, alias: str) -> object:
        """What a file exports. Anything else is an unknown macro."""
        run, path = CURRENT.get(), self._find(name, origin)
        if path is None or path in self._open:
            return Unknown(alias, UnknownKind.NAME)
        exported: Mapping[str, object] = {}
        with self._inside(path):
            try:
                template = compile_macro(self._sources[path].sql, path)
            except TemplateSyntaxError as error:
                run.failures.append((0, f'invalid Jinja in "{path}": {error.message}'))
            else:
                inner = template.new_context(_InnerScope(context), shared=True)
                list(template.root_render_func(inner))
                exported = inner.get_exported()
        return LazyObject(alias, exported.__getitem__, UnknownKind.NAME)

    def _find(self, names: object, origin: str) -> str | None:
        requests = [Request(origin, str(name)) for name in (names if isinstance(names, list | tuple) else [names])]
        self.requests.update(requests)
        return next(filter(None, map(self._paths.get, requests)), None)

    def _compile(self, path: str) -> CompiledTemplate:
        if path not in self._compiled:
            self._compiled[path] = compile_traced(self._sources[path].sql, path)
            start = max((each.end for each in self.included.values()), default=0) + 1
            self.included[path] = IncludedFile(path, start, start + len(self._texts[path]))
        return self._compiled[path]

    @contextmanager
    def _inside(self, path: str) -> Iterator[None]:
        """All that happens in another file is put down to the tag that names it."""
        run = CURRENT.get()
        position, records = run.position, (run.parts, run.gaps, run.failures, run.arguments, run.notes)
        lengths = list(map(len, records))
        self._open.append(path)
        try:
            yield
        finally:
            self._open.pop()
            run.position = position
            for record, length in zip(records, lengths, strict=True):
                record[length:] = [(position, text) for _, text in record[length:]]

    def _mapped(self, path: str, position: int, sql: str) -> MappedSql:
        piece, shift = self._compiled[path].piece_at(position), self.included[path].start
        own = Segment(0, piece.start, piece.end, Origin.COPIED if piece.is_text else Origin.GENERATED)
        segments = MappedSql(sql, SourceMap((own,))).after(self._sources[path].source_map).source_map.segments
        moved = (Segment(s.start, s.source_start + shift, s.source_end + shift, s.origin) for s in segments)
        return MappedSql(sql, SourceMap(tuple(moved)))
