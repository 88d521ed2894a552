"""The block languages: PL/pgSQL, PL/SQL, and the scripting of MySQL, BigQuery, Snowflake, Spark and SQLite."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.statements import Assign, Block, Choice, Declare, Jump, Routine, Statement, statements_in
from headwater.syntax.cursor import Cursor
from headwater.syntax.dml import read_targets
from headwater.syntax.draft import Draft
from headwater.syntax.routines import commands, variables
from headwater.syntax.routines.boundaries import take_statement
from headwater.syntax.routines.definitions import read_definition, read_member
from headwater.syntax.routines.run_ons import next_statement
from headwater.syntax.routines.values import evaluated, read_value
from headwater.syntax.routines.walking import Arms, loop_of, read_run, read_simple, take_to_semicolon
from headwater.syntax.splitting.nesting import TRANSACTION_WORDS
from headwater.syntax.statements import Reader, read_statement
from headwater.syntax.words import PLACEHOLDERS, VARIABLE, is_identifier

_WORKSHEET_VERBS = word_set("DELETE DROP INSERT SELECT UPDATE WITH")
_SCOPES = word_set("BEGIN DECLARE FOR")
_LOOP_OPENERS = ("LOOP", "DO", ";")
_MEMBER_WORDS = word_set("CONSTRUCTOR FINAL INSTANTIABLE MAP MEMBER NOT ORDER OVERRIDING STATIC")
_TIMINGS = word_set("BEFORE AFTER INSTEAD")
_CONDITION_WORDS = word_set("SQLSTATE VALUE SQLWARNING SQLEXCEPTION NOT FOUND")


def read_all(cursor: Cursor) -> list[Block]:
    return read_run(cursor, _read_one)


def read_body(cursor: Cursor) -> list[Block]:
    """Reads the body of a routine that is not in a string."""
    if cursor.script.dialect.slash_ends_blocks and cursor.word != "CALL":
        cursor.take("DECLARE")
        return _read_section_and_block(cursor)
    return list(_read_one(cursor))


def _read_one(cursor: Cursor) -> Sequence[Block]:
    word, script = cursor.word, cursor.script
    if word in ("CREATE", "REPLACE") and (definition := read_definition(cursor)) is not None:
        return definition
    if word == "<" and cursor.peek() == "<":
        cursor.until((">",))
        cursor.take(">", ">")
        return []
    if word in (VARIABLE, *PLACEHOLDERS) and _skip_directive(cursor):
        return []
    if word == "#" and script.scope.is_procedural:  # A compiler option.
        cursor.until(("DECLARE", "BEGIN", "<"))
        return []
    if cursor.peek() == ":" and is_identifier(cursor.word) and cursor.peek(2) in _COMPOUNDS:
        cursor.seek(":")
        return _read_one(cursor)
    if word == "WITH" and cursor.peek() in ("FUNCTION", "PROCEDURE") and cursor.peek(3) in ("(", "RETURN"):
        cursor.advance()
        return read_run(cursor, _read_declaration, ("SELECT", "WITH"))
    if word in _COMPOUNDS and _at_compound(cursor):
        return _read_compound(cursor)
    if script.scope.is_procedural:
        return _read_to_semicolon(cursor, commands.read_command)
    return _read_at_top_level(cursor)


def _read_compound(cursor: Cursor) -> Sequence[Block]:
    word, script = cursor.word, cursor.script
    row_types = dict(script.scope.row_types) if word in _SCOPES else script.scope.row_types
    with cursor.scoped(replace(script.scope, is_procedural=True, package=(), row_types=row_types)):
        blocks = _COMPOUNDS[word](cursor)
    declares = any(isinstance(block, Statement) and isinstance(block.effect, Declare) for block in blocks)
    opens_scope = script.scope.is_procedural and word in _SCOPES and declares
    is_outermost = word == "DECLARE" and script.dialect.declare_sections and not script.scope.is_procedural
    return [Routine(tuple(blocks))] if opens_scope or is_outermost else blocks


def _read_at_top_level(cursor: Cursor) -> Sequence[Block]:
    """Reads a simple statement where semicolons may be left out."""
    word = cursor.word
    statement, is_unclosed = take_to_semicolon(cursor)
    if not is_unclosed and (following := next_statement(statement)):
        statement.end = following.at
        cursor.jump_to(following.start)
    blocks = read_simple(statement.copy(), commands.read_command, is_unclosed=is_unclosed)
    if (word in _WORKSHEET_VERBS or word == "CREATE") and _has_problem(blocks):
        return _read_worksheet(statement) or blocks
    return blocks


def _has_problem(blocks: Sequence[Block]) -> bool:
    return any(statement.problems for statement in statements_in(blocks))


def _read_worksheet(cursor: Cursor) -> list[Block]:
    """Reads statements that are meant to be run one by one, and so lack semicolons, if each is sound on its own."""
    statements: list[Cursor] = []
    while cursor:
        if statements and (cursor.word not in _WORKSHEET_VERBS or cursor.script.text[cursor.start - 1] != "\n"):
            return []
        statements.append(take_statement(cursor))
    blocks = [block for statement in statements for block in read_statement(statement)] if statements[1:] else []
    if not blocks or _has_problem(blocks):
        return []
    cursor.script.tally.statements += len(statements) - 1
    return blocks


def _at_compound(cursor: Cursor) -> bool:
    script, following = cursor.script, cursor.peek()
    if following == ":=":
        return False
    if cursor.word == "BEGIN" and (following in TRANSACTION_WORDS or not following):
        return following in ("NAME", "READ", "WORK") and cursor.peek(2) in (":=", "=", "(")
    if cursor.word == "DECLARE" and not script.dialect.declare_sections:
        return cursor.peek(2) == "HANDLER"
    return script.scope.is_procedural or script.dialect.top_level_blocks


def _read_to_semicolon(cursor: Cursor, reader: Reader) -> Sequence[Block]:
    statement, is_unclosed = take_to_semicolon(cursor)
    return read_simple(statement, reader, is_unclosed=is_unclosed)


def _read_arm(cursor: Cursor, *stops: str) -> tuple[Block, ...]:
    return tuple(read_run(cursor, _read_one, (*stops, "END")))


def _pass_end(cursor: Cursor) -> None:
    """Passes `END` and the words that name what it ends."""
    if cursor.take("END"):
        for _ in range(4):
            if is_identifier(cursor.word) and cursor.word not in ("END", "CREATE", "SELECT"):
                cursor.advance()


def _read_declare(cursor: Cursor) -> Sequence[Block]:
    cursor.advance()
    if cursor.script.dialect.declare_sections:
        return _read_section_and_block(cursor)
    cursor.seek("FOR")  # A handler: its conditions, and then one statement.
    while True:
        while cursor.take_any(_CONDITION_WORDS) in ("SQLSTATE", "VALUE", "NOT"):
            pass
        if cursor.previous not in ("SQLWARNING", "SQLEXCEPTION", "FOUND"):
            cursor.advance()
        if not cursor.take(","):
            return [Choice((tuple(_read_one(cursor)), ()))]


def _read_section_and_block(cursor: Cursor) -> list[Block]:
    blocks = read_run(cursor, _read_declaration, ("BEGIN", "END"))
    if cursor.word == "BEGIN":
        return [*blocks, *_read_begin(cursor)]
    _pass_end(cursor)
    return blocks


def _read_declaration(cursor: Cursor) -> Sequence[Block]:
    if cursor.take("DECLARE"):
        return []
    while cursor.word in _MEMBER_WORDS and cursor.peek() in (*_MEMBER_WORDS, "FUNCTION", "PROCEDURE"):
        cursor.advance()
    if cursor.word in ("FUNCTION", "PROCEDURE") and cursor.script.dialect.slash_ends_blocks:
        return read_member(cursor)
    if cursor.word in _TIMINGS and cursor.peek() in ("EACH", "STATEMENT", "OF"):  # In a compound trigger.
        cursor.seek("IS")
        return _read_section_and_block(cursor)
    if _skip_directive(cursor):
        return []
    return _read_to_semicolon(cursor, variables.read_declaration)


def _skip_directive(cursor: Cursor) -> bool:
    """Passes one word of conditional compilation, with its test. All the branches are then read."""
    word = cursor.token.text.upper()
    if word in ("$IF", "$ELSIF", "$ERROR"):
        while cursor and cursor.token.text.upper() not in ("$THEN", "$END"):
            cursor.advance()
    elif word not in ("$ELSE", "$END"):
        return False
    cursor.advance()
    return True


def _read_begin(cursor: Cursor) -> Sequence[Block]:
    cursor.advance()
    cursor.take("NOT", "ATOMIC")
    cursor.take("ATOMIC")
    blocks = _read_arm(cursor, "EXCEPTION")
    if cursor.take("EXCEPTION"):
        handlers = Arms(cursor)
        while cursor.word == "WHEN" and cursor.seek("THEN"):
            handlers.add(_read_arm(cursor, "WHEN"))
        handlers.add(())
        blocks = (*blocks, handlers.choice())
    _pass_end(cursor)
    return blocks


def _read_choice(cursor: Cursor) -> Sequence[Block]:
    """Reads `IF` or `CASE`, with all its tests before it."""
    tests: list[Block] = []
    arms = Arms(cursor)
    if cursor.take("CASE"):
        tests += evaluated(cursor.expression_until(("WHEN", ";")))
    further = ("WHEN",) if cursor.word == "WHEN" else ("ELSIF", "ELSEIF")
    while cursor.take_any(further) or (not arms and cursor.take("IF")):
        tests += evaluated(cursor.expression_until(("THEN", ";")))
        cursor.advance()
        arms.add(_read_arm(cursor, *further, "ELSE"))
    arms.add(_read_arm(cursor) if cursor.take("ELSE") else ())
    _pass_end(cursor)
    return [*tests, arms.choice()]


def _read_loop(cursor: Cursor) -> Sequence[Block]:
    word = cursor.advance()
    before: Sequence[Block] = ()
    if word not in ("LOOP", "REPEAT"):
        head = cursor.until(_LOOP_OPENERS)
        before = evaluated(head) if word == "WHILE" else read_statement(head, _read_iteration)
        cursor.advance()
    body = _read_arm(cursor, "UNTIL")
    after = evaluated(cursor.expression_until(("END", ";"))) if cursor.take("UNTIL") else ()
    _pass_end(cursor)
    cursor.script.tally.last_jump = Jump.NONE
    return [*before, loop_of((*body, *after), before)]


def _read_iteration(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Reads what stands between `FOR` and `LOOP`."""
    if cursor.word in ("SELECT", "WITH"):
        return [draft.finish(draft.query(cursor))]
    targets = read_targets(cursor)
    cursor.until(("IN", "AS"))
    cursor.advance()
    if cursor.take("ARRAY"):
        draft.effect = Assign(targets)
        return [draft.finish(read_value(cursor, draft))]
    is_count = cursor.word == "REVERSE" or (cursor.word != "SELECT" and _holds_range(cursor.copy()))
    if is_count or cursor.word in ("INDICES", "PAIRS"):
        return variables.declared(draft.script, [target.last for target in targets])
    if cursor.script.dialect.declares_loop_records:  # There the record is declared beforehand.
        return variables.read_rows(cursor, draft, targets)
    cursor.script.scope.row_types.pop(targets[0].last.key, None)
    return [*variables.declared(draft.script, [targets[0].last]), *variables.read_rows(cursor, draft, targets)]


def _holds_range(cursor: Cursor) -> bool:
    return bool(cursor.seek_any(("..", "TO")))


def _read_forall(cursor: Cursor) -> Sequence[Block]:
    cursor.advance()
    counter = variables.declared(cursor.script, [cursor.name()])
    cursor.until(("INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", ";"))
    return counter


_COMPOUNDS: dict[str, Callable[[Cursor], Sequence[Block]]] = {
    "DECLARE": _read_declare,
    "BEGIN": _read_begin,
    "IF": _read_choice,
    "CASE": _read_choice,
    "FORALL": _read_forall,
    **dict.fromkeys(("LOOP", "WHILE", "REPEAT", "FOR", "FOREACH"), _read_loop),
}
