"""The words that need quotes to be names, beyond those that need them everywhere. Too many only costs quotes."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = word_set("add alter current cursor index of revoke row rows")

TSQL = _COMMON | word_set(
    "backup begin break browse bulk cascade checkpoint close clustered coalesce commit compute contains continue "
    "convert database dbcc deallocate declare deny disk distributed double dump errlvl escape exec execute exit "
    "external file fillfactor freetext function goto holdlock identity if key kill lineno load merge national nocheck "
    "nonclustered nullif off offsets open option percent pivot plan precision print proc procedure public raiserror "
    "read reconfigure replication restore restrict return revert rollback rowcount rule save schema shutdown "
    "statistics top tran transaction trigger truncate unpivot use varying view waitfor while"
)
MYSQL = _COMMON | word_set(
    "accessible asensitive before bigint blob call cascade change char character condition continue convert cube "
    "cume_dist database databases day_hour day_microsecond day_minute day_second dec decimal declare delayed "
    "dense_rank describe deterministic distinctrow div double dual each elseif empty enclosed escaped exit explain "
    "first_value float float4 float8 force fulltext function generated get grouping groups high_priority "
    "hour_microsecond hour_minute hour_second if ignore infile inout insensitive int int1 int2 int3 int4 int8 integer "
    "io_after_gtids io_before_gtids iterate json_table key keys kill lag last_value lead leave linear lines load lock "
    "long longblob longtext loop low_priority master_bind master_ssl_verify_server_cert match maxvalue mediumblob "
    "mediumint mediumtext middleint minute_microsecond minute_second mod modifies no_write_to_binlog nth_value ntile "
    "numeric optimize optimizer_costs option optionally out outfile percent_rank precision procedure purge range rank "
    "read read_write reads real recursive regexp release rename repeat replace require resignal restrict return rlike "
    "row_number schema schemas second_microsecond sensitive separator show signal smallint spatial specific sql "
    "sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl starting stored "
    "straight_join system terminated tinyblob tinyint tinytext trigger undo unlock unsigned usage use utc_date "
    "utc_time utc_timestamp varbinary varchar varcharacter varying virtual while write xor year_month zerofill"
)
ORACLE = _COMMON | word_set(
    "access audit char cluster comment compress connect date decimal exclusive file float identified immediate "
    "increment initial integer level lock long minus mode modify nowait number offline online option prior public raw "
    "rename resource rowid rownum session share size smallint start successful synonym sysdate trigger uid validate "
    "varchar varchar2 view whenever"
)
SNOWFLAKE = _COMMON | word_set(
    "account connect connection database following increment issue minus organization regexp rlike sample schema "
    "start trigger try_cast view whenever"
)
BIGQUERY = word_set(
    "assert_rows_modified at contains cube current define enum escape exclude extract following grouping groups hash "
    "if ignore lookup merge new no nulls of preceding proto range recursive respect rollup rows struct treat "
    "unbounded unnest within"
)
HIVE = _COMMON | word_set(
    "bigint boolean cache char commit conf cube database date decimal describe double exchange extended external "
    "extract float floor following function grouping if import int integer less local macro map more none numeric out "
    "percent preceding precision preserve procedure range reads reduce regexp rlike rollback rollup smallint start "
    "sync time timestamp transform trigger truncate unbounded varchar views"
)
TRINO = word_set("alter cube deallocate describe escape execute extract grouping prepare recursive rollup trim unnest")
DUCKDB = word_set(
    "anti asof at columns describe generated glob lambda map pivot pivot_longer pivot_wider positional semi show "
    "struct summarize try_cast tuple unpack unpivot"
)
SQLITE = word_set("add alter autoincrement commit escape index nothing raise transaction")
REDSHIFT = word_set(
    "aes128 aes256 allowoverwrite az64 backup blanksasnull bytedict bzip2 credentials current_user_id deflate defrag "
    "delta delta32k disable emptyasnull enable encode encrypt      encryption explicit globaldict256 globaldict64k "
    "gzip identity ignore language lun luns lzo lzop minus mostly16 mostly32 mostly8 new nulls off offline oid old "
    "open parallel percent permissions pivot raw readratio recover rejectlog resort respect restore snapshot sysdate "
    "system tag tdes text255 text32k timestamp top truncatecolumns unnest unpivot wallet without"
)
