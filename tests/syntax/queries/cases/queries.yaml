postgres:
- sql: SELECT DISTINCT ON (a) b c, t.* FROM s.t WHERE d GROUP BY ROLLUP (1, (e, f)) HAVING g ORDER BY h DESC LIMIT $1
  ir: Select([b as c, Star(qualifier=[t])] source=s.t where=[d] group_by=[Position(1), e, f] having=g distinct_on=[a]
    order_by=[h] limit=[var($1)])
- sql: SELECT a offset, t.from FROM t WINDOW w AS (v ORDER BY b)
  ir: Select([a as offset, t.from] source=t windows=[NamedWindow(w Window(base=v order_by=[b]))])
- sql: SELECT FROM a NATURAL JOIN b LEFT JOIN c USING (k), d
  ir: Select([] source=Joined(a [Join(inner b natural=NATURAL), Join(left c using=[k]), Join(comma d)]))
- sql: SELECT FROM a JOIN b JOIN c ON x ON y
  ir: Select([] source=Joined(a [Join(inner Joined(b [Join(inner c on=x)]) on=y)]))
- sql: SELECT FROM (a JOIN b ON x) j, LATERAL (SELECT y) l (z)
  ir: Select([] source=Joined(Joined(a [Join(inner b on=x)] alias=j) [Join(comma DerivedTable(Select([y]) alias=l(z) is_lateral))]))
- sql: SELECT FROM unnest(a) WITH ORDINALITY u (x, n), f(b) AS (y int)
  ir: Select([] source=Joined(Unnest([a] alias=u(x) offset=n) [Join(comma FunctionSource(f [b] alias=(y int)))]))
- sql: TABLE a EXCEPT TABLE b INTERSECT TABLE c ORDER BY 1
  ir: SetOperation(Select([Star] source=a) [Branch(EXCEPT SetOperation(Select([Star] source=b) [Branch(INTERSECT Select([Star]
    source=c))]))] order_by=[Position(1)])
- sql: SELECT a UNION ALL (SELECT b ORDER BY c)
  ir: SetOperation(Select([a]) [Branch(UNION Select([b] order_by=[c]) keeps_duplicates)])
- sql: VALUES (1, 2), (3, 4), (a, 5)
  ir: Values([[_, _], [a, _]])
- sql: WITH t AS (TABLE t), u AS (TABLE t) SELECT FROM u, s.u
  ir: With([Cte(t Select([Star] source=t)), Cte(u Select([Star] source=CteRef(t)))] Select([] source=Joined(CteRef(u)
    [Join(comma s.u)])))
- sql: WITH RECURSIVE a AS (TABLE b), b (n) AS (SELECT 1 UNION TABLE b) CYCLE n SET c USING p TABLE a
  ir: With([Cte(a Select([Star] source=CteRef(b))), Cte(b SetOperation(Select([_]) [Branch(UNION Select([Star] source=CteRef(b)))])
    columns=[n] is_recursive added=[c, p])] Select([Star] source=CteRef(a)))
- sql: WITH d AS (DELETE FROM d RETURNING a) TABLE d
  ir: With([Cte(d Delete(d returning=Returning([a])))] Select([Star] source=CteRef(d)))
oracle:
- sql: SELECT a FROM dual UNION SELECT b FROM dual INTERSECT SELECT c FROM dual
  ir: SetOperation(Select([a]) [Branch(UNION Select([b])), Branch(INTERSECT Select([c]))])
- sql: SELECT a FROM t AS OF SCN 5 x CONNECT BY NOCYCLE PRIOR a = b START WITH c
  ir: Select([a] source=t x where=[f(a, b), c])
- sql: SELECT dummy FROM dual
  ir: Select([dummy] source=DerivedTable(Select([_]) alias=dual))
snowflake:
- sql: WITH t AS (TABLE t UNION ALL TABLE t) TABLE t
  ir: With([Cte(t SetOperation(Select([Star] source=t) [Branch(UNION Select([Star] source=CteRef(t)) keeps_duplicates)])
    is_recursive)] Select([Star] source=CteRef(t)))
- sql: SELECT $1 FROM @s/a.csv (FILE_FORMAT => f) c, TABLE(FLATTEN(INPUT => c.x)) f
  ir: Select([Position(1 is_input)] source=Joined(FileSource(location=@s/a.csv alias=c) [Join(comma FunctionSource(FLATTEN
    [c.x] alias=f parameters=[input]))]))
- sql: SELECT * FROM t PIVOT (SUM(a) FOR b IN ('x', 2))
  ir: Select([Star] source=Pivot(t [agg(a)] [b] [PivotColumn('x' 0), PivotColumn(2 0)]))
- sql: SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY a ORDER BY b MEASURES MAX(up.c) AS m PATTERN (up+) DEFINE up AS d)
  ir: Select([Star] source=MatchRecognize(t [a] [b] [agg+(up.c) as m] [d] [up]))
- sql: SELECT a, FROM IDENTIFIER('s.t') QUALIFY b
  ir: Select([a] source=s.t qualify=b)
bigquery:
- sql: SELECT AS STRUCT a FROM my-project-1.d.t, `p.d.t_*` FOR SYSTEM_TIME AS OF b, UNNEST(c) x WITH OFFSET n
  ir: Select([a] source=Joined(my-project-1.d.t [Join(comma p.d.t_*), Join(comma Unnest([c] alias=x offset=n))]) as_struct)
- sql: SELECT * FROM t PIVOT (SUM(a) AS s FOR b IN ('x', 2))
  ir: Select([Star] source=Pivot(t [agg(a) as s] [b] [PivotColumn(s_x 0), PivotColumn(s_2 0)]))
- sql: SELECT * FROM t UNPIVOT (v FOR k IN (a AS 'x', b))
  ir: Select([Star] source=Unpivot(t k [v] [[a], [b]] label_first=False))
- sql: SELECT a INNER UNION ALL BY NAME SELECT b
  ir: SetOperation(Select([a]) [Branch(UNION Select([b]) keeps_duplicates by_name only_shared)])
spark:
- sql: SELECT posexplode(a), explode(b) AS (k, v), inline(c) FROM parquet.`/p`
  ir: Select([f*(a) as (pos, col), f+*(b) as (k, v), f+*(c) open] source=FileSource(location=/p))
- sql: SELECT 1 FROM t LATERAL VIEW OUTER explode(a) e AS k, v LEFT ANTI JOIN u ON b
  ir: Select([_] source=Joined(t [Join(left FunctionSource(explode [a] alias=e(k, v))), Join(semi u on=b)]))
hive:
- sql: SELECT TRANSFORM (a, b) USING 'cat' AS (x int) FROM t CLUSTER BY x
  ir: SetOperation(ExternalScript(Select([a, b] source=t) [x int] mixes_columns) [] order_by=[x])
tsql:
- sql: 'SELECT TOP (1) x = a, b ''y'' FROM #t WITH (NOLOCK), @v v, d..u'
  ir: Select([a as x, b as y] source=Joined(#t [Join(comma @v v), Join(comma d.dbo.u)]))
- sql: SELECT 1 FROM t CROSS APPLY OPENJSON(a) WITH (x int '$.x') j OUTER APPLY t.b.nodes('/') n (c)
  ir: Select([_] source=Joined(t [Join(inner FunctionSource(OPENJSON [a] alias=j columns=[x int])), Join(left FunctionSource(t.b.nodes
    [_] alias=n(c)))]))
- sql: SELECT a, b FROM t FOR JSON PATH
  ir: Select([agg(Subquery(Select([a, b] source=t)))])
mysql:
- sql: SELECT 1 FROM t USE INDEX (i), JSON_TABLE(a, '$' COLUMNS (x INT PATH '$', NESTED PATH '$' COLUMNS (y FOR ORDINALITY)))
    j
  ir: Select([_] source=Joined(t [Join(comma FunctionSource(JSON_TABLE [a] alias=j columns=[x INT, y]))]))
duckdb:
- sql: 'FROM ''a.csv'' SELECT x: a GROUP BY ALL'
  ir: Select([a as x] source=FileSource(location=a.csv) group_by_all)
- sql: PIVOT t ON a IN ('x') USING sum(b) AS s, max(c) AS m GROUP BY d
  ir: Select([Star] source=Pivot(t [agg(b) as s, agg+(c) as m] [a] [PivotColumn(x_s 0), PivotColumn(x_m 1)] group_by=[d]))
- sql: UNPIVOT t ON COLUMNS(* EXCLUDE (a)) INTO NAME k VALUE v
  ir: Select([Star] source=Unpivot(t k [v] [[Star(exclude=[a] repeats)]]))
clickhouse:
- sql: WITH a + 1 AS x SELECT x FROM t FINAL ARRAY JOIN b AS y PREWHERE c SETTINGS s = 1
  ir: With([] Select([x] source=Joined(t [Join(inner ArrayJoin([b as y]))]) where=[c]) values=[f(a) as x])
redshift:
- sql: SELECT 1 FROM t, t.legs AS leg AT n
  ir: Select([_] source=Joined(t [Join(comma t.legs leg n)]))
