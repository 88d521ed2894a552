"""`ALTER TABLE` and its kin."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.extensions import type_key
from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnSpec, Insert, TableRef
from headwater.model.statements import (
    AddColumn,
    Alter,
    Block,
    Cascade,
    ChangeColumn,
    ColumnChange,
    ColumnComment,
    ColumnUse,
    Create,
    DropColumn,
    Extend,
    Rename,
    RenameType,
    SetKey,
    Statement,
    Structure,
    UnknownChange,
    key_columns,
)
from headwater.model.trees import all_of
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution
from headwater.syntax.ddl.columns import default_of, read_column
from headwater.syntax.ddl.constraints import at_constraint, key_uses, read_constraint, use_of
from headwater.syntax.ddl.heads import Head
from headwater.syntax.ddl.tables import TableDefinition, at_query, read_relation
from headwater.syntax.ddl.tags import TAG_WORDS, at_pair, read_pair, read_tag_change, read_tags
from headwater.syntax.ddl.types import read_annotation, read_type
from headwater.syntax.draft import Draft
from headwater.syntax.queries.updates import mutation
from headwater.syntax.words import STRING, is_identifier

_NOT_COLUMNS = word_set("CHECK CONSTRAINT FOREIGN PARTITION PARTITIONS PRIMARY SUBPARTITION UNIQUE")
_NOT_COLUMN_PHRASES = {
    ("AGGREGATION", "POLICY"),
    ("DATA", "METRIC"),
    ("DEFAULT", "ATTRIBUTES"),
    ("DEFAULT", "PARTITION"),
    ("LOB", "("),
    ("MEMBER", "FUNCTION"),
    ("NESTED", "TABLE"),
    ("OVERFLOW", "TABLESPACE"),
    ("ROW", "ACCESS"),
    ("SEARCH", "OPTIMIZATION"),
    ("SYSTEM", "VERSIONING"),
    ("CLUSTERING", "BY"),
}
_ONLY_MENTIONS = word_set("ADD DROP ENCODE RESET RESTART SET UNSET REMOVE")


def read_alter(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    """Reads from the name on."""
    cursor.take("IF", "EXISTS")
    cursor.take("ONLY")
    if cursor.sees("ALL", "IN"):
        return []
    if head.noun == "VIEW" and _redefines_view(cursor.copy()):
        return [_as_alter(block) for block in read_relation(cursor, draft, head)]
    name = cursor.object_name()
    cursor.take("*")
    if cursor.take("ON", "CLUSTER"):
        cursor.advance()
    if head.noun == "TYPE" and cursor.take("RENAME", "TO"):
        new = cursor.text
        effects = Extend(new, base=name.text), RenameType(type_key(name.text), new)
        return [Statement(draft.start, draft.end, effect) for effect in effects]
    if head.noun == "TYPE":
        is_changed = cursor.peek() == "ATTRIBUTE"
        return [Statement(draft.start, draft.end, Alter(name, (UnknownChange(),)))] if is_changed else []
    if cursor.word in ("UPDATE", "DELETE"):
        return [draft.finish(draft.part(cursor, lambda verb: mutation(verb, name)))]
    if cursor.word == "PARTITION":
        return []
    draft.effect = Alter(name, (UnknownChange(),))
    evolves = evolution.enabled_by(cursor, name) if cursor.word == "SET" else []
    return [*_Alteration(draft, head, name).read(cursor), *evolves]


def _as_alter(block: Block) -> Block:
    if isinstance(block, Statement) and isinstance(block.effect, Create):
        return replace(block, effect=replace(block.effect, is_alter=True))
    return block


def _redefines_view(cursor: Cursor) -> bool:
    return cursor.seek("AS") and at_query(cursor)


class _Alteration:
    def __init__(self, draft: Draft, head: Head, name: TableName) -> None:
        self._draft = draft
        self._head = head
        self._name = name
        self._changes: list[ColumnChange] = []
        self._uses: list[ColumnUse] = []
        self._comments: list[ColumnComment] = []
        self._afterwards: list[Statement] = []
        self._read_next_entry: Callable[[Cursor], None] | None = None
        """What an entry with no verb of its own continues, as in `ADD a int, b int`."""
        self._tag_verb = ""
        """`SET` or `UNSET`, if the last entry ends in a list of tags that the next may continue."""

    def read(self, cursor: Cursor) -> list[Statement]:
        for entry in cursor.take_entries():
            self._read_action(entry)
        self._read_next_entry = None  # It would leave a cycle for the collector.
        if not (self._changes or self._uses or self._comments):
            return self._afterwards
        self._draft.effect = Alter(self._name, tuple(self._changes))
        has_body = self._uses or self._comments or any(_is_computed(change) for change in self._changes)
        body = Structure(uses=tuple(self._uses), comments=tuple(self._comments)) if has_body else None
        return [self._draft.finish(body), *self._afterwards]

    def _read_action(self, entry: Cursor) -> None:
        if entry.take("WITH"):
            entry.take_any(("CHECK", "NOCHECK"))
        if entry.word in ("ATTACH", "EXCHANGE", "SWITCH", "APPEND", "MOVE") and not self._read_next_entry:
            self._move_rows(entry)
        elif entry.word in _ACTIONS and not (self._read_next_entry and self._at_column_named_like_verb(entry)):
            while reader := _ACTIONS.get(entry.word):
                entry.advance()
                self._read_next_entry = None
                reader(self, entry)
                if entry.previous != ")":  # Only after a bracket may a verb follow without a comma.
                    break
        elif self._read_next_entry and entry.script.dialect.alter_verbs_carry:
            self._read_next_entry(entry)

    @staticmethod
    def _at_column_named_like_verb(entry: Cursor) -> bool:
        return entry.script.dialect.alter_verbs_carry and entry.word not in ("ADD", "DROP", "ALTER", "SET")

    def _each(self, cursor: Cursor, read: Callable[[Cursor], None]) -> None:
        """Reads one entry, or a bracket of them."""
        self._read_next_entry = read
        for entry in cursor.group().take_entries() if cursor.word == "(" else [cursor]:
            read(entry)

    def _add(self, cursor: Cursor) -> None:
        is_column = _take_column_word(cursor)
        self._each(cursor, self._add_column if is_column and cursor.word != "(" else self._add_element)
        self._read_next_entry = self._add_element

    def _add_element(self, cursor: Cursor) -> None:
        cursor.take("IF", "NOT", "EXISTS")
        if at_constraint(cursor) or (cursor.word == "DEFAULT" and cursor.script.dialect.has_batches):
            is_key = cursor.copy().seek("PRIMARY", "KEY")
            uses = read_constraint(cursor, self._draft)
            self._uses += uses
            self._changes += [SetKey(key_columns(uses))] if is_key else []
        elif not _at_other_object(cursor):
            _take_column_word(cursor)
            self._add_column(cursor)

    def _add_column(self, cursor: Cursor) -> None:
        cursor.take("IF", "NOT", "EXISTS")
        column = read_column(cursor, self._draft, self._uses)
        if "." not in column.name.text or cursor.script.text[column.name.start] in cursor.script.dialect.name_quotes:
            self._changes.append(AddColumn(column, *_read_place(cursor)))

    def _drop(self, cursor: Cursor) -> None:
        if _take_column_word(cursor) or cursor.word == "(":
            if cursor.sees("IF", "EXISTS", "("):
                cursor.take("IF", "EXISTS")
            self._each(cursor, self._drop_column)
            return
        ahead = cursor.copy()
        ahead.take("IF", "EXISTS")
        is_lone_name = not ahead.peek() or ahead.peek() in ("CASCADE", "RESTRICT")
        if is_lone_name and not _at_other_object(ahead) and not cursor.script.dialect.has_batches:
            self._each(cursor, self._drop_column)
        elif cursor.script.dialect.has_batches:
            self._read_next_entry = self._drop  # `DROP CONSTRAINT c, COLUMN a`.
        elif cursor.last == "CASCADE" and cursor.script.dialect.drops_take_views:  # `GROUP BY` may rely on a key.
            self._then(Cascade(self._name))

    def _drop_column(self, cursor: Cursor) -> None:
        if _take_column_word(cursor) or cursor.word != "CONSTRAINT":
            if_exists = cursor.take("IF", "EXISTS")
            name = cursor.name()
            if cursor.word != ".":
                self._changes.append(DropColumn(name, if_exists, cursor.word == "CASCADE"))

    def _alter(self, cursor: Cursor) -> None:
        is_column = _take_column_word(cursor)
        if is_column or not (_at_other_object(cursor) or cursor.word.endswith(("KEY", "STYLE", "COMPOUND", "ENCODE"))):
            self._each(cursor, self._alter_column)

    def _continues_tags(self, cursor: Cursor) -> bool:
        if not (self._tag_verb and at_pair(cursor) and isinstance(last := self._changes[-1], ChangeColumn)):
            self._tag_verb = ""
            return False
        tags = last.column.tags + read_pair(cursor, "ALTER … SET TAG", removes=self._tag_verb == "UNSET")
        self._changes[-1] = replace(last, column=replace(last.column, tags=tags))
        return True

    def _alter_column(self, cursor: Cursor) -> None:
        if self._continues_tags(cursor):
            return
        _take_column_word(cursor)
        if_exists = cursor.take("IF", "EXISTS")
        name = cursor.name()
        if cursor.word == ".":
            return
        column = ColumnSpec(name)
        if _at_place(cursor):
            self._changes.append(ChangeColumn(name, column, if_exists, *_read_place(cursor)))
            return
        if cursor.take("SET", "DATA", "TYPE") or cursor.take("TYPE"):
            column = read_type(cursor, name)
            if cursor.seek("USING"):
                self._uses += use_of("type change", cursor, self._draft)
                self._changes.append(ChangeColumn(name, column, if_exists, has_using=True))
                return
        elif cursor.take("SET", "DEFAULT"):
            self._uses += default_of(name, cursor, self._draft)
        elif cursor.sees("SET", "OPTIONS"):
            cursor.advance()
            column = read_annotation(cursor, column)
        elif cursor.word in _ONLY_MENTIONS and cursor.peek() in TAG_WORDS:
            self._tag_verb = cursor.word if cursor.peek() == "TAG" else ""
            column = ColumnSpec(name, tags=read_tag_change(cursor))
        elif cursor.take("COMMENT"):
            column = ColumnSpec(name, comment=cursor.string() or "")
        elif cursor.word not in _ONLY_MENTIONS and not cursor.sees("OPTIONS", "("):
            column = read_type(cursor, name)
            column = replace(column, tags=read_tags(cursor)) if cursor.word == "MASKED" else column
        self._changes.append(ChangeColumn(name, column, if_exists))

    def _modify(self, cursor: Cursor) -> None:
        if cursor.take("QUERY"):
            self._changes.append(UnknownChange())
        elif _take_column_word(cursor) or not (
            _at_other_object(cursor) or cursor.word in ("ORDER", "SAMPLE", "SETTING", "TTL", "REFRESH")
        ):
            self._each(cursor, self._modify_column)

    def _modify_column(self, cursor: Cursor) -> None:
        if self._continues_tags(cursor):
            return
        _take_column_word(cursor)
        if cursor.peek() in _ONLY_MENTIONS or cursor.word == "IF":
            self._alter_column(cursor)
        elif cursor.peek() not in ("", STRING) and not at_constraint(cursor):
            column = read_column(cursor, self._draft, self._uses)
            if "." not in column.name.text:
                self._changes.append(ChangeColumn(column.name, column, False, *_read_place(cursor)))

    def _change(self, cursor: Cursor) -> None:
        _take_column_word(cursor)
        is_comment = cursor.peek() == "COMMENT" and cursor.peek(2) == STRING
        is_alter = cursor.script.dialect.change_is_alter and cursor.peek() in ("AFTER", "FIRST", "TYPE")
        if is_comment or is_alter or cursor.peek() in ("SET", "UNSET", "DROP", "."):
            self._alter_column(cursor)
            return
        if_exists = cursor.take("IF", "EXISTS")
        name = cursor.name()
        column = read_column(cursor, self._draft, self._uses)
        self._changes.append(ChangeColumn(name, column, if_exists, *_read_place(cursor)))

    def _rename(self, cursor: Cursor) -> None:
        if _take_column_word(cursor) or (cursor.peek() == "TO" and cursor.word != "TO"):
            if_exists = cursor.take("IF", "EXISTS")
            name = cursor.name()
            if cursor.take("TO"):
                self._changes.append(ChangeColumn(name, ColumnSpec(cursor.name()), if_exists))
        elif (cursor.take_any(("TO", "AS")) or not cursor.copy().seek("TO")) and cursor.word != "PARTITION":
            self._then(Rename(self._name, cursor.object_name()))

    def _replace(self, cursor: Cursor) -> None:
        if _take_column_word(cursor):
            self._changes.append(UnknownChange(replaces_all=True))
            self._each(cursor, self._add_column)
        else:
            self._move_rows(cursor)

    def _set(self, cursor: Cursor) -> None:
        if cursor.take("SCHEMA"):
            last = self._name.last
            schema = cursor.object_name()
            self._then(
                Rename(self._name, TableName((*schema.parts, replace(last, start=cursor.stop, end=cursor.stop))))
            )
        elif cursor.take("UNUSED"):
            self._drop(cursor)
        elif cursor.take("COMMENT", "="):
            self._comment(cursor)
        elif cursor.word == "(":
            definition = TableDefinition(self._draft, self._head)
            definition.read_properties(cursor.group())
            if history := definition.companions(self._name):
                self._uses.append(ColumnUse("history", ()))  # So that the table's name counts as a use.
                self._afterwards += history

    def _comment(self, cursor: Cursor) -> None:
        column: Name | None = None
        if _take_column_word(cursor):
            cursor.take("IF", "EXISTS")
            column = cursor.name()
        cursor.take("=")
        self._comments.append(ColumnComment(self._draft.reads(self._name), column, cursor.string() or ""))

    def _swap(self, cursor: Cursor) -> None:
        if not cursor.take("WITH"):
            raise self._draft.refusal("SWAP lacks WITH")
        cursor.take("TABLE")
        self._then(Rename(self._name, cursor.object_name(), is_swap=True))

    def _cluster(self, cursor: Cursor) -> None:
        if cursor.take("BY"):
            self._uses += key_uses("clustering key", cursor.group() if cursor.word == "(" else cursor)

    def _move_rows(self, cursor: Cursor) -> None:
        """Reads an action by which the rows of one table come to be in another."""
        verb = cursor.word
        if cursor.take("ATTACH", "PARTITION") and is_identifier(cursor.word) and cursor.peek() != "FROM":
            source, target = cursor.object_name(), self._name
        elif joint := cursor.seek_any(("FROM", "TABLE", "TO")):
            if verb == "MOVE" and not cursor.take("TABLE"):
                return
            other = cursor.object_name()
            source, target = (self._name, other) if joint == "TO" else (other, self._name)
        else:
            return
        draft = self._another_draft()
        rows = all_of(TableRef(draft.reads(source)), source.last.end)
        self._afterwards.append(draft.finish(Insert(TableRef(draft.writes(target)), rows, by_name=True)))

    def _then(self, effect: Cascade | Rename) -> None:
        self._afterwards.append(Statement(self._draft.start, self._draft.end, effect))

    def _another_draft(self) -> Draft:
        return Draft(self._draft.script, self._draft.start, self._draft.end)


def _at_place(cursor: Cursor) -> bool:
    return (cursor.word == "FIRST" and not cursor.peek()) or (cursor.word == "AFTER" and len(cursor) == 2)


def _read_place(cursor: Cursor) -> tuple[Name | None, bool]:
    """The column after which another goes, and whether that goes first."""
    return cursor.name() if cursor.take("AFTER") else None, cursor.take("FIRST")


def _is_computed(change: ColumnChange) -> bool:
    return isinstance(change, AddColumn | ChangeColumn) and change.column.computed is not None


def _take_column_word(cursor: Cursor) -> bool:
    if cursor.word == "COLUMNS" and not cursor.peek():
        return False
    return bool(cursor.take_any(("COLUMN", "COLUMNS")))


def _at_other_object(cursor: Cursor) -> bool:
    word = cursor.word
    is_index = word in cursor.script.dialect.index_words
    return is_index or word in _NOT_COLUMNS or (word, cursor.peek()) in _NOT_COLUMN_PHRASES


_ACTIONS: dict[str, Callable[[_Alteration, Cursor], None]] = {
    "ADD": _Alteration._add,
    "DROP": _Alteration._drop,
    "ALTER": _Alteration._alter,
    "MODIFY": _Alteration._modify,
    "CHANGE": _Alteration._change,
    "RENAME": _Alteration._rename,
    "REPLACE": _Alteration._replace,
    "SET": _Alteration._set,
    "COMMENT": _Alteration._comment,
    "SWAP": _Alteration._swap,
    "CLUSTER": _Alteration._cluster,
}
