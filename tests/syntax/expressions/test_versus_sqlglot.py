"""Random expressions get the tree that sqlglot gives them."""

import random

import pytest
import sqlglot
from sqlglot import exp

from tests.support.parsing import Parsed
from tests.support.trees import bracketed

_INFIX = {
    exp.Or: "OR",
    exp.And: "AND",
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.GTE: ">=",
    exp.Like: "LIKE",
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
}


class Maker:
    """It leaves out what no two databases rank alike: `||` beside arithmetic, and a comparison of comparisons."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def chain(self, operand, operators, depth):
        text = operand(depth)
        for _ in range(self.random.choice([0, 0, 1, 1, 2, 4])):
            text += self.random.choice(operators) + operand(depth)
        return text

    def condition(self, depth):
        return self.chain(self.test, [" AND ", " OR ", " /* AND */ OR\n"], depth)

    def test(self, depth):
        forms = ["{} = {}", "{}<>{}", "{} < {}", "{}>={}", "{} LIKE {}", "{} IS NULL", "{} BETWEEN {} AND {}"]
        form = self.random.choice([*forms, "{} IN ({}, {})"])
        return self.random.choice(["", "", "NOT "]) + form.format(*(self.sum(depth) for _ in range(form.count("{"))))

    def sum(self, depth):
        return self.chain(self.term, [" + ", " - ", "*", " / "], depth)

    def term(self, depth):
        if depth == 0 or self.random.random() < 0.7:
            return self.random.choice(["a", "b", "t.c", "1", "2.5", "'x'"])
        form = self.random.choice(
            [
                "({s})",
                "({c})",
                "-({s})",
                "mine({s}, {c})",
                "CAST({s} AS DATE)",
                "CASE WHEN {c} THEN {s} END",
                "CASE {s} WHEN 1 THEN a ELSE {s} END",
                "mine({s}) OVER (PARTITION BY {s}, b ORDER BY {s} DESC)",
            ]
        )
        return form.format(s=self.sum(depth - 1), c=self.condition(depth - 1) if "{c}" in form else "")


def theirs(node):
    def of(*nodes):
        return " ".join(theirs(each) for each in nodes if each is not None)

    args = node.args
    if type(node) in _INFIX:
        return f"({_INFIX[type(node)]} {of(node.this, node.expression)})"
    match node:
        case exp.Column():
            return ".".join(part.name for part in node.parts)
        case exp.Literal():
            return "_"
        case exp.Paren() | exp.Ordered():
            return of(node.this)
        case exp.Not() | exp.Neg() | exp.Is():
            return f"({ {exp.Not: 'NOT', exp.Neg: '-', exp.Is: 'IS NULL'}[type(node)] } {of(node.this)})"
        case exp.Between():
            return f"(BETWEEN {of(node.this, args['low'], args['high'])})"
        case exp.In():
            return f"(IN {of(node.this)} (ROW {of(*node.expressions)}))"
        case exp.Cast():
            return f"(CAST {of(node.this)} DATE)"
        case exp.Case():
            arms = [part for arm in args["ifs"] for part in (arm.this, arm.args["true"])]
            return f"(CASE {of(node.this, *arms, args.get('default'))})"
        case exp.Anonymous():
            return f"(MINE {of(*node.expressions)})"
        case exp.Window():
            keys = f"(PARTITION {of(*args['partition_by'])}) (WINDOW-ORDER {of(*args['order'].expressions)})"
            return f"{of(node.this)[:-1]} {keys})"
    raise AssertionError(repr(node))


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "bigquery", "mysql", "duckdb", "spark", "trino"])
def test_trees_are_the_same(dialect):
    maker = Maker(dialect)
    for _ in range(60):
        sql = maker.condition(depth=2)
        parsed = Parsed(dialect, sql, is_expression=True)
        assert (bracketed(parsed.node.value), parsed.problems) == (theirs(sqlglot.parse_one(sql, read=dialect)), []), (
            sql
        )
