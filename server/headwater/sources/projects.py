"""A source whose files form projects, in which what one file means depends on others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Protocol, Self

from headwater.index.index import Index
from headwater.sources.memo import Memo
from headwater.sources.plans import DialectChoice, LoadPlan
from headwater.sources.source import Document, Source
from headwater.templating.results import Rendered

Emit = Callable[[str, LoadPlan | None], None]
"""Is given a path and its plan, or None if it no longer has one."""


class Layout(Protocol):
    """Which of the files below a project's folder are inputs."""

    def claims(self, path: str) -> bool: ...

    def verdict(self, path: str) -> bool | None:
        """Whether to read a file, or a folder with a final slash, whatever ignores it. None leaves it to the rules."""


class ProjectPlanner(Protocol):
    """Plans the files of all projects of one source, and plans each again when what it depends on has changed."""

    @property
    def is_current(self) -> bool: ...

    @property
    def has_current_shapes(self) -> bool:
        """Whether no file has changed since `review_shapes`."""

    def affected_by(self, changed: Collection[str]) -> Collection[str]:
        """The changed paths, and any others that may have joined or left a project."""

    def take(self, path: str) -> bool:
        """Notes an affected path. Returns whether this planner will emit its plan."""

    def step(self) -> bool:
        """Does a little of the work. False if there is none."""

    def note_rendering(self, path: str, rendered: Rendered | None) -> None:
        """Some dependencies show only when a file is rendered."""

    def review_shapes(self, index: Index, only: Iterable[str] | None) -> bool:
        """Looks up, in a settled index, the columns that files depend on. Returns whether any have changed."""

    def fork(self, documents: Mapping[str, Document], emit: Emit) -> Self:
        """A planner for other documents, which starts from all that this one knows."""

    def dialect_of(self, path: str) -> DialectChoice | None: ...

    def external_tables(self, path: str) -> Collection[tuple[str, str]]:
        """The group and the name of each table that a file's project declares and does not build."""

    def shared_folders(self) -> list[str]:
        """The folders that projects name outside their own."""

    def unparsed_paths(self) -> list[str]:
        """The files that may name a column, though they hold no statement."""


class ProjectSource(Source, ABC):
    project_file: str
    """The name of the file that makes its folder a project."""
    ignore_file: str
    """The name of a file beside that one, in the syntax of `.gitignore`."""

    @abstractmethod
    def layout(self, root: str, project_text: str, outer: Layout | None, memo: Memo) -> Layout | None:
        """None if the project around it rules this one out."""

    @abstractmethod
    def places_in(self, project_text: str) -> object:
        """All in a project's file that decides which other files are inputs."""

    @abstractmethod
    def planner(
        self, documents: Mapping[str, Document], emit: Emit, flag: Callable[[], str | None], memo: Memo
    ) -> ProjectPlanner:
        """`flag` gives the dialect that wins over the settings."""
