"""The words that need quotes to be names, beyond those that need them everywhere. Too many only costs quotes."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = words("add alter current cursor index of revoke row rows")

TSQL = _COMMON | words(
    "backup begin break browse bulk cascade checkpoint close clustered coalesce commit compute contains continue "
    "convert database dbcc deallocate declare deny disk distributed double dump errlvl escape exec execute exit "
    "external file fillfactor freetext function goto holdlock identity if key kill lineno load merge national nocheck "
    "nonclustered nullif off offsets open option percent pivot plan precision print proc procedure public raiserror "
    "read reconfigure replication restore restrict return revert rollback rowcount rule save schema shutdown "
    "statistics top tran transaction trigger truncate unpivot use varying view waitfor while"
)
MYSQL = _COMMON | words(
    "before bigint blob call cascade change char character condition continue convert cube cume_dist database "
    "databases dec decimal declare delayed dense_rank describe div double dual each empty escaped exit explain "
    "first_value float force fulltext function generated get grouping groups if ignore infile inout int integer "
    "iterate key keys kill lag last_value lead leave linear lines load lock long loop match maxvalue mod nth_value "
    "ntile numeric optimize option out outfile percent_rank precision procedure purge range rank read reads real "
    "recursive regexp release rename repeat replace require restrict return rlike row_number schema schemas separator "
    "show signal smallint spatial sql ssl starting stored system terminated tinyint trigger undo unlock unsigned usage "
    "use varchar varying virtual while write xor year_month zerofill"
)
ORACLE = _COMMON | words(
    "access audit char cluster comment compress connect date decimal exclusive file float identified immediate "
    "increment initial integer level lock long minus mode modify nowait number offline online option prior public raw "
    "rename resource rowid rownum session share size smallint start successful synonym sysdate trigger uid validate "
    "varchar varchar2 view whenever"
)
SNOWFLAKE = _COMMON | words(
    "account connect connection database following increment issue minus organization regexp rlike sample schema "
    "start trigger try_cast view whenever"
)
BIGQUERY = words(
    "assert_rows_modified at contains cube current define enum escape exclude extract following grouping groups hash "
    "if ignore lookup merge new no nulls of preceding proto range recursive respect rollup rows struct treat "
    "unbounded unnest within"
)
HIVE = _COMMON | words(
    "bigint boolean cache char commit conf cube database date decimal describe double exchange extended external "
    "extract float floor following function grouping if import int integer less local macro map more none numeric out "
    "percent preceding precision preserve procedure range reads reduce regexp rlike rollback rollup smallint start "
    "sync time timestamp transform trigger truncate unbounded varchar views"
)
TRINO = words("alter cube deallocate describe escape execute extract grouping prepare recursive rollup trim unnest")
DUCKDB = words("anti asof at describe glob lambda pivot positional semi show summarize unpack unpivot")
SQLITE = words("add alter autoincrement commit escape index nothing transaction")
REDSHIFT = words(
    "backup credentials delta disable enable encode explicit identity ignore language minus new off offline oid old "
    "open parallel percent permissions pivot raw recover respect restore snapshot sysdate system tag timestamp top "
    "unnest unpivot wallet without"
)
