"""Generates the shapes that repositories grow into, each with what a user would do in it."""

from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces the first `old` in a file, which gives that file one more diagnostic."""

    file: str
    old: str
    new: str


class Shape(NamedTuple):
    files: dict[str, str]
    edits: dict[str, Edit]
    column: tuple[str, str]
    """A file and a word in it: the column to rename, and to find the dependents of."""


def procedure(lines: int) -> Shape:
    """It adds to one variable under many IFs."""
    step = """IF @total > {0}
BEGIN
  SELECT @total = @total + amount
  FROM dbo.orders WHERE id = {0}
  INSERT INTO #work (id, total)
  SELECT id, fee + @total FROM dbo.orders
  UPDATE t SET total = w.total
  FROM dbo.totals t JOIN #work w ON w.id = t.id
END

"""
    tables = "CREATE TABLE dbo.orders (id int, amount int, fee int)\nGO\nCREATE TABLE dbo.totals (id int, total int)\n"
    head = "CREATE PROCEDURE dbo.add_up AS\nBEGIN\nDECLARE @total int\nCREATE TABLE #work (id int, total int)\n"
    body = "".join(map(step.format, range(lines // 10)))
    files = {"headwater.toml": 'dialect = "tsql"\n', "tables.sql": tables, "add_up.sql": f"{head}{body}END\nGO\n"}
    return Shape(files, {"edit": Edit("add_up.sql", "fee +", "typo +")}, ("tables.sql", "amount"))


def tenants(copies: int) -> Shape:
    """Copies of one schema."""
    schema = "CREATE TABLE customers (id int, name text);\nCREATE TABLE orders (id int, buyer int, amount int);\n"
    view = "CREATE VIEW spent AS SELECT name, sum(amount) FROM orders JOIN customers c ON c.id = buyer GROUP BY 1;\n"
    files = {f"tenant_{n}/{name}": text for n in range(copies) for name, text in [("t.sql", schema), ("v.sql", view)]}
    return Shape(files, {"edit": Edit("tenant_0/v.sql", "amount", "typo")}, ("tenant_0/t.sql", "amount"))


def migrations(count: int) -> Shape:
    """Each tenth makes a table. The others add to it, fill it, and make a view of it and of the first."""

    def migration(number: int) -> str:
        table = f"t{number // 10}"
        if number % 10 == 0:
            return f"CREATE TABLE {table} (id int, amount int);\n"
        if number % 10 == 9:
            return f"CREATE VIEW v{number} AS SELECT a.id, a.c{number - 1}, b.amount FROM {table} a, t0 b;\n"
        return f"ALTER TABLE {table} ADD COLUMN c{number} int;\nUPDATE {table} SET c{number} = amount;\n"

    names = [f"migrations/V{number + 1}__step.sql" for number in range(count)]
    edits = {
        "newest": Edit(names[-1], "", "ALTER TABLE t0 ADD COLUMN late int;\nSELECT typo FROM t0;\n"),
        "oldest": Edit(names[0], "amount int);", "amount int, early int);\nSELECT typo FROM t0;"),
    }
    return Shape({name: migration(number) for number, name in enumerate(names)}, edits, (names[10], "amount"))


def dump(tables: int) -> Shape:
    """One file, as pg_dump writes it."""
    table = "CREATE TABLE public.t{0} (\n    id integer NOT NULL,\n    name text,\n    amount numeric\n);\n\n"
    key = "ALTER TABLE ONLY public.t{0}\n    ADD CONSTRAINT t{0}_pkey PRIMARY KEY (id);\n\n"
    view = "CREATE VIEW public.totals AS\n SELECT sum(amount) AS total FROM public.t0;\n\n"
    text = "".join([*map(table.format, range(tables)), view, *map(key.format, range(tables))])
    added = f"CREATE TABLE public.fresh (id int);\nSELECT typo FROM public.fresh;\nCREATE TABLE public.t{tables // 2} ("
    edit = Edit("dump.sql", f"CREATE TABLE public.t{tables // 2} (", added)
    return Shape({"dump.sql": text}, {"edit": edit}, ("dump.sql", "amount"))


def dbt(models: int) -> Shape:
    """Chains of ten models, all described in one file."""
    first = "select id, amount, {0} as part from {{{{ source('shop', 'orders') }}}}\n"
    later = "select id, amount + 1 as amount, part from {{{{ ref('m{0}') }}}}\n"
    entry = "  - name: m{0}\n    columns:\n      - name: id\n        tests: [not_null]\n      - name: part\n"
    files = {f"models/g{n // 100}/m{n}.sql": later.format(n - 1) if n % 10 else first.format(n) for n in range(models)}
    files["dbt_project.yml"] = "name: shop\nprofile: shop\n"
    files["models/sources.yml"] = "sources:\n  - name: shop\n    tables:\n      - name: orders\n"
    files["models/schema.yml"] = "models:\n" + "".join(map(entry.format, range(models)))
    return Shape(files, {"edit": Edit("models/schema.yml", "name: part", "name: typo")}, ("models/g0/m0.sql", "part"))


def readers(views: int) -> Shape:
    """One column that every view reads."""
    view = "CREATE VIEW v{0} AS SELECT id, amount * 2 AS twice FROM orders;\n"
    files = {f"g{n // 100}/view_{n}.sql": view.format(n) for n in range(views)}
    files["orders.sql"] = "CREATE TABLE orders (id int, amount int);\n"
    return Shape(files, {"edit": Edit("g0/view_0.sql", "amount", "typo")}, ("orders.sql", "amount"))


def clutter(count: int) -> Shape:
    """Files that are not SQL, around two that are."""
    endings = ("png", "json", "md", "js", "txt")
    files = {f"assets/a{n // 5000}/b{n // 100}/f{n}.{endings[n % 5]}": "x\n" for n in range(count)}
    small = readers(1)
    return small._replace(files=files | small.files)
