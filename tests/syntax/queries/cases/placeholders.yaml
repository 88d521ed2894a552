postgres:
- sql: SELECT a + :b + :'c' + ? + %s + %(d)s + {e} + &f + $g + h &i FROM t
  ir: Select([f(a, h, i)] source=t)
- sql: SELECT ${a}, b_${c}, '${d}' FROM ${env}_stage.loans_${a.b}
  ir: Select([_ open, _ open, _] source=${env}_stage.loans_${a.b})
spark:
- sql: SELECT a FROM t WHERE b = ${yyyyMMdd - 2}
  ir: Select([a] source=t where=[f(b)])
oracle:
- sql: SELECT a FROM &s..t
  ir: Select([a] source=&s..t)
