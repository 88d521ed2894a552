"""A source whose files are in another language, and may hold SQL."""

from abc import ABC, abstractmethod

from msgspec.structs import replace

from headwater.sources.plans import LoadPlan
from headwater.sources.reading import MAX_TEXT, Content, Unread, read_file, refused
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document, Source


class HostSource(Source, ABC):
    """A file that it owns is dormant, and so is only searched as text, until `is_wanted` holds for it."""

    kind: str
    """Its name under `[read]` in the settings."""
    is_guest: bool = False
    """Whether another tool serves the language, so that an editor is answered only inside the SQL."""
    max_bytes: int = MAX_TEXT

    def claims(self, path: str) -> bool:
        return False

    def may_own(self, path: str) -> bool:
        """Whether a search of a folder reads a file, to see if it is wanted."""
        return self.owns(path, "")

    def holds_sql(self, path: str) -> bool:
        return path.lower().endswith(self.endings)

    def is_includable(self, path: str) -> bool:
        return False

    def recognises(self, path: str) -> bool:
        return self.may_own(path)

    def read(self, path: str, encoding: str | None) -> Content | Unread:
        content = read_file(path, encoding, self.max_bytes)
        return refused("it is too large") if content is Unread.LARGE else content

    def code_in(self, text: str) -> str:
        """The text without what is never to be read. The rest keeps its lines and columns."""
        return text

    def is_wanted(self, path: str, text: str) -> bool:
        """A quick test. False where a file surely has neither SQL nor facts."""
        return True

    def rough_sql(self, text: str) -> str:
        """What its dialect is detected from, where that is not implied. By default its neighbours decide."""
        return ""

    @abstractmethod
    def host(self, document: Document, relatives: Relatives) -> Host | None:
        """None for a file that only has facts for others."""

    def plan_among(self, document: Document, dialect: str, relatives: Relatives) -> LoadPlan | None:
        host, plan = self.host(document, relatives), self.plan(document, dialect)
        options = replace(plan.options, is_program=self.is_guest)
        return None if host is None else replace(plan, input=replace(plan.input, host=host.packed()), options=options)

    def settled(self, document: Document) -> Document:
        text = self.code_in(document.content.text)
        is_wanted = document.folder.settings.read.get(self.kind, True) and self.is_wanted(document.path, text)
        return replace(document, content=replace(document.content, text=text), is_dormant=not is_wanted)
