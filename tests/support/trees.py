"""Writes the tree of an expression with brackets round every node."""

from headwater.model import queries as ir


def _all(nodes):
    return " ".join(map(bracketed, nodes))


def bracketed(node):
    match node:
        case ir.ColumnRef() | ir.VariableRef():
            return ".".join(part.text for part in node.parts)
        case ir.Literal():
            return "_"
        case ir.Unary():
            return f"({node.operator} {bracketed(node.operand)})"
        case ir.Binary():
            text = bracketed(node.operands[0])
            steps = list(zip(node.operators, node.operands[1:], strict=True))
            while steps:
                count = 2 if "BETWEEN" in steps[0][0] else 1
                text = f"({steps[0][0]} {text} {_all(operand for _, operand in steps[:count])})"
                del steps[:count]
            return text
        case ir.Cast():
            return f"(CAST {bracketed(node.operand)} {node.type.upper()})"
        case ir.Call():
            clauses = {"ORDER": node.order_by, "FILTER": [node.filter] if node.filter else []}
            if node.window:
                clauses |= {"PARTITION": node.window.partition_by, "WINDOW-ORDER": node.window.order_by}
            extras = "".join(f" ({name} {_all(nodes)})" for name, nodes in clauses.items() if nodes)
            return f"({node.name.text.upper()} {_all(node.arguments)}{extras})"
        case ir.Case():
            arms = [part for arm in zip(node.tests, node.results, strict=True) for part in arm]
            return f"(CASE {_all(filter(None, [node.subject, *arms, node.default]))})"
        case ir.Subscript():
            return f"(AT {_all([node.base, *node.indexes])})"
        case ir.Row():
            return f"(ROW {_all(node.values)})"
        case ir.Opaque():
            return f"(? {_all(node.operands)})"
    raise AssertionError(node)
