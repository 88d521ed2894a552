"""Finds where a T-SQL statement ends, which no semicolon need mark."""

from headwater.dialects.reserved import word_set
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.tables import at_query
from headwater.syntax.words import REPEATS, STRING, VARIABLE, is_identifier

VERBS = word_set(
    "ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE DELETE DENY DISABLE "
    "DROP ELSE ENABLE END EXEC EXECUTE FETCH GOTO GRANT IF INSERT KILL MERGE OPEN PRINT RAISERROR RECONFIGURE RESTORE "
    "RETURN REVERT REVOKE ROLLBACK SAVE SELECT SET THROW TRUNCATE UPDATE USE WAITFOR WHILE WITH"
)
_NEVER_IN_BRACKETS = word_set("BEGIN CREATE DECLARE PRINT WHILE")
_NOTABLE = VERBS | word_set("( ) ; ADD CASE FROM STATISTICS TO VALUES") | {REPEATS, VARIABLE}
"""Other words have no bearing on the end, unless they are labels."""
_ENDINGS = {"INSERT": ("VALUES", "SELECT", "EXEC", "EXECUTE"), "UPDATE": ("SET", "STATISTICS"), "WITH": ()}
_WRITES = word_set("DELETE INSERT MERGE UPDATE")
_BEFORE_QUERY = word_set("ALL AS EXCEPT FOR INTERSECT RETURN UNION")
_BEFORE_CLAUSE = word_set(". , AFTER BEFORE BULK FOR OF ON OR THEN WITH")
_PARTS_OF_TABLES = word_set(
    "BLOCK COLUMN CONSTRAINT EVENT FILTER HIDDEN MASKED MEMBER NOT PERIOD PERSISTED ROWGUIDCOL SPARSE TARGET"
)


def take_statement(cursor: Cursor) -> Cursor:
    """Passes the statement that starts here, and gives it."""
    return _take(cursor, cursor.word)


def take_test(cursor: Cursor) -> Cursor:
    """Passes the condition of an `IF` or a `WHILE`, and gives it."""
    return _take(cursor, "")


def _take(cursor: Cursor, verb: str) -> Cursor:
    words, start, end = cursor.words, cursor.at, cursor.end
    progress = _StatementState(verb)
    brackets = cases = 0
    for at in range(start, end):
        word = words[at]
        if word not in _NOTABLE and words[at + 1] != ":":
            continue
        cursor.at = at
        if word == "(":
            brackets += 1
            progress.note_bracket(cursor)
        elif word == ")":
            brackets -= brackets > 0
        elif word == "CASE" or (word == "END" and cases):
            cases += 1 if word == "CASE" else -1
        elif (word == ";" and cursor.peek() != STRING) or word == REPEATS:
            break
        elif brackets or cases:
            if word in _NEVER_IN_BRACKETS and cursor.previous != ".":
                break
        elif at > start and progress.ends_before(cursor):
            break
    else:
        cursor.at = max(start, end)
    return cursor.between(start, cursor.at)


class _StatementState:
    """What the statement still needs, and so which verbs go on with it."""

    def __init__(self, verb: str) -> None:
        self._verb = verb
        self._is_incomplete = verb in ("INSERT", "UPDATE", "GRANT", "DENY", "REVOKE", "WITH")

    def note_bracket(self, cursor: Cursor) -> None:
        if self._verb == "INSERT" and cursor.peek() == "SELECT":
            self._is_incomplete = False

    def ends_before(self, cursor: Cursor) -> bool:
        word = cursor.words[cursor.at]
        if word == VARIABLE:
            return cursor.context.value(cursor.at).lower() in (":r", ":setvar")
        if cursor.peek() == ":" and is_identifier(word):
            return True
        if self._is_incomplete and self._completes(word):
            return False
        if word not in VERBS or cursor.previous == ".":
            return word == "ADD" and cursor.sees("ADD", "SENSITIVITY", "CLASSIFICATION")
        if self._is_incomplete and self._verb in ("GRANT", "DENY", "REVOKE"):
            return False
        return not self._goes_on(cursor)

    def _completes(self, word: str) -> bool:
        if self._verb == "WITH" and (word == "SELECT" or word in _WRITES):
            self._verb = word
            self._is_incomplete = word in ("INSERT", "UPDATE")
            return True
        self._is_incomplete = word not in _ENDINGS.get(self._verb, ("TO", "FROM"))
        return not self._is_incomplete

    def _goes_on(self, cursor: Cursor) -> bool:
        previous, following = cursor.previous, cursor.peek()
        match cursor.word:
            case "SELECT":
                return previous in _BEFORE_QUERY and (previous != "ALL" or cursor.peek(-2) == "UNION")
            case "WITH":
                if at_query(cursor):
                    gives_rows = self._verb == "INSERT" and self._is_incomplete
                    self._verb, self._is_incomplete = "WITH", True
                    return gives_rows or previous in _BEFORE_QUERY
                return True
            case "SET":
                return previous in ("UPDATE", "DELETE") or following == "("
            case "IF":
                has_not = following == "NOT"
                return cursor.peek(1 + has_not) == "EXISTS" and cursor.peek(2 + has_not) != "("
            case "ALTER" | "DROP" if following in _PARTS_OF_TABLES:
                return self._verb == "ALTER"
            case "FETCH":
                return previous in ("ROW", "ROWS") or cursor.peek(3) in ("ROW", "ROWS")
            case "ENABLE" | "DISABLE":
                return following != "TRIGGER" or self._verb == "ALTER"
            case "THROW":
                return previous in ("AS", ",", "SELECT")
            case "UPDATE" | "MERGE" if following in ("(", "JOIN", "RANGE"):
                return True
        # In `SET NOCOUNT ON`, the last word leads nowhere.
        return previous in _BEFORE_CLAUSE and not (previous == "ON" and self._verb not in ("CREATE", "ALTER"))
