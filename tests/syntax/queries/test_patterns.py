import random

from headwater.syntax.queries import Lowering, Unparsable, patterns

NAMES = "a t.b c_1 day rows prior interval date nextval s.nextval current_date array t.end binary lambda all".split()
FORMS = [
    "{} + {}",
    "{} = = {}",
    "{} == {}",
    "{} {} + 1",
    "coalesce({}, {}, 0)",
    "dateadd({}, 1, {})",
    "mine({}, {})",
    "CASE WHEN {} > 1 THEN {} END",
    "sum({}) OVER (PARTITION BY {})",
    "sum({}) OVER ({})",
    "{} IN ({}, 1)",
    "{} - 1 IS NOT {}",
    "{} 'x' < {}",
]


def lower(dialect, sql):
    lowering = Lowering(dialect)
    try:
        return lowering.query(sql, 0), lowering.problems, lowering.functions, lowering.is_partial
    except Unparsable as failure:
        return failure.problem


def test_a_result_never_depends_on_what_was_lowered_before(monkeypatch):
    rng = random.Random(1)
    statements = []
    for _ in range(3000):
        expression = rng.choice(FORMS).format(*rng.choices(NAMES, k=2))
        statements.append((rng.choice(["postgres", "oracle", "tsql"]), f"SELECT {expression} AS x WHERE {expression}"))
    with_patterns = [lower(*each) for each in statements]
    assert any(pattern is not None for pattern in patterns._patterns.values())
    monkeypatch.setattr(patterns, "_MAX_TOKENS", 0)
    for statement, result in zip(statements, with_patterns, strict=True):
        assert result == lower(*statement), statement
