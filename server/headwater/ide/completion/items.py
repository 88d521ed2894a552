"""What completion answers with."""

from enum import Enum, auto

from msgspec import Struct

from headwater.model.files import Location


class CandidateKind(Enum):
    COLUMN = auto()
    ALIAS = auto()
    """The name of a `FROM` item."""
    CTE = auto()
    RELATION = auto()
    SCHEMA = auto()


class Candidate(Struct, frozen=True, gc=False):
    label: str
    sort: CandidateKind
    text: str
    """What is typed for it: quoted and qualified where that is needed."""
    type: str = ""
    origin: str = ""
    comment: str = ""


class Completions(Struct, frozen=True):
    location: Location
    """The word that a candidate replaces."""
    candidates: list[Candidate]
    """The likeliest first."""
    is_complete: bool = True
    """False if typing more may bring others."""
