"""Makes random queries over `SCHEMA`, some with a wrong name or width. All values are integers, so no types clash."""

import random

TABLES = {"t": ["a", "b", "c"], "u": ["a", "b", "d"], "w": ["a", '"Mixed"', '"two words"']}
SCHEMA = "".join(f"CREATE TABLE {name} ({', '.join(c + ' int' for c in each)});\n" for name, each in TABLES.items())

_NAMES = ["a", "b", "c", "d", "x", "y", "z", '"Mixed"', '"X"', '"two words"']
_ALIASES = ["p", "q", "r", "s", "m", "n", '"K"']
_JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
_OPERATORS = ["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]


def random_query(seed):
    return _Maker(random.Random(seed)).query(2, [], TABLES)[0]


class _Maker:
    """Ranges are pairs of a name and its columns. It only roughly knows what is visible: the database is the judge."""

    def __init__(self, rng):
        self.rng = rng
        self.carelessness = rng.choice([0, 0.01, 0.04])
        self.unused = rng.sample(_ALIASES, len(_ALIASES)) + [f"t{n}" for n in range(500)]

    def chance(self, odds):
        return self.rng.random() < odds

    def slips(self):
        return self.chance(self.carelessness)

    def spelt(self, name):
        return name if name[0] == '"' or self.chance(0.9) else self.rng.choice([name.upper(), f'"{name}"'])

    def column(self, ranges):
        if self.slips():
            qualifier = self.rng.choice(["", "", self.rng.choice([*_ALIASES, *TABLES]) + "."])
            return qualifier + self.rng.choice([*_NAMES, "mixed", '"A"', "a_1"])
        if not ranges:
            return "1 + 0"
        name, columns = self.rng.choice(ranges)
        column = self.rng.choice(columns)
        is_shared = sum(column in each for _, each in ranges) > 1
        is_bare = not name or self.chance(0.04 if is_shared else 0.6)
        return self.spelt(column) if is_bare else f"{self.spelt(name)}.{self.spelt(column)}"

    def value(self, depth, ranges, tables):
        if depth > 0 and self.chance(0.08):
            return f"({self.query(depth - 1, ranges, tables, 1)[0]})"
        form = self.rng.choice(["{}"] * 6 + ["{} + {}", "coalesce({}, {})", "CASE WHEN {} > 0 THEN {} END"])
        return form.format(*(self.column(ranges) for _ in range(form.count("{}"))))

    def condition(self, depth, ranges, tables):
        if depth <= 0 or self.chance(0.7):
            return f"{self.value(0, ranges, tables)} = {self.value(depth, ranges, tables)}"
        form, width = self.rng.choice([("EXISTS", None), ("{} IN", 1), ("{} > ALL", 1), ("({}, {}) NOT IN", 2)])
        left = form.format(self.column(ranges), self.column(ranges))
        return f"{left} ({self.query(depth - 1, ranges, tables, width)[0]})"

    def column_list(self, columns):
        if self.chance(0.85):
            return "", columns
        names = self.rng.sample(_NAMES, min(self.rng.randint(1, len(columns)) + self.slips() * 3, len(_NAMES)))
        return f" ({', '.join(names)})", names + columns[len(names) :]

    def source(self, depth, outer, before, tables):
        if depth > 0 and self.chance(0.3):
            is_lateral = bool(before) and self.chance(0.5)
            sql, columns = self.query(depth - 1, outer + (before if is_lateral or self.slips() else []), tables)
            sql = f"{'LATERAL ' * is_lateral}({sql})"
        else:
            sql = self.rng.choice([*tables, *list(tables)[len(TABLES) :]])
            columns = tables[sql]
            if self.chance(0.3) and all(sql != name for name, _ in before):
                return self.spelt(sql), (sql, columns)
        alias = self.unused.pop(0)
        listed, columns = self.column_list(columns)
        return f"{sql} AS {alias}{listed}", (alias, columns)

    def sources(self, depth, outer, tables):
        sql, first = self.source(depth, outer, [], tables)
        ranges, joined = [first], [first]
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            right, own = self.source(depth, outer, ranges, tables)
            shared = [name for name in own[1] if any(name in each for _, each in joined) or self.slips()]
            join = self.rng.choice(_JOINS[:2] if right[0] in "L(" else _JOINS)
            how = self.rng.choice(["ON", "ON", "USING", "USING", "NATURAL", "CROSS", ","])
            ranges, joined = [*ranges, own], [own] if how == "," and self.chance(0.8) else [*joined, own]
            if how == "ON":
                sql += f" {join} {right} ON {self.column(joined)} = {self.column(joined + outer)}"
            elif how == "USING" and shared:
                sql += f" {join} {right} USING ({', '.join(dict.fromkeys(self.rng.choices(shared, k=2)))})"
            else:
                sql += {"NATURAL": f" NATURAL {join} ", ",": ", "}.get(how, " CROSS JOIN ") + right
        return sql, ranges

    def items(self, depth, ranges, outer, tables, width):
        items, names = [], []
        for _ in range(width or self.rng.randint(1, 3)):
            if not width and self.chance(0.2):
                starred = ranges if self.chance(0.5) else [self.rng.choice(ranges)]
                items.append("*" if starred is ranges else f"{starred[0][0]}.*")
                names += [name for _, columns in starred for name in columns]
                continue
            seen = ranges + outer + ([("", names)] if names and self.chance(0.1) else [])
            item = self.value(depth, seen, tables)
            if self.chance(0.07):
                item = f"sum({item}) OVER (PARTITION BY {self.column(seen)} ORDER BY {self.column(seen)})"
            name = item.rpartition(".")[2]
            if name not in _NAMES or self.chance(0.1 if name not in names else 0.9):
                name = self.rng.choice([each for each in _NAMES if each not in names or self.slips()] or _NAMES)
                item += f" AS {name}"
            items.append(item)
            names.append(name)
        return items, names

    def select(self, depth, outer, tables, width):
        sources, ranges = self.sources(depth, outer, tables)
        items, names = self.items(depth, ranges, outer, tables, width and width + self.slips())
        sql = f"SELECT {', '.join(items)} FROM {sources}"

        def seen(odds):
            return [("", names)] if self.chance(odds) else ranges

        if self.chance(0.4):
            sql += f" WHERE {self.condition(depth, seen(0.1) + outer, tables)}"
        if self.chance(0.15) and "OVER" not in sql and "*" not in sql:
            key = self.value(0, seen(0.5), tables)
            sql += f" GROUP BY {', '.join(str(n + 1) for n in range(len(names) + self.slips()))}, {key}"
            sql += f" HAVING {self.rng.choice([key, f'max({self.column(seen(0.1))})'])} > 0" * self.chance(0.5)
        elif self.chance(0.25):
            position = self.rng.randint(1, len(names)) + self.slips() * 9
            sql += f" ORDER BY {position if self.chance(0.2) else self.value(0, seen(0.4), tables)}"
        return sql, names

    def set_operation(self, depth, outer, tables, width):
        width = width or self.rng.randint(1, 3)
        (left, names), (right, others) = (self.query(depth - 1, outer, tables, width) for _ in range(2))
        sql = f"({left}) {self.rng.choice(_OPERATORS)} ({right})"
        key = self.column([("", others if self.chance(0.2) else names)])
        return sql + f" ORDER BY {key}" * self.chance(0.3), names

    def with_ctes(self, depth, outer, tables, width):
        ctes, is_recursive = [], self.chance(0.2)
        for name in self.rng.sample(["k1", "k2"] if is_recursive else ["k1", "k2", "u"], self.rng.randint(1, 2)):
            name = self.unused.pop() if is_recursive else name
            sql, columns = self.query(depth - 1, outer, tables, 2 if is_recursive else None)
            listed, columns = self.column_list(columns)
            if is_recursive:
                own = [(name, columns)]
                sql = f"({sql}) UNION ALL SELECT {self.column(own)}, {self.column(own)} FROM {name}"
            ctes.append(f"{name}{listed} AS ({sql})")
            tables = {**tables, name: columns}
        sql, names = self.select(depth - 1, outer, tables, width)
        return f"WITH {'RECURSIVE ' * is_recursive}{', '.join(ctes)} {sql}", names

    def query(self, depth, outer, tables, width=None):
        """The SQL, and the names of its columns."""
        forms = [self.select] * 5 + ([self.set_operation, self.with_ctes] if depth > 0 else [])
        return self.rng.choice(forms)(depth, outer, tables, width)
