postgres:
- sql: SELECT a FROM t ${where_clause}
  ir: Select([a] source=t)
- sql: SELECT a FROM t WHERE b ${more} GROUP BY a
  ir: Select([a] source=t where=[b] group_by=[a])
- sql: SELECT a ${?m} FROM t
  ir: Select([a, _ open] source=t)
- sql: SELECT ${?m} t.a AS b, ${?m} FROM ${?m} t
  ir: Select([_ open, t.a as b, _ open] source=FileSource(alias=t))
- sql: SELECT f(${?m} a), CASE ${?m} ELSE b END AS c FROM t ${?m} d = 1
  ir: Select([f!(a), f+(b) as c] source=t where=[f(d)])
- sql: SELECT a FROM t ${?m} u ON b
  ir: Select([a] source=Joined(t [Join(inner u on=b)]))
- sql: SELECT a ${?m} SELECT b
  ir: SetOperation(Select([a]) [Branch(UNION Select([b]) keeps_duplicates)])
- sql: WITH ${?m}, c AS (${?m}) ${?m} TABLE c
  ir: With([Cte(c Select([_ open] source=FileSource))] Select([Star] source=CteRef(c)))
- sql: ${?m}, c AS (SELECT a) SELECT * FROM c
  ir: With([Cte(c Select([a]))] Select([Star] source=CteRef(c)))
- sql: UPDATE t ${?m} x SET a = b
  ir: Update(t x [Assignment([a] b)])
- sql: SELECT a AS b_${c}
  ir: Select([a as b_${c}])
- sql: SELECT sum(a) OVER (PARTITION BY ${?m}ORDER BY b)
  ir: Select([agg(a, over(b))])
