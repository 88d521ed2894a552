"""Places in an included file the problems that are found where it is included."""

from headwater.base.lines import Span
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.files import Location


def written_at(index: Index, step: Step, span: Span) -> tuple[Location, tuple[Location, ...]]:
    """Where a span of a statement was written. If that is in another file, also the tag that includes it."""
    own, script = index.locate(step, span), index.script(step.path)
    if script and script.file.included.files:
        offset = script.offsets[step]
        place = script.file.included.locate(offset + span[0], offset + span[1])
        if place and (part := index.file(place.path)) and step.path in part.includers:
            return place, (own,)
    hook, _ = index.written(step, span)
    return hook if hook.path == own.path else own, ()
