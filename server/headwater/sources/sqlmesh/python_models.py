"""Declares the tables of SQLMesh's Python models. The SQL in them is read as in any other program."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from headwater.sources.python.source import Python, PythonFile
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document
from headwater.sources.sqlmesh.config import imports_sqlmesh
from headwater.sources.sqlmesh.external import open_table
from headwater.sources.sqlmesh.source import config_of, default_name
from headwater.sources.sqlmesh.tree import Node
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet


class PythonModelFile(PythonFile, frozen=True):
    default_name: str

    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        return [*self._tables(text, options.dialect), *PythonFile().snippets(text, options)]

    def _tables(self, text: str, dialect: str) -> Iterator[Snippet]:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(text.lstrip(" "))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        starts = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))]
        assignments = (each for each in module.body if isinstance(each, ast.Assign))
        named = {each.targets[0].id: each.value for each in assignments if isinstance(each.targets[0], ast.Name)}

        def value_of(node: ast.expr | None) -> ast.expr | None:
            return named.get(node.id) if isinstance(node, ast.Name) else node

        def string(node: ast.expr | None) -> Node | None:
            node = value_of(node)
            if not (isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value):
                return None
            line = starts[node.lineno - 1]
            quote = line + len(text[line : line + node.col_offset].encode()[: node.col_offset].decode(errors="ignore"))
            return Node(node.value, quote + 1, min(quote + 1 + len(node.value), len(text)))

        for call in (each for node in module.body for each in getattr(node, "decorator_list", ())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "model":
                given = {each.arg: each.value for each in call.keywords}
                written, at = call.args[0] if call.args else given.get("name"), starts[call.lineno - 1]
                table = value_of(given.get("columns"))
                pairs = zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ()
                columns = [(key, string(value)) for each, value in pairs if (key := string(each))]
                if name := string(written) if written else Node(self.default_name, at, at):
                    yield open_table(name, columns, text, dialect)


class PythonModels(Python):
    def owns(self, path: str, text: str) -> bool:
        return "@model(" in text and super().owns(path, text) and imports_sqlmesh(text)

    def is_wanted(self, path: str, text: str) -> bool:
        return True

    def implied_dialect(self, document: Document, relatives: Relatives) -> str | None:
        return config_of(document, relatives)[1].dialect

    def host(self, document: Document, relatives: Relatives) -> Host:
        return PythonModelFile(default_name(document))
