"""Reads one simple statement, by its first words."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.base.suggest import closest
from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName, is_placeholder
from headwater.model.statements import Block, Create, Effect, Output, Statement
from headwater.syntax import dml, faults, flows, transfers
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import extensions, mentions, naming, tags, transactions
from headwater.syntax.ddl.alter import read_alter
from headwater.syntax.ddl.heads import Head, read_head
from headwater.syntax.ddl.tables import read_relation, read_type_definition
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable

Reader = Callable[[Cursor, Draft], Sequence[Block]]

_HOUSEKEEPING = word_set(
    "ABORT ADMINISTER ANALYSE ANALYZE ASSOCIATE ATTACH AUDIT BACKUP BEGIN BINLOG BREAK BT CALL CANCEL CHANGE CHECK "
    "CHECKPOINT CHECKSUM CLEAR CLOSE CLUSTER COLLECT COMMIT COMPUTE CONNECT CONTINUE CONVERSATION CONVERT DATABASE "
    "DBCC DEALLOCATE DEFINE DESC DESCRIBE DETACH DISABLE DISASSOCIATE DISCARD DISCONNECT DO ENABLE END ET EXEC EXECUTE "
    "EXISTS EXIT EXPLAIN FETCH FLASHBACK FLUSH FORCE FSCK GENERATE GET GO GOTO HANDLER HELP IMPORT INSTALL INVALIDATE "
    "ITERATE KILL LEAVE LIST LISTEN LOCK LOCKING LS MODEL MOVE MSCK NOAUDIT NOTIFY NULL OPEN PRAGMA PROMPT PURGE PUT "
    "QUIT REASSIGN RECONFIGURE REFRESH REINDEX RELEASE RELOAD REMOVE REORG REPAIR RESIGNAL RESTORE REVERT RM ROLLBACK "
    "SAVE SAVEPOINT SEND SETUSER SHOW SHUTDOWN SIGNAL SOURCE START STOP SUMMARIZE SYNC SYSTEM THROW TRUNCATE "
    "UNCACHE UNDROP UNINSTALL UNLISTEN UNLOCK VACUUM WAITFOR XA"
)
_MISTAKEN_VERBS = ("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "MERGE", "DROP", "WITH")
_NOT_ROWS = word_set("EXTENSIONS STATISTICS")
_HOLDS_QUERY = lazy_pattern(r"\bAS[\s(]+(?:SELECT|WITH)\b", re.IGNORECASE)


def read_statement(cursor: Cursor, reader: Reader | None = None) -> Sequence[Block]:
    """Reads all that is left of the cursor. It never raises `Unparsable`."""
    draft = Draft.of(cursor)
    try:
        blocks = (reader or read_by_verb)(cursor, draft)
        # Even a `SHOW` counts where a result is found by counting back. Outside a block, its chunk tells of it.
        is_counted = not blocks and cursor.script.dialect.scans_results and cursor.script.scope.is_procedural
        return [Statement(draft.start, draft.start)] if is_counted else blocks
    except Unparsable as error:
        return [draft.failed(error)]


def read_by_verb(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if reader := _READERS.get(cursor.word):
        return reader(cursor, draft)
    return [] if cursor.word in _HOUSEKEEPING else _read_unknown(cursor, draft)


def is_known_verb(word: str) -> bool:
    return word in _READERS or word in _HOUSEKEEPING


def without_output(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with queries that are only evaluated."""
    return [with_effect(block, None) if is_output(block) else block for block in blocks]


def is_output(block: Block) -> bool:
    return isinstance(block, Statement) and isinstance(block.effect, Output)


def with_effect(block: Block, effect: Effect | None) -> Block:
    return replace(block, effect=effect) if isinstance(block, Statement) else block


def _read_unknown(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if is_placeholder(cursor.token.text):
        cursor.advance()
        if cursor.word in _READERS:
            return read_by_verb(cursor, draft)
        raise draft.refusal("a placeholder stands for it")
    if cursor.peek() not in ("(", ".", ":", "=", ":=") and cursor.peek() != "":
        _refuse_near_miss(cursor, _MISTAKEN_VERBS)
    raise draft.refusal("it is of no known kind")


def _refuse_near_miss(cursor: Cursor, keywords: Sequence[str]) -> None:
    token = cursor.token
    if not (token.word.isalpha() and token.word.isupper() and 3 < len(token.word) < 9):
        return
    for keyword in closest(token.word, keywords, most=1, cutoff=0.74):
        if abs(len(keyword) - len(token.word)) < 2:
            problem = faults.syntax_error(token.start, token.end, f'"{token.text}" is not a keyword')
            problem = replace(problem, hint=f'Did you mean "{keyword}"?', replacements=(keyword,))
            raise Unparsable(problem)


def _read_create(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if cursor.take("CREATE", "AGGREGATE") or cursor.take("CREATE", "OR", "REPLACE", "AGGREGATE"):
        return extensions.read_aggregate(cursor, draft)
    head = read_head(cursor)
    if reader := _CREATORS.get(head.noun):
        return reader(cursor, draft, head)
    if head.noun == "SCHEMA":
        return _read_schema(cursor)
    if head.noun == "ROW" and cursor.take("ACCESS", "POLICY"):
        return mentions.read_policy(cursor, draft, head)
    if head.noun == "MODEL" and _HOLDS_QUERY.search(cursor.text):  # It holds what it has learnt from the columns.
        return read_relation(cursor, draft, Head("TABLE", head.modifiers, head.if_not_exists))
    if cursor.word in ("TABLE", "VIEW") or _HOLDS_QUERY.search(cursor.text):
        raise draft.refusal(f"CREATE {head.noun} is not read")
    _refuse_near_miss(cursor.between(cursor.at - 1, cursor.end), ("TABLE", "VIEW"))
    return []


def _read_schema(cursor: Cursor) -> Sequence[Block]:
    """Reads the tables and views that `CREATE SCHEMA` may hold, and puts them in that schema."""
    cursor.take("AUTHORIZATION")
    schema = cursor.name()
    blocks: list[Block] = []
    while cursor.seek("CREATE"):
        element = cursor.between(cursor.at - 1, cursor.end)
        cursor.until(("CREATE", "GRANT"))
        blocks += [_in_schema(block, schema) for block in read_statement(element.up_to(cursor))]
    return blocks


def _in_schema(block: Block, schema: Name) -> Block:
    if not (isinstance(block, Statement) and isinstance(block.effect, Create) and len(block.effect.name.parts) == 1):
        return block
    own = block.effect.name.last
    name = TableName((replace(schema, start=own.start, end=own.start), own))
    return replace(block, effect=replace(block.effect, name=name))


def _read_alter(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if naming.take_path_setting(cursor):
        return naming.read_search_path(cursor, draft)
    head = read_head(cursor)
    reader = _ALTERERS.get(head.noun)
    return reader(cursor, draft, head) if reader else []


def _read_drop(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    return (tags.read_classification if cursor.peek() == "SENSITIVITY" else naming.read_drop)(cursor, draft)


def _read_setting(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    return naming.read_search_path(cursor, draft) if naming.take_path_setting(cursor) else []


def _read_write(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    following = cursor.peek()
    if cursor.word == "REPLACE" and following in ("TABLE", "VIEW"):
        return _read_create(cursor, draft)
    if cursor.word == "UPDATE" and following in _NOT_ROWS and not cursor.copy().seek("SET"):
        return []
    return dml.read_write(cursor, draft)


def _read_prepare(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.until(("AS", "FROM"))
    cursor.advance()
    return [] if not cursor else without_output(read_by_verb(cursor, draft))


def _read_cache(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Spark's `CACHE TABLE t AS …` makes a temporary view."""
    if not cursor.copy().seek("SELECT") or not cursor.seek("TABLE"):
        return []
    return read_relation(cursor, draft, Head("VIEW", {"TEMPORARY"}, if_not_exists=False))


_READERS: dict[str, Reader] = {
    **dict.fromkeys(("SELECT", "WITH", "VALUES", "TABLE", "FROM", "PIVOT", "UNPIVOT", "("), dml.read_query),
    **dict.fromkeys(("PIVOT_WIDER", "PIVOT_LONGER"), dml.read_query),
    **dict.fromkeys(dml.WRITING_VERBS, _read_write),
    **dict.fromkeys(("GRANT", "REVOKE", "DENY"), mentions.read_grant),
    **dict.fromkeys(transactions.VERBS, transactions.read_transaction),
    "CREATE": _read_create,
    "ALTER": _read_alter,
    "DROP": _read_drop,
    "ADD": tags.read_classification,
    "SECURITY": tags.read_security_label,
    "UNSET": tags.read_set_tag,
    "RENAME": naming.read_rename,
    "EXCHANGE": naming.read_rename,
    "USE": naming.read_use,
    "RESET": _read_setting,
    "COMMENT": mentions.read_comment,
    **dict.fromkeys(("ANALYZE", "ANALYSE", "VACUUM"), mentions.read_analyze),
    "OPTIMIZE": mentions.read_optimize,
    "PREPARE": _read_prepare,
    "CACHE": _read_cache,
    **dict.fromkeys(("APPLY", "AUTO"), flows.read_changes),
    "COPY": transfers.read_copy,
    "\\": transfers.read_copy,
    "LOAD": transfers.read_load,
    "BULK": transfers.read_bulk_insert,
    "UNLOAD": transfers.read_unload,
    "EXPORT": transfers.read_export,
}
_CREATORS: dict[str, Callable[[Cursor, Draft, Head], Sequence[Block]]] = {
    "TABLE": read_relation,
    "VIEW": read_relation,
    "DICTIONARY": read_relation,
    "FLOW": flows.read_flow,
    "TYPE": read_type_definition,
    "DOMAIN": extensions.read_domain,
    "OPERATOR": extensions.read_operator,
    "EXTENSION": extensions.read_extension,
    "CAST": extensions.read_cast,
    "SYNONYM": naming.read_other_name,
    "STREAM": naming.read_other_name,
    "INDEX": mentions.read_index,
    "STATISTICS": mentions.read_statistics,
    "POLICY": mentions.read_policy,
    "SEQUENCE": mentions.read_sequence,
}
_ALTERERS: dict[str, Callable[[Cursor, Draft, Head], Sequence[Block]]] = {
    "TABLE": read_alter,
    "VIEW": read_alter,
    "TYPE": read_alter,
    "SCHEMA": naming.read_schema_change,
    "POLICY": mentions.read_policy,
    "SEQUENCE": mentions.read_sequence,
}
