"""One record says all that differs in a dialect. Code asks it about behaviour, and never for a dialect's name."""

from dataclasses import dataclass

from headwater.dialects.grammar import Grammar
from headwater.dialects.lexicon import Lexicon
from headwater.dialects.rules import Rules


@dataclass(frozen=True, eq=False)
class Dialect(Lexicon, Grammar, Rules):
    """Its fields stand in three groups: for the lexer and scripts, for queries, and for names."""
