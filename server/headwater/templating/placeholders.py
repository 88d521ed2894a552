"""Fills the placeholders whose value is known, from the settings or from the script's own definitions.

A definition holds from its line on and wins over the settings, as it does in each of these tools.
"""

import re
from collections.abc import Mapping

from headwater.base.patterns import lazy_pattern
from headwater.dialects.table import get_dialect
from headwater.templating.mapped_sql import MappedSql, SqlBuilder

_READS_AMPERSANDS = frozenset({"oracle", "snowflake", "exasol"})
_SETS_PLAIN_NAMES = frozenset({"hive", "spark", "spark2", "databricks"})

_LINE = r"(?<![^\r\n])[ \t]*"
_DEFINITIONS = rf"""
    {_LINE}(?:
        \\set[ \t]+(?P<psql>\w+)(?P<psql_value>[^\r\n]*)
      | :setvar[ \t]+(?P<sqlcmd>[\w.]+)(?P<sqlcmd_value>[^\r\n]*)
      | (?:!define|def|define)[ \t]+(?P<sqlplus>\w+)[ \t]*=(?P<sqlplus_value>[^\r\n]*)
      | (?:\\unset|undefine|accept)[ \t]+(?P<unset>\w+)
    )
  | \bset\s+(?P<scope>hivevar:|hiveconf:|var:)?(?P<hive>[\w.]+)[ \t]*=(?=(?P<hive_value>[^;]{{0,10000}}))
"""
_TEXTUAL = r"""
    [$&]\{\s*(?:hivevar:|hiveconf:|var:)?(?P<braced>[\w.]+)\s*\}
  | \$\((?P<bracketed>[\w.]+)\)
  | (?:<%|(?<![^\W_])<)\s*(?P<angled>[\w.]+)\s*%?>
  | (?<![${])\{(?P<formatted>[A-Za-z_][\w.]*)\}(?!\})
  | &&?(?P<ampersand>\w+)\.?
"""
_BOUND = r"""
    %\((?P<percent>\w+)\)s
  | (?<![:\])"'`]):(?P<quote>['"]?)(?P<colon>[A-Za-z_]\w*)(?P=quote)
"""
_SESSION = r"(?:(?<=identifier\()|(?<=table\())\$(?P<session>\w+)(?=\))"
_COMMENT = r"(?P<comment>--[^\r\n]*|/\*.*?(?:\*/|\Z))"
_FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL
_IN_STRING = lazy_pattern(_TEXTUAL, _FLAGS)
_IN_CODE = {
    backslash: lazy_pattern(rf"{_COMMENT}|{_DEFINITIONS}|{_TEXTUAL}|{_BOUND}|{_SESSION}|(?P<string>{string})", _FLAGS)
    for backslash, string in ((False, r"'[^']*'"), (True, r"'(?:[^'\\]|\\.|(?!))*+'"))
}
_DEFINING_WORD = lazy_pattern(r"\\set\b|:setvar\b|\bdef(?:ine)?[ \t]+\w+[ \t]*=", re.IGNORECASE)
_BEFORE_NAME = lazy_pattern(
    r"(?:\.|\b(?:from|join|into|table|view|update|exists|using|schema|use)\s+)\Z", re.IGNORECASE
)
_STATEMENT_START = lazy_pattern(r"(?:\A|;)(?:\s|--[^\r\n]*+|/\*.*?\*/|(?!))*+\Z", re.DOTALL)
_NAME_STRING = lazy_pattern(r"""'[\w."$]{1,255}'""")
_PSQL_WORD = lazy_pattern(r"'((?:[^']|'')*)'|(\S+)")
_LOOK_BACK = 2000


def may_have_values(text: str, variables: Mapping[str, object]) -> bool:
    """A quick test that is true whenever `fill` would change the text."""
    if any(name.lower() in text.lower() for name in variables):
        return True
    has_dollar = "$" in text  # One character is far quicker to rule out than two.
    if has_dollar and ("${" in text or "($" in text):
        return "set" in text.lower()
    is_marked = "&" in text or (has_dollar and "$(" in text) or ("\\" in text and "\\set" in text)
    return is_marked and _DEFINING_WORD.search(text) is not None


def fill(text: str, dialect: str, variables: Mapping[str, object]) -> MappedSql:
    return _PlaceholderFiller(text, dialect, variables).run()


class _PlaceholderFiller:
    def __init__(self, text: str, dialect: str, variables: Mapping[str, object]) -> None:
        self._text = text
        self._dialect = dialect
        self._settings = _flatten(variables)
        self._defined: dict[str, str | None] = {}
        self._psql_names: set[str] = set()
        self._session: dict[str, str | None] = {}
        """The strings that Snowflake's `SET` has given, with their quotes."""
        self._reads_ampersands = dialect in _READS_AMPERSANDS
        self._builder = SqlBuilder(text)
        self._position = 0

    def run(self) -> MappedSql:
        for match in _IN_CODE[get_dialect(self._dialect).backslash_escapes].finditer(self._text):
            if match["string"]:
                for inner in _IN_STRING.finditer(self._text, *match.span()):
                    self._replace(inner, self._textual_value(inner))
            elif match["session"]:
                self._replace(match, self._session_value(match["session"].lower()))
            elif match["percent"] or match["colon"]:
                self._replace(match, self._bound_value(match))
            elif not match["comment"] and not self._define(match):
                self._replace(match, self._textual_value(match))
        if not self._position:
            return MappedSql(self._text)
        self._builder.copy(self._position, len(self._text))
        return self._builder.finish()

    def _replace(self, match: re.Match[str], value: str | None) -> None:
        if value is not None:
            self._builder.copy(self._position, match.start())
            self._builder.add(value, *match.span())
            self._position = match.end()

    def _value(self, name: str) -> str | None:
        name = name.lower()
        return self._defined.get(name, self._settings.get(name))

    def _session_value(self, name: str) -> str | None:
        given = self._settings.get(name)
        return self._session.get(name) or (given and f"'{given}'")

    def _textual_value(self, match: re.Match[str]) -> str | None:
        if match["ampersand"]:
            return self._value(match["ampersand"]) if self._reads_ampersands else None
        return self._value(match["braced"] or match["bracketed"] or match["formatted"] or match["angled"] or "")

    def _bound_value(self, match: re.Match[str]) -> str | None:
        name, quote = match["percent"] or match["colon"], match["quote"] or ""
        value = self._value(name)
        if value is None or quote == "'":
            return None
        # A driver binds these as values, so their text is SQL only where a value cannot stand.
        if name.lower() in self._psql_names or quote or self._is_in_name(match):
            return quote + value + quote
        return None

    def _is_in_name(self, match: re.Match[str]) -> bool:
        start = match.start()
        if self._text[start - 1 : start].isalnum():
            return bool(match["percent"])
        is_qualifier = self._text.startswith(".", match.end())
        return is_qualifier or _BEFORE_NAME.search(self._text, max(start - 80, 0), start) is not None

    def _define(self, match: re.Match[str]) -> bool:
        """Takes in a definition. Returns whether the match was one."""
        value: str | None
        if name := match["psql"]:
            self._psql_names.add(name.lower())
            value = self._psql_value(match["psql_value"])
        elif name := match["sqlcmd"]:
            value = self._expand(_unquote(match["sqlcmd_value"]))
        elif name := match["sqlplus"]:
            self._reads_ampersands = True
            value = self._expand(_unquote(match["sqlplus_value"]))
        elif name := match["hive"]:
            if self._dialect == "snowflake" and self._starts_statement(match.start()):
                string = _NAME_STRING.fullmatch(match["hive_value"].strip())
                self._session[name.lower()] = string[0] if string else None
            if not (match["scope"] or (self._dialect in _SETS_PLAIN_NAMES and self._starts_statement(match.start()))):
                return True
            value = self._expand(match["hive_value"].strip())
        elif name := match["unset"]:
            value = None
        else:
            return False
        self._defined[name.lower()] = value or None
        return True

    def _starts_statement(self, start: int) -> bool:
        """Whether a `SET` here is a statement that defines a variable, and not a part of an `UPDATE`."""
        before = self._text[max(start - _LOOK_BACK, 0) : start]
        return _STATEMENT_START.search(before) is not None

    def _psql_value(self, arguments: str) -> str | None:
        """psql joins the arguments. The value is unknown if one is a shell command or an unknown variable."""
        words = []
        for quoted, bare in _PSQL_WORD.findall(arguments):
            word = self._value(bare[1:]) if bare.startswith(":") else bare or quoted.replace("''", "'")
            if word is None or "`" in bare or "\\" in word:
                return None
            words.append(word)
        return self._bounded("".join(words))

    def _expand(self, value: str) -> str | None:
        return self._bounded(_IN_STRING.sub(lambda match: self._textual_value(match) or match[0], value))

    def _bounded(self, value: str) -> str | None:
        """Limits its length: definitions that each repeat the last would grow exponentially."""
        return value if len(value) <= len(self._text) + _LOOK_BACK else None


def _unquote(value: str) -> str:
    value = value.strip()
    if value[:1] in ("'", '"'):
        return value[1:].partition(value[0])[0]
    return value.split()[0].removesuffix(";") if value else ""


def _flatten(variables: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Each variable as text, by its dotted name in lower case."""
    flat = {}
    for name, value in variables.items():
        key = prefix + name.lower()
        if isinstance(value, dict):
            flat.update(_flatten(value, key + "."))
        else:
            flat[key] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat
