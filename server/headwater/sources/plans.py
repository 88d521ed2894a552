"""What a source makes of a document: how it is to be rendered, parsed and bound."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from headwater.model.files import BindOptions, DbtNode, PlacedChunk, SourceFile
from headwater.model.problems import Problem
from headwater.sources.model_hooks import HookHome, with_hooks, without_hooks
from headwater.sources.model_keys import with_keys
from headwater.sources.parsing import ParsedFile, ParseInput
from headwater.sources.snippets import with_snippets
from headwater.templating.fragments import Fragment, as_fragment
from headwater.templating.renderings import adjusted
from headwater.templating.results import Rendered


class DialectSource(StrEnum):
    COMMENT = "comment"
    FLAG = "flag"
    SETTINGS = "settings"
    DETECTED = "detected"


class DialectChoice(NamedTuple):
    name: str
    source: DialectSource


class LoadPlan(Struct, frozen=True):
    """All that goes into a `SourceFile`. A file is loaded again exactly when its plan changes."""

    path: str
    relative_path: str
    input: ParseInput
    options: BindOptions
    problems: tuple[Problem, ...] = ()
    is_fallback: bool = False
    dbt_node: DbtNode | None = None
    chunks: tuple[PlacedChunk, ...] | None = None
    """Given for a file that is not parsed as SQL."""
    fragment: Fragment | None = None
    """Given for a file that another names in an `include`."""
    hook_homes: tuple[HookHome, ...] = ()
    hook_words: tuple[str, ...] = ()
    hooked: "LoadPlan | None" = None
    """The plan of a file that is no template. `input` then only renders its hooks."""
    defines: tuple[str, ...] = ()
    """In lower case, the names of its relations, where a scan for `CREATE` would not find them."""

    def source_file(self, whole: ParsedFile) -> SourceFile:
        if self.hooked:
            return with_hooks(
                self.hooked.source_file(ParsedFile(None, self.hooked.chunks or ())), whole, self.hook_homes
            )
        parsed = without_hooks(whole)
        rendered = parsed.rendered or Rendered(self.input.text)
        file = SourceFile(
            path=self.path,
            relative_path=self.relative_path,
            text=self.input.text,
            sql=rendered.sql,
            dialect=self.input.dialect,
            chunks=parsed.chunks,
            source_map=rendered.source_map,
            problems=self.problems + rendered.problems,
            options=self.options,
            dbt_node=self.dbt_node,
            is_fallback=self.is_fallback,
            hook_words=self.hook_words,
        )
        if self.input.host is not None and parsed.rendered:
            return with_snippets(file, rendered.snippets, parsed.chunks)
        if rendered.included.files:
            root = self.path.removesuffix(self.input.options.includes.path)
            files = tuple(replace(each, path=root + each.path) for each in rendered.included.files)
            file = replace(file, included=replace(rendered.included, files=files))
        file = with_keys(adjusted(file, rendered), rendered) if rendered.renderings or self.dbt_node else file
        file = with_hooks(file, whole, self.hook_homes)
        return as_fragment(file, self.fragment) if self.fragment else file


def render_alike(one: object, other: object) -> bool:
    """`==` overlooks the order of a mapping, and takes `True` for 1. A template does not."""
    return one is other or msgpack.encode(one) == msgpack.encode(other)
