postgres:
- sql: SELECT a, FROM t
  ir: Select([a] source=t)
  at: ','
  message: nothing follows this comma
- sql: SELECT a b c FROM t
  ir: Select([a as b, c] source=t)
  at: c
  message: a comma is missing before "c"
- sql: SELECT o. FROM t o
  ir: Select([_] source=t o)
  at: .
  message: a name must follow "."
- sql: SELECT coalesce(a, 0 AS a FROM t
  ir: Select([f+(a)] source=t)
  at: (
  message: this bracket is never closed
- sql: WITH c AS (SELECT a FROM t SELECT b FROM c
  ir: With([Cte(c Select([a] source=t))] Select([b] source=CteRef(c)))
  at: (
  message: this bracket is never closed
- sql: SELECT a) FROM t
  ir: Select([a] source=t)
  at: )
  message: this bracket closes nothing
- sql: SELECT a FROM t WHERE
  ir: Select([a] source=t where=[_])
  at: WHERE
  message: an expression must follow "WHERE"
- sql: SELECT a FROM t WHERE b = ${x} AND
  ir: Select([a] source=t where=[f(b)])
  at: AND
  message: an expression must follow "AND"
- sql: SELECT a FROM t JOIN u ON b =
  ir: Select([a] source=Joined(t [Join(inner u on=f(b))]))
  at: '='
  message: an expression must follow "="
- sql: SELECT a FROM t WHERE b BETWEEN 1
  ir: Select([a] source=t where=[f(b)])
  at: '1'
  message: AND must follow "1"
- sql: SELECT a FROM t WHERE b = 1 c = 2
  ir: Select([a] source=t where=[f(b, c)])
  at: c
  message: an operator or a comma is missing before "c"
- sql: SELECT a FROM t WHER b = 1
  ir: Select([a] source=t WHER where=[f(b)])
  at: b
  message: WHERE or ON is missing before "b"
- sql: SELECT CASE WHEN a THEN b FROM t
  ir: Select([f+(if(a), b)] source=t)
  at: b
  message: END must follow "b"
- sql: SELECT a FROM
  ir: Select([a] source=FileSource)
  at: FROM
  message: a table must follow "FROM"
- sql: SELECT a FROM t UNION ALL
  ir: SetOperation(Select([a] source=t) [Branch(UNION Select([_ open] source=FileSource) keeps_duplicates)])
  at: ALL
  message: a query must follow "ALL"
- sql: UPDATE t SET a =
  ir: Update(t [Assignment([a] _)])
  at: '='
  message: an expression must follow "="
tsql:
- sql: SELECT FROM t
  ir: Select([] source=t)
  at: SELECT
  message: a select list must follow "SELECT"
