"""A comparison as Markdown for a pull request. It is cut to fit in one comment."""

import re
from collections.abc import Iterator, Sequence

from headwater.base.markdown import code, escaped
from headwater.impact.diff.comparison import Comparison
from headwater.impact.diff.wording import heading, reach, verdict
from headwater.impact.results import Consequence, ImpactedItem, grouped
from headwater.index.index import Index

# GitHub makes mentions, references, emoji and links of such words after it has read the escapes, but not in code.
_LIVE_WORD = re.compile(r"[@#]|:\S|\bgh-\d|[\da-f]{7}", re.IGNORECASE)
_MAX_ITEMS = 10
_MAX_CHARACTERS = 60_000


def comparison_markdown(index: Index, comparison: Comparison) -> str:
    exposures = {each.location: each for each in comparison.effects if each.consequence is Consequence.EXPOSURE}
    sections = [("**Other findings**", comparison.others)] if comparison.others else []
    for change in comparison.changes:
        outcome = f": {escaped(reach(index, change.effects))}" if change.effects else ""
        sections.append(
            (
                heading(change, code) + outcome,
                [each for each in change.dependents if each.consequence is not Consequence.EXPOSURE],
            )
        )
    text = f"### Headwater\n\n{escaped(verdict(index, comparison))}\n\n"
    if exposures:
        text += "".join(f"{line}\n" for line in ("- **Exposures**", *_listed(index, [*exposures.values()], "  ")))
    for number, (title, effects) in enumerate(sections):
        section = "".join(f"{line}\n" for line in (f"- {title}", *_effects(index, effects)))
        if len(text) + len(section) > _MAX_CHARACTERS:
            return f"{text}- … and {len(sections) - number:,} more\n"
        text += section
    return text


def _effects(index: Index, effects: Sequence[ImpactedItem]) -> Iterator[str]:
    for group in grouped(effects):
        yield f"  - {escaped(group.title)}"
        yield from _listed(index, group.items, "    ")


def _listed(index: Index, items: Sequence[ImpactedItem], indent: str) -> Iterator[str]:
    yield from (f"{indent}- {_item(index, item)}" for item in items[:_MAX_ITEMS])
    if len(items) > _MAX_ITEMS:
        yield f"{indent}- … and {len(items) - _MAX_ITEMS:,} more"


def _item(index: Index, item: ImpactedItem) -> str:
    text = code(item.name)
    if item.location and (file := item.file_in(index)):
        text += " in " + code(f"{file.relative_path}:{file.lines.line_at(item.location.start) + 1}")
    text += f": {_inert(item.detail)}" if item.detail else ""
    return text + (f" ({item.certainty.label})" if item.is_guess else "")


def _inert(text: str) -> str:
    return " ".join(code(word) if _LIVE_WORD.search(word) else escaped(word) for word in text.split())
