"""Names as they are written, with their places."""

from msgspec import Struct

from headwater.base.patterns import lazy_pattern

Key = tuple[str, ...]
"""The folded parts of a dotted name."""

PLACEHOLDER = lazy_pattern(r"\$\{[^{}\n]*\}|\$\([\w.]+\)|%\(\w+\)s")
"""The placeholders that mean the same in every dialect. A name keeps them in its text and its key."""

_ANGLED = (
    r"<(?<![^\W_]<)(?<![<)\]]<)(?i:(?<!\bARRAY\s<)(?<!\bSTRUCT\s<)(?<!\bRANGE\s<))[^\W\d]\w*+"
    r"(?i:[-./]\w++| (?!(?:AND|ELSE|END|FROM|HAVING|ON|OR|THEN|WHEN|WHERE|XOR|INT64|STRING)\b)\w++){0,9}"
    # SQL Server's tools add a type and a default.
    r"(?i:, ?(?:sysname|\w*char|\w*int|bit|date\w*)?(?:\(\w++\))?, ?[^<>,\n]{0,80}+)?>(?!>)"
)
UNQUOTED_PLACEHOLDER = (
    rf"\{{\{{[^{{}}]*+\}}\}}|&\{{[\w.]++\}}|\{{\w++:Identifier\}}|<%[^%\n]*+%>|\$\[[^\]\n]*+\]|{_ANGLED}"
    r"|%%[^\W\d][^%\n]*+%%|\?(?<!\S\?)[A-Z][A-Z_]++(?![\w(])"
)
"""The styles that are only text inside quotes: `{{ .Db }}`, `&{db}`, `<% db %>`, `$[day]`, `<db>`, `%%db%%`."""

FRAGMENT_PREFIX = "${?"
"""Starts a placeholder that may stand for any SQL at all, such as the output of an unknown macro."""

RUN_TIME_PREFIX = "${@"
"""Starts a placeholder for a part of dynamic SQL that is only known when it runs."""

MASKED = "?"
"""What each string of a query log holds."""

REF_SCHEMA = "__ref__"
"""The schema that `ref()` renders, so that the name can only mean a dbt model, seed or snapshot.

A part before it names the project.
"""

LOOKML_SCHEMA = "__lookml__"
"""Starts the name of a relation of LookML's, which no other name can mean.

Then come its role and its file, as in `view_1f3a`, and its own name.
"""
LOOKML_FIELDS = "_view"
"""Qualifies a LookML view's own fields in its formulas."""
LOOKML_PREFIX = "lookml."
"""Starts such a name as it is shown."""

RESULT_PREFIX = "\0result "
"""Starts the key of a name for the rows of an earlier statement. Then comes how far back, or `$` and a variable."""


class Name(Struct, frozen=True, array_like=True, gc=False):
    """One identifier. A name that is implied rather than written has an empty span."""

    text: str
    """As written, without quotes."""
    key: str
    """What it is compared by: see `Rules.key`."""
    start: int
    end: int
    """The span includes any quotes."""


class TableName(Struct, frozen=True, array_like=True, gc=False):
    """The dotted name of a relation or a routine. `#t` and `@t` keep their sign."""

    parts: tuple[Name, ...]

    @property
    def key(self) -> Key:
        parts = self.parts
        if len(parts) == 1:
            return (parts[0].key,)
        return (parts[0].key, parts[1].key) if len(parts) == 2 else tuple([part.key for part in parts])

    @property
    def text(self) -> str:
        if len(self.parts) == 1 and self.parts[0].key != REF_SCHEMA:
            return self.parts[0].text
        if len(self.parts) == 3 and self.parts[0].key == LOOKML_SCHEMA:
            role = self.parts[1].key.partition("_")[0]
            return LOOKML_PREFIX + self.last.text + ("" if role == "view" else f"#{role}")
        return ".".join([part.text for part in self.parts if part.key != REF_SCHEMA])

    @property
    def last(self) -> Name:
        return self.parts[-1]

    def implied_at(self, offset: int) -> "TableName":
        """The same name with no extent, for a use that is not written."""
        return TableName(tuple(Name(part.text, part.key, offset, offset) for part in self.parts))


def is_lookml_view(key: Key) -> bool:
    """Whether it is a relation whose columns are LookML's fields, which those of a derived table are not."""
    return key[0] == LOOKML_SCHEMA and key[1].startswith(("view", "refinement"))


def is_placeholder(text: str) -> bool:
    """Whether a name is nothing but a placeholder, in any of the styles that are read."""
    return text[:1] in "$%&:<?{" and _ONLY_PLACEHOLDER.fullmatch(text) is not None


def has_placeholder(text: str) -> bool:
    return is_placeholder(text) or (("$" in text or "%" in text) and PLACEHOLDER.search(text) is not None)


_ONLY_PLACEHOLDER = lazy_pattern(
    rf"{PLACEHOLDER.pattern}|{UNQUOTED_PLACEHOLDER}|&&?\w+\.?|:\w+|\$[^\W\d]\w*|\{{[\w.]*\}}|\?|%s"
)
