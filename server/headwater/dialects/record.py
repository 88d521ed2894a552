"""One record says all that differs in a dialect. Code asks it about behaviour, and never for a dialect's name."""

from headwater.dialects.rules import Rules


class Dialect(Rules, frozen=True, eq=False):
    """Its fields stand in three groups, each of which extends the one before: `Lexicon`, `Grammar` and `Rules`."""
