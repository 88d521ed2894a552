"""Schema snapshots as a source."""

from msgspec.structs import replace

from headwater.sources.catalogs.snapshot import is_snapshot, snapshot_problems
from headwater.sources.plans import LoadPlan
from headwater.sources.source import Document, Source


class SchemaSnapshots(Source):
    def owns(self, path: str, text: str) -> bool:
        return is_snapshot(text)

    def holds_sql(self, path: str) -> bool:
        return True

    def recognises(self, path: str) -> bool:
        """The export that a snapshot is made from."""
        from headwater.sources.catalogs.exports import EXPECTED
        from headwater.sources.tabular.opening import has_header

        return has_header(path, EXPECTED)

    def plan(self, document: Document, dialect: str) -> LoadPlan:
        plan = super().plan(document, dialect)
        return replace(plan, problems=plan.problems + snapshot_problems(document.content.text), is_fallback=True)
