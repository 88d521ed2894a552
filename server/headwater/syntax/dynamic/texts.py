"""A string as far as it can be known without running anything: pieces of the file, holes, and choices among them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from math import prod
from typing import cast

from msgspec import Struct

from headwater.model.queries import VariableRef

MAX_VARIANTS = 16
UNSURE_ARMS = "its text depends on tests that may rule each other out"
_MAX_PARTS = 5000
_MAX_DEPTH = 30


class Piece(Struct, frozen=True, gc=False):
    """Known characters, and the span that gives them. They are a copy of it if they are as long."""

    text: str
    start: int
    end: int

    @property
    def is_copy(self) -> bool:
        return len(self.text) == self.end - self.start

    def cut(self, low: int, high: int) -> Piece:
        if not self.is_copy:
            return Piece(self.text[low:high], self.start, self.end)
        return Piece(self.text[low:high], self.start + low, self.start + high)


class Hole(Struct, frozen=True, gc=False):
    """What is only known when it runs. The span is that of the expression that gives it."""

    name: str
    start: int
    end: int
    variables: tuple[VariableRef, ...] = ()
    is_value: bool = False
    """Whether it is surely no more than one value, as a number is."""


class Either(Struct, frozen=True, eq=False, gc=False):
    """One text for each arm of a decision. All that one decision settles take the same arm."""

    decision: int
    arms: tuple[Text, ...]
    size: int
    depth: int


Text = tuple[Piece | Hole | Either, ...]
Variant = tuple[Piece | Hole, ...]


def joined(texts: Iterable[Text]) -> Text:
    return tuple(chain.from_iterable(texts))


def separated(separator: Text, items: Iterable[Text]) -> Text:
    return joined(each for item in items for each in (separator, item))[len(separator) :]


def constant(value: object) -> str | None:
    """None unless it is a text that is wholly known."""
    if not isinstance(value, tuple) or not all(isinstance(part, Piece) for part in value):
        return None
    return "".join(part.text for part in value)


def either(decision: int, arms: Sequence[Text]) -> Text:
    """What the arms share at each end stays outside the choice, so that appending in branches grows linearly."""
    first = arms[0]
    if all(arm is first for arm in arms):
        return first
    head = _shared(zip(*arms, strict=False))
    tail = _shared(zip(*(reversed(arm[head:]) for arm in arms), strict=False))
    own = tuple([arm[head : len(arm) - tail] for arm in arms])
    if not any(own):
        return first
    depth = max((part.depth for arm in own for part in arm if type(part) is Either), default=0)
    return (*first[:head], Either(decision, own, sum(map(_size, own)), depth + 1), *first[len(first) - tail :])


def is_within_limits(text: Text) -> bool:
    """Assignments that each repeat the last would grow exponentially."""
    if Either not in map(type, text):
        return len(text) <= _MAX_PARTS
    return _size(text) <= _MAX_PARTS and all(type(part) is not Either or part.depth <= _MAX_DEPTH for part in text)


def has_pieces(text: Text) -> bool:
    return any(type(part) is Piece or (type(part) is Either and any(map(has_pieces, part.arms))) for part in text)


def start_of(text: Text) -> int:
    """An offset in the file that has to do with it."""
    return 0 if not text else start_of(joined(text[0].arms)) if isinstance(text[0], Either) else text[0].start


def substituted(text: Text, pattern: re.Pattern[str], give: Callable[[re.Match[str]], Text]) -> Text:
    """The text with each match inside a piece replaced."""
    parts: list[Piece | Hole | Either] = []
    for part in text:
        if isinstance(part, Either):
            parts += either(part.decision, [substituted(arm, pattern, give) for arm in part.arms])
        elif isinstance(part, Hole):
            parts.append(part)
        else:
            done = 0
            for match in pattern.finditer(part.text):
                parts += part.cut(done, match.start()), *give(match)
                done = match.end()
                if len(parts) > _MAX_PARTS:
                    break
            parts.append(part.cut(done, len(part.text)))
    return tuple([part for part in parts if type(part) is not Piece or part.text])


def replaced(text: Text, old: Text, new: Text, *, ignores_case: bool = False) -> Text | None:
    """None unless `old` is known."""
    needle, flags = constant(old), re.IGNORECASE if ignores_case else re.NOFLAG
    return substituted(text, re.compile(re.escape(needle), flags), lambda _: new) if needle else None


class Variants(Struct, frozen=True):
    covering: list[Variant]
    """Together they take each arm of each decision."""
    others: list[Variant]
    """The remaining combinations of arms, where there are few."""
    is_whole: bool
    """False where `covering` had to leave arms out."""
    are_sure: bool
    """Whether each can surely come about. Arms of different decisions may rule each other out."""


def variants_of(text: Text) -> Variants:
    if Either not in map(type, text):
        return Variants([cast("Variant", text)], [], is_whole=True, are_sure=True)
    cover, found = _Cover(), dict[Variant, None]()
    while len(found) <= MAX_VARIANTS and (variant := cover.next_variant(text)) is not None:
        found[variant] = None
    widths = {each.decision: len(each.arms) for each in _choices_in(text)}
    others: dict[Variant, None] = {}
    if len(widths) > 1 and prod(widths.values()) <= MAX_VARIANTS // 2:
        for arms in product(*map(range, widths.values())):
            others[tuple(_flattened(text, dict(zip(widths, arms, strict=True)), lambda _: 0))] = None
    covering = list(found)[:MAX_VARIANTS]
    return Variants(
        covering, [each for each in others if each not in found], len(found) <= MAX_VARIANTS, _is_nested(text)
    )


class _Cover:
    """Takes the first arms, then the second, and so on. Tests that repeat then mostly agree."""

    def __init__(self) -> None:
        self._taken: set[tuple[int, int]] = set()
        self._has_begun = False

    def next_variant(self, text: Text) -> Variant | None:
        picks: dict[int, int] = {}
        variant = tuple(_flattened(text, picks, lambda choice: self._untaken_arm(choice) or 0))
        is_new = not self._has_begun or not self._taken.issuperset(picks.items())
        self._taken.update(picks.items())
        self._has_begun = True
        return variant if is_new else None

    def _untaken_arm(self, choice: Either) -> int | None:
        for number, arm in enumerate(choice.arms):
            inner = (self._untaken_arm(part) for part in arm if type(part) is Either)
            if (choice.decision, number) not in self._taken or any(each is not None for each in inner):
                return number
        return None


def _flattened(text: Text, picks: dict[int, int], pick: Callable[[Either], int]) -> Iterator[Piece | Hole]:
    for part in text:
        if isinstance(part, Either):
            if part.decision not in picks:
                picks[part.decision] = pick(part)
            yield from _flattened(part.arms[picks[part.decision]], picks, pick)
        else:
            yield part


def _choices_in(text: Text) -> Iterator[Either]:
    for part in text:
        if type(part) is Either:
            yield part
            yield from _choices_in(joined(part.arms))


def _is_nested(text: Text) -> bool:
    """Whether each decision lies within an arm of the one before, rather than beside it."""
    choices = [part for part in text if type(part) is Either]
    is_one = len({choice.decision for choice in choices}) < 2
    return is_one and all(_is_nested(joined(arms)) for arms in zip(*(choice.arms for choice in choices), strict=True))


def _shared(columns: Iterable[tuple[object, ...]]) -> int:
    count = 0
    for first, *others in columns:
        if any(other is not first for other in others):
            break
        count += 1
    return count


def _size(text: Text) -> int:
    return len(text) + sum([part.size - 1 for part in text if type(part) is Either])
