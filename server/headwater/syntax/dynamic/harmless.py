"""Tells the statements that move no data and change no column, by the words that are known of them."""

from collections.abc import Sequence

from headwater.dialects.reserved import word_set
from headwater.syntax.words import PLACEHOLDER

_PRIVILEGES = word_set("COMMENT DENY GRANT REVOKE")
_VERBS = word_set(
    "ANALYZE BACKUP CHECKPOINT CLUSTER DBCC DISABLE DROP ENABLE KILL LISTEN LOCK NOTIFY OPTIMIZE PRINT PURGE RAISERROR "
    "RECONFIGURE REFRESH REINDEX RESTORE SHOW TRUNCATE USE VACUUM WAITFOR"
)
_WITH_COLUMNS = word_set("FUNCTION PACKAGE PROC PROCEDURE SYNONYM TABLE TYPE VIEW")
_LONGEST_HEAD = 6
_PHRASES = (("SET", "ROLE"), ("UPDATE", "STATISTICS"), ("ALTER", "PARTITION"), ("ALTER", "PUBLICATION"))
_MOVE_DATA = word_set("CALL COPY EXCHANGE EXEC EXECUTE INSERT MERGE SELECT SWITCH UPDATE")
_CHANGE_COLUMNS = word_set("ALTER CHANGE COLUMN MODIFY RENAME ,")
_OTHER_ACTIONS = word_set(
    "ATTACH CLUSTER COMPILE CONSTRAINT DETACH DISABLE ENABLE FOREIGN INDEX INHERIT NOCHECK OWNER PARTITION PRIMARY "
    "REBUILD REPLICA SET TRIGGER"
)


def is_harmless(words: Sequence[str]) -> bool:
    verb, noun, *_ = (*(word for word in words if word not in ("OR", "REPLACE")), "", "")
    if verb in _PRIVILEGES or (verb, noun) in _PHRASES:
        return True
    if not _MOVE_DATA.isdisjoint(words):  # More may follow, where statements need no semicolon.
        return False
    if verb not in ("ALTER", "CREATE"):
        return verb in _VERBS
    if noun not in ("", PLACEHOLDER) and _WITH_COLUMNS.isdisjoint(words[:_LONGEST_HEAD]):
        return True
    return verb == "ALTER" and not _OTHER_ACTIONS.isdisjoint(words) and _CHANGE_COLUMNS.isdisjoint(words[1:])
