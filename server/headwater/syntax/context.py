"""The tokens that a cursor reads, and what has been found in them so far."""

from __future__ import annotations

from bisect import bisect_left
from copy import copy
from itertools import pairwise

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.dialects.forms import Form
from headwater.dialects.reserved import word_set
from headwater.model.names import FRAGMENT_PREFIX, TableName
from headwater.model.problems import Gap, Problem, Reach
from headwater.model.queries import Query
from headwater.syntax import brackets, lexer
from headwater.syntax.faults import Unparsable, syntax_error, unanalysed
from headwater.syntax.lexer import Lexeme, words_of
from headwater.syntax.script import ParseState
from headwater.syntax.tokens import Tokens
from headwater.syntax.words import FRAGMENT, PLACEHOLDER, PLACEHOLDERS, RESERVED, TEMPLATED, UNCLOSED, VARIABLE

HIDDEN_SQL = "a placeholder may stand for any SQL"

_UNKNOWN_TEXT = PLACEHOLDERS | {TEMPLATED}
_BEFORE_OPERAND = word_set("( , . = AND BY DISTINCT ON OR SELECT WHERE")
_AFTER_OPERAND = word_set("! ) , < = > AND AS FROM IN IS NOT OR")


class CteScope(Struct):
    """A CTE that names may refer to."""

    visible_from: int
    """The index of the first token that sees it."""
    body: range = range(0)
    is_recursive: bool = False


class Excerpt(Struct, gc=False):
    """Tokens whose brackets are not paired yet."""

    tokens: list[Lexeme]
    words: list[str]
    brackets: list[int]
    """The index of each."""
    present: set[str]
    """Each of the words, and perhaps others."""

    @staticmethod
    def of(tokens: list[Lexeme]) -> Excerpt:
        words = words_of(tokens)
        return Excerpt(tokens, words, brackets.places(words), set(words))


class ParseContext(Tokens):
    """Each query has one of its own, so that what is found in it can be kept or dropped as a whole."""

    __slots__ = (
        "_brackets", "aliases", "ctes", "depth", "error", "functions", "gaps", "has_ctes", "has_hidden_sql",
        "present", "read_expression", "read_item", "read_query", "repeating_stars", "runs_text", "star_naming",
        "subqueries", "tables", "targets", "warning",
    )  # fmt: skip

    def __init__(self, script: ParseState, given: Excerpt, after: list[int], span: Span) -> None:
        Tokens.__init__(self, script, given.tokens, given.words, after, span)
        self.present = given.present
        """It spares the search for a word that is rare."""
        self._brackets = given.brackets
        _, _, self.read_query, self.read_item, self.read_expression = script.readers

        self.tables: list[TableName] = []
        self.targets: list[TableName] = []
        self.functions: list[TableName] = []
        self.gaps: list[Gap] = []
        self.error: Problem | None = None
        self.warning: Problem | None = None
        self.has_hidden_sql = False
        """Whether a placeholder stands for more than a value, so that nothing is surely broken."""

        self.ctes: list[dict[str, CteScope]] = []
        self.has_ctes = False
        self.runs_text = False
        self.subqueries: dict[int, Query] = {}
        self.depth = 0
        self.aliases: set[int] = set()
        """The last tokens of the items that are being read, where those may be aliases with no `AS`."""
        self.repeating_stars = 0
        self.star_naming = ""
        """The alias of the item that is being read, where it is a pattern for the names of a star's columns."""

    @classmethod
    def of_text(cls, script: ParseState, start: int, stop: int) -> ParseContext:
        """Lexes any number of statements. Their brackets need not pair."""
        tokens = lexer.lex(script.text, start, stop, script.dialect)
        if len(tokens) > lexer.MAX_TOKENS:
            raise Unparsable(unanalysed(*tokens[0][1:], f"it has over {lexer.MAX_TOKENS:,} tokens"))
        given = Excerpt.of(tokens)
        context = cls(script, given, brackets.pair_loosely(given.words, given.brackets), (start, stop))
        if "<" in context.present and not context.present.isdisjoint(brackets.DECLARED_GENERIC_TYPES):
            brackets.pair_angles(given.words, context.after, brackets.DECLARED_GENERIC_TYPES)
        return context

    @classmethod
    def of_query(cls, script: ParseState, given: Excerpt, span: Span) -> ParseContext:
        """Takes the tokens of one query or expression, and repairs its brackets."""
        text, dialect, (start, stop), error = script.text, script.dialect, span, None
        if not script.scope.is_procedural and text.find(":", start, stop) >= 0 and VARIABLE in given.present:
            given = Excerpt.of([_as_parameter(token, text) for token in given.tokens])
        if dialect.from_may_be_name:
            given = Excerpt.of(_with_keywords_as_names(given.tokens))
        if given.words and given.words[-1] == UNCLOSED:
            quote = given.tokens[-1][1]
            raise Unparsable(unanalysed(quote, quote + 1, "a string or a comment here is not closed"))
        try:
            while (after := brackets.pair(given.words, given.brackets)) is None:
                tokens, token, message = brackets.balance(given.tokens)
                given, error = Excerpt.of(tokens), syntax_error(*token[1:], message)
        except brackets.TooDeepError as too_deep:
            raise _too_deep(*given.tokens[too_deep.args[0]][1:]) from None
        context = cls(script, given, after, span)
        if "<" in context.present and dialect.angle_types and not context.present.isdisjoint(brackets.GENERIC_TYPES):
            brackets.pair_angles(given.words, after, brackets.GENERIC_TYPES)
        context._note_hidden_sql()
        if "`" not in dialect.name_quotes and text.find("`", start, stop) >= 0:
            context._note_foreign_quotes()
        if error:
            context.error = error
            context.gaps.append(Gap(error.start, error.end, Reach.ANYTHING, error.message))
        return context

    def excerpt(self, at: int, end: int) -> Excerpt:
        tokens, words, places = self.tokens[at:end], self.words[at : min(end, self.count)], self._brackets
        inside = [place - at for place in places[bisect_left(places, at) : bisect_left(places, end)]]
        # What is noted of placeholders depends on whether one is really there.
        is_shared = 2 * len(words) > self.count and self.present.isdisjoint(_UNKNOWN_TEXT)
        return Excerpt(tokens, words, inside, self.present if is_shared else set(words))

    def within(self, script: ParseState) -> ParseContext:
        """The same tokens in another scope."""
        other = copy(self)
        other.script = script
        return other

    def _note_hidden_sql(self) -> None:
        present = self.present
        if FRAGMENT in present or (TEMPLATED in present and FRAGMENT_PREFIX in self.text[self.start : self.stop]):
            self.hides_sql(next(at for at, word in enumerate(self.words) if word in (FRAGMENT, TEMPLATED)))
        elif self.text.find("{%", self.start, self.stop) >= 0:  # The lexer passes over a tag that was not rendered.
            for at, (before, token) in enumerate(pairwise(self.tokens), 1):
                if self.text[before[2] : token[1]].lstrip().startswith("{%"):
                    self.hides_sql(at)

    def _note_foreign_quotes(self) -> None:
        """A dotted name in backquotes is BigQuery's, where any name may have fields."""
        texts = (self.text[start:end] for _, start, end in self.tokens)
        if at := next((at for at, text in enumerate(texts) if text.startswith("`") and "." in text), 0):
            self.gap(at, Reach.NAMES, "its backquotes are of another dialect")

    def names_cte(self, name: TableName, at: int) -> bool:
        if not self.ctes or len(name.parts) > 1:
            return False
        for scopes in reversed(self.ctes):
            scope = scopes.get(name.parts[-1].key)
            if scope and (at >= scope.visible_from or at < scope.body.start):
                scope.is_recursive |= at in scope.body
                return True
        return False

    def gap(self, at: int, reach: Reach, reason: str) -> None:
        """Notes that what stands at a token is not fully understood."""
        self.gaps.append(Gap(*self.span(at, at + 1), reach, reason))

    def broken(self, at: int, message: str) -> None:
        """Notes that the text is surely broken at a token, and was repaired. Only the first such place counts."""
        self.gap(at, Reach.ANYTHING, message)
        self.error = self.error or syntax_error(*self.span(at, at + 1), message)

    def uses(self, form: Form, at: int) -> None:
        """Notes syntax that only some databases accept. A placeholder anywhere may hold what makes it right."""
        if form in self.dialect.rejected_forms and not self.error and PLACEHOLDERS.isdisjoint(self.present):
            self.error = structs.replace(syntax_error(*self.span(at, at + 1), form.value), is_by_dialect=True)

    def missing(self, before: int, what: str) -> None:
        """Notes that something must stand before a token, and does not."""
        if before:
            self.broken(before - 1, f"{what} must follow {self.shown(before - 1)}")
        else:
            raise self.unreadable(before)

    def hides_sql(self, at: int) -> None:
        """Notes that a placeholder stands where no value can."""
        self.has_hidden_sql = True
        self.gap(at, Reach.ANYTHING, HIDDEN_SQL)

    def skipped(self, failure: Unparsable, reach: Reach = Reach.ANYTHING) -> None:
        """Notes that a part was left out, and the rest was read."""
        self.gaps.append(Gap(failure.problem.start, failure.problem.end, reach, failure.problem.message))
        self.warning = self.warning or failure.problem

    def unreadable(self, at: int) -> Unparsable:
        if not self.tokens:
            return Unparsable(unanalysed(self.start, self.start, "there is no SQL to read"))
        at = min(at, len(self.tokens) - 1)
        return Unparsable(unanalysed(*self.span(at, at + 1), f"the SQL at {self.shown(at)} could not be read"))

    def too_deep(self, at: int) -> Unparsable:
        return _too_deep(*self.span(at, at + 1))

    def sure_error(self) -> Problem | None:
        return None if self.has_hidden_sql else self.error


def _as_parameter(token: Lexeme, text: str) -> Lexeme:
    """Outside a routine, only a client can fill in `:x`."""
    word, start, end = token
    return (PLACEHOLDER, start, end) if word == VARIABLE and text[start] == ":" else token


def _with_keywords_as_names(tokens: list[Lexeme]) -> list[Lexeme]:
    words = ["", *(token[0] for token in tokens), ""]
    return [
        (f"_{token[0]}", *token[1:]) if token[0] in RESERVED and _is_column(before, token[0], after) else token
        for before, token, after in zip(words, tokens, words[2:], strict=False)
    ]


def _is_column(before: str, word: str, after: str) -> bool:
    """`FROM` is one where an operand is due and no table can follow. Other keywords must be a whole entry."""
    if word == "FROM":
        return before in _BEFORE_OPERAND and after in _AFTER_OPERAND
    return before in ("SELECT", ",", "BY") and after in (",", "FROM") and word not in ("DISTINCT", "SELECT")


def _too_deep(start: int, end: int) -> Unparsable:
    return Unparsable(unanalysed(start, end, f"the SQL is nested more than {brackets.MAX_DEPTH} levels deep"))
